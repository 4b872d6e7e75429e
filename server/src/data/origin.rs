//! Where a source's values come from, and fetching them. Nothing but the host of an address ever leaves this file.

use std::{collections::BTreeMap, pin::pin, time::Duration};

use futures::TryStreamExt;
use placard_program::BlobRef;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;

use super::{
    SourceKind,
    formats::{self, File, Options, Reading, past_limit, weather},
};
use crate::{
    error::{Error, Result, blocking},
    services::Services,
};

const MAX_URL_BYTES: usize = 8000;
const MAX_HEADERS: usize = 20;
const MAX_HEADER_BYTES: usize = 8000;
/// The client sets these itself.
const OWN_HEADERS: [&str; 6] =
    ["host", "content-length", "transfer-encoding", "connection", "upgrade", "accept-encoding"];
const HIDDEN: &str = "…";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// It is given its values through the API.
    Values,
    Upload(BlobRef),
    Address {
        url: Url,
        headers: BTreeMap<String, String>,
    },
    Weather {
        latitude: f64,
        longitude: f64,
    },
}

impl Origin {
    /// The values as they are now. Key-value data has none to fetch.
    pub async fn load(
        &self,
        services: &Services,
        kind: Option<SourceKind>,
        options: &Options,
    ) -> Result<Option<Reading>> {
        let (bytes, charset) = match self {
            Self::Values => return Ok(None),
            Self::Upload(blob) => (services.blobs.get(blob.hash).await?.into(), None),
            Self::Address { url, headers } => {
                fetch(services, download_of(url, options.sheet.is_some()), header_map(headers)?).await?
            }
            Self::Weather { latitude, longitude } => {
                fetch(services, weather::address(&services.weather_url, *latitude, *longitude), HeaderMap::new())
                    .await?
            }
        };
        read(services, bytes, charset, kind, options).await.map(Some)
    }

    /// All that may be told of its address.
    pub fn address(&self) -> Option<String> {
        let Self::Address { url, .. } = self else { return None };
        Some(told(url))
    }

    /// Where its values come from, as the end of a sentence.
    pub fn in_words(&self) -> String {
        match self {
            Self::Values => "set through the API".into(),
            Self::Upload(_) => "from an uploaded file".into(),
            Self::Address { url, .. } => format!("from {}", url.host_str().unwrap_or_default()),
            Self::Weather { latitude, longitude } => format!("from the weather at {latitude}, {longitude}"),
        }
    }
}

pub async fn read(
    services: &Services,
    bytes: Vec<u8>,
    charset: Option<String>,
    kind: Option<SourceKind>,
    options: &Options,
) -> Result<Reading> {
    let (options, limits, now) = (options.clone(), services.limits.clone(), services.clock.now());
    blocking(move || formats::read(&File { bytes: &bytes, charset: charset.as_deref() }, kind, &options, &limits, now))
        .await
}

/// A file, and the encoding that its server names.
async fn fetch(services: &Services, url: Url, headers: HeaderMap) -> Result<(Vec<u8>, Option<String>)> {
    let (limit, time) = (services.limits.max_data_bytes, Duration::from_secs(services.limits.max_data_seconds));
    let (answered, chunks) = services.outbound.get_with_secrets(url, headers, time).await?;
    let content_type =
        answered.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default().to_lowercase();
    let charset = content_type.split(';').find_map(|part| part.trim().strip_prefix("charset="));
    let (mut chunks, mut bytes) = (pin!(chunks), Vec::new());
    while let Some(chunk) = chunks.try_next().await? {
        bytes.extend(chunk);
        if bytes.len() as u64 > limit {
            return Err(past_limit("The file", limit, "bytes"));
        }
    }
    Ok((bytes, charset.map(|name| name.trim_matches('"').into())))
}

/// An address as someone pasted it.
pub fn parse_url(text: &str) -> Result<Url> {
    let text = text.trim();
    let text = match text.split_once("://") {
        Some((scheme, rest)) if ["webcal", "webcals"].contains(&&*scheme.to_lowercase()) => format!("https://{rest}"),
        _ => text.into(),
    };
    let hint = "Give the whole address, from https:// on.";
    match Url::parse(&text) {
        Ok(_) if text.len() > MAX_URL_BYTES => Err(Error::at("url")(past_limit("The address", MAX_URL_BYTES, "bytes"))),
        Ok(url) if url.path() == "/%E2%80%A6" => Err(Error::invalid("url", "`url` is the shortened address.", hint)),
        Ok(url) => Ok(url),
        Err(cause) => Err(Error::invalid("url", format!("`url` is no address: {cause}."), hint)),
    }
}

