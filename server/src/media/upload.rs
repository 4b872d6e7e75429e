//! Taking a picture into the library.

use placard_media::picture::{self, PictureError, PictureInfo};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Item, MediaKind, State};
use crate::{
    blobs,
    db::Json,
    error::{Error, Kind, Result},
    id::MediaId,
    operation::{Call, Change, Class, Context, Name, Permission, Spec},
};

/// Uploads a JPEG, PNG, WebP or SVG picture, as the body or as a multipart form. Its bytes decide the format, not
/// its name. A damaged one is listed as `failed`, with the cause.
#[derive(Deserialize, JsonSchema)]
pub struct UploadMedia {
    /// What people call it. A multipart upload's file name serves if this is left out.
    name: Name,
    #[serde(skip)]
    inspected: Option<Inspected>,
}

struct Inspected {
    blob: placard_program::BlobRef,
    picture: Result<PictureInfo, String>,
}

impl Change for UploadMedia {
    const SPEC: Spec =
        Spec::new(Class::Propose, "upload_media", "Upload a picture", "POST /v1/media", Some(Permission::MediaCreate))
            .taking_file();
    type Output = Item;

    async fn prepare(&mut self, call: &Call) -> Result<()> {
        let upload = call.file.as_ref().ok_or_else(|| Error::internal("an upload came with no file"))?;
        let (file, max_pixels) = (placard_media::files::map(&upload.path)?, call.services.limits.max_pixels());
        let copy = file.clone();
        // Damage in the middle of a file shows only when all of it is decoded.
        let inspect =
            move |_: &_| Ok(picture::decode(&copy, max_pixels).and_then(|_| picture::probe(&copy, max_pixels)));
        let picture = match call.services.studio.work(inspect).await? {
            Ok(info) => Ok(info),
            Err(error @ PictureError::Damaged(_)) => Err(error.to_string()),
            Err(error @ PictureError::TooLarge { .. }) => {
                return Err(Kind::TooLarge.because(format!("Not stored: {error}."), "Scale it down first."));
            }
            Err(error @ PictureError::UnknownFormat) => {
                return Err(Kind::InvalidInput.because(format!("Not stored: {error}."), "Export it as one of those."));
            }
        };
        if picture.is_ok() && !call.is_preview {
            call.services.blobs.put(vec![file]).await?;
        }
        self.inspected = Some(Inspected { blob: upload.blob, picture });
        Ok(())
    }

    fn run(self, cx: &mut Context) -> Result<Item> {
        let Inspected { blob, picture } = self.inspected.expect("the upload was prepared");
        let (id, info) = (MediaId::generate(), picture.as_ref().ok());
        cx.tx.run(
            "INSERT INTO media VALUES ($1, $org, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)",
            &[
                &id,
                &self.name,
                &self.name.key(),
                &Json(MediaKind::Image),
                &Json(if info.is_some() { State::Ready } else { State::Failed }),
                &picture.as_ref().err(),
                &info.map(|info| info.mime_type),
                &Json(info.map(|_| blob.hash)),
                &blob.bytes,
                &info.map(|info| info.size.width),
                &info.map(|info| info.size.height),
                &cx.now,
            ],
        )?;
        match &picture {
            Ok(_) => blobs::own(cx.tx, &id, blob.hash)?,
            Err(failure) => cx.warn(format!("It cannot be shown: {failure}.")),
        }
        cx.created("media", &id, &self.name);
        cx.describe(format!("Add \"{}\" to the media library.", self.name));
        super::get(cx.tx, &id)
    }
}
