//! Design checks on the server. They paint, so they run outside any transaction, and an organization's policy is then
//! applied to what they found.

use std::sync::Arc;

use placard_scene::{Document, Finding, FindingType, Severity, Validation};
use serde_json::Value;

use super::checking;
use crate::{
    access::organizations::Organization,
    data::Binder,
    db::Tx,
    error::{Kind, Result},
    media::{Assets, Lookup},
    operation::Call,
    services::Services,
};

/// What the design checks found in a document, before the change that saves or publishes it.
#[derive(Default)]
pub struct Measured {
    pub written: Value,
    findings: Vec<Finding>,
}

/// The kinds of design finding that the organization does not let onto its screens.
#[derive(Default)]
pub struct Policy(Vec<FindingType>);

impl Policy {
    pub fn of(tx: Tx) -> Result<Self> {
        Ok(Self(Organization::get(tx)?.blocking_checks.into_iter().map(Into::into).collect()))
    }

    /// The findings, each with the severity that it has here.
    pub fn judge(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        let blocked = findings.iter_mut().filter(|finding| self.0.contains(&finding.r#type));
        blocked.for_each(|finding| finding.severity = Severity::Blocking);
        findings
    }
}

impl Measured {
    /// Measures the document that `find` gives. One that is not valid is left for the change to refuse.
    pub async fn of(call: &Call, find: impl FnOnce(Tx) -> Result<Value> + Send + 'static) -> Result<Self> {
        let (written, _, findings) = examine(call, find).await?;
        Ok(Self { written, findings })
    }

    /// What was found, judged by the organization's policy. A draft can be saved in spite of it.
    pub fn findings(&self, tx: Tx) -> Result<Vec<Finding>> {
        Ok(Policy::of(tx)?.judge(self.findings.clone()))
    }

    /// Refuses a document that the organization does not allow on screens.
    pub fn permit(&self, tx: Tx, written: &Value) -> Result<()> {
        let policy = Policy::of(tx)?;
        if !policy.0.is_empty() && self.written != *written {
            let hint = "Look at it again with render_scene, and repeat the call.";
            return Err(Kind::VersionConflict.because("The draft was edited while it was being checked.", hint));
        }
        let findings = policy.judge(self.findings.clone());
        if findings.iter().all(|finding| finding.severity != Severity::Blocking) {
            return Ok(());
        }
        let message = "The scene fails a design check that this organization has made blocking, so nothing was done.";
        let hint = "Mend each BLOCKING finding as its hint says, save the draft with update_scene, and publish that.";
        Err(Kind::ValidationFailed.because(message, hint).with("findings", findings))
    }
}

/// Every finding of the document that `find` gives.
pub async fn validation(call: &Call, find: impl FnOnce(Tx) -> Result<Value> + Send + 'static) -> Result<Validation> {
    let (_, mut findings, measured) = examine(call, find).await?;
    if !measured.is_empty() {
        findings.extend(call.read(Policy::of).await?.judge(measured));
    }
    Ok(Validation { valid: findings.iter().all(|finding| finding.severity != Severity::Blocking), findings })
}

/// The document, the findings that need no painting, and those that do.
async fn examine(
    call: &Call,
    find: impl FnOnce(Tx) -> Result<Value> + Send + 'static,
) -> Result<(Value, Vec<Finding>, Vec<Finding>)> {
    let (services, binder) = (Arc::clone(&call.services), Binder::for_caller(&call.caller, None));
    let (written, findings, shown) = call
        .read(move |tx| {
            let written = find(tx)?;
            Ok(match checking::check(tx, &services, &written)? {
                Ok(accepted) => (written, accepted.findings, Some(as_shown(tx, &services, binder, accepted.document)?)),
                Err(blocked) => (written, blocked.findings, None),
            })
        })
        .await?;
    let Some((document, assets, unresolved)) = shown else { return Ok((written, findings, Vec::new())) };
    let services = Arc::clone(&call.services);
    let measured = call.services.studio.work(move |studio| {
        let (media, fonts) = assets.open(&services);
        Ok(studio.composer.check(&document, &fonts, &media, services.clock.now().0))
    });
    Ok((written, findings, [unresolved, measured.await?].concat()))
}

/// A document as a preview draws it, with its files, and the bindings that come to nothing.
fn as_shown(
    tx: Tx,
    services: &Services,
    mut binder: Binder,
    mut document: Document,
) -> Result<(Document, Assets, Vec<Finding>)> {
    super::apps::leave_out_uninstalled(tx, &mut document)?;
    let unresolved = binder.check(tx, &mut document)?;
    let now = services.clock.now();
    let assets = Lookup::of(tx, document.media_ids(), now)?.assets(tx, &document, now)?;
    Ok((document, assets, unresolved))
}
