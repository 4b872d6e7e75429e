//! Keeps the programs that screens hold in working order: the files that were made for them stay stored, and a
//! browser's timeline and whatever was composed for a time are renewed before they run short.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;
use placard_program::{BlobHash, Program, Source};

use super::Held;
use crate::{
    blobs,
    clock::Time,
    db::{Scope, Tx},
    error::Result,
    id::{DisplayId, OrganizationId},
    services::Services,
};

const TIMELINE_AGE: Duration = Duration::from_hours(24);
const LOOK_EVERY: Duration = Duration::from_mins(1);
/// A fleet that got its timelines at one time is renewed over this many looks, which is well within a day.
const LOOKS: u32 = 500;
const LEAST_AT_ONCE: u32 = 10;
/// Screens that share a scene are all due at once, and this many of them get it anew at each look.
const DUE_AT_ONCE: u32 = 1000;

pub struct Upkeep {
    services: Arc<Services>,
    /// Thousands of displays get a program at once, so what they got is written in batches.
    unsaved: Mutex<HashMap<DisplayId, Sent>>,
    saving: tokio::sync::Mutex<()>,
}

#[derive(Clone)]
struct Sent {
    scope: Scope,
    at: Time,
    /// When something in it is to be composed again.
    renew_at: Option<Time>,
    /// The bitmaps and fonts that no media item owns.
    files: Arc<BTreeSet<BlobHash>>,
}

impl Upkeep {
    pub fn new(services: Arc<Services>) -> Self {
        Self { services, unsaved: Mutex::default(), saving: tokio::sync::Mutex::default() }
    }

    pub(super) fn sent(&self, display: &Held, program: &Program) {
        let made = program.contents.values().flat_map(|content| match &content.source {
            Source::Scene { fonts, .. } => fonts.iter().collect(),
            Source::Composed(composition) => composition.bitmaps(),
        });
        let files = Arc::new(made.map(|blob| blob.hash).collect());
        let renew_at = program.contents.values().filter_map(|it| it.source.validity()?.renew_ms).min().map(Time);
        let sent = Sent { scope: display.scope(), at: self.services.clock.now(), renew_at, files };
        self.unsaved.lock().insert(display.id.clone(), sent);
    }

    /// Has the files of each display's last program owned, and lets go of the rest. It goes before any collection.
    pub async fn save(&self) -> Result<()> {
        let _turn = self.saving.lock().await;
        let (batch, now) = (std::mem::take(&mut *self.unsaved.lock()), self.services.clock.now());
        let copy = batch.clone();
        let write = move |tx: Tx| {
            copy.iter().try_for_each(|(id, sent)| sent.record(tx.within(&sent.scope), id))?;
            let sql =
                "DELETE FROM program_files WHERE id NOT IN (SELECT files_id FROM displays WHERE files_id IS NOT NULL)
                       RETURNING organization_id, id";
            for (organization, id) in tx.all::<(OrganizationId, String)>(sql, &[])? {
                blobs::disown(tx.within(&Scope { organization, pin: None }), &id, now)?;
            }
            Ok(())
        };
        self.services.db.write(write).await.inspect_err(|_| {
            let mut unsaved = self.unsaved.lock();
            *unsaved = batch.into_iter().chain(unsaved.drain()).collect();
        })
    }

    /// Renews timelines until the server stops. A failure has been logged where it arose.
    pub async fn work(&self) {
        let forever = async {
            loop {
                let now = self.services.clock.now();
                self.renew(now).await.ok();
                tokio::time::timeout(LOOK_EVERY, self.services.clock.reach(now + LOOK_EVERY)).await.ok();
            }
        };
        self.services.stopping.run_until_cancelled(forever).await;
    }

    /// Gives a new revision to the screens whose compositions are due, and to a share of the browsers whose timelines
    /// are over a day old, oldest first.
    async fn renew(&self, now: Time) -> Result<()> {
        self.save().await?;
        let renew = move |tx: Tx| {
            // A crash may have lost the note of a first program.
            tx.run("UPDATE displays SET sent_at = $1 WHERE sent_at IS NULL AND report IS NOT NULL", &[&now])?;
            let sql = "UPDATE displays SET revision = revision + 1, sent_at = $1, renew_at = NULL WHERE id IN (
                         SELECT id FROM displays WHERE renew_at <= $1 ORDER BY renew_at, id LIMIT $2
                       ) RETURNING id";
            let due = tx.all::<DisplayId>(sql, &[&now, &DUE_AT_ONCE])?;
            let count: u32 = tx.one("SELECT count(*) FROM displays WHERE kind = 'web'", &[])?;
            let sql = "UPDATE displays SET revision = revision + 1, sent_at = $1 WHERE id IN (
                         SELECT id FROM displays WHERE kind = 'web' AND sent_at < $2 ORDER BY sent_at, id LIMIT $3
                       ) RETURNING id";
            let old = tx.all(sql, &[&now, &(now - TIMELINE_AGE), &count.div_ceil(LOOKS).max(LEAST_AT_ONCE)])?;
            Ok([due, old].concat())
        };
        let renewed = self.services.db.write(renew).await?;
        self.services.wakes.wake(renewed.iter().map(|id| &**id));
        Ok(())
    }
}

impl Sent {
    /// Displays with the same files share one owner of them.
    fn record(&self, tx: Tx, display: &DisplayId) -> Result<()> {
        let owner = BlobHash::of(&serde_json::to_vec(&(&self.scope.organization, &*self.files))?).to_string();
        if tx.run("INSERT INTO program_files VALUES ($1, $org) ON CONFLICT DO NOTHING", &[&owner])? > 0 {
            self.files.iter().try_for_each(|hash| blobs::own(tx, &owner, *hash))?;
        }
        let sql = "UPDATE displays SET files_id = $2, sent_at = $3, renew_at = $4
                   WHERE organization_id = $org AND $within(location_id) AND id = $1";
        tx.run(sql, &[display, &owner, &self.at, &self.renew_at]).map(drop)
    }
}
