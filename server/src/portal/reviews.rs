//! The page on which a person decides on one proposal.

mod list;
mod view;

use std::sync::Arc;

use axum::{
    Extension, Router,
    extract::{Path, RawQuery, State},
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use serde_json::{Map, Value, json};

use self::view::Review;
use super::{Fields, Page, Submitted, Visitor, call, parts::Notice, redirect};
use crate::{
    error::{Error, Kind, Result},
    http::{Correlation, download},
    id::CorrelationId,
    operation::{Door, Outcome, Pipeline, Request},
};

const PICTURE_WIDTH: u32 = 1280;

pub fn routes(pipeline: &Arc<Pipeline>) -> Router {
    Router::new()
        .route("/reviews", get(list::show))
        .route("/reviews/holds", post(list::hold))
        .route("/reviews/{id}", get(show).post(decide))
        .route("/reviews/{id}/picture", get(picture))
        .route("/reviews/{id}/file", get(file))
        .with_state(pipeline.clone())
}

/// A review of any of a visitor's organizations, in which they then act. A link does not say which it is.
async fn find(pipeline: &Pipeline, visitor: &mut Visitor, id: &CorrelationId, review: &str) -> Result<Review> {
    for account in visitor.accounts.clone() {
        match call(pipeline, &account.caller, id, "get_review", json!({ "reviewId": review })).await {
            Err(error) if error.kind == Kind::NotFound => {}
            found => {
                visitor.signed_in.act_in(&account.caller.scope.organization)?;
                return Ok(serde_json::from_value(found?)?);
            }
        }
    }
    let hint = "Only editors, admins and owners of its organization see a review.";
    Err(Kind::NotFound.because("You have no such review.", hint))
}

async fn show(
    State(pipeline): State<Arc<Pipeline>>,
    Extension(id): Correlation,
    Path(review): Path<String>,
    RawQuery(query): RawQuery,
    mut visitor: Visitor,
) -> Result<Page> {
    let (review, query) = (find(&pipeline, &mut visitor, &id, &review).await?, query.unwrap_or_default());
    let messages = [
        ("approve", "It is approved, and has been applied."),
        ("reject", "It is rejected."),
        ("changes", "It has been sent back for changes."),
    ];
    let notice = Notice::done(&Fields::parse(query.as_bytes()), &messages);
    Ok(review.page(&pipeline.services, &visitor, &notice, ""))
}

async fn decide(
    State(pipeline): State<Arc<Pipeline>>,
    Extension(id): Correlation,
    Path(review): Path<String>,
    Submitted { mut visitor, fields }: Submitted,
) -> Result<Response> {
    let (decision, reason) = (fields.text("decision"), fields.text("reason"));
    let with_reason = json!({ "reviewId": review, "reason": reason });
    let (operation, input) = match decision {
        "approve" => ("approve_review", json!({ "reviewId": review })),
        "reject" => ("reject_review", with_reason),
        "changes" => ("request_review_changes", with_reason),
        _ => return Err(Error::invalid("decision", "The form names no decision.", "Press one of its buttons.")),
    };
    let decided = if decision != "approve" && reason.trim().is_empty() {
        Err(Error::invalid("reason", "Give a reason.", "The app reads it, and can then do better."))
    } else {
        call(&pipeline, &visitor.current().caller, &id, operation, input).await
    };
    let notice = match decided.map(|answer| answer["result"]["connectionUrl"].as_str().map(str::to_owned)) {
        Ok(None) => {
            return Ok(redirect(&pipeline.services, &format!("reviews/{review}?done={decision}")).into_response());
        }
        Ok(Some(secret)) => Notice::Secret {
            heading: "Approved. Open this link on the screen".into(),
            advice: "It is shown only now, and only to you. The browser that opens it becomes the display.",
            secret,
        },
        Err(error) => Notice::Failed(error),
    };
    let review = find(&pipeline, &mut visitor, &id, &review).await?;
    Ok(review.page(&pipeline.services, &visitor, &notice, reason).into_response())
}

/// The operation and input that draw what a proposal would show, if that is one scene or media item.
fn drawing(operation: &str, input: &Map<String, Value>) -> Option<(&'static str, Value)> {
    let width = PICTURE_WIDTH;
    let id = |field: &str, prefix: &str| input.get(field)?.as_str().filter(|id| id.starts_with(prefix));
    if let Some(document) = input.get("document") {
        Some(("render_scene", json!({ "document": document, "width": width })))
    } else if let Some(scene) = id("contentId", "scn_").or(id("sceneId", "").filter(|_| operation == "publish_scene")) {
        Some(("render_scene", json!({ "sceneId": scene, "draft": operation == "publish_scene", "width": width })))
    } else {
        id("contentId", "med_").map(|media| ("get_media_thumbnail", json!({ "mediaId": media })))
    }
}

async fn picture(
    State(pipeline): State<Arc<Pipeline>>,
    Extension(id): Correlation,
    Path(review): Path<String>,
    mut visitor: Visitor,
) -> Result<Response> {
    let review = find(&pipeline, &mut visitor, &id, &review).await?;
    let none = || Kind::NotFound.because("This review has no picture.", "Go back to its page.");
    let (operation, input) = review.drawing().ok_or_else(none)?;
    let request = Request::new(visitor.current().caller.clone(), id, Door::Portal, serde_json::from_value(input)?);
    match pipeline.run(pipeline.find(operation).ok_or_else(none)?, request).await? {
        Outcome::Answered { image: Some(image), .. } => {
            Ok(([(header::CONTENT_TYPE, image.format.mime_type())], image.bytes).into_response())
        }
        _ => Err(none()),
    }
}

async fn file(
    State(pipeline): State<Arc<Pipeline>>,
    Extension(id): Correlation,
    Path(review): Path<String>,
    headers: HeaderMap,
    mut visitor: Visitor,
) -> Result<Response> {
    find(&pipeline, &mut visitor, &id, &review).await?;
    let file = call(&pipeline, &visitor.current().caller, &id, "download_review_file", json!({ "reviewId": review }));
    download::attachment(&pipeline.services.blobs, serde_json::from_value(file.await?)?, &headers).await
}
