//! The room sign's config.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Appointment, Look, WidgetConfig, schedule};
use crate::{
    Color, Zone,
    data::{Data, EventTime},
};

/// A room's door sign: free or busy, until when, and today's meetings. It changes on time, also offline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Room {
    /// The room's name.
    #[schemars(title = "Name", length(max = 200))]
    #[serde(default)]
    pub name: String,
    /// The key of the room's calendar source. Until that has data, the sign says neither free nor busy.
    #[schemars(title = "Source", length(max = 256))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The meetings, in any order. An empty list means that the room is free.
    #[schemars(title = "Meetings", length(max = 1000))]
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "schedule::sensible")]
    pub events: Option<Vec<Appointment>>,
    /// Shows "Reserved" in place of each title. A source's titles are then not sent to the display.
    #[schemars(title = "Hide titles")]
    #[serde(default)]
    pub hide_titles: bool,
    /// Left out, "Free" in the scene's language.
    #[schemars(title = "Word for free", length(max = 60))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub free_label: Option<String>,
    /// Left out, "Busy" in the scene's language.
    #[schemars(title = "Word for busy", length(max = 60))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub busy_label: Option<String>,
    /// A CSS colour for the sign while the room is free.
    #[schemars(title = "Colour for free")]
    #[serde(default = "green")]
    pub free_color: Color,
    /// A CSS colour for the sign while the room is busy.
    #[schemars(title = "Colour for busy")]
    #[serde(default = "red")]
    pub busy_color: Color,
    /// An IANA time zone. Left out, the display's.
    #[schemars(title = "Time zone")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_zone: Option<Zone>,
    /// How much of the source's calendar `events` holds. Only binding sets it.
    #[schemars(skip)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub filled: Option<Filled>,
    /// Font and colours.
    #[serde(flatten)]
    pub look: Look,
}

/// How much of its source's calendar a sign holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Filled {
    /// All of it.
    Wholly,
    /// What begins before this.
    Until(EventTime),
}

impl Room {
    /// Whether it holds every meeting that begins before this time. If not, it cannot say that the room is free.
    pub fn knows_until(&self, time_ms: i64, zone: &Zone) -> bool {
        match self.filled {
            Some(Filled::Wholly) => true,
            Some(Filled::Until(end)) => time_ms <= end.instant_ms(zone),
            None => self.source.is_none() && self.events.is_some(),
        }
    }
}

fn green() -> Color {
    Color([21, 128, 61, 255])
}

fn red() -> Color {
    Color([185, 28, 28, 255])
}

impl WidgetConfig for Room {
    const NAME: &'static str = "Room sign";
    const APP_ID: &'static str = "calendar";

    fn variants() -> Vec<(&'static str, Value)> {
        let meetings = json!([
            { "title": "Stand-up", "start": "09:00", "end": "09:30" },
            { "title": "Quarterly planning", "start": "09:30", "end": "11:00" },
            { "title": "Customer call", "start": "13:00", "end": "14:00" },
            { "title": "Design review", "start": "15:00", "end": "16:30" },
        ]);
        vec![
            ("Meeting room", json!({ "name": "Aurora", "events": meetings })),
            (
                "Titles hidden, on a panel",
                json!({ "name": "Boardroom", "events": meetings, "hideTitles": true, "backgroundColor": "#0f172a",
                "cornerRadius": 24 }),
            ),
            (
                "Taken all day",
                json!({ "name": "Studio 2", "busyLabel": "On air", "events": [{ "title": "Recording" }] }),
            ),
        ]
    }

    fn look(&self) -> Option<&Look> {
        Some(&self.look)
    }

    fn source(&self) -> Option<&str> {
        self.source.as_deref()
    }

    fn fill(&mut self, data: &Data) -> Result<(), String> {
        let (events, cut) = schedule::taken_from(data)?;
        let shown = |event: Appointment| {
            let title = if self.hide_titles { String::new() } else { event.title };
            Appointment { title, location: None, ..event }
        };
        self.events = Some(events.into_iter().filter(|event| !event.free).map(shown).collect());
        self.filled = Some(cut.map_or(Filled::Wholly, Filled::Until));
        Ok(())
    }
}
