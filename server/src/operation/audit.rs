//! The audit log: who changed what, through which app and when.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Call, Caller, Class, Door, Page, Paging, Permission, Query, Spec, effect::Settled};
use crate::{
    clock::Time,
    db::{Json, Param, Tx},
    error::Result,
    id::{AccountId, AuditId, CorrelationId, CredentialId, ReviewId},
};

/// A change is found by each display that it reached, up to this many. Of a wider one, each keeps only its last.
const INDEXED_DISPLAYS: usize = 100;

/// Who made a call. The names are those of that time, and outlast the account and the credential.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Author {
    pub account_id: AccountId,
    pub account_name: String,
    pub credential_id: CredentialId,
    /// The name of the key or the connected app.
    pub app: String,
    pub door: Door,
}

impl Author {
    pub(super) fn of(tx: Tx, caller: &Caller, door: Door) -> Result<Self> {
        let sql = "SELECT name FROM accounts WHERE organization_id = $org AND id = $1";
        Ok(Self {
            account_id: caller.account.clone(),
            account_name: tx.find(sql, &[&caller.account])?.unwrap_or_default(),
            credential_id: caller.credential.clone(),
            app: caller.app.clone(),
            door,
        })
    }
}

/// What an approval applied.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Proposed {
    pub review_id: ReviewId,
    pub operation: String,
    pub by: Author,
}

/// Records a change in its own transaction. The input is left out, as it may hold a secret.
pub(super) fn record(tx: Tx, call: &Call, author: &Author, operation: &str, did: &Settled) -> Result<()> {
    insert(tx, author, (&call.correlation_id, call.services.clock.now()), operation, did)
}

/// Records a change to an account that is no operation, such as joining or a new password.
pub fn note(
    tx: Tx,
    caller: &Caller,
    (door, correlation_id, now): (Door, &CorrelationId, Time),
    operation: &str,
    summary: &str,
) -> Result<()> {
    let did = Settled::summed_up(summary.into(), &caller.account);
    insert(tx, &Author::of(tx, caller, door)?, (correlation_id, now), operation, &did)
}

fn insert(
    tx: Tx,
    author: &Author,
    (correlation_id, now): (&CorrelationId, Time),
    operation: &str,
    did: &Settled,
) -> Result<()> {
    let (id, summary, proposal) = (AuditId::generate(), &did.effect.summary, did.proposal.as_ref());
    let proposer = proposal.map(|proposal| &proposal.by);
    let who =
        [author].into_iter().chain(proposer).map(|Author { account_name, app, .. }| format!("{account_name} {app}"));
    let (who, proposed) = (who.collect::<Vec<_>>().join(" "), proposal.map(|proposal| &proposal.operation));
    let (objects, operations) = (did.objects.join(" "), format!("{operation} {}", proposed.map_or("", |name| name)));
    tx.run(
        "INSERT INTO audit VALUES ($1, $org, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)",
        &[
            &id,
            &now,
            &author.account_id,
            &author.account_name,
            &author.credential_id,
            &author.app,
            &Json(author.door),
            &operation,
            summary,
            &format!("{operations} {summary} {objects} {who} {correlation_id}").to_lowercase(),
            &Json(&did.objects),
            correlation_id,
            &Json(proposal),
            &proposer.map(|by| &by.account_id),
            &proposer.map(|by| &by.credential_id),
            &proposed,
        ],
    )?;
    let written = || did.objects.iter().chain(&did.altered);
    let few = did.displays.iter().filter(|_| did.displays.len() <= INDEXED_DISPLAYS);
    let sql = "INSERT INTO audit_objects SELECT DISTINCT $org, value, $1, value IN (SELECT value FROM $each($3))
               FROM $each($2)";
    tx.run(sql, &[&id, &Json(written().chain(few).collect::<Vec<_>>()), &Json(&did.created)])?;
    let sql = "INSERT INTO last_changes SELECT DISTINCT value, $org, $1 FROM $each($2) WHERE TRUE
               ON CONFLICT (object_id) DO UPDATE SET audit_id = $1";
    tx.run(sql, &[&id, &Json(written().chain(&did.renewed).collect::<Vec<_>>())]).map(drop)
}

