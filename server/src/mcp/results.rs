//! Outcomes as tool results.

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};

use crate::{
    error::{Error, Result},
    id::CorrelationId,
    operation::Outcome,
};

/// Errors and results with an image have no `structuredContent`, beside which some clients drop all else.
pub fn of(outcome: Result<Outcome>, correlation_id: &CorrelationId, max_bytes: usize) -> CallToolResult {
    let text = |value: Value| ContentBlock::text(within(value, max_bytes).to_string());
    let result = match outcome {
        Err(error) => return CallToolResult::error(vec![text(failure(error, correlation_id))]),
        Ok(Outcome::Answered { result, image: Some(image) }) => {
            let image = ContentBlock::image(BASE64_STANDARD.encode(&image.bytes), image.format.mime_type());
            return CallToolResult::success(vec![text(result), image]);
        }
        Ok(Outcome::Answered { result, image: None }) => result,
        Ok(Outcome::Previewed(effect)) => {
            Outcome::preview(&effect, "Nothing has changed. To go ahead, make the same call with confirm: true.")
        }
        Ok(Outcome::Pending { review, effect, is_replay }) => {
            let mut answer = Outcome::pending(&review, &effect);
            if is_replay {
                answer["replayed"] = true.into();
            }
            answer
        }
        Ok(Outcome::Executed { result, is_replay }) => {
            let mut answer = json!({ "status": "executed", "executed": true, "result": result });
            if is_replay {
                answer["replayed"] = true.into();
            }
            answer
        }
    };
    CallToolResult::structured(within(result, max_bytes))
}

pub fn failure(Error { kind, message, hint, mut details }: Error, correlation_id: &CorrelationId) -> Value {
    let mut failure = json!({ "error": kind, "message": message, "hint": hint, "correlationId": correlation_id });
    if let Some(findings) = details.shift_remove("findings") {
        failure["findings"] = findings;
    }
    if !details.is_empty() {
        failure["details"] = Value::Object(*details);
    }
    failure
}

/// Cuts a result's list at a row until its text fits. A page then continues by its cursor. A document is never cut.
pub fn within(mut result: Value, max_bytes: usize) -> Value {
    /// Room for the cursor, or for the count of what was left out.
    const MARGIN: usize = 100;
    let length = result.to_string().len();
    let lists = ["/items", "/findings", "/result/findings", "/openIssues", "/chain", "/effect/warnings"];
    let Some(list) = lists.into_iter().find(|list| length > max_bytes && result.pointer(list).is_some()) else {
        return result;
    };
    let Some(Value::Array(rows)) = result.pointer_mut(list) else { return result };
    let (count, mut excess) = (rows.len(), length + MARGIN - max_bytes);
    while excess > 0 && rows.len() > 1 {
        excess = excess.saturating_sub(rows.pop().map_or(0, |row| row.to_string().len() + 1));
    }
    let (left_out, last_id) =
        (count - rows.len(), rows.last().and_then(|row| row.get("id").or(row.get("name")).cloned()));
    match result.get_mut("nextCursor") {
        _ if left_out == 0 => {}
        Some(cursor) => *cursor = last_id.into(),
        None => result["leftOut"] = left_out.into(),
    }
    result
}
