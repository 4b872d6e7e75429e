//! The weather widget's config.

use jiff::{Timestamp, civil::Date};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Look, WidgetConfig};
use crate::{
    Locale, Zone,
    data::{Data, DayForecast},
};

/// The regions that tell the weather in Fahrenheit.
const FAHRENHEIT_REGIONS: [&str; 10] = ["US", "AS", "GU", "MP", "PR", "VI", "BS", "BZ", "KY", "PW"];

/// The weather now and in the coming days. Offline, days that have passed drop off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Weather {
    /// The name of the place.
    #[schemars(title = "Place", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    /// The key of a weather source, which takes the place of `now` and `forecast`.
    #[schemars(title = "Source", length(max = 256))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The weather at present.
    #[schemars(title = "Now")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub now: Option<Observation>,
    /// Today and the days after it.
    #[schemars(title = "Forecast", length(max = 16))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forecast: Vec<Outlook>,
    /// The most days of the forecast to show. With 0, only the present.
    #[schemars(title = "Days", range(max = 10))]
    #[serde(default = "default_days")]
    pub days: u8,
    /// The scale that is shown. Left out, the one of the locale's region: Fahrenheit for `en-US`.
    #[schemars(title = "Unit")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<TemperatureUnit>,
    /// The place's IANA time zone, which tells when its days turn. Left out, the display's.
    #[schemars(title = "Time zone")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_zone: Option<Zone>,
    /// Font and colours.
    #[serde(flatten)]
    pub look: Look,
}

/// The weather at one moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Observation {
    /// In degrees Celsius, whichever unit is shown.
    #[schemars(title = "Temperature", range(min = -100, max = 100))]
    pub temperature: f64,
    /// What the sky does.
    #[schemars(title = "Condition")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub condition: Option<Sky>,
    /// Whether the sun is down.
    #[schemars(title = "Night")]
    #[serde(default)]
    pub is_night: bool,
    /// When it was measured, in RFC 3339. Three hours later, the day's forecast takes its place.
    #[schemars(title = "Measured", with = "Option<String>", length(max = 64))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed_at: Option<Timestamp>,
}

/// The weather of one day.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Outlook {
    /// Such as `2030-05-01`. Left out, the day after the one before it in the list, and today for the first.
    #[schemars(title = "Date", with = "Option<String>", length(max = 64))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date: Option<Date>,
    /// What the sky does.
    #[schemars(title = "Condition")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub condition: Option<Sky>,
    /// The highest temperature, in degrees Celsius.
    #[schemars(title = "High", range(min = -100, max = 100))]
    pub high: f64,
    /// The lowest.
    #[schemars(title = "Low", range(min = -100, max = 100))]
    pub low: f64,
}

crate::schema::choices! {
    /// A scale of temperature.
    TemperatureUnit { Celsius, Fahrenheit }
    /// A kind of weather.
    Sky {
        Clear, MostlyClear, PartlyCloudy, Overcast, Fog, Drizzle, Rain, HeavyRain, FreezingRain, Showers, Snow,
        Thunderstorm,
    }
}

impl Weather {
    /// The unit that is shown in this locale.
    pub fn unit_in(&self, locale: &Locale) -> TemperatureUnit {
        let is_fahrenheit = locale.region().is_some_and(|region| FAHRENHEIT_REGIONS.contains(&region));
        self.unit.unwrap_or(if is_fahrenheit { TemperatureUnit::Fahrenheit } else { TemperatureUnit::Celsius })
    }
}

impl Sky {
    /// From a WMO code of present weather.
    fn of(code: u8) -> Option<Self> {
        Some(match code {
            0 => Self::Clear,
            1 => Self::MostlyClear,
            2 => Self::PartlyCloudy,
            3 => Self::Overcast,
            40..=49 => Self::Fog,
            56 | 57 | 66 | 67 => Self::FreezingRain,
            50..=59 => Self::Drizzle,
            64 | 65 | 82 => Self::HeavyRain,
            60..=69 => Self::Rain,
            70..=79 | 85 | 86 => Self::Snow,
            80..=90 => Self::Showers,
            91..=99 => Self::Thunderstorm,
            _ => return None,
        })
    }
}

fn default_days() -> u8 {
    5
}

impl WidgetConfig for Weather {
    const NAME: &'static str = "Weather";
    const APP_ID: &'static str = "weather";

    fn variants() -> Vec<(&'static str, Value)> {
        let now = json!({ "temperature": 19, "condition": "partly-cloudy" });
        let forecast = json!([
            { "condition": "partly-cloudy", "high": 21, "low": 13 },
            { "condition": "clear", "high": 24, "low": 14 },
            { "condition": "showers", "high": 20, "low": 14 },
            { "condition": "rain", "high": 17, "low": 12 },
            { "condition": "mostly-clear", "high": 22, "low": 12 },
        ]);
        vec![
            ("Five days", json!({ "place": "Lisbon", "now": now, "forecast": forecast })),
            (
                "Fahrenheit, on a panel",
                json!({ "place": "Portland", "now": now, "forecast": forecast, "days": 3, "unit": "fahrenheit",
                "backgroundColor": "#0c4a6e", "cornerRadius": 24 }),
            ),
            ("Now alone", json!({ "now": { "temperature": 23, "condition": "clear" }, "days": 0 })),
        ]
    }

    fn look(&self) -> Option<&Look> {
        Some(&self.look)
    }

    fn source(&self) -> Option<&str> {
        self.source.as_deref()
    }

    fn fill(&mut self, data: &Data) -> Result<(), String> {
        let Data::Weather(weather) = data else {
            return Err(format!("The source holds {}, and this widget shows the weather.", data.in_words()));
        };
        self.now = Some(Observation {
            temperature: weather.temperature,
            condition: Sky::of(weather.code),
            is_night: weather.is_night,
            observed_at: weather.observed_at,
        });
        let outlook =
            |it: &DayForecast| Outlook { date: Some(it.date), condition: Sky::of(it.code), high: it.high, low: it.low };
        self.forecast = weather.days.iter().take(16).map(outlook).collect();
        Ok(())
    }
}
