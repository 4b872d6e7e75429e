//! Proposals, and what a person can do with them.

mod files;
mod holds;
mod outdated;
mod pages;
mod showing;

use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    api::{Api, Reply, each, text},
    app::TestApp,
    samples::{self, RED, plain},
    screen::Screen,
};

/// A player that shows a published scene, and a key that can only propose.
struct Lobby {
    app: TestApp,
    proposer: Api,
    scene: String,
    display: String,
    screen: Screen,
}

impl Lobby {
    async fn new() -> Self {
        let app = TestApp::start().await;
        let scene = app.scene("Menu", plain("red")).await;
        let (screen, display) = Screen::paired(&app, json!({ "name": "Lobby", "contentId": scene })).await;
        Self { proposer: app.new_key("propose", None).await, app, scene, display, screen }
    }

    /// Edits the scene's draft, and proposes to publish it.
    async fn propose_publishing(&self) -> String {
        self.proposer.repaint(&self.scene, "blue", 1).await.ok();
        self.proposer.publish(&self.scene).await.pending()
    }
}

async fn review(api: &Api, id: &str) -> Value {
    api.get(&format!("/v1/reviews/{id}")).await.ok()
}

async fn decide(api: &Api, id: &str, decision: &str) -> Reply {
    let body = if matches!(decision, "approve" | "withdraw") { json!({}) } else { json!({ "reason": "Too blue" }) };
    api.post(&format!("/v1/reviews/{id}/{decision}"), body).await
}

/// A key with every area, of a new account with this role.
async fn key_of(app: &TestApp, role: &str) -> (Api, String) {
    let admin = crate::people::Person::join_as(app, "admin", role).await;
    let areas = ["scenes", "programs", "media", "displays", "reports", "administration"].map(|area| ("area", area));
    let page = admin.submit("/keys", &[&[("name", role), ("level", "manage")], &areas[..]].concat()).await.text();
    let key = app.with_key(&format!("plk_{}", crate::people::between(&page, ">plk_", "<")));
    app.patch(&format!("/v1/accounts/{}", admin.account), json!({ "role": role })).await.ok();
    (key, admin.account)
}

#[tokio::test]
async fn a_proposal_waits_with_its_note_and_effect_and_its_approval_reaches_the_screen() {
    let mut lobby = Lobby::new().await;
    let Lobby { app, proposer, scene, display, .. } = &lobby;
    proposer.repaint(scene, "blue", 1).await.ok();
    let preview = proposer.tool("publish_scene", json!({ "sceneId": scene })).await.ok();
    assert!(preview["effect"]["needsReview"] == true && text(&preview["hint"]).contains("reviewNote"));
    let long = proposer.confirm("publish_scene", json!({ "sceneId": scene, "reviewNote": "ä".repeat(281) })).await;
    assert_eq!(long.failure("invalid_input")["details"]["field"], "/reviewNote");
    let note = "ä".repeat(280);
    let id = proposer.confirm("publish_scene", json!({ "sceneId": scene, "reviewNote": note })).await.pending();

    let waiting = review(app, &id).await;
    assert_eq!(
        json!([waiting["status"], waiting["note"], waiting["proposer"]["app"], waiting["outdated"]]),
        json!(["pending", note, "propose", []])
    );
    assert_eq!(each(&waiting["effect"]["displays"]["items"], "id"), [&**display]);
    assert_eq!(lobby.screen.playing().await.1, 1);

    let held = lobby.screen.hold(&lobby.app, &lobby.display).await;
    assert_eq!(lobby.app.approve(&id).await.ok()["result"]["publishedVersion"], 2);
    assert_eq!(crate::screen::first_content(&held.await.unwrap()).1, 2);
    let read = json!({ "operation": "get_review", "input": { "reviewId": id } });
    let ended = lobby.proposer.tool("api_read", read).await.ok();
    assert_eq!(
        json!([ended["status"], ended["decider"]["accountName"], ended["input"]]),
        json!(["approved", "Owner", null])
    );
}

