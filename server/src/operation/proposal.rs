//! Stores a change that must wait for a person, and runs it again once one has approved.

use std::{sync::Arc, time::Duration};

use placard_program::BlobRef;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{
    Author, Call, Caller, Context, Effect, Reach, Spec,
    basis::Basis,
    effect::{Object, Settled},
    table::Prepared,
};
use crate::{
    blobs,
    clock::Time,
    content,
    db::{Json, Tx},
    error::{Error, Kind, Result},
    id::{CredentialId, ReviewId},
    incoming::Upload,
    secret,
    services::Services,
};

/// The field that every write takes, for its reviewer.
pub const NOTE: &str = "reviewNote";
const NOTE_LENGTH: usize = 280;
const LIFETIME: Duration = Duration::from_hours(7 * 24);
const MOST_OF_CREDENTIAL: usize = 100;
const MOST_OF_ORGANIZATION: usize = 1000;

pub fn note_schema() -> Value {
    json!({ "type": "string", "maxLength": NOTE_LENGTH, "description": "Why, for the person who may have to approve this." })
}

/// A review that waits for a person.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Ticket {
    pub id: ReviewId,
    /// The page on which a person decides.
    pub url: String,
}

impl Ticket {
    pub fn new(services: &Services, id: ReviewId) -> Self {
        Self { url: services.url(&format!("reviews/{id}")), id }
    }
}

/// A call as its review keeps it.
pub struct Proposal<'a> {
    pub author: &'a Author,
    pub operation: &'a str,
    pub input: &'a Value,
    pub file: Option<BlobRef>,
    pub note: Option<&'a str>,
}

impl Proposal<'_> {
    /// Stores it, unless the same one is waiting already, and tells whether it is new. `tx` is as it was before the
    /// change ran.
    pub(super) fn submit(&self, tx: Tx, did: &Settled, now: Time) -> Result<(ReviewId, bool)> {
        let (basis, mut input) = (Basis::of(tx, self.input, did)?, self.input.clone());
        input.sort_all_objects();
        let credential = &self.author.credential_id;
        let fingerprint = secret::hash(&format!("{} {:?} {input}", self.operation, self.file));
        let sql = "SELECT id, basis FROM reviews WHERE organization_id = $org AND credential_id = $1
                   AND status = 'pending' AND fingerprint = $2 AND expires_at > $3";
        let same = tx.all::<(ReviewId, Basis)>(sql, &[credential, &fingerprint, &now])?;
        if let Some((id, _)) = same.into_iter().find(|(_, earlier)| *earlier == basis) {
            return Ok((id, false));
        }
        make_room(tx, credential, now)?;
        let (id, summary) = (ReviewId::generate(), &did.effect.summary);
        let search_text = format!("{} {summary} {}", self.operation, self.note.unwrap_or_default()).to_lowercase();
        tx.run(
            "INSERT INTO reviews (id, organization_id, credential_id, proposer, operation, fingerprint, input, file, note,
               name_key, effect, basis, required, status, created_at, expires_at)
             VALUES ($1, $org, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, 'pending', $13, $14)",
            &[
                &id,
                credential,
                &Json(self.author),
                &self.operation,
                &fingerprint,
                &Json(self.input),
                &Json(self.file),
                &self.note,
                &search_text,
                &Json(&did.effect),
                &Json(basis),
                &Json(did.required.iter().map(|permission| permission.name()).collect::<Vec<_>>()),
                &now,
                &(now + LIFETIME),
            ],
        )?;
        self.file.map_or(Ok(()), |file| blobs::own(tx, &id, file.hash))?;
        Ok((id, true))
    }

    /// Stores one that has not been run, as no call is under way. It changes `object`, which others use by `names`.
    pub fn submit_later(
        &self,
        tx: Tx,
        summary: String,
        object: Object,
        names: &[String],
        now: Time,
    ) -> Result<ReviewId> {
        let (reached, altered) = (content::reached(tx, names)?, object.id.iter().cloned().collect());
        let displays = Reach::of(tx.whole_organization(), &reached, now)?;
        let effect = Effect { summary, replaces: vec![object], displays, ..Effect::default() };
        let did =
            Settled { effect, altered, displays: reached.into_iter().map(|id| id.0).collect(), ..Settled::default() };
        Ok(self.submit(tx, &did, now)?.0)
    }
}

