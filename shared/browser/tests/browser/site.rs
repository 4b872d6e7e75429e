//! Web sites that note what they are asked, and a browser that may reach only some of them.

use std::{
    net::{IpAddr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use axum::{
    Router,
    extract::Request,
    response::{Html, IntoResponse, Response},
};
use image::RgbImage;
use parking_lot::Mutex;
use placard_browser::{Browser, Headers};
use placard_program::PageView;
use placard_scene::Size;
use tokio::net::TcpListener;

pub const OPEN: &str = "127.0.0.1";
pub const CLOSED: &str = "127.0.0.2";
pub const GREEN: [u8; 3] = [0, 128, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];

/// A request's path, and its `x-token` header.
type Asked = (String, Option<String>);

pub struct Site {
    pub address: SocketAddr,
    pub asked: Arc<Mutex<Vec<Asked>>>,
}

impl Site {
    /// `answer` gets a path.
    pub async fn start(host: &str, answer: impl Fn(&str) -> Response + Clone + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind((host, 0)).await.unwrap();
        let site = Self { address: listener.local_addr().unwrap(), asked: Arc::default() };
        let asked = site.asked.clone();
        let router = Router::new().fallback(async move |request: Request| {
            let token = request.headers().get("x-token").map(|token| token.to_str().unwrap().to_owned());
            asked.lock().push((request.uri().path().into(), token));
            answer(request.uri().path())
        });
        tokio::spawn(async { axum::serve(listener, router).await });
        site
    }

    /// One page at every path.
    pub async fn of(body: &str) -> Self {
        let body = body.to_owned();
        Self::start(OPEN, move |_| page(&body)).await
    }

    pub fn view(&self, path: &str) -> PageView {
        let (url, viewport) = (format!("http://{}{path}", self.address), Size::new(400, 300));
        PageView { url, viewport, selector: None, dismisses_banners: true, is_whole: false }
    }

    pub fn was_asked(&self, path: &str) -> bool {
        self.asked.lock().iter().any(|(asked, _)| asked == path)
    }
}

pub fn page(body: &str) -> Response {
    Html(format!("<!doctype html><meta charset=utf-8><body style='margin:0;background:green'>{body}")).into_response()
}

pub fn browser() -> Browser {
    Browser { chromium: std::env::var_os("CHROMIUM").map(Into::into), time: Duration::from_secs(240) }
}

/// Passes these addresses. It looks up no name, so nothing can leave the machine.
pub async fn only(allowed: &[&str], host: String, port: u16) -> Result<Vec<SocketAddr>, String> {
    let address = host.parse::<IpAddr>().ok().filter(|_| allowed.contains(&&*host));
    address.map(|address| vec![(address, port).into()]).ok_or_else(|| "It is off limits.".into())
}

pub async fn shoot(view: &PageView) -> Result<RgbImage, String> {
    let file = browser().snapshot(view, &Headers::new(), |host, port| only(&[OPEN], host, port)).await;
    Ok(image::load_from_memory(&file.map_err(|failure| failure.to_string())?).unwrap().into_rgb8())
}
