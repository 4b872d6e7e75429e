//! Acknowledging and muting alerts.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AlertKind, FROM};
use crate::{
    access::locations,
    clock::Time,
    db::Json,
    displays,
    error::{Error, Result},
    id::{AlertId, DisplayId, LocationId, MuteId},
    operation::{
        Call, Change, Class, Context, Name, Page, Paging,
        Permission::{AlertUpdate, AlertView},
        Query, Spec, count_of,
    },
};

const USUAL_MUTE: Duration = Duration::from_hours(1);
const LONGEST_MUTE_DAYS: u64 = 366;

/// The mutes `t` that are in scope and have not ended by the time `$1`.
const MUTES: &str = "alert_mutes t LEFT JOIN displays d ON d.id = t.subject_id WHERE t.organization_id = $org
                     AND t.expires_at > $1 AND ($within(t.location_id) OR $within(d.location_id))";

/// A kind or a time as the API spells it.
fn word(value: impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().into()
}

/// Which alerts: those that match all that is given.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Selection {
    /// This alert.
    alert_id: Option<AlertId>,
    /// The alerts of this display.
    display_id: Option<DisplayId>,
    /// The alerts of displays at this location or below it.
    location_id: Option<LocationId>,
    /// The alerts of this kind.
    kind: Option<AlertKind>,
}

/// A selection whose ids are in scope.
struct Selected {
    kind: Option<AlertKind>,
    subject_id: Option<String>,
    location_id: Option<LocationId>,
    in_words: String,
}

impl Selection {
    fn check(self, cx: &Context) -> Result<Selected> {
        let Self { alert_id, display_id, location_id, mut kind } = self;
        let has_other = display_id.is_some() || location_id.is_some() || kind.is_some();
        if alert_id.is_some() == has_other {
            let message = "Alerts are chosen by alertId alone, or by any of displayId, locationId and kind.";
            return Err(Error::invalid("alertId", message, "Find them with list_alerts."));
        }
        let mut subject =
            display_id.map(|id| displays::get(cx.tx, &id, cx.now)).transpose()?.map(|it| (it.id.0, it.name));
        if let Some(id) = alert_id {
            let found = super::get_all(cx.tx, &[&id], cx.now)?.pop().filter(|alert| alert.kind.is_shown_to(cx.caller));
            let alert = found.ok_or_else(|| Error::not_found("alert", &id, "list_alerts"))?;
            (kind, subject) = (Some(alert.kind), Some((alert.subject_id, alert.name)));
        }
        let location_id =
            if subject.is_some() && location_id.is_none() { None } else { locations::chosen(cx, location_id)? };
        let sql = "SELECT name FROM locations WHERE organization_id = $org AND $within(id) AND id = $1";
        let words = [
            kind.map(|kind| format!(" of the kind {}", word(kind))),
            subject.as_ref().map(|(_, name)| format!(" for \"{name}\"")),
            cx.tx.find::<String>(sql, &[&location_id])?.map(|name| format!(" at \"{name}\"")),
        ];
        let in_words = words.into_iter().flatten().collect();
        Ok(Selected { kind, subject_id: subject.map(|(id, _)| id), location_id, in_words })
    }
}

/// Says that someone is seeing to open alerts. They stay open until their cause is gone, and a notification that has not
/// gone out yet leaves them out.
#[derive(Deserialize, JsonSchema)]
pub struct AcknowledgeAlerts {
    #[serde(flatten)]
    selection: Selection,
}

#[derive(Serialize, JsonSchema)]
pub struct Acknowledged {
    /// How many were open and not acknowledged yet.
    count: usize,
}

impl Change for AcknowledgeAlerts {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "acknowledge_alerts",
        "Acknowledge alerts",
        "POST /v1/alerts/acknowledge",
        Some(AlertUpdate),
    );
    type Output = Acknowledged;

    fn run(self, cx: &mut Context) -> Result<Acknowledged> {
        let only = self.selection.alert_id.clone();
        let Selected { kind, subject_id, location_id, in_words } = self.selection.check(cx)?;
        let sql = format!(
            "UPDATE alerts SET acknowledged_at = $1, acknowledged_by = $2 WHERE id IN (
               SELECT t.id FROM {FROM} AND t.closed_at IS NULL AND t.acknowledged_at IS NULL
               AND t.kind IN (SELECT value FROM $each($3)) AND ($4 IS NULL OR t.subject_id = $4)
               AND ($5 IS NULL OR {}) AND ($6 IS NULL OR t.id = $6)
             ) RETURNING subject_id",
            locations::is_below("d.location_id", "$5")
        );
        let kinds = AlertKind::chosen(cx.caller, kind);
        let ids: Vec<String> =
            cx.tx.all(&sql, &[&cx.now, &cx.caller.account, &kinds, &subject_id, &location_id, &only])?;
        let count = ids.len();
        cx.touched(ids);
        cx.describe(format!("Acknowledge {}{in_words}.", count_of(count, "open alert")));
        Ok(Acknowledged { count })
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Mute {
    id: MuteId,
    /// What it covers.
    name: String,
    reason: Option<String>,
    kind: Option<AlertKind>,
    /// The display, data source, campaign or group.
    subject_id: Option<String>,
    location_id: Option<LocationId>,
    starts_at: Time,
    expires_at: Time,
}

