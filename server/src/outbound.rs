//! The one client for requests that leave the server. It keeps them out of the server's own network.

use std::{
    error::Error as StdError,
    net::{IpAddr, SocketAddr},
    path::Path,
    sync::{Arc, LazyLock},
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use bytes::Bytes;
use futures::{Stream, TryStreamExt};
use ipnet::IpNet;
use reqwest::{
    Certificate, StatusCode,
    dns::{Addrs, Name, Resolve, Resolving},
    header::{HeaderMap, LOCATION},
    redirect,
};
use url::{Host, Url};

use crate::error::{Error, Kind, Result};

const CONNECT: Duration = Duration::from_secs(15);
const SILENCE: Duration = Duration::from_secs(30);
const MAX_REDIRECTS: usize = 10;
/// About how much of the answer to a post is read.
const ANSWER_BYTES: usize = 4096;

/// The addresses that are not on the public internet, after IANA's special-purpose registries. All of IPv6 outside
/// `2000::/3` is among them, and so are the ranges that carry an IPv4 address.
static NOT_PUBLIC: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    let ranges = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24
                  192.0.2.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3
                  ::/3 4000::/2 8000::/1 2001::/23 2001:db8::/32 2002::/16";
    ranges.split_whitespace().map(|range| range.parse().expect("a range")).collect()
});

pub struct Outbound {
    client: reqwest::Client,
    /// Follows no redirect.
    direct: reqwest::Client,
    guard: Guard,
}

/// The answer to a post.
pub struct Answer {
    pub status: StatusCode,
    pub body: Vec<u8>,
}

/// Why a post got no answer. The message leaves out the URL, which may hold a secret.
pub struct Unreachable {
    pub cause: Cause,
    pub message: String,
}

pub enum Cause {
    Timeout,
    Tls,
    Connection,
}

impl Answer {
    /// Why it does not count as delivered, unless it does.
    pub fn refusal(&self) -> Option<String> {
        let redirect = if self.status.is_redirection() { ", and redirects are not followed" } else { "" };
        (!self.status.is_success()).then(|| format!("The receiver answered {}{redirect}.", self.status))
    }
}

impl Unreachable {
    fn refused(refusal: &Error) -> Self {
        Self { cause: Cause::Connection, message: format!("{} {}", refusal.message, refusal.hint) }
    }
}

impl From<reqwest::Error> for Unreachable {
    fn from(error: reqwest::Error) -> Self {
        if error.is_timeout() {
            return Self { cause: Cause::Timeout, message: "The receiver took too long to answer.".into() };
        }
        let error = error.without_url();
        let cause = innermost(&error);
        cause.downcast_ref().map(Self::refused).unwrap_or_else(|| Self {
            cause: if cause.is::<rustls::Error>() { Cause::Tls } else { Cause::Connection },
            message: format!("The receiver cannot be reached: {cause}."),
        })
    }
}

/// Knows the ranges that the operator has allowed.
#[derive(Clone)]
struct Guard(Arc<[IpNet]>);

impl Outbound {
    pub fn new(allowed: &[IpNet], authorities: Option<&Path>) -> anyhow::Result<Self> {
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but is small and easy to cross-compile")]
        let provider = rustls::crypto::ring::default_provider();
        // This fails only if a provider is installed already.
        drop(provider.install_default());
        let guard = Guard(allowed.into());
        let follower = guard.clone();
        let follow = move |attempt: redirect::Attempt| match follower.check_url(attempt.url()) {
            Err(refusal) => attempt.error(refusal),
            Ok(()) => redirect::Policy::limited(MAX_REDIRECTS).redirect(attempt),
        };
        let read = |file| certificates(file).with_context(|| format!("cannot trust {}", file.display()));
        let authorities = authorities.map(read).transpose()?.unwrap_or_default();
        let client = |redirects| {
            reqwest::Client::builder()
                .user_agent(concat!("placard/", env!("CARGO_PKG_VERSION")))
                // A proxy would resolve names itself, out of the guard's sight.
                .no_proxy()
                .referer(false)
                .tls_certs_merge(authorities.clone())
                .dns_resolver(guard.clone())
                .redirect(redirects)
                .connect_timeout(CONNECT)
                .read_timeout(SILENCE)
                .build()
        };
        Ok(Self { client: client(redirect::Policy::custom(follow))?, direct: client(redirect::Policy::none())?, guard })
    }

