//! A display's program: all that it needs in order to play, with or without its server.

use std::{borrow::Cow, collections::BTreeMap, str::FromStr};

use placard_scene::{Document, MediaKind, Size, widgets::Fit};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::{BlobRef, Composition, Crop, Stack, Timeline, WebLink};

/// What one display plays.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Program {
    /// The rotation set on the server, which wins over the player's own.
    pub rotation: Option<Rotation>,
    /// How loud sound plays, from 0 to 100.
    #[serde(default = "full_volume")]
    pub volume: u8,
    /// For a native player, the rules that say what plays when.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stack: Option<Stack>,
    /// For a web display, what those rules come to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeline: Option<Timeline>,
    /// The contents that are kept at hand for an emergency.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reserves: Vec<String>,
    /// Everything that a loop names, by content id.
    pub contents: BTreeMap<String, Content>,
}

/// Something that can be on screen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Content {
    /// The published version.
    pub version: u32,
    /// How to draw it.
    pub source: Source,
}

/// How a screen gets a content's picture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Source {
    /// The screen composes it.
    Scene {
        /// The scene.
        document: Document,
        /// The media that it shows, by id.
        media: BTreeMap<String, MediaRef>,
        /// The font files that it needs, in the server's order of preference. No other font may be used.
        fonts: Vec<BlobRef>,
        /// On a video wall, the part of it that this screen shows.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        crop: Option<Crop>,
    },
    /// The server has composed it, for a web display or for a player that lacks one of its widgets.
    Composed(Composition<BlobRef>),
}

/// A media item as a scene needs it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MediaRef {
    /// Its file. A page that the screen loads itself has none.
    pub blob: Option<BlobRef>,
    /// The fit to use where a widget gives none.
    pub fit: Option<Fit>,
    /// What it is.
    #[serde(default)]
    pub kind: MediaKind,
    /// A video's captions, as WebVTT.
    #[serde(default)]
    pub captions: Option<BlobRef>,
    /// How a web link is shown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<WebLink>,
}

impl Program {
    /// The content id of the card that shows when nothing is assigned.
    pub const STANDBY: &str = "standby";
    /// The content id of a screen that is suspended or closed.
    pub const BLACK: &str = "black";
}

fn full_volume() -> u8 {
    100
}

impl Source {
    /// The time for which the server composed it, if that matters.
    pub fn validity(&self) -> Option<crate::Validity> {
        if let Self::Composed(composition) = self { composition.validity } else { None }
    }

    /// The files that must be at hand before this can be shown.
    pub fn blobs(&self) -> Vec<BlobRef> {
        match self {
            Self::Scene { media, fonts, .. } => {
                media.values().flat_map(|item| [item.blob, item.captions]).flatten().chain(fonts.clone()).collect()
            }
            Self::Composed(composition) => {
                let videos = composition.videos().into_iter().map(|video| video.file);
                composition.bitmaps().into_iter().copied().chain(videos).collect()
            }
        }
    }
}

/// How far the picture is turned clockwise on its panel. It is written in degrees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "u16", into = "u16")]
pub enum Rotation {
    /// 0°.
    #[default]
    None = 0,
    /// 90°.
    Quarter = 90,
    /// 180°.
    Half = 180,
    /// 270°.
    ThreeQuarters = 270,
}

impl Rotation {
    /// The size of the upright picture on a panel of this size, and the other way round.
    pub fn apply(self, size: Size) -> Size {
        if matches!(self, Self::Quarter | Self::ThreeQuarters) { size.turned() } else { size }
    }
}

impl From<Rotation> for u16 {
    fn from(rotation: Rotation) -> Self {
        rotation as Self
    }
}

impl TryFrom<u16> for Rotation {
    type Error = &'static str;

    fn try_from(degrees: u16) -> Result<Self, Self::Error> {
        let all = [Self::None, Self::Quarter, Self::Half, Self::ThreeQuarters];
        all.into_iter().find(|rotation| *rotation as u16 == degrees).ok_or("a rotation is 0, 90, 180 or 270")
    }
}

impl FromStr for Rotation {
    type Err = &'static str;

    fn from_str(degrees: &str) -> Result<Self, Self::Err> {
        degrees.parse().unwrap_or(u16::MAX).try_into()
    }
}

impl JsonSchema for Rotation {
    fn schema_name() -> Cow<'static, str> {
        "Rotation".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "integer", "enum": [0, 90, 180, 270] })
    }
}
