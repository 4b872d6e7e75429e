//! Counts, lengths and sizes in the sentences of reports and diagnoses.

use crate::operation::count_of;

/// Such as "12,400 plays".
pub fn many(count: u64, noun: &str) -> String {
    let mut digits = count.to_string();
    for place in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(place, ',');
    }
    count_of(digits, noun)
}

/// Such as "40 seconds", "12 minutes" or "3.5 hours".
pub fn length(ms: i64) -> String {
    let seconds = (ms.max(0) as u64 + 500) / 1000;
    match seconds {
        0..120 => many(seconds, "second"),
        120..7200 => many((seconds + 30) / 60, "minute"),
        7200..360_000 => count_of((seconds as f64 / 360.0).round() / 10.0, "hour"),
        _ => many((seconds + 1800) / 3600, "hour"),
    }
}

/// Such as "340 MB".
pub fn size(bytes: u64) -> String {
    match bytes {
        0..1_000_000 => format!("{} kB", bytes / 1000),
        1_000_000..1_000_000_000 => format!("{} MB", bytes / 1_000_000),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}