    /// Refuses what can be told from the address alone. A name is checked when it is resolved.
    pub fn check(&self, url: &Url) -> Result<()> {
        self.guard.check_url(url)
    }

    /// The addresses at which a browser may reach a host, or else why there are none.
    pub async fn addresses(&self, host: &str, port: u16) -> Result<Vec<SocketAddr>, String> {
        self.guard.look_up(host, port).await.map_err(|cause| match cause.downcast_ref::<Error>() {
            Some(refusal) => format!("{} {}", refusal.message, refusal.hint),
            None => "Its name is not known.".into(),
        })
    }

    /// The length that a server declares for a file, and the file. All of it must come within `time`.
    pub async fn get(
        &self,
        url: Url,
        time: Duration,
    ) -> Result<(Option<u64>, impl Stream<Item = Result<Bytes>> + use<>)> {
        self.get_with(&self.client, url, time).await
    }

    /// A file from just this address, with no redirect followed.
    pub async fn get_directly(&self, url: Url, time: Duration) -> Result<impl Stream<Item = Result<Bytes>> + use<>> {
        Ok(self.get_with(&self.direct, url, time).await?.1)
    }

    /// A file with the headers of its answer. `secrets` follow no redirect to another host, port or scheme.
    pub async fn get_with_secrets(
        &self,
        mut url: Url,
        mut secrets: HeaderMap,
        time: Duration,
    ) -> Result<(HeaderMap, impl Stream<Item = Result<Bytes>> + use<>)> {
        let deadline = Instant::now() + time;
        for _ in 0..=MAX_REDIRECTS {
            self.check(&url)?;
            let request = self.direct.get(url.clone()).timeout(deadline.saturating_duration_since(Instant::now()));
            let response = request.headers(secrets.clone()).send().await.map_err(explained)?;
            let location = response.headers().get(LOCATION).filter(|_| response.status().is_redirection());
            let Some(next) = location.and_then(|to| url.join(&String::from_utf8_lossy(to.as_bytes())).ok()) else {
                let response = successful(response)?;
                return Ok((response.headers().clone(), response.bytes_stream().map_err(explained)));
            };
            if next.origin() != url.origin() {
                secrets.clear();
            }
            url = next;
        }
        Err(Kind::InvalidInput.because("The address redirects without end.", "Give a link to the file itself."))
    }

    async fn get_with(
        &self,
        client: &reqwest::Client,
        url: Url,
        time: Duration,
    ) -> Result<(Option<u64>, impl Stream<Item = Result<Bytes>> + use<>)> {
        self.check(&url)?;
        let response = successful(client.get(url).timeout(time).send().await.map_err(explained)?)?;
        Ok((response.content_length(), response.bytes_stream().map_err(explained)))
    }

    /// Posts JSON, and follows no redirect. The answer must come within `time`.
    pub async fn post(
        &self,
        url: &Url,
        headers: Vec<(&'static str, String)>,
        json: String,
        time: Duration,
    ) -> Result<Answer, Unreachable> {
        self.check(url).map_err(|refusal| Unreachable::refused(&refusal))?;
        let request = self.direct.post(url.clone()).timeout(time).header("content-type", "application/json").body(json);
        let mut response = headers.into_iter().fold(request, |it, (name, value)| it.header(name, value)).send().await?;
        let mut body = Vec::new();
        // A receiver that has said 2xx has the message, whatever becomes of the rest of its answer.
        while body.len() < ANSWER_BYTES
            && let Ok(Some(chunk)) = response.chunk().await
        {
            body.extend(chunk);
        }
        Ok(Answer { status: response.status(), body })
    }
}

impl Guard {
    fn check_url(&self, url: &Url) -> Result<()> {
        if !matches!(url.scheme(), "http" | "https") {
            return Err(Kind::InvalidInput.because("Only http and https addresses are fetched.", "Upload the file."));
        }
        match url.host() {
            Some(Host::Ipv4(address)) => self.check_address(address.into()),
            Some(Host::Ipv6(address)) => self.check_address(address.into()),
            Some(Host::Domain(_)) | None => Ok(()),
        }
    }

