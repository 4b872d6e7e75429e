//! The words of a notification. An email has its subject and text, and a URL gets those with the alerts.

use placard_program::Zone;
use serde_json::{Value, json};

use super::NotificationRule;
use crate::{
    clock::Time,
    fleet::alerts::{Alert, AlertKind},
    operation::count_of,
};

/// How many open alerts a message lists, and how many cleared ones.
const LISTED: usize = 50;

pub fn of(rule: &NotificationRule, mut alerts: Vec<Alert>, zone: &Zone, server: &str) -> Value {
    alerts.sort_by(|a, b| (a.kind, &a.location_name).cmp(&(b.kind, &b.location_name)));
    let (cleared, opened): (Vec<_>, Vec<_>) = alerts.iter().partition(|alert| alert.closed_at.is_some());
    let subject = match (&opened[..], &cleared[..]) {
        (opened, []) => headline(opened),
        ([], cleared) => format!("Cleared: {}", ended(cleared)),
        (opened, cleared) => format!("{}; {} cleared", headline(opened), count_of(cleared.len(), "alert")),
    };
    let mut text = String::new();
    for (title, alerts) in [("Needs attention", &opened), ("Cleared", &cleared)] {
        if !alerts.is_empty() {
            let lines: String = alerts.iter().take(LISTED).map(|alert| entry(alert, zone)).collect();
            let more = (alerts.len() > LISTED).then(|| format!("- and {} more\n", alerts.len() - LISTED));
            text += &format!("{title} ({}):\n\n{lines}{}\n", alerts.len(), more.unwrap_or_default());
        }
    }
    let zone_name = json!(zone);
    text += &format!("Times are in {}.\n{}", zone_name.as_str().unwrap_or_default(), signature(rule, server));
    let part = |alerts: &[&Alert]| json!({ "count": alerts.len(), "items": alerts[..alerts.len().min(LISTED)] });
    json!({
        "ruleId": rule.id,
        "subject": format!("[Placard] {subject}"),
        "text": text,
        "opened": part(&opened),
        "cleared": part(&cleared),
    })
}

pub fn test(rule: &NotificationRule, server: &str) -> Value {
    let text = format!("This is a test. Alerts will reach you in the same way.\n\n{}", signature(rule, server));
    json!({ "ruleId": rule.id, "subject": "[Placard] Test notification", "text": text })
}

fn signature(rule: &NotificationRule, server: &str) -> String {
    format!("Sent by the notification rule \"{}\" of {server}\n", rule.name)
}

/// Such as `12 displays are offline at "Depot"`.
fn headline(alerts: &[&Alert]) -> String {
    let (first, kinds) = (alerts[0], alerts.chunk_by(|a, b| a.kind == b.kind).collect::<Vec<_>>());
    let (noun, _, are) = first.kind.words();
    let worst = match kinds[0].len() {
        1 => first.kind.said_of(&first.name),
        count => format!("{} {are}", count_of(count, noun)),
    };
    let others = (kinds.len() > 1).then(|| format!(", and {}", count_of(alerts.len() - kinds[0].len(), "other alert")));
    format!("{worst}{}{}", place(kinds[0]), others.unwrap_or_default())
}

/// Such as `12 displays (offline) at "Depot"`. An alert also closes when its display is suspended or deleted, so
/// this claims no recovery.
fn ended(alerts: &[&Alert]) -> String {
    let (first, noun) = (alerts[0], alerts[0].kind.words().0);
    let what = match alerts.len() {
        1 => format!("the {noun} \"{}\" ({})", first.name, label(first.kind)),
        count if alerts.iter().all(|alert| alert.kind == first.kind) => {
            format!("{} ({})", count_of(count, noun), label(first.kind))
        }
        count => count_of(count, "alert"),
    };
    format!("{what}{}", place(alerts))
}

fn label(kind: AlertKind) -> String {
    json!(kind).as_str().unwrap_or_default().replace('_', " ")
}

/// The location that all of them share, if they do.
fn place(alerts: &[&Alert]) -> String {
    let is_shared = alerts.iter().all(|alert| alert.location_id == alerts[0].location_id);
    alerts[0].location_name.as_ref().filter(|_| is_shared).map(|name| format!(" at \"{name}\"")).unwrap_or_default()
}

fn entry(alert: &Alert, zone: &Zone) -> String {
    let local = |time: Time| zone.wall(time.0).strftime("%a %-d %b %H:%M").to_string();
    let location = alert.location_name.as_ref().map(|name| format!("At \"{name}\". ")).unwrap_or_default();
    let (what, when) = match alert.closed_at {
        None => (alert.summary.clone(), format!("Since {}", local(alert.began_at))),
        Some(closed_at) => (
            format!("The {} \"{}\": {}.", alert.kind.words().0, alert.name, label(alert.kind)),
            format!("From {} to {}", local(alert.began_at), local(closed_at)),
        ),
    };
    format!("- {what}\n  {location}{when}. {}\n", alert.subject_id)
}
