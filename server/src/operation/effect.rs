//! What a change did, or would do: the objects that it wrote, and the displays that it reaches.

use std::collections::{BTreeMap, BTreeSet};

use placard_program::{Rule, Zone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Author, Caller, Permission, audit::Proposed, oversight};
use crate::{
    clock::Time,
    content,
    db::{Json, Tx},
    error::{Kind, Result},
    id::DisplayId,
    services::Services,
};

/// How many displays and readings of rules an effect names.
const NAMED: usize = 20;
/// The one kind of object that can be replaced with no bearing on anyone else.
const DRAFT: &str = "draft";

/// What a change runs in: a transaction bound to the caller's scope, and a record of what it does.
pub struct Context<'a> {
    pub tx: Tx<'a>,
    /// The same transaction with no scope, for the few tables that belong to no organization.
    pub server_tx: Tx<'a>,
    pub now: Time,
    pub caller: &'a Caller,
    pub author: &'a Author,
    pub services: &'a Services,
    pub(super) is_approved: bool,
    is_exempt: bool,
    is_repeatable: bool,
    required: Vec<Permission>,
    premises: BTreeMap<String, String>,
    /// The change that an approval has run.
    adopted: Option<Box<Settled>>,
    altered: BTreeSet<String>,
    effect: Effect,
    created: BTreeSet<String>,
    replaced: BTreeSet<String>,
    gone_live: Vec<String>,
    reached: Vec<DisplayId>,
    switched: Vec<DisplayId>,
    touched: Vec<String>,
    queues: Vec<String>,
}

/// What a change does.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Effect {
    pub summary: String,
    /// New objects. They get their ids when the change is made.
    pub creates: Vec<Object>,
    /// Objects that are changed or removed.
    pub replaces: Vec<Object>,
    /// The displays that it reaches.
    pub displays: Reach,
    /// How its time rules are understood, in each zone that will read them. The first 20.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Reading>,
    pub warnings: Vec<String>,
    /// In a preview, true if the change would wait for a person's approval.
    #[serde(rename = "needsReview", skip_serializing_if = "std::ops::Not::not")]
    pub needs_review: bool,
}

