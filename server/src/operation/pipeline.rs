//! The one pipeline that runs every operation, once a door has authenticated its caller:
//!
//! ```text
//! limit -> permit -> parse -> replay? -> prepare -> transaction { replay? -> run -> effect -> audit } -> wake -> finish
//! ```
//!
//! A change that must wait for a person is taken back after its effect is known, and stored as a review.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use serde_json::{Map, Value, json};
use tracing::Instrument;

use super::{
    Author, Call, Caller, Changes, Context, Door, Effect, Entry, Permission, Spec, audit, basis,
    effect::Settled,
    oversight::Oversight,
    proposal::{self, Proposal, Ticket},
    replay::{self, First, Replay},
    showing,
    table::{Body, Prepare, Prepared},
};
use crate::{
    db::{Ending, Tx},
    error::{Error, Result},
    id::{CorrelationId, CredentialId, OrganizationId, ReviewId},
    incoming::Upload,
    rate::Budget,
    services::Services,
    studio::{Image, ImageLimit},
    turns::urgent_if,
};

pub struct Pipeline {
    pub services: Arc<Services>,
    pub table: Vec<Entry>,
    changes: Changes,
    credential_budget: Budget<CredentialId>,
    organization_budget: Budget<OrganizationId>,
    /// For each urgent operation by itself, so that watching an emergency cannot use up the means to end it.
    emergency_budget: Budget<(CredentialId, &'static str)>,
    /// An organization has one change at a time in the writer's queue, so that a burst of its own delays no other's.
    lanes: Mutex<HashMap<(OrganizationId, Lane), LaneLock>>,
}

type LaneLock = Arc<tokio::sync::Mutex<()>>;

/// Changes in one lane wait for each other.
#[derive(PartialEq, Eq, Hash)]
enum Lane {
    Ordinary,
    UrgentPreview,
    Urgent,
}

/// What a door asks of the pipeline.
pub struct Request {
    pub caller: Arc<Caller>,
    pub correlation_id: CorrelationId,
    pub door: Door,
    pub input: Map<String, Value>,
    pub is_preview: bool,
    pub repeats: Repeats,
    pub file: Option<Upload>,
    pub image_limit: ImageLimit,
}

/// What happens when a change is asked for again.
pub enum Repeats {
    RunAgain,
    /// The same call gets the first result, until something else touches what it touched.
    ReplaySame,
    /// A call with this idempotency key gets the first result.
    ReplayKey(String),
}

pub enum Outcome {
    Answered {
        result: Value,
        image: Option<Image>,
    },
    Previewed(Effect),
    Executed {
        result: Value,
        is_replay: bool,
    },
    /// It waits for a person. `review` has `id` and `url`.
    Pending {
        review: Value,
        effect: Value,
        is_replay: bool,
    },
}

impl Request {
    pub fn new(caller: Arc<Caller>, correlation_id: CorrelationId, door: Door, input: Map<String, Value>) -> Self {
        let (repeats, image_limit) = (Repeats::RunAgain, ImageLimit::NONE);
        Self { caller, correlation_id, door, input, is_preview: false, repeats, file: None, image_limit }
    }
}

impl Outcome {
    /// A preview, as every door answers it. `hint` says how to make the change.
    pub fn preview(effect: &Effect, hint: &str) -> Value {
        let review =
            if effect.needs_review { " It will then wait for a person's approval; say why in reviewNote." } else { "" };
        json!({ "status": "preview", "executed": false, "hint": format!("{hint}{review}"), "effect": effect })
    }

    /// A change that waits for a person, as every door answers it.
    pub fn pending(review: &Value, effect: &Value) -> Value {
        let hint = "A person must approve this first. Give them the review's url, and follow it with the operation get_review.";
        json!({ "status": "pending_review", "executed": false, "review": review, "hint": hint, "effect": effect })
    }

    fn awaiting(tx: Tx, services: &Services, id: ReviewId, is_replay: bool) -> Result<Self> {
        let effect = proposal::effect(tx, &id)?;
        Ok(Self::Pending { review: json!(Ticket::new(services, id)), effect, is_replay })
    }