/// A change, as a diagnosis names it.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LastChange {
    pub summary: String,
    /// The name of the account that made or proposed it.
    pub author: String,
    /// The name of the key or the connected app.
    pub app: String,
    /// The name of the account that approved it, if it was proposed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approver: Option<String>,
    pub at: Time,
}

/// The latest change that wrote one of these objects, or gave one of these displays a new program.
pub fn last_change(tx: Tx, ids: &[impl Serialize]) -> Result<Option<LastChange>> {
    let sql = "SELECT * FROM audit WHERE organization_id = $org
               AND id = (SELECT max(audit_id) FROM last_changes WHERE object_id IN (SELECT value FROM $each($1)))";
    Ok(tx.find(sql, &[&Json(ids)])?.map(|AuditEntry { summary, account_name, app, at, proposal, .. }| match proposal {
        Some(Proposed { by, .. }) => {
            LastChange { summary, author: by.account_name, app: by.app, approver: Some(account_name), at }
        }
        None => LastChange { summary, author: account_name, app, approver: None, at },
    }))
}

/// Lists every change, newest first. `query` searches the operation, the summary, the names of the account and the app,
/// and the ids. An approval matches by its approver and by its proposer.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListAudit {
    /// Only changes to this object. For a display, also those that reached it and no more than 99 others.
    #[schemars(length(max = 64))]
    object_id: Option<String>,
    /// Only this account's.
    account_id: Option<AccountId>,
    /// Only this key's or connected app's.
    credential_id: Option<CredentialId>,
    /// Only calls of this operation, such as `publish_scene`.
    #[schemars(length(max = 64))]
    operation: Option<String>,
    /// Only those at or after this time, in RFC 3339.
    since: Option<Time>,
    /// Only those before this time, in RFC 3339.
    until: Option<Time>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AuditEntry {
    id: AuditId,
    at: Time,
    account_id: AccountId,
    account_name: String,
    credential_id: CredentialId,
    /// The name that the key or the connected app had.
    app: String,
    door: Door,
    /// `propose` for a call that became a review.
    operation: String,
    summary: String,
    object_ids: Vec<String>,
    correlation_id: CorrelationId,
    /// For an approval, what was applied and who proposed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    proposal: Option<Proposed>,
}

impl Query for ListAudit {
    const SPEC: Spec =
        Spec::new(Class::Read, "list_audit", "List changes", "GET /v1/audit", Some(Permission::AuditRead));
    type Output = Page<AuditEntry>;

    async fn answer(self, call: &Call) -> Result<Self::Output> {
        call.read(move |tx| {
            let Self { object_id, account_id, credential_id, operation, since, until, paging } = self;
            let params: [&dyn Param; 6] = [&object_id, &account_id, &credential_id, &operation, &since, &until];
            // Only those that are given are in the statement, so that it can use their indexes.
            let filters = [
                object_id.as_ref().map(|_| "t.id IN (SELECT audit_id FROM audit_objects WHERE object_id = $1)"),
                account_id.as_ref().map(|_| "(t.account_id = $2 OR t.proposer_account_id = $2)"),
                credential_id.as_ref().map(|_| "(t.credential_id = $3 OR t.proposer_credential_id = $3)"),
                operation.as_ref().map(|_| "(t.operation = $4 OR t.proposed_operation = $4)"),
                since.map(|_| "t.at >= $5"),
                until.map(|_| "t.at < $6"),
            ];
            let conditions: Vec<_> =
                ["t.organization_id = $org"].into_iter().chain(filters.into_iter().flatten()).collect();
            paging.page(tx, "t.*", &format!("audit t WHERE {}", conditions.join(" AND ")), &params)
        })
        .await
    }
}
