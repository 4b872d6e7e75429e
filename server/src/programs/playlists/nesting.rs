//! Playlists inside playlists: which hold which, and the limits on that.

use std::collections::HashMap;

use placard_program::{MAX_DEPTH, MAX_ITEMS};

use crate::{
    db::Tx,
    error::{Kind, Result},
    id::ContentId,
};

/// A playlist and all that hold it, however indirectly.
pub fn holders(tx: Tx, id: &str) -> Result<Vec<ContentId>> {
    let sql = "WITH RECURSIVE holders (id) AS (
                 SELECT $1 UNION SELECT p.id FROM holders JOIN uses u ON u.used_id = holders.id
                 JOIN playlists p ON p.id = u.user_id AND p.organization_id = $org
               ) SELECT id FROM holders";
    tx.all(sql, &[&id])
}

/// Fails if a playlist, as it is stored now, holds itself, or if it or one that holds it is too deep or too long.
pub fn check(tx: Tx, id: &str) -> Result<()> {
    let mut survey = Survey { tx, path: Vec::new(), known: HashMap::new() };
    // It goes first, so that a cycle is told from where it was made.
    survey.measure(id)?;
    holders(tx, id)?.iter().try_for_each(|holder| survey.measure(holder).map(drop))
}

#[derive(Clone)]
struct Extent {
    /// The names along its deepest branch, from its own down.
    deepest: Vec<String>,
    items: usize,
}

struct Survey<'a> {
    tx: Tx<'a>,
    /// The ids and names of the playlists that lead to the one being measured.
    path: Vec<(String, String)>,
    known: HashMap<String, Extent>,
}

impl Survey<'_> {
    fn measure(&mut self, id: &str) -> Result<Extent> {
        if let Some(extent) = self.known.get(id) {
            return Ok(extent.clone());
        }
        let refuse = |message: String, hint: &str| Err(Kind::ValidationFailed.because(message, hint));
        if let Some(start) = self.path.iter().position(|(above, _)| above == id) {
            let cycle = self.path[start..].iter().chain([&self.path[start]]).map(|(_, name)| name);
            let message = format!("A playlist cannot hold itself, as it would here: {}.", chain(cycle));
            return refuse(message, "Leave that item out, or remove another link of the cycle first.");
        }
        let name: String =
            self.tx.one("SELECT name FROM playlists WHERE organization_id = $org AND id = $1", &[&id])?;
        let sql = "SELECT p.id FROM uses u JOIN playlists p ON p.id = u.used_id WHERE u.organization_id = $org AND u.user_id = $1";
        let inner = self.tx.all::<ContentId>(sql, &[&id])?;

        self.path.push((id.into(), name.clone()));
        let mut extent = Extent { deepest: Vec::new(), items: 0 };
        for item in super::sequence(self.tx, id)?.items {
            let below = inner.contains(&item.content_id).then(|| self.measure(&item.content_id)).transpose()?;
            // An empty playlist counts too, since a screen has to look into it.
            extent.items += below.as_ref().map_or(1, |below| below.items.max(1));
            if let Some(below) = below.filter(|below| below.deepest.len() > extent.deepest.len()) {
                extent.deepest = below.deepest;
            }
        }
        self.path.pop();
        extent.deepest.insert(0, name.clone());

        if extent.deepest.len() > MAX_DEPTH {
            let message = format!("Playlists can lie at most {MAX_DEPTH} deep, unlike {}.", chain(&extent.deepest));
            return refuse(message, "Put the items of an inner playlist in the one that holds it.");
        }
        if extent.items > MAX_ITEMS {
            let message = format!(
                "\"{name}\" would play {} items with those of the playlists in it, past the limit of {MAX_ITEMS}.",
                extent.items
            );
            return refuse(message, "Use fewer items, or share them out over a schedule's entries.");
        }
        self.known.insert(id.into(), extent.clone());
        Ok(extent)
    }
}

fn chain<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    names.into_iter().map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(" > ")
}
