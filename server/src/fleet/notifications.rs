//! Notification rules: who is told of which alerts, and when.

mod message;
pub mod notices;

use placard_program::{Rule, Zone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::{
    alerts::Severity,
    deliveries::{
        self, Delivery,
        receivers::{self, ReceiverKind, WithSecret},
    },
};
use crate::{
    access::locations,
    audiences::{self, Audience},
    clock::Time,
    db::{Json, Tx},
    displays,
    error::{Error, Result},
    id::ReceiverId,
    operation::{Call, Change, Class, Context, Entry, Name, Page, Paging, Permission::NotificationManage, Query, Spec},
};

pub const PREFIX: &str = "ntf";
const KIND: ReceiverKind = ReceiverKind::NotificationRule;

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<ListNotificationRules>(),
        Entry::change::<CreateNotificationRule>(),
        Entry::change::<UpdateNotificationRule>(),
        Entry::change::<TestNotificationRule>(),
        Entry::change::<DeleteNotificationRule>(),
    ]
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NotificationRule {
    id: ReceiverId,
    name: String,
    version: u32,
    emails: Vec<String>,
    /// The scheme, host and port of its URL. The rest is never shown.
    origin: Option<String>,
    min_severity: Severity,
    /// With none, it tells of all alerts.
    audience: Option<Audience>,
    /// With none, it is always active.
    active_hours: Option<Rule>,
    /// With none, the organization's.
    time_zone: Option<Zone>,
    outside_hours: OutsideHours,
    paused: bool,
    created_at: Time,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum OutsideHours {
    Hold,
    Drop,
}

impl NotificationRule {
    fn zone(&self, tx: Tx) -> Result<Zone> {
        self.time_zone.clone().map_or_else(|| Ok(locations::setting(tx, None)?.zone), Ok)
    }

    fn destination(&self) -> String {
        self.origin.clone().unwrap_or_else(|| self.emails.join(", "))
    }
}

/// What can be set on a rule. What is left out stays as it is.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Fields {
    /// Email addresses to tell. A rule has these or a `url`.
    #[schemars(length(min = 1, max = 50))]
    emails: Option<Vec<String>>,
    /// An address to which its messages are posted, signed as Standard Webhooks says.
    url: Option<String>,
    /// What people call it.
    name: Option<Name>,
    /// It tells of alerts that are at least this severe; at first, `warning`.
    min_severity: Option<Severity>,
    /// It tells only of displays that match each list given. `{}` is for all alerts, those of no display too.
    audience: Option<Audience>,
    /// A time rule, such as `{"from": "08:00", "to": "18:00"}`, outside which it sends nothing. `{}` is always.
    active_hours: Option<Rule>,
    /// The zone of its active hours and of the times in its messages; at first, the organization's.
    time_zone: Option<Zone>,
    /// Whether what happens outside its active hours is told when they begin (`hold`, at first), or never (`drop`).
    outside_hours: Option<OutsideHours>,
    /// While `true`, it sends nothing.
    paused: Option<bool>,
}

impl Fields {
    fn checked_url(&self, cx: &Context) -> Result<Option<Url>> {
        if self.emails.is_some() && self.url.is_some() {
            return Err(Error::invalid("url", "A rule has `emails` or a `url`, not both.", "Create a rule for each."));
        }
        self.url.as_ref().map(|url| receivers::checked_url(&cx.services.outbound, url)).transpose()
    }

    fn apply(self, cx: &mut Context, id: &ReceiverId, verb: &str) -> Result<WithSecret<NotificationRule>> {
        let secret = self.checked_url(cx)?.map_or(Ok(None), |url| receivers::set_url(cx.tx, id, &url))?;
        self.emails.map_or(Ok(()), |emails| set_emails(cx, id, &emails))?;
        self.audience.map_or(Ok(()), |audience| set_audience(cx, id, audience))?;
        receivers::set_paused(cx.tx, id, self.paused)?;
        cx.tx.run(
            "UPDATE receivers SET min_severity = coalesce($2, min_severity), time_zone = coalesce($4, time_zone),
               active_hours = nullif(coalesce($3, active_hours), '{}'), outside_hours = coalesce($5, outside_hours)
             WHERE organization_id = $org AND id = $1",
            &[id, &Json(self.min_severity), &Json(self.active_hours), &Json(self.time_zone), &Json(self.outside_hours)],
        )?;
        notices::forget_untold(cx.tx, id)?;
        let rule: NotificationRule = KIND.get(cx.tx, id)?;
        if let Some(hours) = &rule.active_hours {
            cx.read_rule(&rule.name, hours, &[rule.zone(cx.tx)?]);
        }
        let state = if rule.paused { "is paused".into() } else { format!("tells {} of alerts", rule.destination()) };
        cx.describe(format!("{verb} the notification rule \"{}\". It {state}.", rule.name));
        Ok(WithSecret { receiver: rule, secret })
    }
}

