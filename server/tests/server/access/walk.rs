//! Tries every operation of the table, by both doors, with every kind of credential. A new one is tried by being there.

use reqwest::Method;
use serde_json::{Value, json};

use super::doors::{Answer, Door};
use crate::{
    api::{Api, each, text},
    samples::showing,
    screen::Screen,
    table::{Operation, REFERENCES, World, held_proposal, operations},
};

const AREAS: [(&str, &str); 5] = [
    ("scenes", "Scenes"),
    ("programs", "Playlists & schedules"),
    ("media", "Media"),
    ("displays", "Displays & locations"),
    ("reports", "Reports"),
];

#[track_caller]
fn assert_outcome(answer: &Answer, wanted: &str, door: &Door, operation: &Operation) {
    assert_eq!(answer.outcome, wanted, "{} by {}: {}", operation.name, door.name(), answer.body);
}

/// What a credential that may call an operation gets for a world's input. A world's reviews are other credentials'.
fn when_allowed(operation: &Operation) -> &'static str {
    if operation.takes("reviewId") { "not_found" } else { "worked" }
}

fn is_administration(operation: &Operation) -> bool {
    operation.described["x-area"] == "administration"
}

/// What the propose level must not even propose, told from the route and not from the table's own levels.
fn is_beyond_proposing(operation: &Operation) -> bool {
    let is_guarded = ["campaign", "emergenc"].iter().any(|word| operation.name.contains(word));
    operation.method == Method::DELETE || (operation.is_change() && is_guarded)
}

#[tokio::test]
async fn no_operation_takes_a_missing_a_wrong_or_a_players_credential() {
    let app = World::server().await;
    let (world, (player, _)) = (World::new(&app, "Ours").await, Screen::paired(&app, json!({ "name": "Lobby" })).await);
    for (door, operation) in pairs(&Door::both(&app).await, &operations(&app).await) {
        for stranger in [&app.with_key(""), &app.with_key("plk_wrong"), &player.api] {
            assert_outcome(
                &door.call(stranger, operation, operation.input(&world)).await,
                "unauthenticated",
                door,
                operation,
            );
        }
    }
}

/// Each operation with each door that reaches it.
fn pairs<'a>(doors: &'a [Door], all: &'a [Operation]) -> Vec<(&'a Door, &'a Operation)> {
    let pairs = doors.iter().flat_map(|door| all.iter().map(move |operation| (door, operation)));
    pairs.filter(|(door, operation)| door.reaches(operation)).collect()
}

#[tokio::test]
async fn each_level_has_its_operations_and_no_more() {
    let app = World::server().await;
    let (world, doors, all) = (World::new(&app, "Ours").await, Door::both(&app).await, operations(&app).await);
    for level in ["read", "propose", "manage"] {
        let key = app.new_key(level, None).await;
        for (door, operation) in pairs(&doors, &all) {
            let answer = door.try_out(&key, operation, operation.input(&world)).await;
            let is_above = match level {
                // It is at the read level for the sake of viewers, and kept from keys by its area.
                "read" => operation.is_change() && operation.name != "disconnect_app",
                "propose" => is_beyond_proposing(operation),
                _ => false,
            } || (level != "manage" && operation.described["x-level"] == "manage");
            let wanted = match () {
                () if is_above => "insufficient_scope",
                () if is_administration(operation) => "permission_denied",
                () => when_allowed(operation),
            };
            assert_outcome(&answer, wanted, door, operation);
            assert!(level != "manage" || answer.body["effect"]["needsReview"].is_null(), "{}", operation.name);
        }
    }
    let (mcp, kept) = (&doors[1], all.iter().filter(|operation| !doors[1].reaches(operation)));
    for operation in kept {
        assert_outcome(&mcp.call(&app, operation, operation.input(&world)).await, "not_found", mcp, operation);
    }
}

#[tokio::test]
async fn an_area_that_is_switched_off_takes_away_its_operations_and_no_others() {
    let app = World::server().await;
    let (world, doors, all) = (World::new(&app, "Ours").await, Door::both(&app).await, operations(&app).await);
    for (area, title) in AREAS {
        let others: Vec<_> = AREAS.iter().map(|(name, _)| *name).filter(|name| *name != area).collect();
        let created = app.post("/v1/keys", json!({ "name": area, "level": "manage", "areas": others })).await;
        let (key, mut refusals) = (app.with_key(text(&created.ok()["key"])), 0);
        for (door, operation) in pairs(&doors, &all).into_iter().filter(|(_, operation)| !is_administration(operation))
        {
            let answer = door.try_out(&key, operation, operation.input(&world)).await;
            // One that comes with any area keeps to those that the caller has.
            let own_area = &operation.described["x-area"];
            if own_area == area || (own_area.is_null() && answer.outcome == "permission_denied") {
                assert_outcome(&answer, "permission_denied", door, operation);
                assert!(answer.body.to_string().contains(title), "{}: {}", operation.name, answer.body);
                refusals += 1;
            } else {
                assert_outcome(&answer, when_allowed(operation), door, operation);
            }
        }
        assert!(refusals >= 2, "{title} has no operation");
    }
}

