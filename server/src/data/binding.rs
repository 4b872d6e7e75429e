//! The one bind step, for programs, previews and findings. It reads only what a document asks for.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use placard_scene::{
    Document, Finding, Locale, Zone,
    bindings::{self, Miss, Screen, World},
    data::Data,
};
use serde::Deserialize;

use super::store;
use crate::{
    access::locations,
    db::Tx,
    error::{Error, Result},
    id::{DisplayId, LocationId},
    operation::{Caller, Permission},
};

/// The names by which `uses` records what a document's bindings read.
pub fn used_names(document: &Document) -> Vec<String> {
    let needs = bindings::needs(document);
    let location = needs.location.then(|| locations::BOUND.into());
    needs.keys.iter().map(|key| store::used_name(key)).chain(location).collect()
}

/// Binds documents within one transaction, for one display or for none in particular.
pub struct Binder {
    display: Option<DisplayId>,
    /// With no display, its zone is that of this location.
    pin: Option<LocationId>,
    /// Why sources may not be read.
    refusal: Option<Error>,
    place: Option<Place>,
    sources: HashMap<String, Option<Arc<Data>>>,
}

struct Place {
    zone: Zone,
    locale: Locale,
    facts: Option<BTreeMap<String, String>>,
}

#[derive(Deserialize)]
struct Located {
    name: String,
    time_zone: Option<Zone>,
    location_id: Option<LocationId>,
}

/// What one document is bound in.
struct Surroundings<'a> {
    tx: Tx<'a>,
    facts: Option<&'a BTreeMap<String, String>>,
    sources: &'a mut HashMap<String, Option<Arc<Data>>>,
    may_read: bool,
    was_refused: bool,
    failure: Option<Error>,
}

impl Binder {
    /// For what a display is sent.
    pub fn for_display(id: &DisplayId) -> Self {
        Self { display: Some(id.clone()), pin: None, refusal: None, place: None, sources: HashMap::new() }
    }

    /// For what a caller is shown. A display must have been found in its scope.
    pub fn for_caller(caller: &Caller, display: Option<DisplayId>) -> Self {
        let refusal = caller.require(Permission::DataView, "Drawing a data source's values").err();
        Self { display, pin: caller.scope.pin.clone(), refusal, place: None, sources: HashMap::new() }
    }

    /// Puts values in place of a document's bindings, and reports those that come to nothing. It fails if one needs a
    /// source that may not be read.
    pub fn bind(&mut self, tx: Tx, document: &mut Document) -> Result<Vec<Finding>> {
        let (findings, was_refused) = self.run(tx, document)?;
        self.refusal.clone().filter(|_| was_refused).map_or(Ok(findings), Err)
    }

    /// The same for checking a document, where a source that may not be read is one more finding.
    pub fn check(&mut self, tx: Tx, document: &mut Document) -> Result<Vec<Finding>> {
        Ok(self.run(tx, document)?.0)
    }

    fn run(&mut self, tx: Tx, document: &mut Document) -> Result<(Vec<Finding>, bool)> {
        if !bindings::is_live(document) {
            return Ok((Vec::new(), false));
        }
        let place = self.place.take().map_or_else(|| Place::of(tx, self.display.as_ref(), self.pin.as_ref()), Ok)?;
        let Place { zone, locale, facts } = self.place.insert(place);
        let (facts, sources, may_read) = (facts.as_ref(), &mut self.sources, self.refusal.is_none());
        let mut world = Surroundings { tx, facts, sources, may_read, was_refused: false, failure: None };
        let findings = bindings::bind(document, &mut world, zone, locale);
        world.failure.map_or(Ok((findings, world.was_refused)), Err)
    }
}

impl Place {
    fn of(tx: Tx, display: Option<&DisplayId>, pin: Option<&LocationId>) -> Result<Self> {
        let tx = tx.whole_organization();
        let locale = tx.one("SELECT locale FROM organizations WHERE id = $org", &[])?;
        let Some(id) = display else {
            return Ok(Self { zone: locations::setting(tx, pin)?.zone, locale, facts: None });
        };
        let sql = "SELECT name, time_zone, location_id FROM displays WHERE organization_id = $org AND id = $1";
        let Located { name, time_zone, location_id } = tx.one(sql, &[id])?;
        let zone = time_zone.map_or_else(|| locations::setting(tx, location_id.as_ref()).map(|it| it.zone), Ok)?;
        let sql = "SELECT tag FROM display_tags WHERE organization_id = $org AND display_id = $1 ORDER BY tag";
        let tags = tx.all::<String>(sql, &[id])?.join(", ");
        let sql = "SELECT l.name, l.external_id FROM location_tree up JOIN locations l ON l.id = up.ancestor_id
                   WHERE up.organization_id = $org AND up.location_id = $1 ORDER BY up.distance";
        let upwards = tx.all::<(String, Option<String>)>(sql, &[&location_id])?;
        let named = |level: usize| upwards.get(level).map(|(name, _)| name.clone());
        let facts = [
            ("display.name", Some(name)),
            ("display.id", Some(id.to_string())),
            ("display.tags", Some(tags).filter(|tags| !tags.is_empty())),
            ("display.timeZone", Some(zone.to_string())),
            ("location.name", named(0)),
            ("location.parent", named(1)),
            ("location.id", location_id.map(|id| id.0)),
            // A counter or a window has the number of its shop.
            ("location.externalId", upwards.iter().find_map(|(_, external_id)| external_id.clone())),
        ];
        let facts = facts.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect();
        Ok(Self { zone, locale, facts: Some(facts) })
    }
}

impl Surroundings<'_> {
    /// A failure of the database fails the whole step, once the document has been gone through.
    fn noted<T: Default>(&mut self, read: Result<T>) -> T {
        read.map_err(|error| self.failure = Some(error)).unwrap_or_default()
    }
}

impl World for Surroundings<'_> {
    fn source(&mut self, key: &str) -> Result<Option<Arc<Data>>, Miss> {
        if !self.may_read {
            self.was_refused = true;
            return Err(Miss::new("this credential cannot read data to check it", "Use one with the area \"Media\"."));
        }
        if !self.sources.contains_key(key) {
            let values = self.noted(store::values(self.tx, key));
            self.sources.insert(key.into(), values);
        }
        Ok(self.sources[key].clone())
    }

    fn keys(&mut self) -> Vec<String> {
        self.noted(self.tx.all("SELECT key FROM data_sources WHERE organization_id = $org ORDER BY key", &[]))
    }

    fn screen(&mut self) -> Screen<'_> {
        self.facts.map_or(Screen::Any, Screen::Known)
    }
}
