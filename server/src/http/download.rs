//! Sends a stored file, or the range of it that is asked for.

use axum::{
    body::Body,
    http::{HeaderMap, HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use placard_program::BlobRef;

use crate::{
    blobs::Blobs,
    error::Result,
    operation::{Download, Spreadsheet},
};

pub async fn blob(blobs: &Blobs, blob: BlobRef, request: &HeaderMap) -> Result<Response> {
    let tag = format!("\"{}\"", blob.hash);
    let is_same_file = request.get(header::IF_RANGE).is_none_or(|held| held == tag.as_str());
    let asked = request.get(header::RANGE).filter(|_| is_same_file).and_then(|range| range.to_str().ok());
    // A header that cannot be read, or that asks for several ranges, may be answered with the whole file.
    let asked = asked.and_then(|range| http_range_header::parse_range_header(range).ok()).filter(|all| all.len() == 1);
    let part = match asked.map(|ranges| ranges.validate(blob.bytes)) {
        None => None,
        Some(Ok(ranges)) => ranges.into_iter().next(),
        Some(Err(_)) => {
            let length = [(header::CONTENT_RANGE, format!("bytes */{}", blob.bytes))];
            return Ok((StatusCode::RANGE_NOT_SATISFIABLE, length).into_response());
        }
    };
    let range = part.as_ref().map_or(0..blob.bytes, |part| *part.start()..part.end() + 1);
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".into()),
        (header::CONTENT_LENGTH, (range.end - range.start).to_string()),
        (header::ACCEPT_RANGES, "bytes".into()),
        (header::ETAG, tag),
    ];
    let whole = (headers, Body::from_stream(blobs.stream(blob.hash, range).await?));
    Ok(match part {
        None => whole.into_response(),
        Some(part) => {
            let range = [(header::CONTENT_RANGE, format!("bytes {}-{}/{}", part.start(), part.end(), blob.bytes))];
            (StatusCode::PARTIAL_CONTENT, range, whole).into_response()
        }
    })
}

/// What an operation answers with, if that is a file.
#[derive(serde::Deserialize)]
#[serde(untagged)]
pub enum Attachment {
    Stored(Download),
    Spreadsheet(Spreadsheet),
}

/// Sends a file to be saved under its name.
pub async fn attachment(blobs: &Blobs, file: Attachment, request: &HeaderMap) -> Result<Response> {
    let (name, mut response) = match file {
        Attachment::Stored(file) => (file.name, blob(blobs, file.blob, request).await?),
        Attachment::Spreadsheet(Spreadsheet { name, csv }) => {
            (name, ([(header::CONTENT_TYPE, "text/csv; charset=utf-8")], csv).into_response())
        }
    };
    let name = url::form_urlencoded::byte_serialize(name.as_bytes()).collect::<String>().replace('+', "%20");
    let disposition = HeaderValue::try_from(format!("attachment; filename*=UTF-8''{name}")).expect("it is ASCII");
    response.headers_mut().insert(header::CONTENT_DISPOSITION, disposition);
    Ok(response)
}
