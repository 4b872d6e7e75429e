//! The clock widget's config.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Align, Look, WidgetConfig};
use crate::Zone;

/// The time of day in any zone, in digits or on a dial. It fills its frame, and stays right offline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Clock {
    /// `digital` is digits, and `analogue` a dial with hands.
    #[schemars(title = "Style")]
    #[serde(default)]
    pub style: ClockStyle,
    /// An IANA time zone. Left out, the display's.
    #[schemars(title = "Time zone")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_zone: Option<Zone>,
    /// For digits: true counts to 12 and false to 24. Left out, the locale decides.
    #[schemars(title = "12 hours")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hour12: Option<bool>,
    /// Whether the seconds show.
    #[schemars(title = "Seconds")]
    #[serde(default)]
    pub show_seconds: bool,
    /// A line beneath it, such as a city's name.
    #[schemars(title = "Label", length(max = 100))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Where it lies across the frame.
    #[schemars(title = "Alignment")]
    #[serde(default)]
    pub align: Align,
    /// Font and colours.
    #[serde(flatten)]
    pub look: Look,
}

crate::schema::choices! {
    /// How a clock shows the time.
    #[derive(Default)]
    ClockStyle { #[default] Digital, Analogue }
}

impl WidgetConfig for Clock {
    const NAME: &'static str = "Clock";
    const APP_ID: &'static str = "clock";

    fn variants() -> Vec<(&'static str, Value)> {
        vec![
            ("Digital", json!({})),
            ("Analogue", json!({ "style": "analogue", "showSeconds": true })),
            (
                "Another city",
                json!({ "timeZone": "Asia/Tokyo", "label": "Tokyo", "hour12": false, "showSeconds": true,
                "backgroundColor": "#0f172a", "cornerRadius": 24 }),
            ),
        ]
    }

    fn look(&self) -> Option<&Look> {
        Some(&self.look)
    }
}