/// Fails if a credential or its organization has as many proposals waiting as it may.
pub fn make_room(tx: Tx, credential: &CredentialId, now: Time) -> Result<()> {
    let sql = "SELECT count(*) FILTER (WHERE credential_id = $1), count(*) FROM reviews
               WHERE organization_id = $org AND status = 'pending' AND expires_at > $2";
    let (limit, whose) = match tx.one::<(usize, usize)>(sql, &[credential, &now])? {
        (MOST_OF_CREDENTIAL.., _) => (MOST_OF_CREDENTIAL, "credential"),
        (_, MOST_OF_ORGANIZATION..) => (MOST_OF_ORGANIZATION, "organization"),
        _ => return Ok(()),
    };
    let message = format!("This {whose} has reached the limit of {limit} proposals that wait for a person.");
    let hint = "Ask a person to decide on them, or take some back with withdraw_review.";
    Err(Kind::TooLarge.because(message, hint).with("limit", limit))
}

/// The effect that a review was stored with.
pub(super) fn effect(tx: Tx, id: &ReviewId) -> Result<Value> {
    tx.one("SELECT effect FROM reviews WHERE organization_id = $org AND id = $1", &[id]).map(Value::Object)
}

/// A stored change that has been prepared again, in the name of its proposer.
pub struct Rerun {
    pub spec: Spec,
    prepared: Prepared,
    is_preview: bool,
}

impl Rerun {
    pub async fn prepare(
        approval: &Call,
        (caller, author): (Caller, &Author),
        operation: &str,
        input: Map<String, Value>,
        file: Option<BlobRef>,
    ) -> Result<Self> {
        let (spec, prepare) = approval.change_named(operation)?;
        let file = match file.filter(|_| spec.takes_file) {
            Some(blob) => Some(Upload::of_stored(&approval.services.blobs, blob).await?),
            None => None,
        };
        let call = Call { caller: Arc::new(caller), door: author.door, file, ..approval.another() };
        Ok(Self { spec, prepared: prepare(Value::Object(input), &call).await?, is_preview: call.is_preview })
    }

    /// Runs it as part of the approval `cx`. It gives its result and the ids of what it has created.
    pub fn apply(
        self,
        cx: &mut Context,
        review: &ReviewId,
        (caller, author): (&Caller, &Author),
        basis: &Basis,
    ) -> Result<(Value, Vec<String>)> {
        let mut own = Context::new(cx.server_tx, caller, cx.services, author);
        own.is_approved = true;
        let result = (self.prepared)(&mut own).map_err(no_longer_runs)?;
        let mut did = own.settle(self.is_preview).map_err(no_longer_runs)?;
        refuse_changes(basis.deviations(&did))?;
        did.proposal = Some(super::audit::Proposed {
            review_id: review.clone(),
            operation: self.spec.name.into(),
            by: author.clone(),
        });
        let created = did.created.clone();
        cx.adopt(did);
        Ok((result, created))
    }
}

/// Fails if anything has changed since a proposal was made.
pub fn refuse_changes(changes: Vec<String>) -> Result<()> {
    if changes.is_empty() { Ok(()) } else { Err(outdated(changes)) }
}

pub fn outdated(changes: Vec<String>) -> Error {
    let message = format!("Nothing was applied, as things have changed since this was proposed. {}", changes.join(" "));
    Kind::VersionConflict.because(message, "Reject it, or ask for it to be proposed again.").with("changes", changes)
}

/// A refusal of a change that once ran means that something has changed. A fault of the server's stays what it is.
pub fn no_longer_runs(error: Error) -> Error {
    match error.kind {
        Kind::Internal | Kind::InsufficientStorage | Kind::Unavailable | Kind::Timeout | Kind::RateLimited => error,
        _ => outdated(vec![error.message]),
    }
}
