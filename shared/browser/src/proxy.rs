//! The browser's only way out: a SOCKS5 proxy on loopback.
//!
//! Chromium gives it names unresolved, and it connects to the very addresses that the gate has passed. So a name that
//! resolves differently a second time gains nothing, and no kind of request needs a rule of its own.

use std::{
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use anyhow::anyhow;
use futures::{StreamExt, stream::FuturesUnordered};
use parking_lot::Mutex;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    time::timeout,
};

const MAX_CONNECTIONS: usize = 128;
/// Both ways, over all connections.
const MAX_BYTES: u64 = 200_000_000;
const CONNECT: Duration = Duration::from_secs(15);
const VERSION: u8 = 5;
const COMMAND_CONNECT: u8 = 1;
const GRANTED: u8 = 0;
const REFUSED: u8 = 2;

/// A proxy for one snapshot.
pub struct Proxy {
    listener: TcpListener,
    pub address: SocketAddr,
    carried_bytes: AtomicU64,
    /// Why the last connection that failed did. Chromium only says that one has.
    pub failure: Mutex<Option<String>>,
}

impl Proxy {
    pub async fn bind() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        Ok(Self { address: listener.local_addr()?, listener, carried_bytes: 0.into(), failure: Mutex::default() })
    }

    /// Runs until it is dropped, which closes every connection, or until it has reason to give the page up.
    pub async fn serve<F>(&self, gate: impl Fn(String, u16) -> F) -> anyhow::Error
    where
        F: Future<Output = Result<Vec<SocketAddr>, String>>,
    {
        let mut open = FuturesUnordered::new();
        while self.carried_bytes.load(Ordering::Relaxed) <= MAX_BYTES {
            tokio::select! {
                accepted = self.listener.accept(), if open.len() < MAX_CONNECTIONS => match accepted {
                    Ok((browser, _)) => open.push(self.relay(browser, &gate)),
                    Err(cause) => return anyhow!("The browser's proxy failed: {cause}."),
                },
                Some(_) = open.next() => {}
            }
        }
        anyhow!("The page loads more than the limit of {} MB.", MAX_BYTES / 1_000_000)
    }

    async fn relay<F>(&self, mut browser: TcpStream, gate: &impl Fn(String, u16) -> F) -> io::Result<()>
    where
        F: Future<Output = Result<Vec<SocketAddr>, String>>,
    {
        let (host, port) = timeout(CONNECT, destination(&mut browser)).await??;
        let site = async { connect(gate(host.clone(), port).await?).await }.await;
        let site = site.inspect_err(|why| *self.failure.lock() = Some(format!("{host} cannot be loaded. {why}")));
        browser.write_all(&[VERSION, if site.is_ok() { GRANTED } else { REFUSED }, 0, 1, 0, 0, 0, 0, 0, 0]).await?;
        let Ok(mut site) = site else { return Ok(()) };
        browser.set_nodelay(true).and(site.set_nodelay(true))?;
        let ((asks, to_browser), (answers, to_site)) = (browser.split(), site.split());
        tokio::try_join!(self.carry(asks, to_site), self.carry(answers, to_browser)).map(drop)
    }

    async fn carry(&self, mut from: impl AsyncRead + Unpin, mut to: impl AsyncWrite + Unpin) -> io::Result<()> {
        let mut piece = vec![0; 16 << 10];
        loop {
            let length = from.read(&mut piece).await?;
            if self.carried_bytes.fetch_add(length as u64, Ordering::Relaxed) + length as u64 > MAX_BYTES {
                return Err(io::ErrorKind::QuotaExceeded.into());
            }
            if length == 0 {
                return to.shutdown().await;
            }
            to.write_all(&piece[..length]).await?;
        }
    }
}

/// Reads a greeting and a request (RFC 1928), and gives the host and port. Nothing but a TCP connection is offered.
async fn destination(browser: &mut TcpStream) -> io::Result<(String, u16)> {
    if browser.read_u8().await? != VERSION {
        return Err(io::ErrorKind::InvalidData.into());
    }
    counted(browser).await?;
    browser.write_all(&[VERSION, 0]).await?;
    let host = match browser.read_u32().await?.to_be_bytes() {
        [VERSION, COMMAND_CONNECT, _, 1] => Ipv4Addr::from(browser.read_u32().await?).to_string(),
        [VERSION, COMMAND_CONNECT, _, 3] => String::from_utf8_lossy(&counted(browser).await?).into_owned(),
        [VERSION, COMMAND_CONNECT, _, 4] => Ipv6Addr::from(browser.read_u128().await?).to_string(),
        _ => return Err(io::ErrorKind::Unsupported.into()),
    };
    Ok((host.trim_matches(['[', ']']).into(), browser.read_u16().await?))
}

/// A length, and so many bytes.
async fn counted(browser: &mut TcpStream) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; browser.read_u8().await?.into()];
    browser.read_exact(&mut bytes).await.map(|_| bytes)
}

/// Each address has a share of the time, so that one which never answers does not keep the others from their turn.
async fn connect(addresses: Vec<SocketAddr>) -> Result<TcpStream, String> {
    let (share, mut cause) = (CONNECT / addresses.len().clamp(1, 5) as u32, io::Error::from(io::ErrorKind::NotFound));
    for address in addresses {
        match timeout(share, TcpStream::connect(address)).await.unwrap_or_else(|late| Err(late.into())) {
            Ok(site) => return Ok(site),
            Err(error) => cause = error,
        }
    }
    Err(format!("It does not answer: {}.", cause.kind()))
}
