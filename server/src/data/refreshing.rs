//! Fetching sources again, on their interval or on demand. One that fails keeps its values, and is stale.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    NOUN, Source, SourceKind,
    formats::Reading,
    store::{self, Settings},
};
use crate::{
    clock::Time,
    content,
    db::{Scope, Tx},
    error::Result,
    id::DataSourceId,
    jobs::{Job, Queue},
    operation::{Call, Change, Class, Context, Permission, Spec, count_of},
    services::Services,
};

const REFRESHES: Queue<Refresh> = Queue::new("data", 8);
/// A stale source is tried again this soon, however long its interval.
const RETRY: Duration = Duration::from_mins(5);
/// How often an uploaded calendar's repeats are worked out again.
const CALENDAR: Duration = Duration::from_hours(6);
/// How long the answer to refreshing all sources waits for them.
const WAIT: Duration = Duration::from_secs(10);
/// Woken when any source has been tried.
const TRIED: &str = "data-tried";

pub async fn work(services: &Services) {
    REFRESHES.work(services).await;
}

/// Has a source fetched when its interval is over.
pub fn plan(cx: &mut Context, settings: &Settings) -> Result<()> {
    let now = cx.now;
    interval(settings).map_or(Ok(()), |pause| REFRESHES.start(cx, &Refresh(settings.id.clone()), now + pause))
}

/// Has it fetched at once.
pub fn start(cx: &mut Context, id: DataSourceId) -> Result<()> {
    let now = cx.now;
    REFRESHES.start(cx, &Refresh(id), now)
}

fn interval(settings: &Settings) -> Option<Duration> {
    let given = settings.refresh_seconds.map(|seconds| Duration::from_secs(seconds.into()));
    given.or((settings.kind == SourceKind::Calendar).then_some(CALENDAR))
}

/// One try to fetch a source.
struct Attempt {
    settings: Settings,
    began_at: Time,
    outcome: Result<Option<Reading>>,
}

impl Attempt {
    async fn make(services: &Services, settings: Settings) -> Self {
        let began_at = services.clock.now();
        let outcome = settings.origin.load(services, Some(settings.kind), &settings.options).await;
        Self { settings, began_at, outcome }
    }