/// Gives every operation each of `fields` from the other world in turn. None may work, or tell of that world.
async fn assert_walled_off(owner: &Api, api: &Api, ours: &World, theirs: &World, fields: &[&str]) {
    let mut refusals = 0;
    for (door, operation) in pairs(&Door::both(owner).await, &operations(api).await) {
        let (name, own) = (&operation.name, door.try_out(api, operation, operation.input(ours)).await);
        assert!(!own.body.to_string().contains("Theirs"), "{name}: {}", own.body);
        // Only those who decide can fetch another's proposed file.
        if own.outcome == "permission_denied" || (name == "download_review_file" && api.key != owner.key) {
            assert_ne!(own.outcome, "worked");
            continue;
        }
        assert_outcome(&own, "worked", door, operation);
        // A calendar's or a report's `from` is a time, not a folder.
        let names_an_object = |field: &str| field != "from" || operation.is_change();
        for field in fields.iter().filter(|field| operation.takes(field) && names_an_object(field)) {
            let mut input = operation.input(ours);
            if *field == "campaignId" {
                // A calendar is for the one or the other.
                input.shift_remove("target");
            }
            input.insert(field.to_string(), theirs.0[*field].clone());
            let Answer { outcome, body } = door.try_out(api, operation, input).await;
            let is_refused = outcome == "not_found" || body["total"] == 0;
            assert!(
                is_refused && !body.to_string().contains("Theirs"),
                "{name} by {} with {field}: {body}",
                door.name()
            );
            refusals += 1;
        }
    }
    assert!(refusals >= 30, "only {refusals} fields were tried");
}

#[tokio::test]
async fn no_operation_reaches_another_organization() {
    let app = World::server().await;
    let (ours, theirs) = (World::new(&app, "Ours").await, World::new(&app.neighbour, "Theirs").await);
    assert_walled_off(&app, &app, &ours, &theirs, REFERENCES).await;

    let borrowed = showing("image", json!({ "mediaId": theirs.0["mediaId"] }));
    let refusal = app.post("/v1/renders", json!({ "document": borrowed })).await.problem(422, "validation_failed");
    assert_eq!(each(&refusal["findings"], "type"), ["MediaMissing"]);
    let everywhere = json!({ "target": { "all": true }, "contentId": ours.0["sceneId"] });
    assert_eq!(app.post("/v1/programs", everywhere).await.ok()["displayCount"], 1);
}

#[tokio::test]
async fn no_operation_of_a_pinned_key_reaches_another_location() {
    let app = World::server().await;
    let mut ours = World::new(&app, "Ours").await;
    let location = app.post("/v1/locations", json!({ "name": "Theirs" })).await.id();
    let display = app.post("/v1/web-displays", json!({ "name": "Theirs", "locationId": location })).await.id();
    app.post("/v1/web-displays", json!({ "name": "Theirs, at no location" })).await.ok();
    let wall = |name: &str| json!({ "name": name, "columns": 2, "rows": 1, "places": [] });
    let theirs = json!({
        "displayId": display,
        "target": { "displayId": display },
        "locationId": location,
        "parentId": location,
        "groupId": app.post("/v1/groups", json!({ "name": "Theirs", "displayIds": [display] })).await.id(),
        "wallId": app.post("/v1/walls", wall("Theirs, and empty")).await.id(),
        "reviewId": ours.0["reviewId"],
    });

    let pinned = app.new_key("manage", Some(text(&ours.0["locationId"]))).await;
    let review = held_proposal(&app, &pinned).await;
    app.post("/v1/holds", json!({ "locationId": location })).await.ok();
    ours.0.extend([
        ("groupId".into(), pinned.post("/v1/groups", json!({ "name": "Ours" })).await.id().into()),
        ("wallId".into(), pinned.post("/v1/walls", wall("Ours")).await.id().into()),
        ("get_review.reviewId".into(), review.clone().into()),
        ("withdraw_review.reviewId".into(), review.into()),
    ]);
    let theirs = World(serde_json::from_value(theirs).unwrap());
    assert_walled_off(&app, &pinned, &ours, &theirs, &theirs.0.keys().map(String::as_str).collect::<Vec<_>>()).await;
    pinned.post("/v1/keys", json!({ "name": "Wider", "level": "manage" })).await.problem(403, "permission_denied");
    pinned.get("/v1/audit").await.problem(403, "permission_denied");
}

