//! Reading reviews.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{FROM, Review, STATUS, columns, only_of};
use crate::{
    db::{Json, Tx},
    error::{Kind, Result},
    id::ReviewId,
    operation::{Call, Class, Download, Page, Paging, Permission::ReviewView, Query, Spec},
};

/// Lists proposals and what became of them, newest first. An assistant sees its own. Next, read one with get_review, or
/// take it back with withdraw_review.
#[derive(Deserialize, JsonSchema)]
pub struct ListReviews {
    /// Only those with this status. `ended` is any but `pending`.
    status: Option<Wanted>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Wanted {
    Pending,
    Ended,
    Approved,
    Rejected,
    ChangesRequested,
    Withdrawn,
    Expired,
}

impl Query for ListReviews {
    const SPEC: Spec = Spec::new(Class::Read, "list_reviews", "List reviews", "GET /v1/reviews", Some(ReviewView));
    type Output = Page<Review>;

    async fn answer(self, call: &Call) -> Result<Self::Output> {
        let (now, only_of) = (call.services.clock.now(), only_of(&call.caller, call.door));
        let from = format!("{FROM} AND ($3 IS NULL OR {STATUS} = $3 OR ($3 = 'ended' AND {STATUS} <> 'pending'))");
        let list =
            move |tx: Tx| self.paging.page::<Review>(tx, &columns(), &from, &[&now, &only_of, &Json(self.status)]);
        let Page { items, next_cursor, total } = call.read(list).await?;
        Ok(Page { items: items.into_iter().map(|review| review.linked(&call.services)).collect(), next_cursor, total })
    }
}

/// Gets a proposal: whether a person has decided, their reason, and the ids of what an approval has created. If changes
/// were asked for or it is `outdated`, make a new call with what should be done now.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetReview {
    /// The review.
    review_id: ReviewId,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Details {
    #[serde(flatten)]
    review: Review,
    /// The input of the call, while it waits.
    input: Option<Map<String, Value>>,
    /// The length of the file that came with it, while it waits.
    file_bytes: Option<u64>,
    /// What has changed since it was proposed. With any, it cannot be approved.
    outdated: Vec<String>,
}

impl Query for GetReview {
    const SPEC: Spec =
        Spec::new(Class::Read, "get_review", "Get a review", "GET /v1/reviews/{reviewId}", Some(ReviewView));
    type Output = Details;

    async fn answer(self, call: &Call) -> Result<Details> {
        let (services, only_of) = (call.services.clone(), only_of(&call.caller, call.door));
        let is_pinned = call.caller.scope.pin.is_some();
        call.read(move |tx| {
            let review = Review::get(tx, &self.review_id, only_of.as_ref(), services.clock.now())?.linked(&services);
            let Some(mut stored) = review.stored(tx)? else {
                return Ok(Details { review, input: None, file_bytes: None, outdated: Vec::new() });
            };
            // The values of request headers are tokens.
            let headers = stored.input.get_mut("headers").and_then(Value::as_object_mut);
            headers.into_iter().flat_map(Map::values_mut).for_each(|value| *value = "(hidden)".into());
            crate::data::conceal(&review.operation, &mut stored.input);
            let mut outdated = stored.basis.outdated(tx)?;
            if is_pinned && !outdated.is_empty() {
                // The names may be those of another location's displays.
                outdated = vec!["Something that it names or uses has changed.".into()];
            }
            Ok(Details { review, input: Some(stored.input), file_bytes: stored.file.map(|file| file.bytes), outdated })
        })
        .await
    }
}

/// Downloads the file that a waiting proposal would put in use.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DownloadReviewFile {
    /// The review.
    review_id: ReviewId,
}

impl Query for DownloadReviewFile {
    const SPEC: Spec = Spec::new(
        Class::Read,
        "download_review_file",
        "Download a proposed file",
        "GET /v1/reviews/{reviewId}/file",
        Some(ReviewView),
    )
    .answering_file();
    type Output = Download;

    async fn answer(self, call: &Call) -> Result<Download> {
        let (now, only_of) = (call.services.clock.now(), only_of(&call.caller, call.door));
        call.read(move |tx| {
            let review = Review::get(tx, &self.review_id, only_of.as_ref(), now)?;
            let missing = || Kind::NotFound.because("No file waits with this review.", "get_review tells its status.");
            let blob = review.stored(tx)?.and_then(|stored| stored.file).ok_or_else(missing)?;
            let item = review.effect.get("replaces").and_then(|objects| objects[0]["name"].as_str());
            Ok(Download { name: item.unwrap_or(&review.id).into(), blob })
        })
        .await
    }
}
