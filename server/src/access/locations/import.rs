//! Importing many locations from another system, by their ids there.

use std::collections::HashMap;

use placard_program::{Rule, Zone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Location,
    saving::{Edit, save},
};
use crate::{
    db::{Json, Tx},
    error::{Error, Kind, Result},
    id::LocationId,
    operation::{Change, Class, Context, Name, Permission, Spec},
};

/// Creates or updates up to 1,000 locations by their `externalId`, all or none. Rows may come in any order. It is safe
/// to repeat: what a row leaves out stays as it is, and so does a location that has no row.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ImportLocations {
    /// One row for each location.
    #[schemars(length(min = 1, max = 1000))]
    locations: Vec<Row>,
    /// Where new locations go that name no parent.
    parent_id: Option<LocationId>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Row {
    /// Its id in the other system, such as a store number.
    external_id: Name,
    /// What people call it.
    name: Name,
    /// The `externalId` of the location that it lies in: another row's, or that of a location that exists.
    parent_external_id: Option<Name>,
    /// An IANA zone.
    time_zone: Option<Zone>,
    /// It is open while any of these rules holds.
    #[schemars(length(min = 1, max = 50))]
    opening_hours: Option<Vec<Rule>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Report {
    created: usize,
    updated: usize,
    unchanged: usize,
    /// In the order of the rows.
    items: Vec<Imported>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Imported {
    id: LocationId,
    external_id: Option<String>,
    outcome: Outcome,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Created,
    Updated,
    Unchanged,
}

impl Change for ImportLocations {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "import_locations",
        "Import locations",
        "POST /v1/locations/import",
        Some(Permission::LocationCreate),
    )
    .destructive();
    type Output = Report;

    fn run(self, cx: &mut Context) -> Result<Report> {
        let edits = edits(cx.tx, self.locations, super::chosen(cx, self.parent_id)?)?;
        save(cx, &edits, |row| row.map_or("locations".into(), |row| format!("locations/{row}/parentExternalId")))?;
        let items: Vec<_> = edits.into_iter().map(Imported::from).collect();
        let [created, updated, unchanged] = [Outcome::Created, Outcome::Updated, Outcome::Unchanged]
            .map(|outcome| items.iter().filter(|item| item.outcome == outcome).count());
        cx.describe(format!("Import locations: {created} to create, {updated} to update, {unchanged} unchanged."));
        Ok(Report { created, updated, unchanged, items })
    }
}

impl From<Edit> for Imported {
    fn from(edit: Edit) -> Self {
        let outcome = match edit.before {
            None => Outcome::Created,
            Some(_) if edit.is_idle() => Outcome::Unchanged,
            Some(_) => Outcome::Updated,
        };
        Self { id: edit.after.id, external_id: edit.after.external_id, outcome }
    }
}

/// What each row asks for. A new location that names no parent goes into `top`.
fn edits(tx: Tx, rows: Vec<Row>, top: Option<LocationId>) -> Result<Vec<Edit>> {
    let named = rows.iter().flat_map(|row| [Some(&row.external_id), row.parent_external_id.as_ref()]).flatten();
    let named = Json(named.collect::<Vec<_>>());
    let from = "FROM locations WHERE organization_id = $org AND external_id IN (SELECT value FROM $each($1))";
    let known = tx.all::<Location>(&format!("SELECT * {from} AND $within(id)"), &[&named])?;
    let known: HashMap<_, _> = known.iter().map(|location| (location.external_id.as_deref(), location)).collect();
    let foreign = tx.all::<String>(&format!("SELECT external_id {from} AND NOT $within(id)"), &[&named])?;

    let (mut edits, mut places) = (Vec::new(), HashMap::new());
    for (place, row) in rows.iter().enumerate() {
        let (key, field) = (&*row.external_id, format!("locations/{place}/externalId"));
        if let Some(first) = places.insert(key, place) {
            let message = format!("`locations[{first}]` and `locations[{place}]` both have the externalId \"{key}\".");
            return Err(Error::invalid(&field, message, "Give each location one row."));
        }
        if foreign.iter().any(|taken| taken == key) {
            let message = format!("The externalId \"{key}\" is taken outside this credential's location.");
            let refusal = Kind::PermissionDenied.because(message, "Leave that row out, or give it another externalId.");
            return Err(refusal.with("field", format!("/{field}")));
        }
        let existing = known.get(&Some(key)).map(|location| Edit::changing(Location::clone(location)));
        let Edit { before, after: old } = existing.unwrap_or_else(|| Edit::creating(&row.name, top.clone()));
        let after = Location {
            name: row.name.to_string(),
            time_zone: row.time_zone.clone().or(old.time_zone),
            opening_hours: row.opening_hours.clone().or(old.opening_hours),
            external_id: Some(key.into()),
            ..old
        };
        edits.push(Edit { before, after });
    }
    for (place, row) in rows.iter().enumerate() {
        let Some(key) = row.parent_external_id.as_deref() else { continue };
        let parent = places.get(key).map(|parent| &edits[*parent].after).or(known.get(&Some(key)).copied());
        let unknown = || {
            let message = format!("\"{}\" is to lie in \"{key}\", and no location has that externalId.", row.name);
            Error::invalid(&format!("locations/{place}/parentExternalId"), message, "Add a row for the parent.")
        };
        edits[place].after.parent_id = Some(parent.ok_or_else(unknown)?.id.clone());
    }
    Ok(edits)
}