pub fn parse_headers(given: Map<String, Value>) -> Result<BTreeMap<String, String>> {
    let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), |text| text.trim().into());
    let given = given.into_iter().filter(|(_, value)| !value.is_null());
    let headers: BTreeMap<_, _> = given.map(|(name, value)| (name.trim().to_lowercase(), text(value))).collect();
    if headers.len() > MAX_HEADERS || headers.iter().any(|(name, value)| name.len() + value.len() > MAX_HEADER_BYTES) {
        let message = format!("`headers` is past the limit of {MAX_HEADERS} headers of {MAX_HEADER_BYTES} bytes.");
        return Err(Error::invalid("headers", message, "Give only those that the address needs."));
    }
    header_map(&headers).map(|_| headers)
}

fn header_map(headers: &BTreeMap<String, String>) -> Result<HeaderMap> {
    let header = |(name, value): (&String, &String)| {
        let name = HeaderName::try_from(name).ok().filter(|name| !OWN_HEADERS.contains(&name.as_str()))?;
        let mut value = HeaderValue::try_from(value).ok()?;
        value.set_sensitive(true);
        Some((name, value))
    };
    let hint =
        format!("Write {{\"Authorization\": \"Bearer …\"}}, each on one line, and none of {}.", OWN_HEADERS.join(", "));
    headers
        .iter()
        .map(header)
        .collect::<Option<_>>()
        .ok_or_else(|| Error::invalid("headers", "A header cannot be sent.", hint))
}

/// A private calendar's or sheet's secret lies in its path, so only the host is told.
fn told(url: &Url) -> String {
    format!("{}/{HIDDEN}", url.origin().ascii_serialization())
}

/// Cuts a source's address in the input of an operation down to its host, for a person who reviews it.
pub fn conceal(operation: &str, input: &mut Map<String, Value>) {
    if let Some(url) = input.get_mut("url").filter(|_| operation.ends_with("_data_source")) {
        *url = parse_url(url.as_str().unwrap_or_default()).map_or(HIDDEN.into(), |url| told(&url)).into();
    }
}

/// A link to a Google Sheet leads to a page, and this to its cells.
fn download_of(url: &Url, wants_workbook: bool) -> Url {
    let parts: Vec<_> = url.path_segments().into_iter().flatten().collect();
    let after = parts.iter().position(|part| *part == "d").map_or(&[][..], |at| &parts[at + 1..]);
    let is_sheet = url.host_str() == Some("docs.google.com") && parts.first() == Some(&"spreadsheets");
    let (path, field) = match after {
        _ if !is_sheet || url.query_pairs().any(|(name, value)| name == "output" && value != "html") => {
            return url.clone();
        }
        ["e", id, ..] => (format!("/spreadsheets/d/e/{id}/pub"), "output"),
        [id] | [id, "" | "edit" | "view" | "htmlview" | "preview", ..] => {
            (format!("/spreadsheets/d/{id}/export"), "format")
        }
        _ => return url.clone(),
    };
    let fragment = url::form_urlencoded::parse(url.fragment().unwrap_or_default().as_bytes());
    let tab = fragment.chain(url.query_pairs()).find(|(name, _)| name == "gid").filter(|_| !wants_workbook);
    let mut download = url.clone();
    download.set_path(&path);
    download.set_fragment(None);
    download
        .query_pairs_mut()
        .clear()
        .append_pair(field, if wants_workbook { "xlsx" } else { "csv" })
        .extend_pairs(tab);
    download
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pasted_links_lead_to_their_files() {
        let sheets = |rest: &str| format!("https://docs.google.com/spreadsheets/{rest}");
        for (pasted, wants_workbook, file) in [
            ("d/ID/edit?usp=sharing", false, "d/ID/export?format=csv"),
            ("u/1/d/ID/edit?gid=7#gid=7", false, "d/ID/export?format=csv&gid=7"),
            ("d/ID/edit#gid=7", true, "d/ID/export?format=xlsx"),
            ("d/e/ID/pubhtml?gid=7&single=true", false, "d/e/ID/pub?output=csv&gid=7"),
            ("d/e/ID/pub?output=xlsx", false, "d/e/ID/pub?output=xlsx"),
            ("d/ID/gviz/tq?tqx=out:csv", false, "d/ID/gviz/tq?tqx=out:csv"),
        ] {
            assert_eq!(download_of(&parse_url(&sheets(pasted)).unwrap(), wants_workbook).as_str(), sheets(file));
        }
        assert_eq!(parse_url(" webcal://example.org/a.ics").unwrap().as_str(), "https://example.org/a.ics");
    }
}
