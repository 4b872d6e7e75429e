//! What the content that a proposal names draws on by name: data sources, the brand kit and apps.

use std::collections::BTreeSet;

use crate::{
    db::{Json, Tx},
    error::Result,
};

/// `shown` is the content among `$1` and all that it uses, with the drafts of those in `$2`. What a display plays now is
/// left out, so that new prices on it do not outdate a command to it.
const SHOWN: &str = "WITH RECURSIVE named (id) AS (
      SELECT id FROM content WHERE organization_id = $org AND id IN (SELECT value FROM $each($1))
    ), shown (id) AS (
      SELECT id FROM named
      UNION SELECT used_id FROM named JOIN uses ON user_id = named.id WHERE named.id IN (SELECT value FROM $each($2))
      UNION SELECT u.used_id FROM shown JOIN uses u ON u.user_id = shown.id AND u.stage = 'live' AND u.organization_id = $org
    ), sources AS (
      SELECT DISTINCT s.id, s.name, s.address, s.edition FROM shown JOIN data_sources s
        ON 'source:' || s.key LIKE replace(replace(shown.id, '_', '!_'), '*', '%') ESCAPE '!'
      WHERE s.organization_id = $org AND shown.id LIKE 'source:%'
    )";

/// The id, name and version of each.
pub fn versions(tx: Tx, named: &BTreeSet<String>, written: &BTreeSet<String>) -> Result<Vec<(String, String, String)>> {
    let sql = format!(
        "{SHOWN} SELECT 'source:' || id, name, concat(edition, '') FROM sources
         UNION ALL SELECT id, 'Brand kit', coalesce((SELECT kit FROM brand_kits WHERE organization_id = $org), '')
           FROM shown WHERE id = 'brand'
         UNION ALL SELECT id, 'App ' || substr(id, 5), coalesce(app_id, '') FROM shown
           LEFT JOIN uninstalled_apps ON organization_id = $org AND 'app:' || app_id = id WHERE id LIKE 'app:%'"
    );
    tx.all(&sql, &[&Json(named), &Json(written)])
}

/// A warning for each of the first few sources that are fetched, as an approval does not hold their values still.
pub fn fetched(tx: Tx, named: &[String], written: &[String]) -> Result<Vec<String>> {
    let sql = format!("{SHOWN} SELECT name, address FROM sources WHERE address IS NOT NULL ORDER BY id DESC LIMIT 10");
    let warning = |(name, address): (String, String)| {
        format!("It shows the data source \"{name}\". Whoever controls {address} can change that with no review.")
    };
    Ok(tx.all(&sql, &[&Json(named), &Json(written)])?.into_iter().map(warning).collect())
}
