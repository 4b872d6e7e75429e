//! A screen's side of the check-in, as a native player or a browser would speak it.

use placard_program::{
    BlobHash, Content, Program,
    checkin::{Answer, BLOBS_PATH, CAPTURES_PATH, CHECK_IN_PATH, Capabilities, Capture, CheckIn, PROTOCOL, ScreenKind},
};
use placard_scene::{Size, widgets::WIDGET_TYPES};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::task::JoinHandle;

use crate::{
    api::{Api, Reply, text},
    app::eventually,
};

pub struct Screen {
    /// Its requests, with its secret as the key.
    pub api: Api,
    /// What its next check-in says.
    pub report: CheckIn,
    /// That of its last answer.
    pub revision: Option<String>,
}

impl Screen {
    /// A 640 by 360 player that knows every widget.
    pub fn native(server: &Api) -> Self {
        let widgets = WIDGET_TYPES.iter().map(|name| name.to_string()).collect();
        let commands = "screenshot refresh restart reboot clear_cache identify toast screen_on screen_off";
        let commands = commands.split(' ').map(str::to_owned).collect();
        let capabilities = Capabilities { size: Size::new(640, 360), widgets, commands, ..Capabilities::default() };
        let report = CheckIn { protocol: PROTOCOL, capabilities, ..CheckIn::default() };
        Self { api: server.with_key(&hex::encode(rand::random::<[u8; 32]>())), report, revision: None }
    }

    /// A browser that is about to open a connection URL, or with none, `/d`.
    pub fn browser(server: &Api, url: Option<&str>) -> Self {
        let mut screen = Self::native(server);
        screen.report.link = url.and_then(|url| url.rsplit('/').next()).map(str::to_owned);
        (screen.report.kind, screen.report.opening) = (ScreenKind::Web, true);
        screen.report.capabilities.widgets.clear();
        screen
    }

    /// A native player and the id of the display that it is paired as. `fields` go to `pair_display`.
    pub async fn paired(server: &Api, mut fields: Value) -> (Self, String) {
        let mut screen = Self::native(server);
        fields["code"] = screen.code().await.into();
        let id = server.post("/v1/displays/pair", fields).await.id();
        screen.check_in().await;
        (screen, id)
    }

    /// A browser and the id of the new web display whose link it has opened.
    pub async fn connected(server: &Api, content: Option<&str>) -> (Self, String) {
        let created = server.post("/v1/web-displays", json!({ "name": "Browser", "contentId": content })).await;
        let mut screen = Self::browser(server, Some(text(&created.ok()["connectionUrl"])));
        screen.program().await;
        (screen, created.id())
    }

    /// A check-in that names no revision, and so is answered at once and in full.
    pub fn request(&self) -> RequestBuilder {
        self.api.request(Method::POST, &format!("/{CHECK_IN_PATH}")).json(&self.report)
    }

    pub async fn check_in(&mut self) -> Answer {
        let answer: Answer = serde_json::from_value(Reply::to(self.request()).await.ok()).unwrap();
        (self.revision, self.report.opening) = (Some(answer.revision.clone()), false);
        answer
    }

    pub async fn program(&mut self) -> Program {
        self.check_in().await.program.expect("the screen holds a display")
    }

    pub async fn code(&mut self) -> String {
        self.check_in().await.pairing.expect("the screen shows a code").code
    }

    /// The id and version of the content that its program begins with.
    pub async fn playing(&mut self) -> (String, u32) {
        first_content(&self.check_in().await)
    }

    /// Sends a check-in with the last revision, which the server holds.
    pub fn wait_for_news(&self) -> JoinHandle<Answer> {
        let report = CheckIn { revision: self.revision.clone(), ..self.report.clone() };
        let request = self.request().json(&report);
        tokio::spawn(async move { serde_json::from_value(Reply::to(request).await.ok()).unwrap() })
    }

    /// The same, and waits until the server has it for this display.
    pub async fn hold(&mut self, owner: &Api, display: &str) -> JoinHandle<Answer> {
        let mark = rand::random::<u64>().to_string();
        self.report.capabilities.app_version.clone_from(&mark);
        let held = self.wait_for_news();
        let has_arrived = async || (owner.display(display).await["capabilities"]["appVersion"] == mark).then_some(());
        eventually("the check-in to arrive", has_arrived).await;
        held
    }

    pub async fn blob(&self, hash: BlobHash) -> Reply {
        self.api.get(&format!("/{BLOBS_PATH}/{hash}")).await
    }

    pub async fn send_capture(&self, capture: &Capture, file: Vec<u8>) -> Reply {
        Reply::to(self.api.request(Method::POST, &format!("/{CAPTURES_PATH}")).query(capture).body(file)).await
    }
}

/// The id and version of the content that an answer's program begins with, at the time of that answer.
pub fn first_content(answer: &Answer) -> (String, u32) {
    let (program, now_ms) = (answer.program.as_ref().expect("the screen holds a display"), answer.server_time_ms);
    let order = match &program.timeline {
        Some(timeline) => timeline.at(&timeline.spans, now_ms).unwrap().1,
        None => program.stack.as_ref().unwrap().at(now_ms).winner.unwrap().1,
    };
    let id = &order.items[0].content_id;
    (id.clone(), program.contents[id].version)
}

/// A program's contents, but for those that it only keeps at hand for an emergency.
pub fn own_contents(program: &Program) -> impl Iterator<Item = &Content> {
    program.contents.iter().filter(|(name, _)| !program.reserves.contains(name)).map(|(_, content)| content)
}
