//! Accounts, roles, invitations and the keys that hang on them.

use std::time::Duration;

use serde_json::{Value, json};

use crate::{
    api::{Api, each, text},
    app::TestApp,
    people::{PASSWORD, Person, between, invite},
    samples::plain,
    screen::Screen,
};

const EVERY_AREA: [&str; 6] = ["scenes", "programs", "media", "displays", "reports", "administration"];

/// Someone with a role, and a key of theirs that has every area.
async fn with_key(app: &Api, role: &str) -> (Person, Api) {
    let person = Person::join(app, role).await;
    let fields = [("name", role), ("level", "manage")].into_iter().chain(EVERY_AREA.map(|area| ("area", area)));
    let page = person.submit("/keys", &fields.collect::<Vec<_>>()).await.text();
    (person, app.with_key(&between(&page, "<code>", "<")))
}

fn account(person: &Person) -> String {
    format!("/v1/accounts/{}", person.account)
}

fn role(name: &str) -> Value {
    json!({ "role": name })
}

#[tokio::test]
async fn an_invitation_works_once_and_until_it_expires_or_is_revoked_or_replaced() {
    let app = TestApp::start().await;
    let (ada, fields) = (Person::stranger(&app, "ada@example.org"), [("name", "<b>Ada</b>"), ("password", PASSWORD)]);
    let (replaced, link) =
        (invite(&app, "ada@example.org", "admin").await, invite(&app, " Ada@Example.ORG", "editor").await);
    assert_eq!((ada.page(&replaced).await.status, ada.page(&link).await.status), (404, 200));
    let short = ada.post(&link, &[("name", "Ada"), ("password", "short")]).await;
    assert!(short.status == 400 && short.text().contains("10 to 256 characters"));
    let (first, second) = tokio::join!(ada.post(&link, &fields), ada.post(&link, &fields));
    assert_eq!((first.status.min(second.status), first.status.max(second.status)), (303, 404));
    assert!(ada.page("/account").await.text().contains("&lt;b&gt;Ada&lt;/b&gt;"));
    let accounts = app.get("/v1/accounts?query=ADA").await.ok();
    assert_eq!(each(&accounts["items"], "email"), ["ada@example.org"]);
    assert_eq!(each(&accounts["items"], "role"), ["editor"]);
    for email in ["ada@example.org", "no at sign", "a@b@c"] {
        app.post("/v1/invitations", json!({ "email": email, "role": "viewer" })).await.problem(400, "invalid_input");
    }

    let (late, revoked) =
        (invite(&app, "late@example.org", "viewer").await, invite(&app, "no@example.org", "viewer").await);
    let open = app.get("/v1/invitations").await.ok();
    assert_eq!(each(&open["items"], "email"), ["no@example.org", "late@example.org"]);
    app.delete(&format!("/v1/invitations/{}", text(&open["items"][0]["id"]))).await.ok();
    assert_eq!((ada.page(&revoked).await.status, ada.page(&late).await.status), (404, 200));
    app.clock.advance(Duration::from_hours(7 * 24));
    assert_eq!(ada.post(&late, &fields).await.status, 404);
    assert_eq!(app.get("/v1/invitations").await.ok()["total"], 0);
}

#[tokio::test]
async fn a_person_joins_a_second_organization_with_the_same_sign_in_and_switches() {
    let app = TestApp::start().await;
    let ada = Person::join(&app, "admin").await;
    let (ours, link) = (app.get("/v1/me").await.ok(), invite(&app.neighbour, &ada.email, "viewer").await);
    let ours = text(&ours["organization"]["id"]);
    let theirs = app.neighbour.get("/v1/me").await.ok()["organization"]["id"].take();
    assert_eq!(ada.submit("/switch", &[("to", text(&theirs))]).await.status, 404);

    // Holding the link gives nobody the sign-in, or a say over its password.
    let holder = Person::join(&app, "viewer").await;
    assert_eq!(holder.submit(&link, &[("name", "Ada"), ("password", "another password")]).await.status, 400);
    assert_eq!(ada.post(&link, &[]).await.status, 403);
    assert_eq!(ada.submit(&link, &[]).await.status, 303);
    assert!(ada.page("/").await.text().contains("<h1>Next door</h1>"));
    assert_eq!(ada.page("/people").await.status, 403);

    // A form from a tab that still shows the first organization acts there.
    assert_eq!(ada.submit("/", &[("actingIn", ours), ("name", "Ours")]).await.status, 303);
    assert_eq!(ada.submit("/switch", &[("to", ours)]).await.status, 303);
    assert!(ada.page("/").await.text().contains("<h1>Ours</h1>"));
    app.delete(&account(&ada)).await.ok();
    assert!(ada.page("/").await.text().contains("<h1>Next door</h1>"));
}

