//! An approval applies exactly what was reviewed, or nothing.

use serde_json::json;

use super::{Lobby, key_of, review};
use crate::{
    api::{Api, text},
    media_files,
    samples::{self, BLUE, RED, plain, showing},
    screen::Screen,
};

pub async fn assert_refused(approver: &Api, id: &str, words: &str) {
    let refusal = approver.approve(id).await.problem(409, "version_conflict");
    assert!(text(&refusal["detail"]).contains(words), "{refusal}");
    assert_eq!(review(approver, id).await["status"], "pending");
}

#[tokio::test]
async fn a_draft_that_changed_after_the_proposal_is_not_published() {
    let mut lobby = Lobby::new().await;
    let (Lobby { app, proposer, scene, .. }, id) = (&lobby, lobby.propose_publishing().await);
    proposer.repaint(scene, "lime", 2).await.ok();
    assert_eq!(review(proposer, &id).await["outdated"], json!(["\"Menu\" has changed."]));
    assert_refused(app, &id, "\"Menu\" has changed").await;
    assert_eq!(lobby.screen.playing().await.1, 1);

    let again = lobby.proposer.publish(&lobby.scene).await.pending();
    lobby.app.approve(&again).await.ok();
    assert_eq!(lobby.screen.playing().await.1, 3);
}

#[tokio::test]
async fn what_the_content_uses_counts_however_deep_but_its_drafts_do_not() {
    let Lobby { app, proposer, display, .. } = Lobby::new().await;
    let media = app.media("Logo", samples::png(8, 8, RED)).await;
    let scene = app.scene("Poster", showing("image", json!({ "mediaId": media }))).await;
    let playlist = app.post("/v1/playlists", json!({ "name": "Loop", "items": [{ "contentId": scene }] })).await.id();
    let id = proposer.assign(&display, &playlist).await.pending();
    media_files::replace(&app, &media, samples::png(8, 8, BLUE)).await;
    assert_refused(&app, &id, "\"Logo\" has changed").await;

    let id = proposer.assign(&display, &playlist).await.pending();
    proposer.repaint(&scene, "blue", 1).await.ok();
    app.approve(&id).await.ok();
}

#[tokio::test]
async fn the_displays_and_what_is_replaced_count_but_not_who_is_online() {
    let Lobby { app, proposer, display, .. } = Lobby::new().await;
    let (scene, other) = (app.scene("Poster", plain("blue")).await, app.scene("Notice", plain("lime")).await);
    let everywhere = async || proposer.post("/v1/programs", json!({ "all": true, "contentId": scene })).await.pending();
    // The new display sorts after the twenty that an effect names.
    for number in 0..20 {
        app.post("/v1/web-displays", json!({ "name": number })).await.ok();
    }
    let id = everywhere().await;
    app.post("/v1/web-displays", json!({ "name": "Zoo" })).await.ok();
    assert_refused(&app, &id, "now also reach 1 display").await;

    let id = everywhere().await;
    app.assign(&display, &other).await.ok();
    assert_refused(&app, &id, "now also replace \"Notice\"").await;

    let id = everywhere().await;
    app.clock.advance(std::time::Duration::from_hours(1));
    assert_eq!(app.approve(&id).await.ok()["result"]["displayCount"], 22);
}

#[tokio::test]
async fn a_proposer_that_has_been_revoked_or_narrowed_has_nothing_applied() {
    let Lobby { app, scene, .. } = Lobby::new().await;
    app.post("/v1/holds", json!({})).await.ok();
    app.repaint(&scene, "blue", 1).await.ok();
    let (key, account) = key_of(&app, "editor").await;
    let id = key.confirm("publish_scene", json!({ "sceneId": scene })).await.pending();
    app.patch(&format!("/v1/accounts/{account}"), json!({ "role": "viewer" })).await.ok();
    assert_refused(&app, &id, "may no longer do it").await;

    let credential = review(&app, &id).await["proposer"]["credentialId"].take();
    app.delete(&format!("/v1/keys/{}", text(&credential))).await.ok();
    assert_refused(&app, &id, "\"editor\", which proposed it, has been revoked").await;
    super::decide(&app, &id, "reject").await.ok();
}

#[tokio::test]
async fn an_approval_runs_within_the_proposers_location() {
    let Lobby { app, scene, .. } = Lobby::new().await;
    let site = app.post("/v1/locations", json!({ "name": "Site" })).await.id();
    app.post("/v1/web-displays", json!({ "name": "Inside", "locationId": site })).await.ok();
    let pinned = app.new_key("propose", Some(&site)).await;
    let id = pinned.post("/v1/casts", json!({ "all": true, "contentId": scene })).await.pending();
    assert_eq!(app.approve(&id).await.ok()["result"]["displayCount"], 1);
}

#[tokio::test]
async fn a_pairing_code_that_has_changed_hands_pairs_nothing() {
    let Lobby { app, proposer, .. } = Lobby::new().await;
    let (mut meant, mut other) = (Screen::native(&app), Screen::native(&app));
    let (code, others) = (meant.code().await, other.code().await);
    let id = proposer.post("/v1/displays/pair", json!({ "name": "Bar", "code": code })).await.pending();
    // Codes are random, so only the database can give the same one to another screen.
    let db = rusqlite::Connection::open(app.data().join("placard.db")).unwrap();
    db.execute("DELETE FROM pairing_codes WHERE code = ?1", [&code]).unwrap();
    assert_refused(&app, &id, "No screen shows this code").await;
    db.execute("UPDATE pairing_codes SET code = ?1 WHERE code = ?2", [&code, &others]).unwrap();
    assert_refused(&app, &id, "Another screen now shows this code").await;
    assert!(other.check_in().await.program.is_none());
}

#[tokio::test]
async fn what_a_touch_leads_to_counts() {
    let Lobby { app, proposer, display, .. } = Lobby::new().await;
    let target = app.scene("Details", plain("red")).await;
    let mut document = showing("shape", json!({ "shape": "rect" }));
    document["widgets"][0]["onTap"] = json!({ "contentId": target });
    let id = proposer.assign(&display, &app.scene("Kiosk", document).await).await.pending();
    app.repaint(&target, "blue", 1).await.ok();
    app.publish(&target).await.ok();
    assert_refused(&app, &id, "\"Details\" has changed").await;
}