#[tokio::test]
async fn a_retry_makes_one_review_and_two_approvals_apply_once() {
    let Lobby { app, proposer, display, .. } = Lobby::new().await;
    let post = json!({ "displayId": display, "headline": "Fire drill at ten" });
    let (first, second) =
        tokio::join!(proposer.confirm("quick_post", post.clone()), proposer.confirm("quick_post", post));
    let id = first.pending();
    assert_eq!((second.pending(), &app.get("/v1/reviews").await.ok()["total"]), (id.clone(), &json!(1)));

    let replies = futures::future::join_all((0..4).map(|_| app.approve(&id))).await;
    let mut statuses: Vec<_> = replies.iter().map(|reply| reply.status).collect();
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 409, 409, 409]);
    assert_eq!(app.get("/v1/takeovers").await.ok()["total"], 1);

    let keyed = async |name: &str| {
        let request = proposer.request(Method::POST, "/v1/groups").header("idempotency-key", "one");
        Reply::to(request.json(&json!({ "name": name }))).await
    };
    let id = keyed("Tills").await.pending();
    app.approve(&id).await.ok();
    assert_eq!(keyed("Tills").await.pending(), id);
    keyed("Other").await.problem(400, "invalid_input");
}

#[tokio::test]
async fn what_is_turned_down_or_withdrawn_changes_nothing_and_tells_why() {
    let mut lobby = Lobby::new().await;
    lobby.proposer.repaint(&lobby.scene, "blue", 1).await.ok();
    for (decision, status) in
        [("reject", "rejected"), ("request-changes", "changes_requested"), ("withdraw", "withdrawn")]
    {
        let Lobby { app, proposer, scene, .. } = &lobby;
        let id = proposer.publish(scene).await.pending();
        app.post(&format!("/v1/reviews/{id}/reject"), json!({ "reason": " " })).await.problem(400, "invalid_input");
        decide(if decision == "withdraw" { proposer } else { app }, &id, decision).await.ok();
        let ended = review(proposer, &id).await;
        assert_eq!((&ended["status"], ended["reason"] == "Too blue"), (&json!(status), decision != "withdraw"));
        assert_eq!(app.approve(&id).await.problem(409, "version_conflict")["reviewStatus"], status);
        assert_eq!(each(&app.get(&format!("/v1/reviews?status={status}")).await.ok()["items"], "id"), [&*id]);
    }
    assert_eq!(lobby.screen.playing().await.1, 1);
}

#[tokio::test]
async fn only_someone_else_who_could_do_it_decides_and_a_proposer_sees_only_its_own() {
    let lobby = Lobby::new().await;
    let (Lobby { app, proposer, .. }, id) = (&lobby, lobby.propose_publishing().await);
    let (other, (editor, _)) = (app.new_key("manage", None).await, key_of(app, "editor").await);
    let place = proposer.post("/v1/locations", json!({ "name": "Annex" })).await.pending();
    for decision in ["approve", "reject", "request-changes"] {
        decide(proposer, &id, decision).await.problem(403, "insufficient_scope");
        decide(&other, &id, decision).await.problem(403, "permission_denied");
        decide(&app.neighbour, &id, decision).await.problem(404, "not_found");
        assert_eq!(
            decide(&editor, &place, decision).await.problem(403, "permission_denied")["permission"],
            "location.create"
        );
    }
    decide(&other, &id, "withdraw").await.problem(404, "not_found");
    decide(app, &id, "withdraw").await.problem(403, "permission_denied");
    assert_eq!(other.get("/v1/reviews").await.ok()["total"], 0);
    assert_eq!(app.tool("api_read", json!({ "operation": "list_reviews" })).await.ok()["total"], 0);
    app.confirm("api_write", json!({ "operation": "approve_review", "input": { "reviewId": id } }))
        .await
        .failure("not_found");

    let own = crate::table::held_proposal(app, app).await;
    assert!(text(&app.approve(&own).await.problem(403, "permission_denied")["detail"]).contains("its own"));
    editor.approve(&id).await.ok();
}