#[tokio::test]
async fn only_an_owner_makes_or_touches_an_owner_and_the_last_one_stays() {
    let app = TestApp::start().await;
    let me = app.get("/v1/me").await.ok();
    let first = format!("/v1/accounts/{}", text(&me["account"]["id"]));
    app.delete(&first).await.problem(400, "invalid_input");
    let owner_key = app.get("/v1/keys").await.ok()["items"][0]["id"].take();
    let invitation = app.post("/v1/invitations", json!({ "email": "o@example.org", "role": "owner" })).await.id();
    let ((admin, as_admin), (owner, as_owner)) = (with_key(&app, "admin").await, with_key(&app, "owner").await);
    for refused in [
        as_admin.patch(&account(&admin), role("owner")).await,
        as_admin.patch(&account(&owner), role("viewer")).await,
        as_admin.delete(&account(&owner)).await,
        as_admin.delete(&format!("/v1/keys/{}", text(&owner_key))).await,
        as_admin.delete(&format!("/v1/invitations/{invitation}")).await,
        as_admin.post("/v1/invitations", json!({ "email": "o@example.org", "role": "viewer" })).await,
        as_admin.post("/v1/invitations", json!({ "email": "new@example.org", "role": "owner" })).await,
    ] {
        refused.problem(403, "permission_denied");
    }
    // The first owner has no sign-in, so it does not count.
    as_owner.patch(&account(&owner), role("admin")).await.problem(400, "invalid_input");
    as_owner.delete(&first).await.ok();
    app.get("/v1/me").await.problem(401, "unauthenticated");
    assert!(owner.submit("/people/remove", &[("id", &owner.account)]).await.text().contains("is the last owner"));
    assert_eq!(owner.submit("/people/role", &[("id", &admin.account), ("role", "owner")]).await.status, 303);
    assert_eq!(owner.submit("/people/remove", &[("id", &owner.account)]).await.header("location"), "/");
    assert!(!owner.is_signed_in().await && owner.sign_in(PASSWORD).await.status == 400);
    as_owner.get("/v1/me").await.problem(401, "unauthenticated");
}

#[tokio::test]
async fn keys_and_invitations_shrink_with_the_role_behind_them() {
    let app = TestApp::start().await;
    let (person, key) = with_key(&app, "owner").await;
    Person::join(&app, "owner").await;
    let links = [invite(&key, "o@example.org", "owner").await, invite(&key, "e@example.org", "editor").await];
    let open = async || [person.page(&links[0]).await.status, person.page(&links[1]).await.status];
    app.patch(&account(&person), role("admin")).await.ok();
    assert_eq!(open().await, [404, 200]);

    app.patch(&account(&person), role("editor")).await.ok();
    key.draft("Menu", plain("red")).await;
    key.get("/v1/keys").await.problem(403, "permission_denied");
    assert!(text(&key.tool("whoami", json!({})).await.ok()["hint"]).contains("role is editor, and some need admin"));
    app.patch(&account(&person), role("viewer")).await.ok();
    assert_eq!(key.get("/v1/me").await.ok()["level"], "read");
    key.post("/v1/scenes", json!({ "name": "Menu", "document": plain("red") }))
        .await
        .problem(403, "insufficient_scope");

    app.patch(&account(&person), role("owner")).await.ok();
    assert_eq!(open().await, [404, 404]);
    let link = invite(&key, "e@example.org", "editor").await;
    app.delete(&account(&person)).await.ok();
    assert_eq!(person.page(&link).await.status, 404);
}

