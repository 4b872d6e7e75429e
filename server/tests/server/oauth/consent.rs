//! The consent page: what it offers, in which language, and that the app gets just what was chosen.

use reqwest::Method;

use super::*;
use crate::people::{between, invite};

/// The values of the inputs of this name that have an attribute.
fn inputs(page: &str, name: &str, attribute: &str) -> Vec<String> {
    let tags = page.split("<input").filter_map(|rest| Some(rest.split_once('>')?.0));
    let tags = tags.filter(|tag| tag.contains(&format!("name=\"{name}\"")) && tag.contains(attribute));
    tags.map(|tag| between(tag, "value=\"", "\"")).collect()
}

#[tokio::test]
async fn the_requested_areas_are_on_and_the_level_is_read() {
    let (_app, person, client) = stage().await;
    let all = ["scenes", "programs", "media", "displays", "reports"];
    for (scope, areas) in [
        ("", &all[..]),
        ("openid offline_access", &all),
        ("scene.publish offline_access location.view key.manage", &["scenes", "displays"]),
    ] {
        let page = person.page(&client.request(&[("scope", scope)])).await.text();
        assert_eq!(inputs(&page, "area", "checked"), areas);
        assert_eq!(
            (inputs(&page, "area", ""), inputs(&page, "level", "checked")),
            (all.map(String::from).into(), vec!["read".into()])
        );
    }
}

#[tokio::test]
async fn the_language_is_the_apps_wish_then_the_browsers() {
    let (_app, person, client) = stage().await;
    let page = async |changes: Fields<'_>, accepted| {
        person
            .send(person.request(Method::GET, &client.request(changes)).header("accept-language", accepted))
            .await
            .text()
    };
    for (wish, accepted, language) in [
        ("", "de-CH,de;q=0.9,en;q=0.8", "de"),
        ("", "fr, en;q=0.5, DE;q=0.7", "de"),
        ("", "de;q=0, fr", "en"),
        ("fr-CA de", "en", "de"),
        ("en", "de", "en"),
    ] {
        assert_eq!(between(&page(&[("ui_locales", wish)], accepted).await, "<html lang=\"", "\""), language);
    }
    let texts = |page: String| -> Vec<String> {
        let texts = page.split('>').map(|rest| rest.split('<').next().unwrap().trim().to_owned());
        texts.filter(|text| text.contains(char::is_alphabetic)).collect()
    };
    let (english, mut in_both) = (texts(page(&[], "en").await), texts(page(&[], "de").await));
    in_both.retain(|text| english.contains(text));
    assert_eq!(in_both, ["Placard", "Helper", "My organization", &person.email]);
    assert!(page(&[("client_id", "unknown")], "de").await.contains("lässt sich nicht verbinden"));
}

#[tokio::test]
async fn nothing_is_granted_by_a_denial_a_search_no_area_or_a_form_from_elsewhere() {
    let (app, person, client) = stage().await;
    let request = client.request(&[]);
    let denied = returned(&person.submit(&request, &[("decision", "deny"), ("area", "scenes")]).await);
    assert_eq!((&*denied["error"], &*denied["state"], &denied["iss"]), ("access_denied", "a b&c", &app.url));
    assert_eq!(person.submit(&request, &[("decision", "search"), ("area", "scenes")]).await.status, 200);
    for area in ["", "administration"] {
        assert_eq!(person.submit(&request, &[("decision", "allow"), ("area", area)]).await.status, 400);
    }
    assert_eq!(person.post(&request, &[("decision", "allow"), ("area", "scenes")]).await.status, 403);
    assert_eq!(app.get("/v1/audit?query=connect_app").await.ok()["total"], 0);

    client.connect(&person).await;
    let entry = &app.get("/v1/audit?query=connect_app").await.ok()["items"][0];
    assert_eq!(text(&entry["summary"]), "Connect \"Helper\" at the manage level, for Scenes.");
    assert_eq!(text(&entry["accountId"]), person.account);
}

#[tokio::test]
async fn a_grant_is_never_above_the_role_before_or_after_the_role_changes() {
    let (app, admin, client) = stage().await;
    let viewer = Person::join(&app, "viewer").await;
    assert_eq!(inputs(&viewer.page(&client.request(&[])).await.text(), "level", "disabled"), ["propose", "manage"]);
    for (person, before, role) in [(&viewer, "read", "admin"), (&admin, "manage", "viewer")] {
        let assistant = holder(&app, &client.connect(person).await);
        assert_eq!(assistant.tool("whoami", json!({})).await.ok()["level"], before);
        app.patch(&format!("/v1/accounts/{}", person.account), json!({ "role": role })).await.ok();
        assert_eq!(assistant.tool("whoami", json!({})).await.ok()["level"], "read");
    }
}

#[tokio::test]
async fn a_person_chooses_among_their_own_organizations_and_their_locations() {
    let (app, person, client) = stage().await;
    let (request, organization) =
        (client.request(&[]), app.neighbour.get("/v1/me").await.ok()["organization"]["id"].take());
    let organization = ("organization", text(&organization));
    let theirs = app.neighbour.post("/v1/locations", json!({ "name": "Their site" })).await.id();
    for foreign in [organization, ("location", &theirs)] {
        let reply = person.submit(&request, &[("decision", "allow"), ("area", "displays"), foreign]).await;
        assert!(reply.status == 400 && !reply.text().contains("Their site"));
    }

    let joined = person
        .submit(&invite(&app.neighbour, &person.email, "editor").await, &[("password", crate::people::PASSWORD)])
        .await;
    assert_eq!(joined.status, 303, "{}", joined.text());
    let page =
        person.submit(&request, &[("switch", organization.1), ("level", "propose"), ("area", "media")]).await.text();
    assert!(page.contains("Their site") && inputs(&page, "area", "checked") == ["media"]);
    app.neighbour.post("/v1/locations", json!({ "name": "Outside" })).await.ok();
    let tokens = client.connect_with(&person, &[organization, ("location", &theirs), ("area", "displays")]).await;
    let seen = holder(&app, &tokens).tool("list_locations", json!({})).await.ok();
    assert_eq!((&seen["total"], text(&seen["items"][0]["id"])), (&json!(1), &*theirs));
}

#[tokio::test]
async fn among_a_thousand_locations_a_few_are_listed_and_any_is_found() {
    let (app, person, client) = stage().await;
    let store = |number| json!({ "externalId": format!("S-{number}"), "name": format!("Store {number}"), "parentExternalId": "west" });
    let rows: Vec<_> =
        [json!({ "externalId": "west", "name": "West" })].into_iter().chain((1..1000).map(store)).collect();
    app.post("/v1/locations/import", json!({ "locations": rows })).await.ok();
    let page = person.page(&client.request(&[])).await.text();
    assert!(
        page.matches("<option").count() == 41 && page.contains(">West</option>") && page.contains("<bdi>960</bdi>")
    );

    for (search, chosen) in
        [("store 77", "West › Store 77"), ("s-999", "West › Store 999"), ("west store 123", "West › Store 123")]
    {
        let page = person.submit(&client.request(&[]), &[("decision", "search"), ("search", search)]).await.text();
        assert_eq!(between(&page, " selected>", "<"), chosen);
    }
    let page = person.submit(&client.request(&[]), &[("decision", "search"), ("search", "%")]).await.text();
    assert!(page.contains("No location matches."));
}