    /// Those of a host's addresses that pass. If none does, the error is the refusal.
    async fn look_up(&self, host: &str, port: u16) -> Result<Vec<SocketAddr>, Box<dyn StdError + Send + Sync>> {
        let check = |found: SocketAddr| self.check_address(found.ip()).map(|()| found);
        let (passed, refused): (Vec<_>, _) =
            tokio::net::lookup_host((host, port)).await?.map(check).partition(Result::is_ok);
        match refused.into_iter().find_map(Result::err) {
            Some(refusal) if passed.is_empty() => Err(refusal.into()),
            _ => Ok(passed.into_iter().flatten().collect()),
        }
    }

    fn check_address(&self, address: IpAddr) -> Result<()> {
        let is_in = |ranges: &[IpNet]| ranges.iter().any(|range| range.contains(&address.to_canonical()));
        if is_in(&NOT_PUBLIC) && !is_in(&self.0) {
            let hint = "The server's operator can allow its range with --allow-fetch.";
            return Err(Kind::PermissionDenied.because("The address leads into a private network.", hint));
        }
        Ok(())
    }
}

impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = self.clone();
        Box::pin(async move { Ok(Box::new(guard.look_up(name.as_str(), 0).await?.into_iter()) as Addrs) })
    }
}

fn successful(response: reqwest::Response) -> Result<reqwest::Response> {
    if response.status().is_success() {
        return Ok(response);
    }
    let message = format!("The address answers {}.", response.status());
    Err(Kind::InvalidInput.because(message, "Give a link that needs no sign-in, to the file itself."))
}

fn certificates(file: &Path) -> anyhow::Result<Vec<Certificate>> {
    let found = Certificate::from_pem_bundle(&std::fs::read(file)?)?;
    ensure!(!found.is_empty(), "it holds no certificate in PEM");
    Ok(found)
}

fn innermost<'a>(error: &'a (dyn StdError + 'static)) -> &'a (dyn StdError + 'static) {
    // An I/O error's `source` skips the error that it wraps.
    match error.downcast_ref::<std::io::Error>().and_then(std::io::Error::get_ref) {
        Some(wrapped) => innermost(wrapped),
        None => error.source().map_or(error, innermost),
    }
}

/// The innermost cause. It leaves out the URL, which may hold a secret.
fn explained(error: reqwest::Error) -> Error {
    if error.is_timeout() {
        return Kind::Timeout.because("The address took too long to answer.", "Try again, or upload the file.");
    }
    let error = error.without_url();
    let cause = innermost(&error);
    cause.downcast_ref().cloned().unwrap_or_else(|| {
        Kind::Unavailable.because(format!("The address cannot be fetched: {cause}."), "Check it, or upload the file.")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_public_and_allowed_addresses_pass_however_they_are_spelt() {
        let guard = Guard(["10.1.0.0/16".parse().unwrap()].into());
        let passes = |host: &str| guard.check_url(&format!("http://{host}/").parse().unwrap()).is_ok();
        for host in ["127.0.0.1", "2130706433", "0x7f.1", "0.0.0.0", "10.2.0.1", "192.168.1.1", "169.254.1.1"] {
            assert!(!passes(host), "{host}");
        }
        for host in ["[::1]", "[::ffff:127.0.0.1]", "[64:ff9b::a00:1]", "[2002:a00:1::]", "[fd00::1]", "[fe80::1]"] {
            assert!(!passes(host), "{host}");
        }
        for host in ["10.1.2.3", "[::ffff:10.1.2.3]", "11.0.0.1", "172.32.0.1", "[2a00::1]"] {
            assert!(passes(host), "{host}");
        }
    }
}
