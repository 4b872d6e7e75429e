//! The jobs that make the copies which screens play.

use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use placard_media::intake::{Converted, Role};
use placard_program::{BlobRef, Rotation};
use placard_scene::MediaKind;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use super::files::{Copies, FileId, Made};
use crate::{
    clock::Time,
    db::{Scope, Tx},
    error::{Error, Result},
    jobs::{Job, Queue},
    services::Services,
};

/// Videos have a queue of their own, so that a photo never waits for an hour's encoding.
pub const QUICK: Queue<Convert> = Queue::new("conversions", 2);
pub const VIDEOS: Queue<Convert> = Queue::new("video conversions", 2);
pub const TURNS: Queue<Turn> = Queue::new("turns", 1);
const SAVE_PROGRESS_EVERY: Duration = Duration::from_secs(1);

#[derive(Clone, Serialize, Deserialize)]
pub struct Convert {
    file: FileId,
    kind: Option<MediaKind>,
}

pub fn queue(kind: Option<MediaKind>) -> Queue<Convert> {
    if kind == Some(MediaKind::Video) { VIDEOS } else { QUICK }
}

/// Has a file converted, and gives the topic to wake.
pub fn order(tx: Tx, file: &FileId, kind: Option<MediaKind>, now: Time) -> Result<String> {
    queue(kind).add(tx, &Convert { file: file.clone(), kind }, now)
}

impl Job for Convert {
    async fn run(self, services: &Services, scope: &Scope) -> Result<()> {
        let Self { file, kind } = self;
        let looked_up = file.clone();
        let look_up = move |tx: Tx| if looked_up.is_open(tx)? { looked_up.original(tx) } else { Ok(None) };
        let Some(original) = services.read(scope, look_up).await? else { return Ok(()) };

        let (folder, path) = (tempfile::tempdir_in(services.blobs.incoming())?, services.blobs.local(original.hash));
        let (progress, watcher) = watch::channel(0.0);
        let outcome = tokio::select! {
            outcome = services.converter.convert(path.clone(), kind, folder.path().into(), progress) => outcome?,
            () = follow(services, scope, &file, watcher) => return Ok(()),
        };
        let outcome = match outcome {
            Ok(converted) => Ok(store(services, converted, (path, original)).await?),
            Err(failure) => Err(failure.message),
        };
        file.conclude_job(services, scope, outcome).await
    }

    async fn abandon(self, services: &Services, scope: &Scope, error: Error) -> Result<()> {
        self.file.conclude_job(services, scope, Err(error.message)).await
    }
}

/// Saves a conversion's progress from time to time. It ends if the item is deleted, and not otherwise.
async fn follow(services: &Services, scope: &Scope, file: &FileId, mut progress: watch::Receiver<f32>) {
    loop {
        tokio::time::sleep(SAVE_PROGRESS_EVERY).await;
        if progress.changed().await.is_err() {
            std::future::pending::<()>().await;
        }
        let (file, per_cent) = (file.clone(), ((*progress.borrow() * 100.0) as u32).min(99));
        let save = move |tx: Tx| file.set_progress(tx, per_cent).and_then(|()| file.is_open(tx));
        if matches!(services.write(scope, save).await, Ok(false)) {
            return;
        }
    }
}

async fn store(services: &Services, converted: Converted, original: (PathBuf, BlobRef)) -> Result<Made> {
    let Converted { kind, mime_type, size, duration_ms, pages, font_family, files } = converted;
    // One file can have several roles.
    let (mut stored, mut copies) = (BTreeMap::from([original]), Copies::default());
    for (role, path) in files {
        if !stored.contains_key(&path) {
            stored.insert(path.clone(), services.blobs.hash_and_put_file(&path).await?);
        }
        copies.roles.insert(role, stored[&path]);
    }
    let (width, height) = size.map(|size| (size.width, size.height)).unzip();
    Ok(Made { kind, mime_type, width, height, duration_ms, pages, font_family, copies })
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Turn {
    file: FileId,
    rotation: Rotation,
}

/// Has a turned web copy of a video made. The displays that show the video get a new program when it is there.
pub async fn order_turned_copy(
    services: &Services,
    scope: &Scope,
    video: &super::Ready,
    rotation: Rotation,
) -> Result<()> {
    let (job, now) = (Turn { file: video.file(), rotation }, services.clock.now());
    let topic = services.write(scope, move |tx| TURNS.add(tx, &job, now)).await?;
    services.wakes.wake([topic.as_str()]);
    Ok(())
}

impl Job for Turn {
    async fn run(self, services: &Services, scope: &Scope) -> Result<()> {
        let Self { file, rotation } = self;
        let looked_up = file.clone();
        let Copies { roles, turned } = services.read(scope, move |tx| looked_up.copies(tx)).await?;
        let Some(source) = roles.get(&Role::Playable).filter(|_| !turned.contains_key(&rotation.into())) else {
            return Ok(());
        };
        let folder = tempfile::tempdir_in(services.blobs.incoming())?;
        let out = folder.path().join("turned.mp4");
        let outcome = services.converter.turn(services.blobs.local(source.hash), rotation, out.clone()).await?;
        outcome.map_err(|failure| Error::internal(format!("{} was not turned: {}", file.media_id, failure.message)))?;
        let (blob, id) = (services.blobs.hash_and_put_file(&out).await?, file.media_id.clone());
        let add =
            move |tx: Tx, _| Ok(file.original(tx)?.is_some() && file.add_turned(tx, rotation, blob).map(|()| true)?);
        super::change(services, scope, &id, add).await
    }
}
