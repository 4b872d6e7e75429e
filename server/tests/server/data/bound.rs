//! What displays are sent of a scene with bindings, and what previews show.

use serde_json::json;

use super::{board, said, saying, server, source, upload};
use crate::{
    api::each,
    screen::{Screen, own_contents},
};

#[tokio::test]
async fn one_scene_serves_every_shop_and_follows_their_names() {
    let app = server(&[]).await;
    upload(&app, "name=shops.csv", "Shop no,Phone\n007,111\n012,222\n").await.ok();
    let scene = app
        .scene("Door", saying("{{location.name}}/{{display.name}}: {{shops[shop no=location.externalId].phone}}"))
        .await;
    let shop =
        async |name: &str, id: &str| app.post("/v1/locations", json!({ "name": name, "externalId": id })).await.id();
    let (north, south) = (shop("North", "007").await, shop("South", "012").await);
    let (mut screen, display) =
        Screen::paired(&app, json!({ "name": "Door", "locationId": north, "contentId": scene })).await;
    let (mut plain, _) = board(&app, "Welcome", json!({ "name": "Hall", "locationId": south })).await;
    assert_eq!(said(&mut screen).await, "North/Door: 111");

    let (display_path, unchanged) = (format!("/v1/displays/{display}"), plain.revision.clone());
    for (path, change, expected) in [
        (&display_path, json!({ "name": "Gate", "locationId": south }), "South/Gate: 222"),
        (&format!("/v1/locations/{south}"), json!({ "name": "Bay", "externalId": "999" }), "Bay/Gate: "),
    ] {
        let held = screen.hold(&app, &display).await;
        app.patch(path, change).await.ok();
        assert!(held.await.unwrap().program.is_some());
        assert_eq!(said(&mut screen).await, expected);
    }
    assert_eq!(Some(plain.check_in().await.revision), unchanged);

    let expected = app.post("/v1/renders", json!({ "document": saying("Bay/Gate: ") })).await.image();
    let input = json!({ "sceneId": scene, "displayId": display });
    assert!(app.post("/v1/renders", input.clone()).await.image() == expected);
    assert!(app.get(&format!("{display_path}/render")).await.image() == expected);
    assert_eq!(each(&app.tool("render_scene", input).await.json()["findings"], "type"), ["BindingUnresolved"]);
    assert_eq!(app.get(&format!("/v1/scenes/{scene}")).await.ok()["openIssues"], json!([]));
    app.patch("/v1/data-sources/shops", json!({ "key": "shop" })).await.ok();
    assert_eq!(app.get(&format!("/v1/scenes/{scene}")).await.ok()["openIssues"][0]["hint"], "Did you mean \"shop\"?");
}

#[tokio::test]
async fn a_till_sets_values_at_once_and_browsers_that_show_the_same_share_their_pictures() {
    let app = server(&[]).await;
    let values = json!({ "tea": { "small": 2, "large": 3 }, "soup": "Leek", "cost": "unshown" });
    app.post("/v1/data-sources", json!({ "name": "Till", "values": values })).await.ok();
    let scene = app.scene("Prices", saying("{{till.tea.small | number:2}} {{till.soup | default:None}}")).await;
    let (mut player, _) = Screen::paired(&app, json!({ "name": "Till", "contentId": scene })).await;
    let ((mut one, _), (mut other, far)) =
        (Screen::connected(&app, Some(&scene)).await, Screen::connected(&app, Some(&scene)).await);
    app.patch(&format!("/v1/displays/{far}"), json!({ "timeZone": "Asia/Tokyo" })).await.ok();
    let before = one.program().await;

    let change = json!({ "values": { "tea": { "small": 2.5 }, "soup": null }, "expectedVersion": 1 });
    assert_eq!(
        app.patch("/v1/data-sources/till/values?dryRun=true", change.clone()).await.ok()["effect"]["displays"]["count"],
        3
    );
    app.patch("/v1/data-sources/till/values", change.clone()).await.ok();
    app.patch("/v1/data-sources/till/values", change).await.problem(409, "version_conflict");
    assert_eq!(source(&app, "till").await["values"], json!({ "tea": { "small": 2.5, "large": 3 }, "cost": "unshown" }));
    assert_eq!(said(&mut player).await, "2.50 None");
    assert!(!json!(player.program().await).to_string().contains("unshown"));
    let (one, other) = (one.program().await, other.program().await);
    assert!(own_contents(&one).eq(own_contents(&other)) && own_contents(&one).ne(own_contents(&before)));
}
