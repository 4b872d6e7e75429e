//! Fetching a file from a URL.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::{
    Item, State,
    arrival::{self, Arrival},
    editing,
    files::FileId,
    labels::Labels,
};
use crate::{
    db::{Scope, Tx},
    error::{Error, Kind, Result},
    incoming::Upload,
    jobs::{Job, Queue},
    operation::{Call, Change, Class, Context, Name, Permission, Spec},
    services::Services,
};

pub const FETCHES: Queue<Fetch> = Queue::new("fetches", 4);
const TIME: Duration = Duration::from_mins(15);

/// Fetches a picture, video, sound, PDF, office document or font from a public URL into the media library. If the
/// answer's `state` is still `processing`, follow it with get_media. Once it is `ready`, give its id to a widget as
/// `mediaId`, or to set_program as `contentId`. For a file that someone has at hand, use create_upload_url instead.
#[derive(Deserialize, JsonSchema)]
pub struct ImportMedia {
    /// The address of the file itself, not of a page that shows it.
    #[schemars(with = "String", length(max = 8000))]
    url: Url,
    /// What people call it.
    name: Name,
    #[serde(flatten)]
    labels: Labels,
}

impl Change for ImportMedia {
    const SPEC: Spec = Spec::new(
        Class::Propose,
        "import_media",
        "Import a file from a URL",
        "POST /v1/media/imports",
        Some(Permission::MediaCreate),
    )
    .tool()
    .reaching_outside();
    type Output = Item;

    fn run(self, cx: &mut Context) -> Result<Item> {
        cx.services.outbound.check(&self.url).map_err(|refusal| refusal.with("field", "/url"))?;
        let id = self.labels.create(cx, &self.name)?;
        let host = self.url.host_str().unwrap_or_default();
        cx.describe(format!("Fetch \"{}\" from {host} into the media library.", self.name));
        let file = FileId::add(cx.tx, &id, State::Processing, cx.now)?;
        super::vetting::sponsor(cx, &file)?;
        FETCHES.start(cx, &Fetch { file, url: self.url }, cx.now)?;
        editing::changed(cx, &id)
    }

    async fn finish(answer: &Value, call: &Call) -> Result<Option<Item>> {
        arrival::settled(answer, call).await
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Fetch {
    file: FileId,
    url: Url,
}

impl Job for Fetch {
    async fn run(self, services: &Services, scope: &Scope) -> Result<()> {
        let is_awaited = |tx: Tx, file: &FileId| Ok(file.is_open(tx)? && file.original(tx)?.is_none());
        let file = self.file.clone();
        if !services.read(scope, move |tx| is_awaited(tx, &file)).await? {
            return Ok(());
        }
        match fetch(services, self.url.clone()).await {
            Ok(arrival) => arrival.attach_later(services, scope, self.file, is_awaited).await,
            Err(error) => self.abandon(services, scope, error).await,
        }
    }

    async fn abandon(self, services: &Services, scope: &Scope, error: Error) -> Result<()> {
        self.file.conclude_job(services, scope, Err(format!("{} {}", error.message, error.hint))).await
    }
}

async fn fetch(services: &Services, url: Url) -> Result<Arrival> {
    let limit = services.limits.max_import_bytes;
    let too_large = || {
        Kind::TooLarge.because(format!("The file is past the limit of {limit} bytes from a URL."), "Upload it instead.")
    };
    let (length, chunks) = services.outbound.get(url, TIME).await?;
    if length.is_some_and(|length| length > limit) {
        return Err(too_large());
    }
    Arrival::store(services, &Upload::receive(&services.blobs, chunks, limit).await?.ok_or_else(too_large)?).await
}
