//! The agenda widget's config.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Appointment, Look, WidgetConfig, schedule};
use crate::{Zone, data::Data};

/// Today's or the coming days' events, by day. The one under way is marked and those that are over go, also offline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Agenda {
    /// A heading above the events.
    #[schemars(title = "Title", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The key of a calendar source, whose events take the place of `events`.
    #[schemars(title = "Source", length(max = 256))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The events, in any order.
    #[schemars(title = "Events", length(max = 1000))]
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "schedule::sensible")]
    pub events: Option<Vec<Appointment>>,
    /// How many days it covers, counting today.
    #[schemars(title = "Days", range(min = 1, max = 31))]
    #[serde(default = "default_days")]
    pub days: u8,
    /// What it says when nothing is left. Left out, "No events" in the scene's language.
    #[schemars(title = "Text when empty", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub empty_text: Option<String>,
    /// An IANA time zone. Left out, the display's.
    #[schemars(title = "Time zone")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_zone: Option<Zone>,
    /// The size of the events' titles in canvas pixels. Left out, one that suits the frame is chosen.
    #[schemars(title = "Size", range(min = 8, max = 1000))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub font_size: Option<f32>,
    /// Font and colours.
    #[serde(flatten)]
    pub look: Look,
}

fn default_days() -> u8 {
    7
}

impl WidgetConfig for Agenda {
    const NAME: &'static str = "Agenda";
    const APP_ID: &'static str = "calendar";

    fn variants() -> Vec<(&'static str, Value)> {
        let daily = json!([
            { "title": "Morning yoga", "start": "08:00", "end": "09:00", "location": "Studio" },
            { "title": "Guided tour", "start": "11:00", "end": "12:30", "location": "Main hall" },
            { "title": "Pottery workshop", "start": "14:00", "end": "17:00", "location": "Room 2" },
            { "title": "Live jazz", "start": "19:30", "end": "24:00", "location": "Terrace" },
        ]);
        let weekly = json!([
            { "title": "Team breakfast", "start": "08:30", "weekdays": ["mon"], "location": "Kitchen" },
            { "title": "Design review", "start": "14:00", "weekdays": ["tue", "thu"], "location": "Aurora" },
            { "title": "Visitors’ day", "weekdays": ["wed"] },
            { "title": "Demo hour", "start": "16:00", "weekdays": ["fri"], "location": "Auditorium" },
            { "title": "Park run", "start": "09:00", "weekdays": ["sat"], "location": "North gate" },
        ]);
        vec![
            ("Today and tomorrow", json!({ "title": "What’s on", "days": 2, "events": daily })),
            (
                "The week, on a panel",
                json!({ "title": "This week", "events": weekly, "backgroundColor": "#0f172a", "cornerRadius": 24 }),
            ),
            (
                "Today alone",
                json!({ "days": 1, "events": daily, "accentColor": "#b45309", "backgroundColor": "#fffbeb" }),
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
        self.events = Some(schedule::taken_from(data)?.0);
        Ok(())
    }
}
