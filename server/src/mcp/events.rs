//! The events extension: `events/list`, `events/subscribe` and `events/unsubscribe`, with delivery by webhook.

use std::time::Duration;

use rmcp::{
    ErrorData,
    model::{ErrorCode, ServerCapabilities},
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{
    error::{Error, Kind},
    events::EventName,
    fleet::{
        alerts::AlertKind,
        deliveries::outbox,
        subscriptions::{self, Topic},
    },
    id::DisplayId,
    operation::{Caller, Pipeline},
};

const NOT_FOUND: ErrorCode = ErrorCode(-32011);
const FORBIDDEN: ErrorCode = ErrorCode(-32012);
const RESOURCE_EXHAUSTED: ErrorCode = ErrorCode(-32013);
const UNSUPPORTED: ErrorCode = ErrorCode(-32014);
const CALLBACK_ENDPOINT_ERROR: ErrorCode = ErrorCode(-32015);

/// Adds events to a server's capabilities, in both of the places where clients look.
pub fn advertise(capabilities: &mut ServerCapabilities) {
    capabilities.extra.insert("events".into(), json!({}));
    capabilities.extensions.get_or_insert_default().insert("io.modelcontextprotocol/events".into(), Map::new());
}

/// Answers a request whose method the core protocol lacks.
pub async fn handle(pipeline: &Pipeline, caller: &Caller, method: &str, params: &Value) -> Result<Value, ErrorData> {
    let services = &pipeline.services;
    match method {
        "events/list" => {
            let offered = EventName::ALL.into_iter().filter(|name| outbox::is_offered(*name, caller));
            Ok(json!({ "events": offered.map(described).collect::<Vec<_>>() }))
        }
        "events/subscribe" => {
            let (topic, secret) = (topic(params)?, text(params, "/delivery/secret")?);
            let subscribed = subscriptions::subscribe(services, caller, topic, secret.into(), life(params)?).await;
            let (id, expires_at) = subscribed.map_err(refusal)?;
            let truncated = !params["cursor"].is_null();
            Ok(json!({ "id": id, "refreshBefore": expires_at, "cursor": null, "truncated": truncated }))
        }
        "events/unsubscribe" => {
            subscriptions::unsubscribe(services, caller, &topic(params)?).await.map(|()| json!({})).map_err(refusal)
        }
        _ => Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, method.to_owned(), None)),
    }
}

/// No error repeats a value, as it may be a secret.
fn text<'a>(params: &'a Value, pointer: &str) -> Result<&'a str, ErrorData> {
    let missing = || invalid(&format!("`{}` must be a string.", pointer[1..].replace('/', ".")));
    params.pointer(pointer).and_then(Value::as_str).ok_or_else(missing)
}

fn invalid(message: &str) -> ErrorData {
    ErrorData::invalid_params(message.to_owned(), None)
}

fn topic(params: &Value) -> Result<Topic, ErrorData> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase", deny_unknown_fields)]
    struct Arguments {
        display_id: Option<DisplayId>,
    }
    let event = EventName::deserialize(json!(text(params, "/name")?)).map_err(|_| {
        ErrorData::new(NOT_FOUND, "There is no such event. events/list has them all.", Some(json!({ "kind": "event" })))
    })?;
    let mode = &params["delivery"]["mode"];
    if !mode.is_null() && mode != "webhook" {
        let data = json!({ "feature": "deliveryMode", "value": mode });
        return Err(ErrorData::new(UNSUPPORTED, "Events are delivered only by webhook.", Some(data)));
    }
    let arguments = Option::<Arguments>::deserialize(&params["arguments"])
        .map_err(|_| invalid("`arguments` may have `displayId`, a string, and nothing else."))?;
    Ok(Topic { event, display: arguments.and_then(|it| it.display_id), url: text(params, "/delivery/url")?.into() })
}

/// The life that the client suggests. Null asks for no end.
fn life(params: &Value) -> Result<Option<Duration>, ErrorData> {
    match params.get("ttlMs") {
        None => Ok(None),
        Some(Value::Null) => Ok(Some(Duration::MAX)),
        Some(number) => {
            let milliseconds = number.as_f64().ok_or_else(|| invalid("`ttlMs` must be a number."))?;
            Ok(Some(Duration::from_millis(milliseconds as u64)))
        }
    }
}

fn refusal(error: Error) -> ErrorData {
    let (code, error) = match error.kind {
        Kind::InvalidInput => (ErrorCode::INVALID_PARAMS, error),
        Kind::NotFound => (NOT_FOUND, error.with("kind", "display")),
        Kind::PermissionDenied => (FORBIDDEN, error),
        Kind::TooLarge => (RESOURCE_EXHAUSTED, error.with("limit", "subscriptions")),
        _ if error.details.contains_key("reason") => (CALLBACK_ENDPOINT_ERROR, error),
        _ => (ErrorCode::INTERNAL_ERROR, error),
    };
    ErrorData::new(code, format!("{} {}", error.message, error.hint), Some(Value::Object(*error.details)))
}

fn described(name: EventName) -> Value {
    let word = |description: &str| json!({ "type": "string", "description": description });
    let display = json!({
        "displayId": word("The display."),
        "status": { "type": "string", "enum": ["offline", "online"] },
        "outageId": word("The outage."),
        "cause": word("Its cause, as far as that is known by then."),
    });
    let screenshot = json!({
        "displayId": word("The display."),
        "commandId": word("The command that asked for it."),
        "capturedAt": { "type": "string", "format": "date-time" },
    });
    let alert = json!({
        "alertId": word("The alert."),
        "kind": { "type": "string", "enum": AlertKind::ALL },
        "severity": { "type": "string", "enum": ["info", "warning", "critical"] },
        "status": { "type": "string", "enum": ["open", "closed"] },
        "subjectId": word("The display, data source, campaign or group."),
        "muted": { "type": "boolean" },
        "displayId": word("The display, if the alert has one."),
    });
    let review = json!({ "reviewId": word("The review."), "status": word("How it ended."), "credentialId": word("Who proposed it.") });
    let (description, payload) = match name {
        EventName::DisplayOffline => {
            ("A display has stopped checking in. Next, get_display gives the likely cause.", display)
        }
        EventName::DisplayOnline => ("A display that was offline has checked in again.", display),
        EventName::ScreenshotCaptured => {
            ("A display has sent a screenshot. See it with get_player_screenshot.", screenshot)
        }
        EventName::AlertOpened => ("Something has been wrong for a while. Read the alert with list_alerts.", alert),
        EventName::AlertClosed => ("The cause of an alert is gone.", alert),
        EventName::ReviewDecided => ("A change that this credential proposed has been decided.", review),
    };
    let only = json!({ "displayId": word("Only events of this display, from list_displays.") });
    let arguments = if name == EventName::ReviewDecided { json!({}) } else { only };
    json!({
        "name": name,
        "description": description,
        "delivery": ["webhook"],
        "inputSchema": { "type": "object", "properties": arguments, "additionalProperties": false },
        "payloadSchema": { "type": "object", "properties": payload },
    })
}