/// A time rule as one zone reads it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reading {
    /// The name of what it is for.
    name: String,
    in_words: String,
    time_zone: Zone,
    local_time: String,
    holds_now: bool,
    /// When it next starts or stops, unless it never does.
    changes_at: Option<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Object {
    pub kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub name: String,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Reach {
    pub count: usize,
    /// How many of them are online.
    pub online: usize,
    /// The first 20.
    pub items: Vec<Reached>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Reached {
    pub id: DisplayId,
    pub name: String,
    pub online: bool,
}

impl Reach {
    /// Those of these displays that are in scope.
    pub fn of(tx: Tx, displays: &[DisplayId], now: Time) -> Result<Self> {
        let sql = "SELECT id, name, online_until > $2 AS online, count(*) OVER (), count(*) FILTER (WHERE online_until > $2) OVER ()
                   FROM displays WHERE organization_id = $org AND $within(location_id) AND id IN (SELECT value FROM $each($1))
                   ORDER BY name_key, id LIMIT $3";
        let rows = tx.all::<(_, _, _, usize, usize)>(sql, &[&Json(displays), &now, &NAMED])?;
        let (count, online) = rows.first().map_or((0, 0), |row| (row.3, row.4));
        let items = rows.into_iter().map(|(id, name, online, ..)| Reached { id, name, online }).collect();
        Ok(Self { count, online, items })
    }
}

/// A change once it has run.
#[derive(Default)]
pub(super) struct Settled {
    pub effect: Effect,
    /// The objects that it wrote.
    pub objects: Vec<String>,
    pub created: Vec<String>,
    /// The objects that were there before and that it changed, in more than their drafts.
    pub altered: Vec<String>,
    /// All the displays that it reached.
    pub displays: Vec<String>,
    /// Those that got a new program.
    pub renewed: Vec<String>,
    pub is_exempt: bool,
    pub is_repeatable: bool,
    pub required: Vec<Permission>,
    pub premises: BTreeMap<String, String>,
    /// For an approval, what it applied.
    pub proposal: Option<Proposed>,
    /// Its objects, the displays that it reached and all else that it touched. Each is woken after the commit.
    pub touched: Vec<String>,
    /// The queues that have a new job, which are woken too.
    pub queues: Vec<String>,
}

impl Settled {
    /// What the audit log needs of something that happened to one object, outside any run.
    pub fn summed_up(summary: String, object: &str) -> Self {
        Self { effect: Effect { summary, ..Effect::default() }, objects: vec![object.into()], ..Self::default() }
    }
}

impl<'a> Context<'a> {
    pub(super) fn new(server_tx: Tx<'a>, caller: &'a Caller, services: &'a Services, author: &'a Author) -> Self {
        Self {
            tx: server_tx.within(&caller.scope),
            server_tx,
            now: services.clock.now(),
            caller,
            author,
            services,
            is_approved: false,
            is_exempt: false,
            is_repeatable: false,
            required: Vec::new(),
            premises: BTreeMap::new(),
            adopted: None,
            altered: BTreeSet::new(),
            effect: Effect::default(),
            created: BTreeSet::new(),
            replaced: BTreeSet::new(),
            gone_live: Vec::new(),
            reached: Vec::new(),
            switched: Vec::new(),
            touched: Vec::new(),
            queues: Vec::new(),
        }
    }

    /// Says in one sentence what the change does, for its preview and the audit log. It must hold no new id or secret.
    pub fn describe(&mut self, summary: String) {
        self.effect.summary = summary;
    }

    pub fn warn(&mut self, warning: String) {
        self.effect.warnings.push(warning);
    }

    /// Warns that an object which is about to go is in use, by one of its `names`.
    pub fn warn_of_uses(&mut self, names: &[impl Serialize]) -> Result<()> {
        let uses = content::uses_of(self.tx, names)?;
        if uses.count > 0 {
            let mut names: Vec<_> = uses.items.iter().take(5).map(|user| format!("\"{}\"", user.name)).collect();
            let more = uses.count as usize - names.len();
            names.extend((more > 0).then(|| format!("and {more} more")));
            self.warn(format!("It is in use, by {}. What uses it plays on without it.", names.join(", ")));
        }
        Ok(())
    }

    /// Tells how the time rule of what has this name reads in these zones, and warns if it will never hold in any.
    pub fn read_rule(&mut self, name: &str, rule: &Rule, zones: &[Zone]) {
        let now = self.now.0;
        let stretches = || zones.iter().map(|zone| (zone, rule.stretch(zone, now)));
        if stretches().all(|(_, stretch)| !stretch.holds && stretch.until_ms.is_none()) {
            self.warn(format!("The rule of \"{name}\" never holds again: {rule}."));
        }
        let readings = stretches().map(|(zone, stretch)| Reading {
            name: name.into(),
            in_words: rule.to_string(),
            time_zone: zone.clone(),
            local_time: zone.local(now),
            holds_now: stretch.holds,
            changes_at: stretch.until_ms.map(|time| zone.local(time)),
        });
        self.effect.rules.extend(readings.take(NAMED - self.effect.rules.len()));
    }

    pub fn created(&mut self, kind: &'static str, id: &str, name: &str) {
        self.effect.creates.push(Object { kind, id: None, name: name.into() });
        self.created.insert(id.into());
    }

    pub fn replaced(&mut self, kind: &'static str, id: &str, name: &str) {
        self.displaced(kind, id, name);
        self.replaced.insert(id.into());
        self.altered((kind != DRAFT).then(|| id.into()));
    }

    /// Notes changed objects that are too many to list in the effect.
    pub fn altered(&mut self, ids: impl IntoIterator<Item = String>) {
        self.altered.extend(ids);
    }

    /// Fails unless the caller has a permission that only some inputs need. Holds and approvals then heed it too.
    pub fn require(&mut self, permission: Permission, what: &str) -> Result<()> {
        self.required.push(permission);
        self.caller.require(permission, what)
    }

    /// Notes a value outside any object on which the change relies. If it is another when the change is approved,
    /// nothing is applied, and the approver is told `otherwise`.
    pub fn relies_on(&mut self, value: &str, otherwise: &str) {
        self.premises.insert(otherwise.into(), crate::secret::hash(value));
    }

    /// Lets the change take effect at the propose level too, as it concerns only the caller's own affairs.
    pub fn exempt_from_review(&mut self) {
        self.is_exempt = true;
    }

    /// Has the same call run again rather than count as a retry, as what it does depends on the world outside.
    pub fn never_replayed(&mut self) {
        self.is_repeatable = true;
    }

    /// Makes another change's effect this one's.
    pub(super) fn adopt(&mut self, did: Settled) {
        self.adopted = Some(Box::new(did));
    }

    /// Lists an object that loses its place to another, and is not itself changed.
    pub fn displaced(&mut self, kind: &'static str, id: &str, name: &str) {
        self.effect.replaces.push(Object { kind, id: Some(id.into()), name: name.into() });
    }

    /// Notes what is too slight to list in the effect, yet is to be woken or matters to a retry.
    pub fn touched(&mut self, ids: impl IntoIterator<Item = String>) {
        self.touched.extend(ids);
    }

    /// Has a queue look for new jobs after the commit.
    pub fn wake(&mut self, queue: String) {
        self.queues.push(queue);
    }

    /// Gives a new program to these displays, and to every display that uses one of these objects, however indirectly.
    pub fn went_live<'i>(&mut self, ids: impl IntoIterator<Item = &'i str>) {
        self.gone_live.extend(ids.into_iter().map(str::to_owned));
    }

    /// Reaches displays without changing their programs, as a command does.
    pub fn reached(&mut self, displays: impl IntoIterator<Item = DisplayId>) {
        self.reached.extend(displays);
    }

    /// Notes a command that lasts, such as switching off, as the last change to these displays.
    pub fn switched(&mut self, displays: &[DisplayId]) {
        self.switched.extend_from_slice(displays);
    }

    /// Reaches a display that no longer has a record.
    pub fn cut_off(&mut self, id: &DisplayId, name: &str, online: bool) {
        self.effect.displays.items.push(Reached { id: id.clone(), name: name.into(), online });
    }

    /// Works out the displays reached, over the whole organization.
    pub(super) fn settle(mut self, is_preview: bool) -> Result<Settled> {
        if let Some(mut did) = self.adopted {
            did.objects.extend(self.replaced);
            did.queues.extend(self.queues);
            return Ok(*did);
        }
        let everywhere = self.tx.whole_organization();
        // A preview is spared rewriting thousands of rows only to roll them back.
        let reach = if is_preview { content::reached } else { content::renew };
        let mut renewed = reach(self.tx, &self.gone_live)?;
        renewed.append(&mut self.switched);
        self.reached.extend(renewed.iter().cloned());
        self.reached.retain(|id| !self.created.contains(&**id));

        let Reach { count, online, items } = Reach::of(everywhere, &self.reached, self.now)?;
        let is_pinned = self.caller.scope.pin.is_some();
        let in_scope = if is_pinned { Reach::of(self.tx, &self.reached, self.now)?.count } else { count };
        let hint = "Make a copy for this location, or ask someone whose access covers all of them.";
        if in_scope < count {
            let message = format!("This would reach {} displays outside this credential's location.", count - in_scope);
            return Err(Kind::PermissionDenied.because(message, hint));
        }
        let altered: Vec<_> = self.altered.difference(&self.created).cloned().collect();
        if is_pinned && oversight::is_needed_elsewhere(self.tx, &altered)? {
            let message = "This would change something that displays outside this credential's location depend on.";
            return Err(Kind::PermissionDenied.because(message, hint));
        }
        let reach = &mut self.effect.displays;
        self.reached.extend(reach.items.iter().map(|display| display.id.clone()));
        reach.count = count + reach.items.len();
        reach.online = online + reach.items.iter().filter(|display| display.online).count();
        reach.items.extend(items);

        let texts = |ids: Vec<DisplayId>| ids.into_iter().map(|id| id.0).collect::<Vec<_>>();
        let (created, displays) = (Vec::from_iter(self.created), texts(self.reached));
        let objects: Vec<_> = created.iter().cloned().chain(self.replaced).collect();
        let touched = objects.iter().chain(&altered).chain(&displays).cloned().chain(self.touched).collect();
        let Self { effect, is_exempt, is_repeatable, required, premises, queues, .. } = self;
        let (renewed, proposal) = (texts(renewed), None);
        Ok(Settled {
            effect,
            objects,
            created,
            altered,
            displays,
            renewed,
            is_exempt,
            is_repeatable,
            required,
            premises,
            proposal,
            touched,
            queues,
        })
    }
}

/// Such as "1 item" or "2.5 hours".
pub fn count_of(count: impl ToString, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}
