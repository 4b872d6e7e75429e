//! The audit log: who changed what, through which door and when.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Call, Class, Door, Page, Paging, Permission, Query, Spec, effect::Settled};
use crate::{
    clock::Time,
    db::{Json, Tx},
    error::Result,
    id::{AccountId, AuditId, CorrelationId, CredentialId},
};

/// Records a change in its own transaction. The input is left out, as it may hold a secret.
pub(super) fn record(tx: Tx, call: &Call, spec: &Spec, settled: &Settled) -> Result<()> {
    let summary = &settled.effect.summary;
    let search_text = format!("{} {summary} {}", spec.name, settled.objects.join(" ")).to_lowercase();
    tx.run(
        "INSERT INTO audit VALUES ($1, $org, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
        &[
            &AuditId::generate(),
            &call.services.clock.now(),
            &call.caller.account,
            &call.caller.credential,
            &Json(call.door),
            &spec.name,
            summary,
            &search_text,
            &Json(&settled.objects),
            &call.correlation_id,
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