fn set_emails(cx: &Context, id: &ReceiverId, emails: &[String]) -> Result<()> {
    let emails: Vec<_> = emails.iter().map(|email| email.trim()).collect();
    if let Some(index) = emails.iter().position(|email| email.parse::<lettre::Address>().is_err()) {
        let message = format!("Entry {} of `emails` is not an email address.", index + 1);
        return Err(Error::invalid(
            &format!("emails/{index}"),
            message,
            "Give one address in each, such as ops@example.org.",
        ));
    }
    cx.services.mailer.require()?;
    let sql = "UPDATE receivers SET emails = $2, url = NULL, origin = NULL, secret = NULL, old_secret = NULL
               WHERE organization_id = $org AND id = $1";
    cx.tx.run(sql, &[id, &Json(emails)]).map(drop)
}

fn set_audience(cx: &mut Context, id: &ReceiverId, audience: Audience) -> Result<()> {
    let audience =
        Some(displays::checked_audience(cx.tx, cx.caller, audience)?).filter(|it| *it != Audience::default());
    audience.as_ref().map_or_else(|| audiences::remove(cx.tx, id), |audience| audiences::set(cx.tx, id, audience))?;
    if audience.is_some() && audiences::members(cx.tx, id)?.is_empty() {
        cx.warn("No display is in the audience now. A display must match each list that is given.".into());
    }
    cx.tx
        .run("UPDATE receivers SET audience = $2 WHERE organization_id = $org AND id = $1", &[id, &Json(audience)])
        .map(drop)
}

/// Lists the notification rules. list_deliveries tells what each has sent.
#[derive(Deserialize, JsonSchema)]
pub struct ListNotificationRules {
    #[serde(flatten)]
    paging: Paging,
}

impl Query for ListNotificationRules {
    const SPEC: Spec = Spec::new(
        Class::Read,
        "list_notification_rules",
        "List notification rules",
        "GET /v1/notification-rules",
        Some(NotificationManage),
    );
    type Output = Page<NotificationRule>;

    async fn answer(self, call: &Call) -> Result<Self::Output> {
        call.read(move |tx| self.paging.page(tx, "t.*", &KIND.rows(), &[])).await
    }
}

/// Has people told of alerts, and of their end, by email or at a URL. `emails` or `url` is all that it needs. Alerts that
/// come together share one message. Next, try it with test_notification_rule.
#[derive(Deserialize, JsonSchema)]
pub struct CreateNotificationRule {
    #[serde(flatten)]
    fields: Fields,
}

impl Change for CreateNotificationRule {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "create_notification_rule",
        "Create a notification rule",
        "POST /v1/notification-rules",
        Some(NotificationManage),
    );
    type Output = WithSecret<NotificationRule>;

    fn run(self, cx: &mut Context) -> Result<Self::Output> {
        if self.fields.emails.is_none() && self.fields.url.is_none() {
            let hint = "Give `emails`, a list of addresses, or a `url`.";
            return Err(Error::invalid("emails", "The rule does not say whom to tell.", hint));
        }
        let id = KIND.create(cx, PREFIX, self.fields.name.as_deref().unwrap_or("Alerts"))?;
        self.fields.apply(cx, &id, "Create")
    }
}

/// Changes a notification rule. What is left out stays as it is.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateNotificationRule {
    /// The notification rule.
    rule_id: ReceiverId,
    /// The rule's version as you saw it. If it has changed since, nothing is written.
    expected_version: Option<u32>,
    #[serde(flatten)]
    fields: Fields,
}

impl Change for UpdateNotificationRule {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "update_notification_rule",
        "Change a notification rule",
        "PATCH /v1/notification-rules/{ruleId}",
        Some(NotificationManage),
    )
    .destructive();
    type Output = WithSecret<NotificationRule>;

    fn run(self, cx: &mut Context) -> Result<Self::Output> {
        KIND.revise(cx, &self.rule_id, self.fields.name.as_ref(), self.expected_version)?;
        self.fields.apply(cx, &self.rule_id, "Change")
    }
}

/// Sends a test message by a notification rule, once and whatever the hour, and tells how it went.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TestNotificationRule {
    /// The notification rule.
    rule_id: ReceiverId,
}

impl Change for TestNotificationRule {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "test_notification_rule",
        "Test a notification rule",
        "POST /v1/notification-rules/{ruleId}/test",
        Some(NotificationManage),
    )
    .reaching_outside();
    type Output = Delivery;

    fn run(self, cx: &mut Context) -> Result<Delivery> {
        let rule: NotificationRule = KIND.get(cx.tx, &self.rule_id)?;
        cx.describe(format!("Send a test to {}.", rule.destination()));
        let data = message::test(&rule, &cx.services.url(""));
        deliveries::queue_test(cx, &rule.id, &data)
    }

    async fn finish(queued: &Value, call: &Call) -> Result<Option<Delivery>> {
        deliveries::test_result(queued, call).await
    }
}

/// Deletes a notification rule, with its log and what it has yet to send.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeleteNotificationRule {
    /// The notification rule.
    rule_id: ReceiverId,
}

impl Change for DeleteNotificationRule {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "delete_notification_rule",
        "Delete a notification rule",
        "DELETE /v1/notification-rules/{ruleId}",
        Some(NotificationManage),
    )
    .destructive();
    type Output = NotificationRule;

    fn run(self, cx: &mut Context) -> Result<NotificationRule> {
        let rule = KIND.get(cx.tx, &self.rule_id)?;
        audiences::remove(cx.tx, &self.rule_id)?;
        KIND.delete(cx, &self.rule_id).map(|()| rule)
    }
}
