//! Where displays are: locations, groups and video walls, and a display's own settings.

mod displays;
mod groups;
mod import;
mod locations;
mod walls;

use placard_program::LevelKind;
use serde_json::{Value, json};

use crate::{api::Api, samples::plain, screen::Screen};

/// Creates a location, and gives its id.
async fn location(api: &Api, name: &str, parent: Option<&str>) -> String {
    api.post("/v1/locations", json!({ "name": name, "parentId": parent })).await.id()
}

/// Creates a web display that no browser holds, and gives its id.
async fn display(api: &Api, name: &str, location: Option<&str>) -> String {
    api.post("/v1/web-displays", json!({ "name": name, "locationId": location })).await.id()
}

/// Creates a campaign that always applies, and gives its id.
async fn campaign(api: &Api, name: &str, audience: Value) -> String {
    let scene = api.scene(name, plain("blue")).await;
    api.post("/v1/campaigns", json!({ "name": name, "contentId": scene, "audience": audience })).await.id()
}

/// The kind of level that a player has on screen at a time, by the program that it gets now.
async fn level_at(screen: &mut Screen, time: &str) -> LevelKind {
    let (stack, time) = (screen.program().await.stack.unwrap(), time.parse::<jiff::Timestamp>().unwrap());
    stack.levels[stack.at(time.as_millisecond()).winner.unwrap().0].kind
}

async fn level(screen: &mut Screen) -> LevelKind {
    level_at(screen, &jiff::Timestamp::now().to_string()).await
}

/// Whether a player's program has been renewed since it last checked in.
async fn has_news(screen: &mut Screen) -> bool {
    screen.revision.clone() != Some(screen.check_in().await.revision)
}