    /// The first call's, if this one is a retry.
    fn replayed(tx: Tx, services: &Services, replay: &Replay) -> Result<Option<Self>> {
        Ok(match replay.find(tx, services.clock.now())? {
            Some(First::Result(result)) => Some(Self::Executed { result, is_replay: true }),
            Some(First::Review(id)) => Some(Self::awaiting(tx, services, id, true)?),
            None => None,
        })
    }
}

impl Pipeline {
    pub fn new(services: Arc<Services>, table: Vec<Entry>) -> Self {
        let limits = &services.limits;
        let change = |entry: &Entry| match entry.body {
            Body::Change { prepare, .. } => Some((entry.spec.name, (entry.spec, prepare))),
            Body::Query(_) => None,
        };
        Self {
            changes: Arc::new(table.iter().filter_map(change).collect()),
            credential_budget: Budget::new(limits.credential_rate, "requests a minute for one credential"),
            organization_budget: Budget::new(limits.organization_rate, "requests a minute for one organization"),
            emergency_budget: Budget::new(limits.emergency_rate, "emergency requests a minute for one credential"),
            lanes: Mutex::default(),
            services,
            table,
        }
    }

    pub fn find(&self, name: &str) -> Option<&Entry> {
        self.table.iter().find(|entry| entry.spec.name == name)
    }

    /// Counts one request, before its body is read.
    pub fn limit(&self, caller: &Caller) -> Result<()> {
        self.credential_budget.spend(&caller.credential)?;
        self.organization_budget.spend(&caller.scope.organization)
    }

    /// Lets a call that [`Self::limit`] has refused go ahead after all, if an emergency may depend on it.
    pub fn excuse(&self, caller: &Caller, entry: Option<&Entry>, refusal: Error) -> Result<()> {
        let name = entry.filter(|entry| entry.spec.is_urgent).ok_or(refusal)?.spec.name;
        self.emergency_budget.spend(&(caller.credential.clone(), name))
    }

    pub async fn run(&self, entry: &Entry, request: Request) -> Result<Outcome> {
        urgent_if(entry.spec.is_urgent, self.steps(entry, request)).await
    }

    async fn steps(&self, entry: &Entry, request: Request) -> Result<Outcome> {
        let Request { caller, correlation_id, door, input, is_preview, repeats, file, image_limit } = request;
        caller.permit(&entry.spec)?;
        let input = entry.input.check(input)?;
        let (services, image) = (self.services.clone(), Mutex::default());
        let (awaited, changes) = (Mutex::default(), self.changes.clone());
        let call =
            Call { services, caller, correlation_id, door, is_preview, file, image_limit, image, awaited, changes };
        let (prepare, finish) = match entry.body {
            Body::Query(answer) => {
                let result = answer(input, &call).await?;
                return Ok(Outcome::Answered { result, image: call.image.into_inner() });
            }
            Body::Change { prepare, finish } => (prepare, finish),
        };
        let call = Arc::new(call);
        let mut outcome = self.change(entry, prepare, input, call.clone(), repeats).await?;
        let Outcome::Executed { result, is_replay } = &mut outcome else { return Ok(outcome) };
        finish(result, &call).await?;
        let Some(id) = call.awaited.lock().take() else { return Ok(outcome) };
        let (services, is_replay) = (self.services.clone(), *is_replay);
        call.read(move |tx| Outcome::awaiting(tx, &services, id, is_replay)).await
    }