/// A world, with screens that play all that is in it.
struct Stage {
    world: World,
    screens: Vec<Screen>,
}

impl Stage {
    async fn new(owner: &Api, name: &str) -> Self {
        let mut world = World::new(owner, name).await;
        // The world's own command stops waiting once its browser has checked in.
        let unplugged = owner.post("/v1/web-displays", json!({ "name": name })).await.id();
        let sent = owner.post("/v1/commands", json!({ "displayId": unplugged, "command": "refresh" })).await.ok();
        world.0.insert("commandId".into(), sent["commandIds"][0].clone());
        let id = |field: &str| text(&world.0[field]);
        // Every browser would have the cards of all worlds so far composed for it.
        owner.delete(&format!("/v1/emergency-templates/{}", id("templateId"))).await.ok();
        let items = ["sceneId", "mediaId", "playlistId"].map(|field| json!({ "contentId": id(field) }));
        let playlist = owner.post("/v1/playlists", json!({ "name": name, "items": items })).await.id();
        let fields = json!({ "name": name, "locationId": id("locationId"), "contentId": playlist });
        let (player, display) = Screen::paired(owner, fields).await;
        owner.assign(&display, id("scheduleId")).await.ok();
        let link = owner.post(&format!("/v1/web-displays/{}/links", id("displayId")), json!({})).await.ok();
        let mut browser = Screen::browser(owner, Some(text(&link["connectionUrl"])));
        browser.check_in().await;
        Self { world, screens: vec![player, browser] }
    }

    /// What each screen is told. Of a browser's timeline, only the loops do not depend on the time of asking.
    async fn told(&mut self) -> Vec<Value> {
        let mut told = Vec::new();
        for screen in &mut self.screens {
            let answer = screen.check_in().await;
            let mut program = answer.program.expect("the screen holds a display");
            let loops = program.timeline.take().map(|timeline| timeline.loops);
            let commands: Vec<_> = answer.commands.iter().map(|command| &command.id).collect();
            told.push(json!({ "revision": answer.revision, "program": program, "loops": loops, "commands": commands }));
        }
        told
    }
}

#[tokio::test]
async fn no_write_at_the_propose_level_changes_a_program_and_each_that_waits_can_be_approved() {
    let app = World::server().await;
    let (doors, proposer) = (Door::both(&app).await, app.new_key("propose", None).await);
    let (mut at_once, mut approved, mut felt) = (Vec::new(), 0, 0);
    let is_proposable = |operation: &&Operation| operation.is_change() && operation.described["x-level"] == "propose";
    for operation in operations(&app).await.iter().filter(is_proposable) {
        let (name, mut stage) = (&operation.name, Stage::new(&app, &operation.name).await);
        let (before, mut reviews) = (stage.told().await, Vec::new());
        for door in doors.iter().filter(|door| door.reaches(operation)) {
            let mut input = operation.input(&stage.world);
            if let Some(version) = input.get_mut("expectedVersion") {
                *version =
                    app.get(&format!("/v1/scenes/{}", text(&stage.world.0["sceneId"]))).await.ok()["version"].take();
            }
            if let Some(review) = input.get_mut("reviewId") {
                *review = proposer.post("/v1/groups", json!({ "name": "Taken back" })).await.pending().into();
            }
            let foretold =
                door.try_out(&proposer, operation, input.clone()).await.body["effect"]["needsReview"] == true;
            let answer = door.call(&proposer, operation, input).await;
            assert_outcome(&answer, if foretold { "pending_review" } else { "worked" }, door, operation);
            assert_eq!(stage.told().await, before, "{name} by {}", door.name());
            reviews.extend(answer.body["review"]["id"].as_str().map(str::to_owned));
        }
        let Some(review) = reviews.first() else {
            at_once.push(name.clone());
            continue;
        };
        assert!(reviews.iter().all(|other| other == review), "{name} made two reviews");
        let reply = app.approve(review).await;
        assert_eq!((reply.status, &reply.json()["status"]), (200, &json!("approved")), "{name}: {}", reply.text());
        approved += 1;
        felt += usize::from(stage.screens[0].check_in().await.revision != before[0]["revision"]);
    }
    // Whoever adds to these has decided that it needs no person.
    let new_and_unused = ["create_", "import_media", "upload_media"];
    at_once.retain(|name| !new_and_unused.iter().any(|start| name.starts_with(start)));
    at_once.sort();
    assert_eq!(at_once, ["restore_scene_version", "update_scene", "withdraw_review"]);
    assert!(approved >= 20 && felt >= 3, "{approved} were approved, and the player felt {felt}");
}
