//! The DevTools protocol over a pair of pipes, for one page: calls, and what the page does meanwhile.

use std::time::Duration;

use anyhow::{Context, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{ChildStdin, ChildStdout},
    time::{Instant, timeout_at},
};
use url::{Origin, Url};

use crate::Headers;

/// The longest message is the snapshot, in Base64.
const MAX_MESSAGE_BYTES: usize = 64 << 20;
const ENDED: &str = "The browser ended unexpectedly.";

/// How far the page's document has come.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Stage {
    #[default]
    Begun,
    Parsed,
    Loaded,
    /// No request has been under way for half a second.
    Idle,
}

pub struct Session<'a> {
    commands: ChildStdin,
    messages: BufReader<ChildStdout>,
    /// What has been read of the next message.
    partial: Vec<u8>,
    last_id: u64,
    origin: Origin,
    headers: &'a Headers,
    pub has_answered: bool,
    /// Once it is set, calls go to the page.
    pub page_session: Option<String>,
    pub main_frame: String,
    pub stage: Stage,
    /// That of the main frame's latest document.
    pub status: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    id: Option<u64>,
    result: Value,
    error: Option<Refusal>,
    method: String,
    params: Value,
}

/// The browser's answer to a call that it could not carry out.
#[derive(Debug, Deserialize)]
pub struct Refusal {
    message: String,
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "The browser failed on the page: {}.", self.message.trim_end_matches('.'))
    }
}

impl<'a> Session<'a> {
    /// `headers` are added to the requests that go to `origin`.
    pub fn new((commands, messages): (ChildStdin, ChildStdout), origin: Origin, headers: &'a Headers) -> Self {
        Self {
            commands,
            messages: BufReader::new(messages),
            partial: Vec::new(),
            last_id: 0,
            origin,
            headers,
            has_answered: false,
            page_session: None,
            main_frame: String::new(),
            stage: Stage::default(),
            status: None,
        }
    }

    pub async fn call(&mut self, method: &str, params: Value) -> anyhow::Result<Value> {
        let id = self.send(method, params).await?;
        loop {
            match self.read().await? {
                Message { id: answered, result, error, .. } if answered == Some(id) => {
                    return error.map_or(Ok(result), |refusal| Err(anyhow::Error::msg(refusal)));
                }
                other => self.follow(other).await?,
            }
        }
    }

    /// Lets the page run until `is_done`, for `patience` at most.
    pub async fn run(&mut self, patience: Duration, is_done: impl Fn(&Self) -> bool) -> anyhow::Result<()> {
        let deadline = Instant::now() + patience;
        while !is_done(self)
            && Instant::now() < deadline
            && let Ok(message) = timeout_at(deadline, self.read()).await
        {
            self.follow(message?).await?;
        }
        Ok(())
    }

    async fn send(&mut self, method: &str, params: Value) -> anyhow::Result<u64> {
        self.last_id += 1;
        let mut message = json!({ "id": self.last_id, "method": method, "params": params });
        if let Some(session) = &self.page_session {
            message["sessionId"] = session.as_str().into();
        }
        self.commands.write_all(format!("{message}\0").as_bytes()).await.ok().context(ENDED)?;
        Ok(self.last_id)
    }

    /// It can be cancelled without losing anything.
    async fn read(&mut self) -> anyhow::Result<Message> {
        let room = (MAX_MESSAGE_BYTES - self.partial.len()) as u64;
        (&mut self.messages).take(room).read_until(0, &mut self.partial).await.ok().context(ENDED)?;
        let mut bytes = std::mem::take(&mut self.partial);
        ensure!(
            bytes.len() < MAX_MESSAGE_BYTES,
            "The snapshot is too large. Choose a smaller viewport, or a selector."
        );
        ensure!(bytes.pop() == Some(0), ENDED);
        self.has_answered = true;
        // A page can put half a surrogate pair into an event, which is no JSON that can be read here.
        Ok(serde_json::from_slice(&bytes).unwrap_or_default())
    }

    async fn follow(&mut self, Message { method, params, .. }: Message) -> anyhow::Result<()> {
        let (is_main, id) = (params["frameId"] == *self.main_frame, &params["requestId"]);
        match method.as_str() {
            "Fetch.requestPaused" => {
                let mut answer = json!({ "requestId": id });
                if let Some(headers) = self.headers_for(&params["request"]) {
                    answer["headers"] = headers;
                }
                self.send("Fetch.continueRequest", answer).await?;
            }
            "Fetch.authRequired" => {
                let answer = json!({ "requestId": id, "authChallengeResponse": { "response": "CancelAuth" } });
                self.send("Fetch.continueWithAuth", answer).await?;
            }
            "Page.javascriptDialogOpening" => {
                self.send("Page.handleJavaScriptDialog", json!({ "accept": false })).await?;
            }
            "Network.responseReceived" if is_main && params["type"] == "Document" => {
                self.status = params["response"]["status"].as_u64();
            }
            "Page.lifecycleEvent" if is_main => {
                self.stage = match params["name"].as_str() {
                    Some("init") => Stage::Begun,
                    Some("DOMContentLoaded") => Stage::Parsed,
                    Some("load") => Stage::Loaded,
                    Some("networkIdle") => Stage::Idle,
                    _ => self.stage,
                };
            }
            "Inspector.targetCrashed" => bail!("The page crashed the browser. It may need too much memory."),
            "Inspector.detached" => bail!("The page closed itself."),
            _ => {}
        }
        Ok(())
    }

    /// A request's headers with the link's, if it goes to the link's origin. Each hop of a redirect is asked anew.
    fn headers_for(&self, request: &Value) -> Option<Value> {
        Url::parse(request["url"].as_str()?)
            .ok()
            .filter(|url| url.origin() == self.origin && !self.headers.is_empty())?;
        let is_replaced = |name: &str| self.headers.keys().any(|ours| ours.eq_ignore_ascii_case(name));
        let own = request["headers"].as_object()?.iter().filter(|(name, _)| !is_replaced(name));
        let all = own.filter_map(|(name, value)| Some((name, value.as_str()?)));
        let all = all.chain(self.headers.iter().map(|(name, value)| (name, value.as_str())));
        Some(all.map(|(name, value)| json!({ "name": name, "value": value })).collect())
    }
}
