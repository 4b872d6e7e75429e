//! The three requests that a screen makes.

use std::{
    io::SeekFrom,
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Context, bail, ensure};
use bytes::Bytes;
use placard_program::{
    BlobRef, Content,
    checkin::{Answer, BLOBS_PATH, CAPTURES_PATH, CHECK_IN_PATH, Capture, CheckIn, HOLD_MS},
};
use reqwest::{Method, RequestBuilder, Response, StatusCode, header};
use serde::Deserialize;
use serde_json::Value;
use tokio::{
    fs::File,
    io::{AsyncSeekExt, AsyncWriteExt},
};
use url::Url;

use super::tls;
use crate::clock::Clock;

/// A connection that is silent for this long is dead. It has to outlast a held check-in.
const SILENCE: Duration = Duration::from_millis(HOLD_MS + 10_000);
const CONNECT: Duration = Duration::from_secs(10);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(300);

/// Speaks to one server as one screen.
pub struct Client {
    http: reqwest::Client,
    server: Url,
    secret: String,
}

/// An answer that is not a success.
#[derive(Debug, thiserror::Error)]
#[error("the server answered {status}")]
pub struct Refusal {
    status: StatusCode,
    /// How long the server asks to be left alone.
    pub retry_after: Duration,
}

impl Client {
    /// A client for the server at this URL, which ends in a slash.
    pub fn new(server: &Url, secret: &str, clock: &Clock) -> anyhow::Result<Self> {
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but is small and easy to cross-compile")]
        let provider = rustls::crypto::ring::default_provider();
        // This fails only if a provider is installed already.
        drop(provider.clone().install_default());
        let http = reqwest::Client::builder()
            .user_agent(concat!("placard-player/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT)
            .read_timeout(SILENCE);
        let http = match server.scheme() {
            // Loading the machine's authorities takes time and memory, and fails where there are none.
            "http" => http.tls_certs_only([]),
            _ => http.tls_backend_preconfigured(tls::config(provider, clock.clone()).context("cannot set up HTTPS")?),
        };
        Ok(Self { http: http.build().context("cannot set up HTTPS")?, server: server.clone(), secret: secret.into() })
    }

    /// The server's URL.
    pub fn server(&self) -> &Url {
        &self.server
    }

    /// Sends a check-in, and waits while the server holds it. It also gives when the answer began to arrive.
    pub async fn check_in(&self, check_in: &CheckIn) -> anyhow::Result<(Answer, Instant)> {
        let response = send(self.request(Method::POST, CHECK_IN_PATH)?.json(check_in)).await?;
        let arrived = Instant::now();
        Ok((read_answer(&response.bytes().await?).context("the answer is not a Placard server's")?, arrived))
    }

    /// Writes a blob to `path` as it arrives, going on from whatever part of it is there.
    pub async fn download(&self, blob: BlobRef, path: &Path) -> anyhow::Result<()> {
        let mut file = File::options().write(true).create(true).truncate(false).open(path).await?;
        let had = file.metadata().await?.len();
        if had == blob.bytes {
            return Ok(());
        }
        let mut request = self.request(Method::GET, &format!("{BLOBS_PATH}/{}", blob.hash))?;
        if (1..blob.bytes).contains(&had) {
            request = request.header(header::RANGE, format!("bytes={had}-"));
        }
        let mut response = send(request).await?;
        // A proxy may ignore the range. If it sends another, the hash will tell.
        let mut length = if response.status() == StatusCode::PARTIAL_CONTENT { had } else { 0 };
        file.set_len(length).await?;
        file.seek(SeekFrom::Start(length)).await?;
        while let Some(chunk) = response.chunk().await? {
            length += chunk.len() as u64;
            if length > blob.bytes {
                file.set_len(0).await?;
                bail!("what arrived is longer than announced");
            }
            file.write_all(&chunk).await?;
        }
        file.flush().await?;
        ensure!(length == blob.bytes, "what arrived is shorter than announced");
        Ok(())
    }

    /// Uploads a capture.
    pub async fn upload(&self, capture: &Capture, mime_type: &str, picture: Bytes) -> anyhow::Result<()> {
        let request = self.request(Method::POST, CAPTURES_PATH)?.query(capture);
        // A body that is read to its end leaves the connection open for the next request.
        send(request.header(header::CONTENT_TYPE, mime_type).body(picture)).await?.bytes().await?;
        Ok(())
    }

    fn request(&self, method: Method, path: &str) -> anyhow::Result<RequestBuilder> {
        Ok(self.http.request(method, self.server.join(path)?).bearer_auth(&self.secret))
    }
}

async fn send(request: RequestBuilder) -> anyhow::Result<Response> {
    let response = request.send().await.map_err(reqwest::Error::without_url)?;
    let seconds = response.headers().get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
    let retry_after = Duration::from_secs(seconds.unwrap_or(0)).min(LONGEST_RETRY_AFTER);
    ensure!(response.status().is_success(), Refusal { status: response.status(), retry_after });
    Ok(response)
}

/// Reads an answer. Content that this version cannot read is left out, so that it costs only its own turn.
fn read_answer(body: &[u8]) -> serde_json::Result<Answer> {
    serde_json::from_slice(body).or_else(|_| {
        let mut answer: Value = serde_json::from_slice(body)?;
        if let Some(Value::Object(contents)) = answer.pointer_mut("/program/contents") {
            contents.retain(|id, content| {
                Content::deserialize(&*content).inspect_err(|cause| tracing::warn!("cannot read {id}: {cause}")).is_ok()
            });
        }
        serde_json::from_value(answer)
    })
}
