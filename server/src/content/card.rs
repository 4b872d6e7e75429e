//! A card: a few words that lay themselves out for any screen. Quick posts and emergencies are cards.

use placard_scene::Color;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Card {
    pub headline: String,
    pub body: Option<String>,
    pub style: CardStyle,
    /// Whether the body was written as the emergency began, and so is also shown over the emergency's content.
    pub is_news: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CardStyle {
    Post(Tone),
    Emergency { graphic_id: String, color: Color },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Tone {
    #[default]
    Announcement,
    Alert,
    Celebrate,
    Info,
}
