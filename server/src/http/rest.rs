//! REST: one route for each operation. The path, the query and the body together make its input.

use std::sync::Arc;

use axum::{
    Extension, Json, Router,
    extract::{RawPathParams, Request, rejection::RawPathParamsRejection},
    http::{HeaderName, HeaderValue, Method, StatusCode, header},
    response::{IntoResponse, Response},
    routing::{MethodFilter, on},
};
use serde_json::{Map, Value};

use super::{Correlation, download, upload};
use crate::{
    error::{Error, Kind, Result},
    id::CorrelationId,
    operation::{self, Door, Entry, Outcome, Pipeline, Repeats},
    studio::Image,
};

pub fn routes(pipeline: &Arc<Pipeline>) -> Router {
    pipeline.table.iter().enumerate().fold(Router::new(), |router, (index, entry)| {
        let (method, path) = entry.spec.method_and_path();
        let filter = method.parse::<Method>().ok().and_then(|method| MethodFilter::try_from(method).ok());
        let pipeline = pipeline.clone();
        let handler = async move |Extension(id): Correlation,
                                  path: Result<_, RawPathParamsRejection>,
                                  request: Request| {
            let path = path.map_err(|_| Kind::InvalidInput.because("The path is not UTF-8.", "Check the id in it."))?;
            call(&pipeline, &pipeline.table[index], id, path, request).await
        };
        router.route(path, on(filter.expect("a route begins with a method"), handler))
    })
}

async fn call(
    pipeline: &Pipeline,
    entry: &Entry,
    id: CorrelationId,
    path: RawPathParams,
    http: Request,
) -> Result<Response> {
    let caller = super::authenticate(pipeline, http.headers(), Door::Rest).await?;
    pipeline.limit(&caller).or_else(|refusal| pipeline.excuse(&caller, Some(entry), refusal))?;
    caller.permit(&entry.spec)?;
    let mut request = operation::Request::new(caller, id, Door::Rest, Map::new());
    if let Some(key) = http.headers().get("idempotency-key") {
        request.repeats = Repeats::ReplayKey(String::from_utf8_lossy(key.as_bytes()).into_owned());
    }
    let headers = entry.spec.answers_file.then(|| http.headers().clone());
    let query = http.uri().query().unwrap_or_default().to_owned();

    if entry.spec.takes_file {
        let (file, name) = upload::receive(&pipeline.services, http).await?;
        request.file = Some(file);
        let name = name.filter(|_| entry.input_schema()["properties"].get("name").is_some());
        request.input.extend(name.map(|name| ("name".into(), name.into())));
    } else {
        let (parts, body) = http.into_parts();
        let body = super::read_body(&parts.headers, body, pipeline.services.limits.max_request_bytes).await?;
        if !body.is_empty() {
            request.input = super::parse_json(&body)?;
        }
    }
    let in_path = path.iter().map(|(name, text)| (name.into(), text.into()));
    for (name, text) in url::form_urlencoded::parse(query.as_bytes()).chain(in_path) {
        if name == "dryRun" && entry.is_change() {
            let unclear =
                |_| Error::invalid("dryRun", "`dryRun` is true or false.", "Write ?dryRun=true for a preview.");
            request.is_preview = text.parse().map_err(unclear)?;
        } else {
            let fields = &entry.input_schema()["properties"];
            let value = typed(fields.get(&*name).unwrap_or(&fields["target"]["properties"][&*name]), &text);
            request.input.insert(name.into_owned(), value);
        }
    }

    Ok(match pipeline.run(entry, request).await? {
        Outcome::Answered { result, .. } if let Some(headers) = &headers => {
            download::attachment(&pipeline.services.blobs, serde_json::from_value(result)?, headers).await?
        }
        Outcome::Answered { result, image: Some(image) } => picture(&result, image),
        // Saved as a file, a successful answer would pass for a picture.
        Outcome::Answered { result, image: None } if entry.spec.answers_image => {
            let hint = result["hint"].as_str().unwrap_or_default();
            return Err(Kind::NotFound.because("There is no picture yet.", hint).with("result", &result));
        }
        Outcome::Answered { result, .. } | Outcome::Executed { result, is_replay: false } => {
            Json(result).into_response()
        }
        Outcome::Executed { result, is_replay: true } => {
            ([("idempotent-replayed", "true")], Json(result)).into_response()
        }
        Outcome::Pending { review, effect, is_replay } => {
            let replayed = is_replay.then_some([("idempotent-replayed", "true")]);
            (StatusCode::ACCEPTED, replayed, Json(Outcome::pending(&review, &effect))).into_response()
        }
        Outcome::Previewed(effect) => {
            Json(Outcome::preview(&effect, "Nothing has changed. Send it again without dryRun.")).into_response()
        }
    })
}

/// A path or query value as the type that its field has. One that does not fit stays text, for the pipeline to name.
fn typed(schema: &Value, text: &str) -> Value {
    match schema["type"].as_str() {
        Some("integer" | "number" | "boolean" | "object") => text.parse().unwrap_or_else(|_| text.into()),
        Some("array") => text.split_terminator(',').map(|item| typed(&schema["items"], item)).collect(),
        _ => text.into(),
    }
}

/// The picture as the body, and the result's simple fields as headers: `capturedAt` is `Placard-Captured-At`.
fn picture(result: &Value, image: Image) -> Response {
    let mut response = ([(header::CONTENT_TYPE, image.format.mime_type())], image.bytes).into_response();
    for (field, value) in result.as_object().into_iter().flatten() {
        let text = match value {
            Value::Null | Value::Object(_) => continue,
            Value::Array(items) => items.len().to_string(),
            Value::String(text) => text.clone(),
            _ => value.to_string(),
        };
        let words: String =
            field.chars().flat_map(|letter| letter.is_uppercase().then_some('-').into_iter().chain([letter])).collect();
        if let (Ok(name), Ok(value)) = (HeaderName::try_from(format!("placard-{words}")), HeaderValue::try_from(text)) {
            response.headers_mut().insert(name, value);
        }
    }
    response
}
