//! Whether a change may take effect by itself, judged by what it did when it ran.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Author, Call, Caller, Class, Context, Level, Spec, basis, effect::Settled, holds::Held};
use crate::{
    content,
    db::{Json, Scope, Tx},
    error::{Kind, Result},
    id::{LocationId, OrganizationId},
};

/// Why a caller's change may need a person.
pub(super) enum Oversight {
    /// It has the propose level.
    Always,
    /// It is an assistant, and this was held before its change ran.
    Within(Held),
}

impl Oversight {
    /// `None` for a caller whose changes all take effect at once.
    pub fn of(tx: Tx, Call { caller, door, .. }: &Call) -> Result<Option<Self>> {
        if caller.level < Level::Manage {
            return Ok(Some(Self::Always));
        }
        Ok(if caller.is_assistant(*door) { Held::now(tx)?.map(Self::Within) } else { None })
    }

    /// Whether a change that has just run must be taken back and wait for a person. It fails for one that a hold
    /// covers and that cannot be proposed.
    pub fn needs_review(self, tx: Tx, caller: &Caller, spec: &Spec, input: &Value, did: &Settled) -> Result<bool> {
        if let Self::Within(before) = self {
            let named = basis::ids_in(input);
            let is_within = |held: &Held| held.covers_any(did.touched.iter().chain(&named));
            // What was moved out was held before, and what was made or moved in is held now.
            if !is_within(&before) && !Held::now(tx)?.is_some_and(|after| is_within(&after)) {
                return Ok(false);
            }
            if did.required.iter().map(|permission| permission.level()).chain([spec.level()]).max()
                > Some(Level::Propose)
            {
                let message = format!(
                    "This call of {} concerns a location that holds assistants to the propose level, and it cannot be proposed.",
                    spec.name
                );
                return Err(
                    Kind::PermissionDenied.because(message, "Ask a person to do it, or leave that location out.")
                );
            }
        }
        let is_harmless = spec.class == Class::Propose
            && did.effect.displays.count == 0
            && are_own_and_unused(tx, caller, &did.altered)?;
        Ok(!is_harmless && !did.is_exempt)
    }
}

/// Whether the caller created each of these objects, and nothing plays any of them.
fn are_own_and_unused(tx: Tx, caller: &Caller, ids: &[String]) -> Result<bool> {
    let sql = "SELECT NOT EXISTS (SELECT 1 FROM $each($1) given
                 WHERE EXISTS (SELECT 1 FROM uses WHERE used_id = given.value AND stage = 'live')
                 OR NOT EXISTS (SELECT 1 FROM audit_objects o JOIN audit a ON a.id = o.audit_id
                                WHERE o.organization_id = $org AND o.object_id = given.value AND o.is_new
                                  AND a.credential_id = $2))";
    tx.one(sql, &[&Json(ids), &caller.credential])
}

/// Whether displays outside a pinned caller's location depend on these objects, or will once a campaign, takeover or
/// template that uses them finds one there.
pub(super) fn is_needed_elsewhere(tx: Tx, ids: &[String]) -> Result<bool> {
    let sql = "WITH RECURSIVE users (id) AS (
          SELECT value FROM $each($1)
          UNION SELECT u.user_id FROM users JOIN uses u ON u.used_id = users.id AND u.organization_id = $org
          WHERE u.stage = 'live' OR u.user_id IN (SELECT owner_id FROM audiences)
        ), own (id) AS (
          SELECT id FROM displays WHERE organization_id = $org AND $within(location_id)
          UNION ALL SELECT id FROM locations WHERE organization_id = $org AND $within(id)
        )
        SELECT EXISTS (SELECT 1 FROM displays WHERE id IN (SELECT id FROM users) AND id NOT IN (SELECT id FROM own))
        OR EXISTS (
          SELECT 1 FROM audiences a
          WHERE owner_id IN (SELECT id FROM users) AND owner_id NOT IN (SELECT value FROM $each($1))
          AND coalesce(within_location_id, '') NOT IN (SELECT id FROM own)
          AND NOT EXISTS (SELECT 1 FROM audience_terms WHERE owner_id = a.owner_id AND kind IN ('display', 'location')
                          GROUP BY kind HAVING count(*) = count(*) FILTER (WHERE value IN (SELECT id FROM own))))";
    tx.one(sql, &[&Json(ids)])
}

/// Who began something that takes effect after the call, such as a file that is yet to be converted, and within which
/// bounds. It is stored with that, so that the later step is judged as the call was.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sponsor {
    pub author: Author,
    /// Whether a person has approved the call.
    pub is_approved: bool,
    is_proposer: bool,
    is_assistant: bool,
    organization: OrganizationId,
    pin: Option<LocationId>,
}

/// What becomes of a later step.
#[derive(PartialEq)]
pub enum Verdict {
    Proceed,
    Review,
    /// It would change what displays outside its sponsor's location depend on.
    BeyondPin,
}

impl Sponsor {
    /// `None` for a caller with no bounds.
    pub fn of(cx: &Context) -> Option<Self> {
        let Scope { organization, pin } = cx.caller.scope.clone();
        let (is_proposer, is_assistant) = (cx.caller.level < Level::Manage, cx.caller.is_assistant(cx.author.door));
        let (author, is_approved) = (cx.author.clone(), cx.is_approved);
        (is_proposer || is_assistant || pin.is_some()).then_some(Self {
            author,
            is_approved,
            is_proposer,
            is_assistant,
            organization,
            pin,
        })
    }

    /// Judges a step that changes what others use by these names.
    pub fn verdict(&self, tx: Tx, names: &[String]) -> Result<Verdict> {
        let scope = Scope { organization: self.organization.clone(), pin: self.pin.clone() };
        if self.pin.is_some() && is_needed_elsewhere(tx.within(&scope), names)? {
            return Ok(Verdict::BeyondPin);
        }
        let sql = "SELECT EXISTS (SELECT 1 FROM uses WHERE organization_id = $org AND stage = 'live'
                                  AND used_id IN (SELECT value FROM $each($1)))";
        let is_held = || match Held::now(tx)? {
            Some(held) => content::reached(tx, names).map(|displays| held.covers_any(displays.iter().map(|id| &id.0))),
            None => Ok(false),
        };
        let is_overseen = self.is_proposer || (self.is_assistant && is_held()?);
        Ok(if is_overseen && tx.one::<bool>(sql, &[&Json(names)])? { Verdict::Review } else { Verdict::Proceed })
    }
}
