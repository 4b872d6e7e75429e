//! The widget types: one config type each, and the table that lists them.

mod agenda;
mod celebrations;
mod cells;
mod clock;
mod countdown;
mod date;
mod document;
mod graphic;
mod image;
mod look;
mod menu;
mod metric;
mod news;
mod playlist;
mod qr;
mod room;
mod schedule;
mod shape;
mod table;
mod text;
mod ticker;
mod video;
mod weather;
mod web;

use std::sync::LazyLock;

pub use agenda::Agenda;
pub use celebrations::{Celebration, CelebrationKind, Celebrations, DateOrder, Yearly};
pub use cells::{Cell, Filter};
pub use clock::{Clock, ClockStyle};
pub use countdown::{Countdown, TimeUnit, UnitLabels};
pub use date::Date;
pub use document::Document;
pub use graphic::Graphic;
pub use image::{Fit, Image};
pub use look::Look;
pub use menu::{CurrencyPosition, Leader, Menu, MenuColumns, MenuItem, Price, Section, SoldOut};
pub use metric::{Change, Chart, Good, Metric};
pub use news::{News, NewsColumns, NewsLayout};
pub use playlist::Playlist;
pub use qr::Qr;
pub use room::{Filled, Room};
pub use schedule::{Appointment, DayOfWeek, Occurrence, When};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
pub use shape::{Fill, Gradient, Shape, ShapeKind};
pub use table::{Column, Lines, Row, Sort, Table};
pub use text::{Align, Overflow, Shadow, ShadowStyle, Text, VerticalAlign};
pub use ticker::Ticker;
pub use video::Video;
pub use weather::{Observation, Outlook, Sky, TemperatureUnit, Weather};
pub use web::Web;

use crate::{Fault, data::Data};

/// What a config type tells the table. Its doc comment is the widget's summary.
trait WidgetConfig: JsonSchema {
    const NAME: &'static str;
    const APP_ID: &'static str = "core";

    /// Named example configs; the first is where a new widget starts.
    fn variants() -> Vec<(&'static str, Value)>;

    /// The config's `mediaId`, if it has one.
    fn media_id(&self) -> Option<&str> {
        None
    }

    /// The font and colours of an app's widget.
    fn look(&self) -> Option<&Look> {
        None
    }

    /// The config's `source`: the key of a data source, and perhaps a path within it.
    fn source(&self) -> Option<&str> {
        None
    }

    /// What is wrong with it that its schema cannot tell.
    fn fault(&self) -> Option<Fault> {
        None
    }

    /// Takes what it shows from its source, in place of what was written into it. A failure is a sentence.
    fn fill(&mut self, _: &Data) -> Result<(), String> {
        Ok(())
    }
}

macro_rules! widgets {
    ($($widget_type:literal => $config:ident),* $(,)?) => {
        /// A widget's type with its config.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "widgetType", content = "config")]
        pub enum Config {
            $(#[doc = concat!("The `", $widget_type, "` widget.")] #[serde(rename = $widget_type)] $config($config)),*
        }

        impl Config {
            /// The `widgetType`.
            pub fn widget_type(&self) -> &'static str {
                match self { $(Self::$config(_) => $widget_type),* }
            }

            /// The media item that the widget shows.
            pub fn media_id(&self) -> Option<&str> {
                match self { $(Self::$config(config) => config.media_id()),* }
            }

            /// The font and colours of an app's widget.
            pub fn look(&self) -> Option<&Look> {
                match self { $(Self::$config(config) => config.look()),* }
            }

            /// The key of the data source that the widget shows, and perhaps a path within it.
            pub fn source(&self) -> Option<&str> {
                match self { $(Self::$config(config) => config.source()),* }
            }

            pub(crate) fn fault(&self) -> Option<Fault> {
                match self { $(Self::$config(config) => config.fault()),* }
            }

            /// Takes what it shows from its source's data, or says why that does not suit it.
            pub fn fill(&mut self, data: &Data) -> Result<(), String> {
                match self { $(Self::$config(config) => config.fill(data)),* }
            }
        }

        /// The `widgetType` of every widget that this build can paint.
        pub const WIDGET_TYPES: &[&str] = &[$($widget_type),*];

        /// Every widget type, described.
        pub fn all() -> &'static [WidgetInfo] {
            static ALL: LazyLock<Vec<WidgetInfo>> = LazyLock::new(|| vec![$(WidgetInfo::of::<$config>($widget_type)),*]);
            &ALL
        }
    };
}

widgets! {
    "text" => Text,
    "image" => Image,
    "video" => Video,
    "shape" => Shape,
    "graphic" => Graphic,
    "document" => Document,
    "playlist" => Playlist,
    "web" => Web,
    "clock" => Clock,
    "date" => Date,
    "agenda" => Agenda,
    "room" => Room,
    "weather" => Weather,
    "celebrations" => Celebrations,
    "countdown" => Countdown,
    "ticker" => Ticker,
    "table" => Table,
    "menu" => Menu,
    "news" => News,
    "metric" => Metric,
    "qr" => Qr,
}

/// The widget type with this name.
pub fn find(widget_type: &str) -> Option<&'static WidgetInfo> {
    all().iter().find(|info| info.widget_type == widget_type)
}

/// A widget type as designers and assistants learn it.
#[derive(Clone, Debug)]
pub struct WidgetInfo {
    /// The value for `widgetType`.
    pub widget_type: &'static str,
    /// The app that provides it.
    pub app_id: &'static str,
    /// Its name, for people.
    pub name: &'static str,
    /// What it shows.
    pub summary: String,
    /// The config fields that have no default.
    pub required_fields: Vec<String>,
    /// The schema of its config, with a title and a description on every field, and examples.
    pub schema: Value,
    /// The config that a new widget starts with.
    pub initial_config: Value,
    /// Configs that show what it can do.
    pub preview_variants: Vec<PreviewVariant>,
}

/// An example of a widget.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PreviewVariant {
    /// What it shows.
    pub name: &'static str,
    /// The config.
    pub config: Value,
}

impl WidgetInfo {
    fn of<T: WidgetConfig>(widget_type: &'static str) -> Self {
        let variants = T::variants();
        let mut schema = crate::schema::of::<T>();
        crate::brand::mention(&mut schema);
        schema["examples"] = variants.iter().map(|(_, config)| config.clone()).collect();
        Self {
            widget_type,
            app_id: T::APP_ID,
            name: T::NAME,
            summary: schema["description"].as_str().unwrap_or_default().to_owned(),
            required_fields: Vec::deserialize(&schema["required"]).unwrap_or_default(),
            initial_config: variants[0].1.clone(),
            preview_variants: variants.into_iter().map(|(name, config)| PreviewVariant { name, config }).collect(),
            schema,
        }
    }
}

/// How `Config` appears in the document's schema.
#[derive(JsonSchema)]
#[serde(rename_all = "camelCase")]
#[expect(dead_code, reason = "only its schema is used")]
pub(crate) struct AnyConfig {
    /// What kind of widget it is, such as `text`, `image`, `video`, `shape`, `graphic`, `document` or `playlist`.
    #[schemars(title = "Widget type")]
    widget_type: String,
    /// The widget's settings, as its type's schema describes them.
    #[schemars(title = "Config")]
    config: Map<String, Value>,
}
