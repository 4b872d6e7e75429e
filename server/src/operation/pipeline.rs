//! The one pipeline that runs every operation, once a door has authenticated its caller:
//!
//! ```text
//! limit -> permit -> parse -> replay? -> prepare -> transaction { replay? -> run -> effect -> audit } -> wake -> finish
//! ```

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use serde_json::{Map, Value, json};
use tracing::Instrument;

use super::{
    Call, Caller, Context, Door, Effect, Entry, Spec, audit,
    replay::{self, Replay},
    table::{Body, Prepare, Prepared},
};
use crate::{
    db::{Ending, Tx},
    error::{Error, Result},
    id::{CorrelationId, CredentialId, OrganizationId},
    incoming::Upload,
    rate::Budget,
    services::Services,
    studio::{Image, ImageLimit},
    turns::urgent_if,
};

pub struct Pipeline {
    pub services: Arc<Services>,
    pub table: Vec<Entry>,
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
    Answered { result: Value, image: Option<Image> },
    Previewed(Effect),
    Executed { result: Value, is_replay: bool },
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
        json!({ "status": "preview", "executed": false, "hint": hint, "effect": effect })
    }
}

impl Pipeline {
    pub fn new(services: Arc<Services>, table: Vec<Entry>) -> Self {
        let limits = &services.limits;
        Self {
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
        let call = Call { services, caller, correlation_id, door, is_preview, file, image_limit, image };
        let (prepare, finish) = match entry.body {
            Body::Query(answer) => {
                let result = answer(input, &call).await?;
                return Ok(Outcome::Answered { result, image: call.image.into_inner() });
            }
            Body::Change { prepare, finish } => (prepare, finish),
        };
        let call = Arc::new(call);
        let mut outcome = self.change(entry, prepare, input, call.clone(), repeats).await?;
        if let Outcome::Executed { result, .. } = &mut outcome {
            finish(result, &call).await?;
        }
        Ok(outcome)
    }

    async fn change(
        &self,
        entry: &Entry,
        prepare: Prepare,
        input: Value,
        call: Arc<Call>,
        repeats: Repeats,
    ) -> Result<Outcome> {
        let is_preview = call.is_preview;
        let replay = Replay::of(&call, &entry.spec, &input, &repeats).filter(|_| !is_preview).map(Arc::new);
        if let Some(replay) = replay.clone() {
            let now = self.services.clock.now();
            if let Some(result) = call.read(move |tx| replay.find(tx, now)).await? {
                return Ok(Outcome::Executed { result, is_replay: true });
            }
        }
        let prepared = prepare(input, &call).await?;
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
            let work = move |tx: Tx| transact(tx, &call, &spec, prepared, replay.as_deref());
            let (outcome, touched) = services.db.write_and(ending, work).await?;
            drop(turn);
            services.wakes.wake(touched.iter().map(String::as_str));
            Ok(outcome)
        };
        tokio::spawn(urgent_if(spec.is_urgent, commit).in_current_span()).await?
    }
}

/// Runs a change in its transaction. Beside the outcome, it gives what to wake.
fn transact(
    server_tx: Tx,
    call: &Call,
    spec: &Spec,
    prepared: Prepared,
    replay: Option<&Replay>,
) -> Result<(Outcome, Vec<String>)> {
    let mut cx = Context::new(server_tx, &call.caller, &call.services);
    let (tx, now) = (cx.tx, cx.now);
    if let Some(result) = replay.map_or(Ok(None), |replay| replay.find(tx, now))? {
        return Ok((Outcome::Executed { result, is_replay: true }, Vec::new()));
    }
    let result = prepared(&mut cx)?;
    let settled = cx.settle(call.is_preview)?;
    if call.is_preview {
        return Ok((Outcome::Previewed(settled.effect), Vec::new()));
    }
    audit::record(tx, call, spec, &settled)?;
    replay::outdate(tx, &settled.touched)?;
    if let Some(replay) = replay {
        replay.keep(tx, now, &result, &settled.touched)?;
    }
    Ok((Outcome::Executed { result, is_replay: false }, [settled.touched, settled.queues].concat()))
}