#[tokio::test]
async fn a_key_gets_no_more_than_its_caller_has() {
    let app = TestApp::start().await;
    let create = async |api: &Api, level: &str, areas: Value| {
        api.post("/v1/keys", json!({ "name": "Script", "level": level, "areas": areas })).await
    };
    let narrow = app.with_key(text(&create(&app, "manage", json!(["media", "administration"])).await.ok()["key"]));
    assert_eq!(create(&narrow, "read", json!(["scenes"])).await.problem(403, "permission_denied")["area"], "Scenes");
    create(&narrow, "read", Value::Null).await.ok();
    create(&app, "manage", json!([])).await.problem(400, "invalid_input");
    create(&app, "read", json!(["administration"])).await.problem(400, "invalid_input");
    narrow
        .post("/v1/invitations", json!({ "email": "me@example.org", "role": "viewer" }))
        .await
        .problem(403, "permission_denied");
    let keys = app.get("/v1/keys").await.ok();
    assert_eq!(each(&keys["items"], "name"), ["Script", "Script", "Owner key"]);
    assert_eq!(keys["items"][0]["areas"], json!(["media"]));

    let person = Person::join(&app, "admin").await;
    person.submit("/", &[("name", "Ours")]).await;
    let own = app.get("/v1/audit?query=update_organization").await.ok()["items"][0]["credentialId"].take();
    app.delete(&format!("/v1/keys/{}", text(&own))).await.problem(404, "not_found");
}

#[tokio::test]
async fn whoami_names_the_missing_areas_and_keeps_administration_from_assistants() {
    let app = TestApp::start().await;
    let full = app.new_key("manage", None).await;
    for assistant in [&app.owner, &full] {
        let me = assistant.tool("whoami", json!({})).await.ok();
        assert_eq!((&me["missingPermissions"], &me["hint"]), (&json!([]), &json!("You have every permission.")));
        assert!(!me.to_string().contains("key.manage") && !me.to_string().contains("Administration"));
    }
    assert!(text(&full.get("/v1/me").await.ok()["hint"]).contains("\"Administration\""));

    let key = json!({ "name": "Designer", "level": "propose", "areas": ["scenes", "media", "reports"] });
    let designer = app.with_key(text(&app.post("/v1/keys", key).await.ok()["key"]));
    let me = designer.tool("whoami", json!({})).await.ok();
    assert_eq!((&me["app"], &me["role"], &me["level"]), (&json!("Designer"), &json!("owner"), &json!("propose")));
    assert_eq!(me["areas"], json!(["Scenes", "Media", "Reports"]));
    let wanted = "\"Playlists & schedules\", \"Displays & locations\" switched on and the manage level";
    assert!(text(&me["hint"]).contains(wanted), "{me}");
}

#[tokio::test]
async fn the_organizations_time_zone_reaches_the_displays_that_have_no_other() {
    let app = TestApp::start().await;
    let abroad = app.post("/v1/locations", json!({ "name": "Abroad", "timeZone": "Asia/Tokyo" })).await.id();
    Screen::paired(&app, json!({ "name": "Abroad", "locationId": abroad })).await;
    let (screen, home) = Screen::paired(&app, json!({ "name": "Home" })).await;
    let (change, held) = (json!({ "name": "Museum", "timeZone": "Pacific/Chatham" }), screen.wait_for_news());
    let preview = app.patch("/v1/organization?dryRun=true", change.clone()).await.ok();
    assert_eq!(each(&preview["effect"]["displays"]["items"], "name"), ["Home"]);
    assert_eq!(app.patch("/v1/organization", change).await.ok()["name"], "Museum");
    assert_ne!(Some(held.await.unwrap().revision), screen.revision);
    assert_eq!(app.display(&home).await["timeZone"], "Pacific/Chatham");
    app.patch("/v1/organization", json!({ "timeZone": "Mars/Olympus" })).await.problem(400, "invalid_input");
    assert_eq!(app.neighbour.get("/v1/me").await.ok()["organization"]["name"], "Next door");
}
