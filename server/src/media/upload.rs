//! The operations whose request is a file.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{
    Item, State,
    arrival::{self, Arrival},
    editing,
    files::FileId,
    labels::Labels,
};
use crate::{
    error::{Error, Result},
    id::MediaId,
    operation::{Call, Change, Class, Context, Name, Permission, Spec},
};

async fn receive(call: &Call) -> Result<Option<Arrival>> {
    let upload = call.file.as_ref().ok_or_else(|| Error::internal("an upload came with no file"))?;
    let services = &call.services;
    if call.is_preview { Arrival::screen(services, upload).await } else { Arrival::store(services, upload).await }
        .map(Some)
}

fn add_file(cx: &mut Context, id: &MediaId, arrival: Option<Arrival>) -> Result<Item> {
    let file = FileId::add(cx.tx, id, State::Processing, cx.now)?;
    super::vetting::sponsor(cx, &file)?;
    if let Some(queue) = arrival.expect("the upload was prepared").attach(cx.tx, &file, cx.now)? {
        cx.wake(queue);
    }
    editing::changed(cx, id)
}

/// Uploads a picture, video, sound, PDF, office document, font or captions file, as the body or as a multipart form.
/// Its bytes decide the format, not its name. The answer waits a few seconds for the conversion; after that, follow
/// the item's `state`. A damaged file is listed as `failed`, with the cause.
#[derive(Deserialize, JsonSchema)]
pub struct UploadMedia {
    /// What people call it. A multipart upload's file name serves if this is left out.
    name: Name,
    #[serde(flatten)]
    labels: Labels,
    #[serde(skip)]
    arrival: Option<Arrival>,
}

impl Change for UploadMedia {
    const SPEC: Spec =
        Spec::new(Class::Propose, "upload_media", "Upload a file", "POST /v1/media", Some(Permission::MediaCreate))
            .taking_file();
    type Output = Item;

    async fn prepare(&mut self, call: &Call) -> Result<()> {
        self.arrival = receive(call).await?;
        Ok(())
    }

    fn run(self, cx: &mut Context) -> Result<Item> {
        let id = self.labels.create(cx, &self.name)?;
        cx.describe(format!("Add \"{}\" to the media library.", self.name));
        add_file(cx, &id, self.arrival)
    }

    async fn finish(answer: &Value, call: &Call) -> Result<Option<Item>> {
        arrival::settled(answer, call).await
    }
}

/// Gives an item a new file of the same kind, everywhere that it is used. The earlier file plays until the new one is
/// ready, and can be restored.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReplaceMedia {
    /// The media item.
    media_id: MediaId,
    /// The item's version as you saw it. If it has changed since, nothing is written.
    expected_version: Option<u32>,
    #[serde(skip)]
    arrival: Option<Arrival>,
}

impl Change for ReplaceMedia {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "replace_media",
        "Replace a media item's file",
        "PUT /v1/media/{mediaId}/file",
        Some(Permission::MediaUpdate),
    )
    .taking_file()
    .destructive();
    type Output = Item;

    async fn prepare(&mut self, call: &Call) -> Result<()> {
        self.arrival = receive(call).await?;
        Ok(())
    }

    fn run(self, cx: &mut Context) -> Result<Item> {
        let Item { id, name, .. } = editing::begin(cx, &self.media_id, self.expected_version)?;
        cx.describe(format!("Replace the file of \"{name}\"."));
        add_file(cx, &id, self.arrival)
    }

    async fn finish(answer: &Value, call: &Call) -> Result<Option<Item>> {
        arrival::settled(answer, call).await
    }
}
