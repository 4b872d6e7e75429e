//! What a change did, or would do: the objects that it wrote, and the displays that it reaches.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Caller;
use crate::{
    clock::Time,
    content,
    db::{Json, Tx},
    error::{Kind, Result},
    id::DisplayId,
    services::Services,
};

/// What a change runs in: a transaction bound to the caller's scope, and a record of what it does.
pub struct Context<'a> {
    pub tx: Tx<'a>,
    /// The same transaction with no scope, for the few tables that belong to no organization.
    pub server_tx: Tx<'a>,
    pub now: Time,
    pub caller: &'a Caller,
    pub services: &'a Services,
    effect: Effect,
    created: BTreeSet<String>,
    replaced: BTreeSet<String>,
    gone_live: Vec<String>,
    reached: Vec<DisplayId>,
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
    pub warnings: Vec<String>,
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

/// A change once it has run.
pub(super) struct Settled {
    pub effect: Effect,
    /// The objects that it wrote.
    pub objects: Vec<String>,
    /// Those, the displays that it reached and all else that it touched. Each is woken after the commit.
    pub touched: Vec<String>,
    /// The queues that have a new job, which are woken too.
    pub queues: Vec<String>,
}

impl<'a> Context<'a> {
    pub(super) fn new(server_tx: Tx<'a>, caller: &'a Caller, services: &'a Services) -> Self {
        Self {
            tx: server_tx.within(&caller.scope),
            server_tx,
            now: services.clock.now(),
            caller,
            services,
            effect: Effect::default(),
            created: BTreeSet::new(),
            replaced: BTreeSet::new(),
            gone_live: Vec::new(),
            reached: Vec::new(),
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

    pub fn created(&mut self, kind: &'static str, id: &str, name: &str) {
        self.effect.creates.push(Object { kind, id: None, name: name.into() });
        self.created.insert(id.into());
    }

    pub fn replaced(&mut self, kind: &'static str, id: &str, name: &str) {
        self.displaced(kind, id, name);
        self.replaced.insert(id.into());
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

    /// Reaches a display that no longer has a record.
    pub fn cut_off(&mut self, id: &DisplayId, name: &str, online: bool) {
        self.effect.displays.items.push(Reached { id: id.clone(), name: name.into(), online });
    }

    /// Works out the displays reached, over the whole organization.
    pub(super) fn settle(mut self) -> Result<Settled> {
        let everywhere = self.tx.whole_organization();
        self.reached.extend(content::renew(self.tx, &self.gone_live)?);
        self.reached.retain(|id| !self.created.contains(&**id));

        let ids = Json(&self.reached);
        let from = "FROM displays WHERE organization_id = $org AND id IN (SELECT value FROM $each($1))";
        let sql = format!(
            "SELECT count(*), count(*) FILTER (WHERE online_until > $2), count(*) FILTER (WHERE $within(location_id)) {from}"
        );
        let (count, online, in_scope) = self.tx.one::<(usize, usize, usize)>(&sql, &[&ids, &self.now])?;
        if in_scope < count {
            let message = format!("This would reach {} displays outside this credential's location.", count - in_scope);
            let hint = "Make a copy for this location, or ask someone whose access covers all of them.";
            return Err(Kind::PermissionDenied.because(message, hint));
        }
        let sql = format!("SELECT id, name, online_until > $2 AS online {from} ORDER BY name_key, id LIMIT 20");
        let reach = &mut self.effect.displays;
        reach.count = count + reach.items.len();
        reach.online = online + reach.items.iter().filter(|display| display.online).count();
        reach.items.extend(everywhere.all(&sql, &[&ids, &self.now])?);

        let objects: Vec<_> = self.created.into_iter().chain(self.replaced).collect();
        let reached = self.reached.into_iter().map(|id| id.0);
        let touched: Vec<_> = objects.iter().cloned().chain(reached).chain(self.touched).collect();
        Ok(Settled { effect: self.effect, objects, touched, queues: self.queues })
    }
}
