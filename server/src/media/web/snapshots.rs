//! The job that keeps a web link's snapshot fresh.

use std::time::Duration;

use placard_media::intake::Role;
use placard_program::BlobRef;
use placard_scene::Size;
use serde::{Deserialize, Serialize};

use super::{Link, Refresh};
use crate::{
    blobs,
    clock::Time,
    content,
    db::{Json, Scope, Tx},
    error::{Error, Result},
    id::MediaId,
    jobs::{Job, Queue},
    media::{Item, State, announce, files::Copies},
    operation::{Context, replay},
    services::Services,
    studio::Format,
};

/// One browser at a time.
pub const SNAPSHOTS: Queue<Snap> = Queue::new("snapshots", 1);
/// A link that has no snapshot at all is tried again this soon, however long its interval.
const FIRST_RETRY: Duration = Duration::from_mins(5);

/// It recurs for as long as its generation is the link's.
#[derive(Clone, Serialize, Deserialize)]
pub struct Snap {
    id: MediaId,
    generation: u32,
}

/// A stored snapshot, or why there is none.
type Outcome = Result<(BlobRef, Size), String>;

/// Takes up the snapshots of an item that is back from the recycle bin, if it is a web link.
pub fn resume(cx: &mut Context, id: &MediaId) -> Result<()> {
    Link::find(cx.tx, id)?.map_or(Ok(()), |link| link.renew(cx))
}

impl Link {
    /// Saves the link, and has its page loaded afresh by whoever loads it.
    pub(super) fn renew(mut self, cx: &mut Context) -> Result<()> {
        (self.generation, self.refresh.pending) = (self.generation + 1, !self.settings.on_screen_network);
        if self.settings.on_screen_network {
            self.refresh = Refresh::default();
            self.set_snapshot(cx.tx, None, cx.now)?;
        } else {
            if self.file().original(cx.tx)?.is_none() {
                self.file().write(cx.tx, "state = 'processing', failure = NULL", &[])?;
            }
            SNAPSHOTS.start(cx, &Snap { id: self.media_id.clone(), generation: self.generation }, cx.now)?;
        }
        self.save(cx.tx)
    }

    /// Makes the link ready, with this snapshot in place of its last.
    fn set_snapshot(&self, tx: Tx, snapshot: Option<(BlobRef, Size)>, now: Time) -> Result<()> {
        let (file, (blob, size)) = (self.file(), snapshot.unzip());
        file.original(tx)?.map_or(Ok(()), |last| blobs::discard(tx, &self.media_id, last.hash, now))?;
        let roles = blob.into_iter().flat_map(|blob| [(Role::Playable, blob), (Role::Thumbnail, blob)]);
        let (copies, size) =
            (Copies { roles: roles.collect(), ..Copies::default() }, size.unwrap_or(self.settings.viewport));
        let (hash, bytes) = blob.map(|blob| (blob.hash, blob.bytes)).unzip();
        file.write(
            tx,
            "state = 'ready', failure = NULL, hash = $3, bytes = $4, mime_type = $5, width = $6, height = $7, copies = $8",
            &[&Json(hash), &bytes, &blob.map(|_| Format::Png.mime_type()), &size.width, &size.height, &Json(copies)],
        )?;
        hash.map_or(Ok(()), |hash| blobs::own(tx, &self.media_id, hash))
    }

