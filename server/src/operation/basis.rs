//! What a proposal rests on: the versions that it read, and what it would do. An approval applies it only while both
//! are the same.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{count_of, effect::Settled, showing};
use crate::{
    db::{Json, Tx},
    error::Result,
    id,
};

/// How many differences are spelt out.
const TOLD: usize = 10;

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Basis {
    /// What the input names, and what the change writes or displaces.
    roots: BTreeSet<String>,
    /// Those that the input names.
    named: BTreeSet<String>,
    /// Those that it writes. Only their drafts matter.
    written: BTreeSet<String>,
    /// The name and version of each root and of all that it uses, however indirectly.
    versions: BTreeMap<String, (String, String)>,
    outline: Outline,
}

/// An effect without what comes and goes by itself, such as who is online or how long a cast has left.
#[derive(PartialEq, Serialize, Deserialize)]
struct Outline {
    creates: Vec<(String, String)>,
    /// Names by id.
    replaces: BTreeMap<String, String>,
    displays: BTreeSet<String>,
    /// What else the change relied on, by what to say if it is no longer so.
    premises: BTreeMap<String, String>,
}

/// Every id in an input, at any depth.
pub(super) fn ids_in(input: &Value) -> Vec<String> {
    match input {
        Value::String(text) if id::is_id(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(ids_in).collect(),
        Value::Object(fields) => fields.values().flat_map(ids_in).collect(),
        _ => Vec::new(),
    }
}

impl Basis {
    /// `tx` is as it was before the change ran.
    pub(super) fn of(tx: Tx, input: &Value, did: &Settled) -> Result<Self> {
        let outline = Outline::of(did);
        let written: BTreeSet<_> = did.altered.iter().cloned().collect();
        let named = BTreeSet::from_iter(ids_in(input));
        let roots = named.iter().chain(outline.replaces.keys()).chain(&written).cloned().collect();
        let basis = Self { roots, named, written, versions: BTreeMap::new(), outline };
        Ok(Self { versions: basis.versions_now(tx)?, ..basis })
    }

    fn versions_now(&self, tx: Tx) -> Result<BTreeMap<String, (String, String)>> {
        let rows = [versions(tx, &self.roots, &self.written)?, showing::versions(tx, &self.named, &self.written)?];
        Ok(rows.into_iter().flatten().map(|(id, name, version)| (id, (name, version))).collect())
    }

    /// A sentence for each object that is no longer as the proposal read it.
    pub fn outdated(&self, tx: Tx) -> Result<Vec<String>> {
        let (then, now) = (&self.versions, self.versions_now(tx)?);
        let changed = then.iter().filter_map(|(id, (name, version))| match now.get(id) {
            Some((_, current)) if current == version => None,
            Some(_) => Some(format!("\"{name}\" has changed.")),
            None => Some(format!("\"{name}\" has been deleted, or is no longer part of it.")),
        });
        let new = now.iter().filter(|(id, _)| !then.contains_key(*id));
        Ok(changed.chain(new.map(|(_, (name, _))| format!("\"{name}\" is now part of it."))).take(TOLD).collect())
    }

    /// A sentence for each way in which a new run of the change differs from the one that was proposed.
    pub(super) fn deviations(&self, did: &Settled) -> Vec<String> {
        let (then, now, mut found) = (&self.outline, Outline::of(did), Vec::new());
        let broken = then.premises.iter().filter(|(words, value)| now.premises.get(*words) != Some(*value));
        found.extend(broken.map(|(words, _)| words.clone()));
        if then.creates != now.creates {
            found.push("It would now create something else.".into());
        }
        for (one, other, when) in [(&now, then, "now also"), (then, &now, "no longer")] {
            let displays = one.displays.difference(&other.displays).count();
            found.extend((displays > 0).then(|| format!("It would {when} reach {}.", count_of(displays, "display"))));
            let replaced = one.replaces.iter().filter(|(id, _)| !other.replaces.contains_key(*id));
            found.extend(replaced.map(|(_, name)| format!("It would {when} replace \"{name}\".")));
        }
        found.truncate(TOLD);
        found
    }
}

impl Outline {
    fn of(Settled { effect, displays, premises, .. }: &Settled) -> Self {
        Self {
            creates: effect.creates.iter().map(|object| (object.kind.into(), object.name.clone())).collect(),
            replaces: effect
                .replaces
                .iter()
                .filter_map(|object| Some((object.id.clone()?, object.name.clone())))
                .collect(),
            displays: displays.iter().cloned().collect(),
            premises: premises.clone(),
        }
    }
}

/// An object with no version of its own has its last entry in the audit log for one. One that does not exist is left out.
fn versions(tx: Tx, roots: &BTreeSet<String>, written: &BTreeSet<String>) -> Result<Vec<(String, String, String)>> {
    let sql = "WITH RECURSIVE used (id) AS (
          SELECT value FROM $each($1)
          UNION SELECT used_id FROM uses WHERE organization_id = $org AND user_id IN (SELECT value FROM $each($2))
          UNION SELECT u.used_id FROM used JOIN uses u ON u.user_id = used.id AND u.stage = 'live' AND u.organization_id = $org
        ), ids (id) AS (
          SELECT id FROM used UNION SELECT id FROM media WHERE organization_id = $org AND font_key IN (SELECT id FROM used)
        )
        SELECT i.id, coalesce(c.name, d.name, l.name, g.name, t.name, v.name, o.name, i.id),
          concat(c.version, ' ', coalesce(m.version, p.version, h.version, d.version, l.version, g.version, s.version),
                 ' ', CASE WHEN coalesce(c.id, d.id, l.id, g.id) IS NULL THEN x.audit_id END)
        FROM ids i
        LEFT JOIN content c ON c.id = i.id AND c.organization_id = $org
        LEFT JOIN scenes s ON s.id = c.id AND s.id IN (SELECT value FROM $each($2))
        LEFT JOIN media m ON m.id = c.id
        LEFT JOIN playlists p ON p.id = c.id
        LEFT JOIN schedules h ON h.id = c.id
        LEFT JOIN displays d ON d.id = i.id AND d.organization_id = $org
        LEFT JOIN locations l ON l.id = i.id AND l.organization_id = $org
        LEFT JOIN display_groups g ON g.id = i.id AND g.organization_id = $org
        LEFT JOIN takeovers t ON t.id = i.id AND t.organization_id = $org
        LEFT JOIN data_sources v ON v.id = i.id AND v.organization_id = $org
        LEFT JOIN organizations o ON o.id = i.id AND o.id = $org
        LEFT JOIN last_changes x ON x.object_id = i.id AND x.organization_id = $org
        WHERE coalesce(c.id, d.id, l.id, g.id, o.id, x.object_id) IS NOT NULL";
    tx.whole_organization().all(sql, &[&Json(roots), &Json(written)])
}
