//! Reviews, which put a person in charge of what an assistant proposes, and the holds that call for them.

mod deciding;
mod holds;
mod listing;

use std::time::Duration;

use placard_program::BlobRef;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{
    blobs,
    clock::Time,
    db::{Json, Scope, Tx},
    error::{Error, Result},
    events::{self, EventName},
    id::{CredentialId, ReviewId},
    media,
    operation::{Author, Basis, Caller, Door, Effect, Entry, Permission, proposal::Ticket},
    services::Services,
};

/// How long a review is kept once it has ended. The audit log keeps what came of it.
const KEPT: Duration = Duration::from_hours(90 * 24);

/// A review's status at the time `$1`.
const STATUS: &str = "CASE WHEN t.status = 'pending' AND t.expires_at <= $1 THEN 'expired' ELSE t.status END";
/// The reviews of the credential `$2`, or with none, all.
const FROM: &str = "reviews t WHERE t.organization_id = $org AND ($2 IS NULL OR t.credential_id = $2)";

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<listing::ListReviews>(),
        Entry::query::<listing::GetReview>(),
        Entry::query::<listing::DownloadReviewFile>(),
        Entry::change::<deciding::WithdrawReview>(),
        Entry::change::<deciding::ApproveReview>(),
        Entry::change::<deciding::RejectReview>(),
        Entry::change::<deciding::RequestReviewChanges>(),
        Entry::query::<holds::ListHolds>(),
        Entry::change::<holds::HoldAssistants>(),
        Entry::change::<holds::LiftHold>(),
    ]
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    id: ReviewId,
    /// The page on which a person decides.
    #[serde(skip_deserializing)]
    url: String,
    status: Status,
    operation: String,
    proposer: Author,
    /// The proposer's `reviewNote`.
    note: Option<String>,
    /// What it would do, as of when it was proposed.
    #[schemars(with = "Effect")]
    effect: Map<String, Value>,
    created_at: Time,
    expires_at: Time,
    ended_at: Option<Time>,
    /// Who ended it.
    decider: Option<Author>,
    /// Why it was rejected, or what to change.
    reason: Option<String>,
    /// The ids of what its approval has created.
    created_ids: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Pending,
    Approved,
    Rejected,
    ChangesRequested,
    Withdrawn,
    Expired,
}

/// What a review needs for as long as it waits.
#[derive(Deserialize)]
struct Stored {
    input: Map<String, Value>,
    file: Option<BlobRef>,
    basis: Basis,
    /// The names of the permissions that its run asked for, beside its operation's own.
    required: Vec<String>,
}

/// The one credential whose reviews a caller sees, unless it sees all, as those do who can decide.
fn only_of(caller: &Caller, door: Door) -> Option<CredentialId> {
    (caller.is_assistant(door) || !caller.has(Permission::ReviewDecide)).then(|| caller.credential.clone())
}

fn columns() -> String {
    format!(
        "t.id, {STATUS} AS status, t.operation, t.proposer, t.note, t.effect, t.created_at, t.expires_at, t.ended_at,
         t.decider, t.reason, t.created_ids"
    )
}

impl Review {
    fn get(tx: Tx, id: &ReviewId, only_of: Option<&CredentialId>, now: Time) -> Result<Self> {
        tx.find(&format!("SELECT {} FROM {FROM} AND t.id = $3", columns()), &[&now, &only_of, id])?
            .ok_or_else(|| Error::not_found("review", id, "list_reviews"))
    }

    fn linked(self, services: &Services) -> Self {
        Self { url: Ticket::new(services, self.id.clone()).url, ..self }
    }

    fn summary(&self) -> &str {
        self.effect.get("summary").and_then(Value::as_str).unwrap_or_default()
    }

    fn stored(&self, tx: Tx) -> Result<Option<Stored>> {
        if self.status != Status::Pending {
            return Ok(None);
        }
        tx.find(
            "SELECT input, file, basis, required FROM reviews WHERE organization_id = $org AND id = $1",
            &[&self.id],
        )
    }
}

/// Ends a review. Its input, which may hold a secret, and its file are let go. [`events::TOPIC`] is then to be woken.
fn end(tx: Tx, id: &ReviewId, status: Status, by: Option<&Author>, reason: Option<&str>, now: Time) -> Result<()> {
    let sql = "UPDATE reviews SET status = $2, decider = $3, reason = $4, ended_at = $5, input = NULL, file = NULL,
                 basis = NULL, fingerprint = NULL WHERE organization_id = $org AND id = $1 RETURNING credential_id";
    let proposer = tx.one::<CredentialId>(sql, &[id, &Json(status), &Json(by), &reason, &now])?;
    blobs::disown(tx, id, now)?;
    media::decline_file(tx, id, now)?;
    let data = json!({ "reviewId": id, "status": status, "credentialId": proposer });
    events::emit(tx, EventName::ReviewDecided, None, data, now)
}

/// Ends the reviews of every organization that have expired, and deletes those that ended long ago.
pub async fn sweep(services: &Services) -> Result<()> {
    let now = services.clock.now();
    let sweep = move |tx: Tx| {
        let sql = "SELECT organization_id, id FROM reviews WHERE status = 'pending' AND expires_at <= $1";
        for (organization, id) in tx.all::<(_, ReviewId)>(sql, &[&now])? {
            end(tx.within(&Scope { organization, pin: None }), &id, Status::Expired, None, None, now)?;
        }
        tx.run("DELETE FROM reviews WHERE ended_at < $1", &[&(now - KEPT)])
    };
    services.db.write(sweep).await?;
    services.wakes.wake([events::TOPIC]);
    Ok(())
}