/// Keeps notification rules from telling of some alerts for a time, now or ahead, as for planned work. It covers alerts
/// that open meanwhile too. One that is still open when the mute ends is told then. end_alert_mute ends it early.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MuteAlerts {
    #[serde(flatten)]
    selection: Selection,
    /// When it begins; now if left out.
    starts_at: Option<Time>,
    /// When it ends; an hour after it begins if left out.
    expires_at: Option<Time>,
    /// Why, for whoever finds it later.
    reason: Option<Name>,
}

impl Change for MuteAlerts {
    const SPEC: Spec = Spec::new(Class::Act, "mute_alerts", "Mute alerts", "POST /v1/alert-mutes", Some(AlertUpdate));
    type Output = Mute;

    fn run(self, cx: &mut Context) -> Result<Mute> {
        let Selected { kind, subject_id, location_id, in_words } = self.selection.check(cx)?;
        let starts_at = self.starts_at.map_or(cx.now, |time| time.max(cx.now));
        let expires_at = self.expires_at.unwrap_or(starts_at + USUAL_MUTE);
        if expires_at <= starts_at || expires_at > cx.now + Duration::from_hours(LONGEST_MUTE_DAYS * 24) {
            let message = format!("A mute ends after it begins, in the future, and within {LONGEST_MUTE_DAYS} days.");
            return Err(Error::invalid("expiresAt", message, format!("It is now {}.", word(cx.now))));
        }
        let (id, name) = (MuteId::generate(), format!("Alerts{in_words}"));
        let key = format!("{name} {}", self.reason.as_deref().unwrap_or_default()).to_lowercase();
        cx.created("mute", &id, &name);
        let from = self.starts_at.map(|time| format!(" from {}", word(time))).unwrap_or_default();
        let until = self.expires_at.map_or("for an hour".into(), |time| format!("until {}", word(time)));
        cx.describe(format!("Mute alerts{in_words},{from} {until}."));
        cx.touched(subject_id.clone());
        cx.tx.one(
            "INSERT INTO alert_mutes VALUES ($1, $org, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING *",
            &[&id, &name, &key, &self.reason, &Json(kind), &subject_id, &location_id, &starts_at, &expires_at],
        )
    }
}

/// Lists the mutes of alerts that hold now or lie ahead.
#[derive(Deserialize, JsonSchema)]
pub struct ListAlertMutes {
    #[serde(flatten)]
    paging: Paging,
}

impl Query for ListAlertMutes {
    const SPEC: Spec = Spec::new(Class::Read, "list_alert_mutes", "List mutes", "GET /v1/alert-mutes", Some(AlertView));
    type Output = Page<Mute>;

    async fn answer(self, call: &Call) -> Result<Page<Mute>> {
        let now = call.services.clock.now();
        call.read(move |tx| self.paging.page(tx, "t.*", MUTES, &[&now])).await
    }
}

/// Ends a mute now, or calls off one that lies ahead.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EndAlertMute {
    /// The mute.
    mute_id: MuteId,
}

impl Change for EndAlertMute {
    const SPEC: Spec =
        Spec::new(Class::Act, "end_alert_mute", "End a mute", "POST /v1/alert-mutes/{muteId}/end", Some(AlertUpdate))
            .destructive();
    type Output = Mute;

    fn run(self, cx: &mut Context) -> Result<Mute> {
        let sql = format!(
            "UPDATE alert_mutes SET expires_at = $1 WHERE id IN (SELECT t.id FROM {MUTES} AND t.id = $2) RETURNING *"
        );
        let mute = cx.tx.find::<Mute>(&sql, &[&cx.now, &self.mute_id])?;
        let mute = mute.ok_or_else(|| Error::not_found("mute", &self.mute_id, "list_alert_mutes"))?;
        cx.replaced("mute", &mute.id, &mute.name);
        cx.describe(format!("End the mute: {}.", mute.name));
        Ok(mute)
    }
}