    async fn change(
        &self,
        entry: &Entry,
        prepare: Prepare,
        mut input: Value,
        call: Arc<Call>,
        repeats: Repeats,
    ) -> Result<Outcome> {
        let is_preview = call.is_preview;
        let note = input.as_object_mut().and_then(|fields| fields.shift_remove(proposal::NOTE));
        let replay = Replay::of(&call, &entry.spec, &input, &repeats).filter(|_| !is_preview).map(Arc::new);
        if let Some(replay) = replay.clone() {
            let services = self.services.clone();
            if let Some(outcome) = call.read(move |tx| Outcome::replayed(tx, &services, &replay)).await? {
                return Ok(outcome);
            }
        }
        let prepared = prepare(input.clone(), &call).await?;
        if is_preview {
            self.services.presence.save_news().await?;
        }
        let lane = match (entry.spec.is_urgent, is_preview) {
            (false, _) => Lane::Ordinary,
            (true, true) => Lane::UrgentPreview,
            (true, false) => Lane::Urgent,
        };
        let lane = self.lanes.lock().entry((call.caller.scope.organization.clone(), lane)).or_default().clone();
        let (turn, services, spec) = (lane.lock_owned().await, self.services.clone(), entry.spec);
        // From here on it is a task of its own: a caller who hangs up must not part a commit from its wake.
        let commit = async move {
            let ending = if is_preview { Ending::RollBack } else { Ending::Commit };
            let work = move |tx: Tx| {
                let note = note.as_ref().and_then(Value::as_str).map(str::trim).filter(|note| !note.is_empty());
                Asked { call: &call, spec: &spec, input: &input, note, replay: replay.as_deref() }
                    .transact(tx, prepared)
            };
            let (outcome, touched) = services.db.write_and(ending, work).await?;
            drop(turn);
            services.wakes.wake(touched.iter().map(String::as_str));
            Ok(outcome)
        };
        tokio::spawn(urgent_if(spec.is_urgent, commit).in_current_span()).await?
    }
}

/// A change at the start of its transaction.
struct Asked<'a> {
    call: &'a Call,
    spec: &'a Spec,
    input: &'a Value,
    note: Option<&'a str>,
    replay: Option<&'a Replay>,
}

impl Asked<'_> {
    /// Runs it. Beside the outcome, it gives what to wake.
    fn transact(&self, server_tx: Tx, prepared: Prepared) -> Result<(Outcome, Vec<String>)> {
        let Self { call, spec, input, replay, .. } = *self;
        let (tx, caller) = (server_tx.within(&call.caller.scope), &*call.caller);
        if let Some(outcome) = replay.map_or(Ok(None), |replay| Outcome::replayed(tx, &call.services, replay))? {
            return Ok((outcome, Vec::new()));
        }
        let (author, oversight) = (Author::of(tx, caller, call.door)?, Oversight::of(tx, call)?);
        if oversight.is_some() {
            server_tx.run("SAVEPOINT trial", &[])?;
        }
        let mut cx = Context::new(server_tx, caller, &call.services, &author);
        let (now, result) = (cx.now, prepared(&mut cx)?);
        let mut did = cx.settle(call.is_preview)?;
        let needs_review =
            oversight.map_or(Ok(false), |oversight| oversight.needs_review(tx, caller, spec, input, &did))?;
        if needs_review && caller.has(Permission::DataView) {
            did.effect.warnings.extend(showing::fetched(tx, &basis::ids_in(input), &did.altered)?);
        }
        if call.is_preview {
            did.effect.needs_review = needs_review;
            return Ok((Outcome::Previewed(did.effect), Vec::new()));
        }
        if needs_review {
            server_tx.run("ROLLBACK TO SAVEPOINT trial", &[])?;
            return Ok((self.propose(tx, &author, &did)?, Vec::new()));
        }
        audit::record(tx, call, &author, spec.name, &did)?;
        replay::outdate(tx, &did.touched)?;
        if let Some(replay) = replay.filter(|replay| replay.has_key || !did.is_repeatable) {
            replay.keep(tx, now, &First::Result(result.clone()), &did.touched)?;
        }
        Ok((Outcome::Executed { result, is_replay: false }, [did.touched, did.queues].concat()))
    }

    /// Stores it as a review, with what it did before it was taken back.
    fn propose(&self, tx: Tx, author: &Author, did: &Settled) -> Result<Outcome> {
        let Self { call, spec, input, note, replay } = *self;
        let (file, now) = (call.file.as_ref().map(|file| file.blob), call.services.clock.now());
        let (id, is_new) = Proposal { author, operation: spec.name, input, file, note }.submit(tx, did, now)?;
        if is_new {
            let proposed = Settled::summed_up(format!("Propose: {}", did.effect.summary), &id);
            audit::record(tx, call, author, "propose", &proposed)?;
        }
        // Without a key, a retry is the same proposal for just as long as that waits and is up to date.
        if let Some(replay) = replay.filter(|replay| replay.has_key) {
            replay.keep(tx, now, &First::Review(id.clone()), &[])?;
        }
        Outcome::awaiting(tx, &call.services, id, !is_new)
    }
}
