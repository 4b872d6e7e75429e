//! Open-Meteo's forecast: what to ask for, and how to read the answer.

use jiff::{
    civil::{Date, DateTime},
    tz::Offset,
};
use placard_scene::data::{DayForecast, Forecast};
use serde::Deserialize;
use url::Url;

use super::unreadable;
use crate::error::Result;

#[derive(Deserialize)]
struct Answer {
    #[serde(default)]
    utc_offset_seconds: i32,
    current: Current,
    daily: Daily,
}

#[derive(Deserialize)]
struct Current {
    /// On the clocks of the place.
    time: Option<DateTime>,
    temperature_2m: f64,
    weather_code: u8,
    is_day: Option<u8>,
}

/// A model that does not reach a day leaves it null.
#[derive(Deserialize)]
struct Daily {
    time: Vec<Date>,
    weather_code: Vec<Option<u8>>,
    temperature_2m_max: Vec<Option<f64>>,
    temperature_2m_min: Vec<Option<f64>>,
}

pub fn address(service: &Url, latitude: f64, longitude: f64) -> Url {
    let mut url = service.clone();
    url.query_pairs_mut().extend_pairs([
        ("latitude", &*latitude.to_string()),
        ("longitude", &longitude.to_string()),
        ("current", "temperature_2m,weather_code,is_day"),
        ("daily", "weather_code,temperature_2m_max,temperature_2m_min"),
        ("timezone", "auto"),
        ("forecast_days", "8"),
    ]);
    url
}

pub(super) fn read(text: &str) -> Result<Forecast> {
    let Answer { current, daily, utc_offset_seconds } = serde_json::from_str(text).map_err(|error| {
        unreadable(
            format!("The weather service's answer is no forecast: {error}."),
            "Check the server's --weather-url.",
        )
    })?;
    let day = |(index, date): (usize, &Date)| {
        let (high, low) = ((*daily.temperature_2m_max.get(index)?)?, (*daily.temperature_2m_min.get(index)?)?);
        Some(DayForecast { date: *date, code: (*daily.weather_code.get(index)?)?, high, low })
    };
    Ok(Forecast {
        temperature: current.temperature_2m,
        code: current.weather_code,
        is_night: current.is_day == Some(0),
        observed_at: current
            .time
            .and_then(|time| Offset::from_seconds(utc_offset_seconds).ok()?.to_timestamp(time).ok()),
        days: daily.time.iter().enumerate().filter_map(day).take(16).collect(),
    })
}
