//! Casts, quick posts and emergencies, as screens get them.

mod cards;
mod casts;
mod emergencies;
mod reach;
mod templates;
mod urgency;

use std::{collections::BTreeSet, time::Duration};

use jiff::Timestamp;
use placard_program::{BlobHash, Program, Source};
use placard_scene::{Document, widgets::Config};
use serde_json::{Value, json};

use crate::{
    api::{Api, Reply, text},
    screen::Screen,
};

const MINUTE: Duration = Duration::from_mins(1);

/// The id of the template with this name.
pub async fn template(api: &Api, name: &str) -> String {
    text(&api.get(&format!("/v1/takeovers?query={name}")).await.ok()["templates"][0]["id"]).into()
}

pub async fn trigger(api: &Api, template: &str, mut fields: Value) -> Reply {
    fields["templateId"] = template.into();
    api.post("/v1/emergencies", fields).await
}

async fn cast(api: &Api, display: &str, content: &str) -> Reply {
    api.post("/v1/casts", json!({ "target": { "displayId": display }, "contentId": content })).await
}

async fn end(api: &Api, takeover: &str) -> Reply {
    api.post(&format!("/v1/takeovers/{takeover}/end"), json!({})).await
}

fn milliseconds(time: &Value) -> i64 {
    text(time).parse::<Timestamp>().unwrap().as_millisecond()
}

/// The id of the level that wins at a time, and the name of the content that its loop begins with.
fn winner_at(program: &Program, time_ms: i64) -> (String, String) {
    if let Some(timeline) = &program.timeline {
        let (span, order) = timeline.at(&timeline.spans, time_ms).unwrap();
        return (span.level.clone().unwrap().1, order.items[0].content_id.clone());
    }
    let stack = program.stack.as_ref().unwrap();
    let (index, order) = stack.at(time_ms).winner.unwrap();
    (stack.levels[index].id.clone(), order.items[0].content_id.clone())
}

/// The same for a screen that checks in now.
async fn winner(screen: &mut Screen) -> (String, String) {
    let answer = screen.check_in().await;
    winner_at(&answer.program.unwrap(), answer.server_time_ms)
}

/// The scene that a native player shows now.
pub async fn scene_on(screen: &mut Screen) -> Document {
    let answer = screen.check_in().await;
    let mut program = answer.program.unwrap();
    let (_, name) = winner_at(&program, answer.server_time_ms);
    let Source::Scene { document, .. } = program.contents.remove(&name).unwrap().source else { panic!("composed") };
    document
}

/// The texts that a native player shows now, from the bottom one up.
async fn words_on(screen: &mut Screen) -> Vec<String> {
    let words = |config: &Config| if let Config::Text(text) = config { Some(text.content.clone()) } else { None };
    scene_on(screen).await.stack().iter().filter_map(|placed| words(&placed.widget.config)).collect()
}

fn blobs(program: &Program) -> BTreeSet<BlobHash> {
    program.contents.values().flat_map(|content| content.source.blobs()).map(|blob| blob.hash).collect()
}
