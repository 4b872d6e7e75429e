//! Takes the file out of a request.

use std::fmt::Display;

use axum::{
    extract::{DefaultBodyLimit, FromRequest, Multipart, Request},
    http::header,
};
use bytes::Bytes;
use futures::{Stream, TryStreamExt};

use crate::{
    error::{Error, Kind, Result},
    incoming::Upload,
    services::Services,
};

/// The file in a request's body or multipart form, and the name that the form gives it.
pub async fn receive(services: &Services, mut request: Request) -> Result<(Upload, Option<String>)> {
    let limit = services.limits.max_upload_bytes;
    if super::declared_length(request.headers()).is_some_and(|length| length > limit) {
        return Err(super::too_large("upload", limit));
    }
    let content_type = request.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    if !content_type.is_some_and(|value| value.to_ascii_lowercase().starts_with("multipart/form-data")) {
        return Ok((spool(services, request.into_body().into_data_stream()).await?, None));
    }
    DefaultBodyLimit::max(usize::try_from(limit).unwrap_or(usize::MAX)).apply(&mut request);
    let mut form = Multipart::from_request(request, &()).await.map_err(broken)?;
    let mut received = None;
    while let Some(field) = form.next_field().await.map_err(broken)? {
        let Some(name) = field.file_name().map(str::to_owned) else { continue };
        if received.replace((spool(services, field).await?, Some(name))).is_some() {
            return Err(Kind::InvalidInput.because("The form holds more than one file.", "Send one file a request."));
        }
    }
    received
        .ok_or_else(|| Kind::InvalidInput.because("The form holds no file.", "With curl, write -F file=@photo.jpg."))
}

async fn spool(services: &Services, chunks: impl Stream<Item = Result<Bytes, impl Display>>) -> Result<Upload> {
    let limit = services.limits.max_upload_bytes;
    match Upload::receive(&services.blobs, chunks.map_err(broken), limit).await? {
        None => Err(super::too_large("upload", limit)),
        Some(upload) if upload.blob.bytes == 0 => {
            Err(Kind::InvalidInput.because("The file is empty.", "With curl, write -T photo.jpg."))
        }
        Some(upload) => Ok(upload),
    }
}

fn broken(cause: impl Display) -> Error {
    Kind::InvalidInput.because(format!("The upload broke off: {cause}."), "Send it again.")
}
