//! What happens to a file once it is on the server's disk, whether it was uploaded or fetched.

use std::time::Duration;

use placard_media::intake::FailureKind;
use placard_program::BlobRef;
use placard_scene::MediaKind;
use serde::Deserialize;
use serde_json::Value;

use super::{
    Item, State, conversion,
    files::{self, FileId},
};
use crate::{
    clock::Time,
    db::{Scope, Tx},
    error::{Kind, Result},
    id::MediaId,
    incoming::Upload,
    operation::Call,
    services::Services,
};

/// How long a call waits for its file's conversion, so that most answer with a ready item.
const PATIENCE: Duration = Duration::from_secs(10);
/// A video that is not ready by then is being encoded, which may take long.
const VIDEO_PATIENCE: Duration = Duration::from_secs(2);

/// A file that is worth converting.
#[derive(Clone, Copy)]
pub struct Arrival {
    original: BlobRef,
    kind: Option<MediaKind>,
}

impl Arrival {
    /// Refuses a file that is past a limit or of no known format. A damaged one passes, to be listed as failed.
    pub async fn screen(services: &Services, upload: &Upload) -> Result<Self> {
        let kind = match services.converter.screen(upload.path.to_path_buf()).await? {
            Ok(kind) => Some(kind),
            Err(failure) => {
                let message = format!("Not stored: {}.", failure.message.trim_end_matches('.'));
                match failure.kind {
                    FailureKind::TooLarge => return Err(Kind::TooLarge.because(message, "Send a smaller file.")),
                    FailureKind::UnknownFormat => {
                        let hint = "Send a picture, video, sound, PDF, office document, font or captions file.";
                        return Err(Kind::InvalidInput.because(message, hint));
                    }
                    FailureKind::Damaged | FailureKind::MissingProgram | FailureKind::Server => None,
                }
            }
        };
        Ok(Self { original: upload.blob, kind })
    }

    /// Screens a file, and stores it.
    pub async fn store(services: &Services, upload: &Upload) -> Result<Self> {
        let arrival = Self::screen(services, upload).await?;
        services.blobs.put_file(&upload.path, upload.blob).await.map(|()| arrival)
    }

    pub fn patience(self) -> Duration {
        patience(self.kind)
    }

    /// Makes it the original of `file`. It gives the queue to wake, or none where an equal file's copies serve.
    pub fn attach(self, tx: Tx, file: &FileId, now: Time) -> Result<Option<String>> {
        file.set_original(tx, self.original, self.kind)?;
        match files::made_of(tx, self.original)? {
            Some(made) => file.conclude(tx, Ok(made)).map(|_| None),
            None => conversion::order(tx, file, self.kind, now).map(Some),
        }
    }

    /// Attaches it outside any operation, provided that `may` allows it in the same transaction.
    pub async fn attach_later(
        self,
        services: &Services,
        scope: &Scope,
        file: FileId,
        may: impl FnOnce(Tx, &FileId) -> Result<bool> + Send + 'static,
    ) -> Result<()> {
        let id = file.media_id.clone();
        let attach = move |tx: Tx, now| Ok(may(tx, &file)? && self.attach(tx, &file, now).map(|_| true)?);
        super::change(services, scope, &id, attach).await?;
        services.wakes.wake([conversion::queue(self.kind).topic()]);
        Ok(())
    }
}

/// The item that a call has answered with, after a short wait for its conversion.
pub async fn settled(answer: &Value, call: &Call) -> Result<Option<Item>> {
    #[derive(Deserialize)]
    struct Answer {
        id: MediaId,
        kind: Option<MediaKind>,
    }
    let Answer { id, kind } = Answer::deserialize(answer)?;
    let item = super::converted(&call.services, &call.caller.scope, &id, patience(kind)).await.ok();
    if let Some(waiting) = item.as_ref().filter(|item| item.newest_state() == State::AwaitingReview) {
        waiting.review_id.clone().into_iter().for_each(|id| call.await_review(id));
    }
    Ok(item)
}

fn patience(kind: Option<MediaKind>) -> Duration {
    if kind == Some(MediaKind::Video) { VIDEO_PATIENCE } else { PATIENCE }
}