#[tokio::test]
async fn a_casts_hour_begins_at_its_approval_and_a_given_end_stays() {
    let Lobby { app, proposer, display, scene, .. } = Lobby::new().await;
    let in_minutes = |minutes: i64| jiff::Timestamp::now() + jiff::SignedDuration::from_mins(minutes);
    let cast = |end: Option<jiff::Timestamp>| json!({ "displayId": display, "contentId": scene, "expiresAt": end });
    let usual = proposer.post("/v1/casts", cast(None)).await.pending();
    let over = proposer.post("/v1/casts", cast(Some(in_minutes(30)))).await.pending();
    app.clock.advance(Duration::from_hours(3));

    assert!(text(&app.approve(&over).await.problem(409, "version_conflict")["detail"]).contains("has passed"));
    let begun = app.approve(&usual).await.ok()["result"].take();
    let time = |field: &str| text(&begun[field]).parse::<jiff::Timestamp>().unwrap();
    assert!(time("startedAt") > in_minutes(120));
    assert_eq!(time("expiresAt").duration_since(time("startedAt")).as_mins(), 60);
}

#[tokio::test]
async fn a_connection_url_goes_to_the_approver_alone_and_is_not_stored() {
    let Lobby { app, proposer, .. } = Lobby::new().await;
    let id = proposer.post("/v1/web-displays", json!({ "name": "Bar" })).await.pending();
    let request = app.request(Method::POST, &format!("/v1/reviews/{id}/approve")).header("idempotency-key", "kept");
    let result = Reply::to(request).await.ok()["result"].take();
    let (url, ended) = (text(&result["connectionUrl"]), review(&proposer, &id).await);
    let code = url.rsplit('/').next().unwrap();
    assert!(ended["createdIds"] == json!([result["id"]]) && !ended.to_string().contains(code));
    for file in app.files() {
        assert!(!String::from_utf8_lossy(&std::fs::read(&file).unwrap()).contains(code), "{file:?} holds the link");
    }
    Screen::browser(&app, Some(url)).program().await;
}

#[tokio::test]
async fn proposals_are_bounded_and_expire() {
    let Lobby { app, proposer, .. } = Lobby::new().await;
    let propose = async |number: u32| proposer.post("/v1/groups", json!({ "name": number })).await;
    let first = propose(0).await.pending();
    for number in 1..100 {
        propose(number).await.pending();
    }
    assert_eq!(propose(100).await.problem(413, "too_large")["limit"], 100);
    assert_eq!(propose(0).await.pending(), first);

    app.clock.advance(Duration::from_hours(7 * 24));
    assert_eq!(app.approve(&first).await.problem(409, "version_conflict")["reviewStatus"], "expired");
    assert_ne!(propose(0).await.pending(), first);
    let app = app.restart().await;
    let is_swept = async || review(&app, &first).await["endedAt"].is_string().then_some(());
    crate::app::eventually("the expired reviews to be ended", is_swept).await;
    assert_eq!(app.get("/v1/reviews?status=pending").await.ok()["total"], 1);
}

#[tokio::test]
async fn a_write_of_the_propose_class_waits_if_it_alters_what_is_live_or_someone_elses() {
    let Lobby { app, proposer, scene, .. } = Lobby::new().await;
    let rename = |name: &str| json!({ "document": plain("blue"), "expectedVersion": 1, "name": name });
    proposer.put(&format!("/v1/scenes/{scene}"), rename("Renamed")).await.pending();
    proposer.put(&format!("/v1/scenes/{scene}"), rename("Menu")).await.ok();

    let upload = async |api: &Api, folder: &str| {
        Reply::to(api.request(Method::POST, &format!("/v1/media?name=A&folder={folder}")).body(samples::png(8, 8, RED)))
            .await
            .id()
    };
    let shift =
        async |from: &str, to: &str| proposer.post("/v1/media-folders/move", json!({ "from": from, "to": to })).await;
    let (own, _) = (upload(&proposer, "Own").await, upload(&app, "Theirs").await);
    shift("Own", "Mine").await.ok();
    shift("Theirs", "Mine").await.pending();
    crate::media_files::ended(&app, &own).await;
    app.post("/v1/playlists", json!({ "name": "Loop", "items": [{ "contentId": own }] })).await.ok();
    shift("Mine", "Own").await.pending();
}
