//! The four ways in which someone ends a review.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Review, Status, Stored, only_of};
use crate::{
    access::credentials,
    db::{Json, Tx},
    error::{Error, Kind, Result},
    events,
    id::ReviewId,
    operation::{
        Call, Caller, Change, Class, Context, Permission,
        Permission::{ReviewDecide, ReviewWithdraw},
        Spec,
        proposal::{self, Rerun},
    },
};

impl Review {
    /// What it has stored, provided that it still waits.
    fn waiting(&self, tx: Tx) -> Result<Stored> {
        let how = match self.status {
            Status::Pending | Status::Expired => "has expired",
            Status::Approved => "has been approved already",
            Status::Rejected => "has been rejected already",
            Status::ChangesRequested => "has been sent back for changes already",
            Status::Withdrawn => "has been withdrawn",
        };
        let ended = || Kind::VersionConflict.because(format!("This proposal {how}."), "Read it with get_review.");
        self.stored(tx)?.ok_or_else(|| ended().with("reviewStatus", self.status))
    }

    /// Its proposer's credential as it is now, provided that it can still make the call.
    fn proposer_now(&self, server_tx: Tx, spec: &Spec) -> Result<Caller> {
        let app = &self.proposer.app;
        // A run seals nothing, so it needs no key.
        let caller = credentials::caller(server_tx, &self.proposer.credential_id, [0; 32])?
            .ok_or_else(|| proposal::outdated(vec![format!("\"{app}\", which proposed it, has been revoked.")]))?;
        let narrowed =
            |refusal: Error| proposal::outdated(vec![format!("\"{app}\" may no longer do it: {}", refusal.message)]);
        caller.permit(spec).map_err(narrowed).map(|()| caller)
    }

    fn end(&self, cx: &mut Context, status: Status, reason: Option<&str>) -> Result<Self> {
        super::end(cx.tx, &self.id, status, Some(cx.author), reason, cx.now)?;
        cx.replaced("review", &self.id, self.summary());
        cx.wake(events::TOPIC.into());
        Ok(Self::get(cx.tx, &self.id, None, cx.now)?.linked(cx.services))
    }
}

/// A waiting review and its operation, provided that this caller may decide on it.
async fn decidable(call: &Call, id: &ReviewId) -> Result<(Review, Stored, Spec)> {
    let (caller, id, now) = (&call.caller, id.clone(), call.services.clock.now());
    caller.refuse_assistant(call.door, "decide on a review")?;
    let (review, stored) = call
        .read(move |tx| {
            let review = Review::get(tx, &id, None, now)?;
            review.waiting(tx).map(|stored| (review, stored))
        })
        .await?;
    if review.proposer.credential_id == caller.credential {
        let hint = "Give the review's url to a person. To take it back, call withdraw_review.";
        return Err(Kind::PermissionDenied.because("A credential cannot decide on its own proposal.", hint));
    }
    let spec = call.spec_of_change(&review.operation)?;
    caller.permit(&spec)?;
    let mut required =
        Permission::ALL.iter().filter(|permission| stored.required.iter().any(|name| name == permission.name()));
    required.try_for_each(|permission| caller.require(*permission, spec.name))?;
    Ok((review, stored, spec))
}

/// Ends a review without applying it.
fn turn_down(cx: &mut Context, id: &ReviewId, status: Status, verb: &str, reason: &str) -> Result<Review> {
    let review = Review::get(cx.tx, id, None, cx.now)?;
    review.waiting(cx.tx)?;
    cx.describe(format!("{verb} the proposal: {}", review.summary()));
    review.end(cx, status, Some(reason.trim()))
}

/// Applies a proposal, in the name and within the bounds of whoever made it. If anything that it read has changed, or
/// it would now do something else, the refusal says what and nothing is applied. A cast's usual hour begins now.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ApproveReview {
    /// The review.
    review_id: ReviewId,
    #[serde(skip)]
    rerun: Option<Rerun>,
}

#[derive(Serialize, JsonSchema)]
pub struct Approved {
    #[serde(flatten)]
    review: Review,
    /// The result of the proposed call. A secret in it, such as a connection URL, is given only here.
    result: Value,
}

