//! The audit log: who changed what, through which door and when.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Call, Caller, Class, Door, Page, Paging, Permission, Query, Spec, effect::Settled};
use crate::{
    clock::Time,
    db::{Json, Tx},
    error::Result,
    id::{AccountId, AuditId, CorrelationId, CredentialId},
};

/// By which door, in which request and when a change was made.
type Origin<'a> = (Door, &'a CorrelationId, Time);

/// Records a change in its own transaction. The input is left out, as it may hold a secret.
pub(super) fn record(tx: Tx, call: &Call, spec: &Spec, settled: &Settled) -> Result<()> {
    let origin = (call.door, &call.correlation_id, call.services.clock.now());
    insert(tx, &call.caller, origin, spec.name, &settled.effect.summary, &settled.objects)
}

/// Records a change to an account that is no operation, such as joining or a new password.
pub fn note(tx: Tx, caller: &Caller, origin: Origin, operation: &str, summary: &str) -> Result<()> {
    insert(tx, caller, origin, operation, summary, &[caller.account.to_string()])
}

fn insert(tx: Tx, caller: &Caller, origin: Origin, operation: &str, summary: &str, objects: &[String]) -> Result<()> {
    let (door, correlation_id, now) = origin;
    let search_text = format!("{operation} {summary} {}", objects.join(" ")).to_lowercase();
    tx.run(
        "INSERT INTO audit VALUES ($1, $org, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
        &[
            &AuditId::generate(),
            &now,
            &caller.account,
            &caller.credential,
            &Json(door),
            &operation,
            &summary,
            &search_text,
            &Json(objects),
            correlation_id,
        ],
    )
    .map(drop)
}

/// Lists every change, newest first. `query` searches the operation, the summary and the ids.
#[derive(Deserialize, JsonSchema)]
pub struct ListAudit {
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AuditEntry {
    id: AuditId,
    at: Time,
    account_id: AccountId,
    credential_id: CredentialId,
    door: Door,
    operation: String,
    summary: String,
    object_ids: Vec<String>,
    correlation_id: CorrelationId,
}

impl Query for ListAudit {
    const SPEC: Spec =
        Spec::new(Class::Read, "list_audit", "List changes", "GET /v1/audit", Some(Permission::AuditRead));
    type Output = Page<AuditEntry>;

    async fn answer(self, call: &Call) -> Result<Self::Output> {
        call.read(move |tx| self.paging.page(tx, "t.*", "audit t WHERE t.organization_id = $org", &[])).await
    }
}
