//! The pages on which people decide.

use serde_json::json;

use super::{Lobby, review};
use crate::{
    api::each,
    people::{Person, between},
    samples::{self, BLUE},
    screen::Screen,
};

#[tokio::test]
async fn an_editor_sees_the_proposal_as_text_with_its_picture_and_decides() {
    let mut lobby = Lobby::new().await;
    let Lobby { app, proposer, scene, .. } = &lobby;
    proposer.repaint(scene, "blue", 1).await.ok();
    let id =
        proposer.confirm("publish_scene", json!({ "sceneId": scene, "reviewNote": "<b>Urgent</b>" })).await.pending();
    let (editor, path) = (Person::join(app, "editor").await, format!("/reviews/{id}"));
    assert_eq!(Person::stranger(app, "").page(&path).await.status, 303);
    for outsider in [Person::join(app, "viewer").await, Person::join(&app.neighbour, "admin").await] {
        assert_eq!(outsider.page(&path).await.status, 404);
        assert_eq!(outsider.submit(&path, &[("decision", "approve")]).await.status, 404);
    }

    assert!(editor.page("/reviews").await.text().contains(&path));
    let page = editor.page(&path).await.text();
    for part in ["&lt;b&gt;Urgent", "Lobby", "propose", "Approve", "Ask for changes", "Reject"] {
        assert!(page.contains(part), "{page} lacks {part}");
    }
    assert_eq!(samples::middle(&editor.page(&format!("{path}/picture")).await.image()), BLUE);
    assert_eq!(editor.post(&path, &[("decision", "approve")]).await.status, 403);
    assert_eq!(editor.submit(&path, &[("decision", "reject"), ("reason", " ")]).await.status, 400);
    assert_eq!(editor.submit(&path, &[("decision", "approve")]).await.status, 303);
    let decider = review(app, &id).await["decider"].take();
    assert_eq!(json!([decider["accountName"], decider["door"]]), json!(["editor", "portal"]));
    assert_eq!(lobby.screen.playing().await.1, 2);
}

#[tokio::test]
async fn the_approver_of_a_new_web_display_is_shown_its_link_once() {
    let Lobby { app, proposer, .. } = Lobby::new().await;
    let path = format!("/reviews/{}", proposer.post("/v1/web-displays", json!({ "name": "Bar" })).await.pending());
    let editor = Person::join(&app, "editor").await;
    let link = between(&editor.submit(&path, &[("decision", "approve")]).await.text(), "<code>", "</code>");
    assert!(!editor.page(&path).await.text().contains(&link));
    Screen::browser(&app, Some(&link)).program().await;
}

#[tokio::test]
async fn an_admin_sets_and_lifts_holds_and_an_editor_cannot() {
    let Lobby { app, .. } = Lobby::new().await;
    let site = app.post("/v1/locations", json!({ "name": "Clinic" })).await.id();
    let (admin, editor) = (Person::join(&app, "admin").await, Person::join(&app, "editor").await);
    assert_eq!(editor.submit("/reviews/holds", &[("hold", &site)]).await.status, 403);
    assert_eq!(admin.submit("/reviews/holds", &[("hold", &site)]).await.status, 303);
    assert_eq!(each(&app.get("/v1/holds").await.ok()["items"], "name"), ["Clinic"]);
    let lift = between(&admin.page("/reviews").await.text(), r#"name="lift" value=""#, "\"");
    admin.submit("/reviews/holds", &[("lift", &lift)]).await;
    assert_eq!(app.get("/v1/holds").await.ok()["total"], 0);
}
