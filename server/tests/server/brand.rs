//! The brand kit, apps and starter scenes.

mod apps;
mod kit;
mod posts;
mod starters;

use placard_program::Source;
use placard_scene::Document;
use serde_json::Value;

use crate::{
    api::{Api, Reply},
    screen::{Screen, first_content},
};

async fn rebrand(api: &Api, change: Value) -> Reply {
    api.patch("/v1/brand-kit", change).await
}

/// The scene that a native player is given first.
async fn scene_on(screen: &mut Screen) -> Document {
    let answer = screen.check_in().await;
    let (name, _) = first_content(&answer);
    let content = answer.program.unwrap().contents.remove(&name).unwrap();
    let Source::Scene { document, .. } = content.source else { panic!("it was composed") };
    document
}

/// The types of the widgets that are drawn.
fn drawn(document: &Document) -> Vec<&'static str> {
    document.stack().iter().map(|placed| placed.widget.config.widget_type()).collect()
}
