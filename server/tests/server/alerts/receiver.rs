//! A receiver of webhooks on a loopback port, perhaps with HTTPS from an authority of its own.

use std::{
    collections::HashMap,
    io::{self, BufRead, BufReader, Read, Write},
    net::TcpListener,
    process::Command,
    sync::Arc,
    thread,
};

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use parking_lot::Mutex;
use rustls::{
    ServerConfig, ServerConnection, StreamOwned,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{api::Api, app::eventually};

/// In place of a status: no answer at all.
pub const SILENT: u16 = 0;
/// In place of a status: 200, without the challenge.
pub const NO_ECHO: u16 = 1;

pub struct Receiver {
    pub origin: String,
    state: Arc<Mutex<State>>,
    folder: TempDir,
}

#[derive(Default)]
struct State {
    posts: Vec<Post>,
    statuses: HashMap<String, u16>,
}

#[derive(Clone, Debug)]
pub struct Post {
    path: String,
    pub headers: HashMap<String, String>,
    pub text: String,
    pub body: Value,
}

impl Receiver {
    pub fn http() -> Self {
        Self::start(TempDir::new().unwrap(), None)
    }

    pub fn https() -> Self {
        let folder = TempDir::new().unwrap();
        let leaf = "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
        for (name, more) in [("ca", ""), ("leaf", leaf)] {
            let request = format!(
                "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} \
                 -keyout {name}.key -out {name}.pem {more}"
            );
            let made = Command::new("openssl").args(request.split_whitespace()).current_dir(&folder).output().unwrap();
            assert!(made.status.success(), "{made:?}");
        }
        // This installs the provider of ciphers.
        Api::new("", "");
        let certificate = CertificateDer::from_pem_file(folder.path().join("leaf.pem")).unwrap();
        let key = PrivateKeyDer::from_pem_file(folder.path().join("leaf.key")).unwrap();
        #[expect(deprecated, reason = "the installed provider is the one to use")]
        let tls = ServerConfig::builder().with_no_client_auth().with_single_cert(vec![certificate], key).unwrap();
        Self::start(folder, Some(Arc::new(tls)))
    }

    fn start(folder: TempDir, tls: Option<Arc<ServerConfig>>) -> Self {
        let (listener, state) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<State>>::default());
        let origin = format!("{}://{}", if tls.is_some() { "https" } else { "http" }, listener.local_addr().unwrap());
        let shared = state.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (state, tls) = (shared.clone(), tls.clone());
                thread::spawn(move || match tls {
                    Some(tls) => serve(StreamOwned::new(ServerConnection::new(tls).unwrap(), stream), &state),
                    None => serve(stream, &state),
                });
            }
        });
        Self { origin, state, folder }
    }

    /// The file of the authority that vouches for it.
    pub fn authority(&self) -> String {
        self.folder.path().join("ca.pem").to_str().unwrap().into()
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    /// Sets how a path answers from now on. At first it is 200, with any challenge echoed.
    pub fn answer(&self, path: &str, status: u16) {
        self.state.lock().statuses.insert(path.into(), status);
    }

    pub fn posts(&self, path: &str) -> Vec<Post> {
        self.state.lock().posts.iter().filter(|post| post.path == path).cloned().collect()
    }

    /// The post with this number, from 1, once it has come.
    pub async fn post(&self, path: &str, number: usize) -> Post {
        eventually(&format!("post {number} to {path}"), async || self.posts(path).get(number - 1).cloned()).await
    }
}

fn serve(stream: impl Read + Write, state: &Mutex<State>) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    let head: Vec<_> = (&mut stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else { return Ok(()) };
    let pairs = head.iter().filter_map(|line| line.split_once(": "));
    let headers: HashMap<_, _> = pairs.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
    let (length, mut text) = (headers.get("content-length").map_or(0, |it| it.parse().unwrap()), String::new());
    (&mut stream).take(length).read_to_string(&mut text)?;
    let body: Value = serde_json::from_str(&text).unwrap_or_default();
    let echo = json!({ "challenge": body["challenge"] }).to_string();
    let status = state.lock().statuses.get(path).copied().unwrap_or(200);
    state.lock().posts.push(Post { path: path.into(), headers, text, body });
    let (status, echo) = match status {
        SILENT => return io::copy(&mut stream, &mut io::sink()).map(drop),
        NO_ECHO => (200, "{}".into()),
        status => (status, echo),
    };
    let head =
        format!("HTTP/1.1 {status} X\r\nlocation: /moved\r\nconnection: close\r\ncontent-length: {}", echo.len());
    write!(stream.get_mut(), "{head}\r\n\r\n{echo}")?;
    stream.get_mut().flush()
}

impl Post {
    pub fn is_signed_by(&self, secret: &str) -> bool {
        let mut mac = Hmac::<sha2::Sha256>::new_from_slice(&BASE64_STANDARD.decode(&secret[6..]).unwrap()).unwrap();
        mac.update([&*self.headers["webhook-id"], &self.headers["webhook-timestamp"], &self.text].join(".").as_bytes());
        let signature = format!("v1,{}", BASE64_STANDARD.encode(mac.finalize().into_bytes()));
        self.headers["webhook-signature"].split(' ').any(|given| given == signature)
    }
}