    /// Stores what came of it and plans the next, unless an edit or a later try has overtaken it. It tells whether the
    /// values have changed.
    fn record(&self, tx: Tx, now: Time) -> Result<bool> {
        let Self { settings: Settings { id, version, .. }, began_at, .. } = self;
        // A try that lies ahead comes from a clock that has since been set back.
        let sql = "SELECT 1 FROM data_sources WHERE organization_id = $org AND id = $1 AND version = $2
                   AND (tried_at <= $3 OR tried_at > $4)";
        if tx.find::<bool>(sql, &[id, version, began_at, &now])?.is_none() {
            return Ok(false);
        }
        if let Some(pause) = interval(&self.settings) {
            REFRESHES.add(
                tx,
                &Refresh(id.clone()),
                now + if self.outcome.is_ok() { pause } else { pause.min(RETRY) },
            )?;
        }
        match &self.outcome {
            Ok(reading) => reading.as_ref().map_or(Ok(false), |reading| store::keep(tx, id, reading, *began_at)),
            Err(error) => {
                let sql = "UPDATE data_sources SET tried_at = $2, stale_since = coalesce(stale_since, $2), failure = $3
                           WHERE organization_id = $org AND id = $1";
                tx.run(sql, &[id, began_at, &error.message]).map(|_| false)
            }
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Refresh(DataSourceId);

impl Job for Refresh {
    async fn run(self, services: &Services, scope: &Scope) -> Result<()> {
        let Some(settings) = services.read(scope, move |tx| Settings::find(tx, &self.0)).await? else { return Ok(()) };
        let (attempt, clock) = (Attempt::make(services, settings).await, services.clock.clone());
        let record = move |tx: Tx| {
            let has_changed = attempt.record(tx, clock.now())?;
            if has_changed { content::renew(tx, &store::names(&attempt.settings.key)) } else { Ok(Vec::new()) }
        };
        let displays = services.write(scope, record).await?;
        services.wakes.wake(displays.iter().map(|id| &**id).chain([TRIED]));
        Ok(())
    }
}

/// Fetches a data source now. If that fails, it keeps its last good values, and the answer says `stale` and why.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RefreshDataSource {
    /// The source's id or key.
    data_source_id: DataSourceId,
    #[serde(skip)]
    attempt: Option<Attempt>,
}

impl Change for RefreshDataSource {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "refresh_data_source",
        "Refresh a data source",
        "POST /v1/data-sources/{dataSourceId}/refresh",
        Some(Permission::DataUpdate),
    )
    .reaching_outside();
    type Output = Source;

    async fn prepare(&mut self, call: &Call) -> Result<()> {
        let id = self.data_source_id.clone();
        let settings = call.read(move |tx| Settings::get(tx, &id, None)).await?;
        self.attempt = Some(Attempt::make(&call.services, settings).await);
        Ok(())
    }

    fn run(self, cx: &mut Context) -> Result<Source> {
        let attempt = self.attempt.expect("it was prepared");
        let Settings { id, key, name, .. } = &attempt.settings;
        cx.replaced(NOUN, id, name);
        cx.describe(format!("Refresh the data source \"{name}\"."));
        if attempt.record(cx.tx, cx.now)? {
            store::goes_live(cx, key)?;
        }
        if let Err(error) = &attempt.outcome {
            cx.warn(format!("It keeps its last good values. {} {}", error.message, error.hint));
        }
        cx.wake(REFRESHES.topic().into());
        cx.never_replayed();
        Source::get(cx.tx, id)
    }
}

/// Fetches every data source that has an address now. The answer waits up to 10 s for them.
#[derive(Deserialize, JsonSchema)]
pub struct RefreshDataSources {}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Refreshed {
    requested_at: Time,
    count: usize,
    /// How many are still being fetched.
    waiting: usize,
    /// How many are stale. list_data_sources says why.
    stale: usize,
}

impl Refreshed {
    fn since(tx: Tx, requested_at: Time) -> Result<Self> {
        let sql = "SELECT count(*), count(*) FILTER (WHERE tried_at < $1), count(stale_since) FROM data_sources
                   WHERE organization_id = $org AND refresh_seconds IS NOT NULL";
        let (count, waiting, stale) = tx.one(sql, &[&requested_at])?;
        Ok(Self { requested_at, count, waiting, stale })
    }
}

impl Change for RefreshDataSources {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "refresh_data_sources",
        "Refresh all data sources",
        "POST /v1/data-refreshes",
        Some(Permission::DataUpdate),
    )
    .reaching_outside();
    type Output = Refreshed;

    fn run(self, cx: &mut Context) -> Result<Refreshed> {
        let sql = "SELECT id, key FROM data_sources WHERE organization_id = $org AND refresh_seconds IS NOT NULL";
        let sources: Vec<(DataSourceId, String)> = cx.tx.all(sql, &[])?;
        cx.describe(format!("Refresh {}.", count_of(sources.len(), NOUN)));
        let names: Vec<_> = sources.iter().flat_map(|(_, key)| store::names(key)).collect();
        cx.reached(content::reached(cx.tx, &names)?);
        cx.never_replayed();
        sources.into_iter().try_for_each(|(id, _)| start(cx, id))?;
        Refreshed::since(cx.tx, cx.now)
    }

    async fn finish(answer: &Value, call: &Call) -> Result<Option<Refreshed>> {
        let (requested_at, deadline) =
            (Refreshed::deserialize(answer)?.requested_at, tokio::time::Instant::now() + WAIT);
        let mut listener = call.services.wakes.listen(TRIED);
        loop {
            let refreshed = call.read(move |tx| Refreshed::since(tx, requested_at)).await?;
            if refreshed.waiting == 0 || tokio::time::timeout_at(deadline, listener.woken()).await.is_err() {
                return Ok(Some(refreshed));
            }
        }
    }
}