impl Change for ApproveReview {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "approve_review",
        "Approve a proposal",
        "POST /v1/reviews/{reviewId}/approve",
        Some(ReviewDecide),
    )
    .destructive();
    type Output = Approved;

    async fn prepare(&mut self, call: &Call) -> Result<()> {
        let (review, Stored { input, file, .. }, spec) = decidable(call, &self.review_id).await?;
        let author = review.proposer.clone();
        let proposer = call.services.db.read(move |tx| review.proposer_now(tx, &spec)).await?;
        let rerun = Rerun::prepare(call, (proposer, &author), spec.name, input, file).await;
        self.rerun = Some(rerun.map_err(proposal::no_longer_runs)?);
        Ok(())
    }

    fn run(self, cx: &mut Context) -> Result<Approved> {
        let (id, rerun) = (&self.review_id, self.rerun.expect("the approval was prepared"));
        // Another decision or a revocation may have come in since it was.
        let review = Review::get(cx.tx, id, None, cx.now)?;
        let (Stored { basis, .. }, proposer) =
            (review.waiting(cx.tx)?, review.proposer_now(cx.server_tx, &rerun.spec)?);
        proposal::refuse_changes(basis.outdated(cx.tx)?)?;
        let (result, created) = rerun.apply(cx, id, (&proposer, &review.proposer), &basis)?;
        cx.tx.run(
            "UPDATE reviews SET created_ids = $2 WHERE organization_id = $org AND id = $1",
            &[id, &Json(created)],
        )?;
        Ok(Approved { review: review.end(cx, Status::Approved, None)?, result })
    }
}

/// Turns a proposal down. Its proposer can read the reason.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RejectReview {
    /// The review.
    review_id: ReviewId,
    /// Why not.
    #[schemars(length(max = 1000), pattern(r"\S"))]
    reason: String,
}

impl Change for RejectReview {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "reject_review",
        "Reject a proposal",
        "POST /v1/reviews/{reviewId}/reject",
        Some(ReviewDecide),
    );
    type Output = Review;

    async fn prepare(&mut self, call: &Call) -> Result<()> {
        decidable(call, &self.review_id).await.map(drop)
    }

    fn run(self, cx: &mut Context) -> Result<Review> {
        turn_down(cx, &self.review_id, Status::Rejected, "Reject", &self.reason)
    }
}

/// Sends a proposal back. Its proposer can read what to change, and propose that.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RequestReviewChanges {
    /// The review.
    review_id: ReviewId,
    /// What should be different.
    #[schemars(length(max = 1000), pattern(r"\S"))]
    reason: String,
}

impl Change for RequestReviewChanges {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "request_review_changes",
        "Ask for changes to a proposal",
        "POST /v1/reviews/{reviewId}/request-changes",
        Some(ReviewDecide),
    );
    type Output = Review;

    async fn prepare(&mut self, call: &Call) -> Result<()> {
        decidable(call, &self.review_id).await.map(drop)
    }

    fn run(self, cx: &mut Context) -> Result<Review> {
        turn_down(cx, &self.review_id, Status::ChangesRequested, "Ask for changes to", &self.reason)
    }
}

/// Takes back a proposal of your own that still waits.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WithdrawReview {
    /// The review.
    review_id: ReviewId,
}

impl Change for WithdrawReview {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "withdraw_review",
        "Withdraw a proposal",
        "POST /v1/reviews/{reviewId}/withdraw",
        Some(ReviewWithdraw),
    );
    type Output = Review;

    fn run(self, cx: &mut Context) -> Result<Review> {
        let review = Review::get(cx.tx, &self.review_id, only_of(cx.caller, cx.author.door).as_ref(), cx.now)?;
        if review.proposer.credential_id != cx.caller.credential {
            let message = "Only the credential that made a proposal can withdraw it.";
            return Err(Kind::PermissionDenied.because(message, "Reject it with reject_review."));
        }
        review.waiting(cx.tx)?;
        cx.exempt_from_review();
        cx.describe(format!("Withdraw the proposal: {}", review.summary()));
        review.end(cx, Status::Withdrawn, None)
    }
}