    /// Keeps what came of a try. It gives the names that are to go live, which an unchanged page has none of.
    fn record(&mut self, tx: Tx, outcome: Outcome, now: Time) -> Result<Vec<String>> {
        let (file, id) = (self.file(), self.media_id.clone());
        self.refresh.failure = outcome.as_ref().err().cloned();
        self.refresh.taken_at = outcome.is_ok().then_some(now).or(self.refresh.taken_at);
        match (outcome, file.original(tx)?) {
            (Ok(snapshot), last) if last != Some(snapshot.0) => {
                self.refresh.changed_at = Some(now);
                self.set_snapshot(tx, Some(snapshot), now)?;
                // Announcing raises the item's version, which would outdate every edit and review that rests on it.
                if last.is_some() { Ok(vec![id.0]) } else { announce(tx, &id, now) }
            }
            (Err(failure), None) => {
                let known = file.read::<(State, Option<String>)>(tx, "state, failure")?;
                if known == Some((State::Failed, Some(failure.clone()))) {
                    return Ok(Vec::new());
                }
                file.write(tx, "state = 'failed', failure = $3", &[&failure])?;
                announce(tx, &id, now).map(|_| Vec::new())
            }
            _ => Ok(Vec::new()),
        }
    }

    async fn shoot(&self, services: &Services) -> Result<Outcome> {
        let gate = |host: String, port| async move { services.outbound.addresses(&host, port).await };
        let file = match services.browser.snapshot(&self.settings.view(), &self.headers, gate).await {
            Ok(file) => file,
            Err(failure) => return Ok(Err(failure.to_string())),
        };
        let Some((_, size)) = Format::probe(&file, services.limits.max_pixels()) else {
            return Ok(Err("The browser gave no picture within the limit of --max-megapixels.".into()));
        };
        Ok(Ok((services.blobs.put(vec![file.into()]).await?[0], size)))
    }
}

impl Job for Snap {
    async fn run(self, services: &Services, scope: &Scope) -> Result<()> {
        let Some((link, item)) = self.look_up(services, scope).await? else { return Ok(()) };
        let can_play = !item.archived && item.expires_at.is_none_or(|at| at > services.clock.now());
        let outcome = if can_play || link.refresh.pending { Some(link.shoot(services).await?) } else { None };
        self.conclude(services, scope, link, outcome).await
    }

    async fn abandon(self, services: &Services, scope: &Scope, error: Error) -> Result<()> {
        let Some((link, _)) = self.look_up(services, scope).await? else { return Ok(()) };
        self.conclude(services, scope, link, Some(Err(error.message))).await
    }
}

impl Snap {
    async fn look_up(&self, services: &Services, scope: &Scope) -> Result<Option<(Link, Item)>> {
        let Self { id, generation } = self.clone();
        let read = move |tx: Tx| {
            let link = Link::find(tx, &id)?.filter(|link| link.generation == generation);
            link.map(|link| Ok((link, Item::get(tx, &id)?))).transpose()
        };
        services.read(scope, read).await
    }

    /// Records a try, unless the link has changed since it was `tried`, and plans the next.
    async fn conclude(self, services: &Services, scope: &Scope, tried: Link, outcome: Option<Outcome>) -> Result<()> {
        let (id, now) = (self.id.clone(), services.clock.now());
        let write = move |tx: Tx| {
            let is_same = |link: &Link| (&link.settings, &link.headers) == (&tried.settings, &tried.headers);
            let Some(mut link) = Link::find(tx, &self.id)?.filter(is_same) else { return Ok(Vec::new()) };
            let names = outcome.map(|outcome| link.record(tx, outcome, now)).transpose()?.unwrap_or_default();
            if link.generation == self.generation {
                let interval = Duration::from_secs(link.settings.refresh_seconds.into());
                let pause = if link.refresh.taken_at.is_some() { interval } else { interval.min(FIRST_RETRY) };
                SNAPSHOTS.add(tx, &self, now + pause)?;
                link.refresh.pending = false;
                replay::outdate(tx, &[asked_again(&self.id)])?;
            }
            link.save(tx)?;
            content::renew(tx, &names)
        };
        let displays = services.write(scope, write).await?;
        services.wakes.wake(displays.iter().map(|display| &**display).chain([&*id]));
        Ok(())
    }
}

/// What a refresh on demand touches. Once its snapshot has been taken, the same call is a new wish and no retry.
pub(super) fn asked_again(id: &MediaId) -> String {
    format!("snapshot:{id}")
}
