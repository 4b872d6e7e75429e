//! Where the browser can go, and who gets to see a link's headers.

use std::{
    collections::BTreeSet,
    net::{SocketAddr, UdpSocket},
    sync::atomic::{AtomicBool, Ordering},
};

use axum::response::{IntoResponse, Redirect};
use parking_lot::Mutex;
use placard_browser::Headers;
use placard_program::PageView;

use crate::site::{CLOSED, GREEN, OPEN, Site, browser, only, page, shoot};

const WAYS: [&str; 10] =
    ["/image", "/style", "/script", "/frame", "/hop", "/fetch", "/beacon", "/socket", "/events", "/worker"];

/// A site that tries every way to another, and to a UDP port. Its `#done` appears when it has.
async fn prying(other: SocketAddr, udp: SocketAddr) -> PageView {
    let body = format!(
        "<img src=//{other}/image><link rel=stylesheet href=//{other}/style><script src=//{other}/script></script>
         <iframe src=//{other}/frame></iframe><img src=/away><script>
         const ended = it => new Promise(done => it.onerror = it.onmessage = done);
         navigator.sendBeacon('//{other}/beacon');
         const work = `fetch('http://{other}/worker').finally(() => postMessage(1))`;
         const peer = new RTCPeerConnection({{ iceServers: [{{ urls: 'stun:{udp}' }},
           {{ urls: 'turn:{udp}', username: 'a', credential: 'b' }}] }});
         peer.createDataChannel('a');
         Promise.allSettled([fetch('//{other}/fetch'), ended(new WebSocket('ws://{other}/socket')),
           ended(new EventSource('//{other}/events')), ended(new Worker(URL.createObjectURL(new Blob([work])))),
           new WebTransport('https://{udp}/').ready,
           peer.setLocalDescription().then(() => new Promise(done => setTimeout(done, 1000))),
         ]).then(() => document.body.insertAdjacentHTML('beforeend', '<p id=done>Done'))</script>"
    );
    let away = format!("http://{other}/hop");
    let answer = move |path: &str| if path == "/away" { Redirect::to(&away).into_response() } else { page(&body) };
    PageView { selector: Some("#done".into()), ..Site::start(OPEN, answer).await.view("/") }
}

#[tokio::test]
async fn every_way_out_of_a_page_passes_the_gate_and_the_browser_asks_for_nothing_itself() {
    let (other, udp) = (Site::start(CLOSED, |_| ().into_response()).await, UdpSocket::bind((CLOSED, 0)).unwrap());
    let (view, hosts) = (prying(other.address, udp.local_addr().unwrap()).await, Mutex::new(BTreeSet::new()));
    let gate = |host: String, port| {
        hosts.lock().insert(host.clone());
        only(&[OPEN], host, port)
    };
    browser().snapshot(&view, &Headers::new(), gate).await.unwrap();
    assert_eq!(*other.asked.lock(), []);
    assert_eq!(Vec::from_iter(hosts.into_inner()), [OPEN, CLOSED]);
    udp.set_nonblocking(true).unwrap();
    udp.recv(&mut [0; 2048]).unwrap_err();

    // The same page gets through by each of those ways once it may.
    browser().snapshot(&view, &Headers::new(), |host, port| only(&[OPEN, CLOSED], host, port)).await.unwrap();
    assert_eq!(WAYS.map(|way| (way, other.was_asked(way))), WAYS.map(|way| (way, true)));
}

#[tokio::test]
async fn a_page_cannot_lead_to_a_refused_address_or_show_a_file() {
    let (other, file) = (Site::start(CLOSED, |_| page("")).await, tempfile::Builder::new().suffix(".html").tempfile());
    let (away, file) = (other.view("/").url, file.unwrap());
    std::fs::write(&file, "<body style='background:blue'>").unwrap();
    let local = format!("file://{}", file.path().display());
    let as_link = PageView { url: local.clone(), ..other.view("/") };
    let site = Site::start(OPEN, move |path| match path {
        "/redirect" => Redirect::to(&away).into_response(),
        "/script" => page(&format!("<script>location = '{away}'</script>")),
        "/redirect-to-file" => Redirect::to(&local).into_response(),
        _ => page(&format!("<iframe src={local} style='border:0'></iframe><script>location = '{local}'</script>")),
    })
    .await;
    for (view, cause) in [
        (site.view("/redirect"), "127.0.0.2 cannot be loaded. It is off limits."),
        (site.view("/script"), "leads on to an address that cannot be loaded"),
        (site.view("/redirect-to-file"), "ERR_UNSAFE_REDIRECT"),
        (as_link, "Only http and https"),
    ] {
        let failure = shoot(&view).await.unwrap_err();
        assert!(failure.contains(cause), "{failure}");
    }
    assert!(shoot(&site.view("/framed-file")).await.unwrap().pixels().all(|pixel| pixel.0 == GREEN));
    assert_eq!(*other.asked.lock(), []);
}

#[tokio::test]
async fn only_the_gate_resolves_a_name_and_it_is_asked_for_each_connection() {
    let body = "<img src=/second>";
    let site = Site::start(OPEN, move |_| ([("connection", "close")], page(body)).into_response()).await;
    let (url, has_moved) = (format!("http://rebound.test:{}/", site.address.port()), AtomicBool::new(false));
    // The name leads to an address that is refused as soon as the page has been fetched.
    let gate = |host: String, port| {
        assert_eq!(host, "rebound.test");
        only(&[OPEN], if has_moved.swap(true, Ordering::Relaxed) { CLOSED } else { OPEN }.into(), port)
    };
    browser().snapshot(&PageView { url, ..site.view("/") }, &Headers::new(), gate).await.unwrap();
    assert_eq!((site.was_asked("/"), site.was_asked("/second")), (true, false));
}

#[tokio::test]
async fn headers_go_to_the_links_own_origin_and_follow_no_redirect_away_from_it() {
    let other = Site::of("").await;
    let (away, elsewhere) = (other.view("/hop").url, other.address);
    let body = format!(
        "<img src=/away><img src=//{elsewhere}/image><iframe src=//{elsewhere}/frame></iframe>
         <script>fetch('/data')</script>"
    );
    let site = Site::start(OPEN, move |path| match path {
        "/start" => Redirect::to("/").into_response(),
        "/away" => Redirect::to(&away).into_response(),
        _ => page(&body),
    })
    .await;
    let headers = Headers::from([("X-Token".into(), "sesame".into())]);
    browser().snapshot(&site.view("/start"), &headers, |host, port| only(&[OPEN], host, port)).await.unwrap();
    for path in ["/start", "/", "/away", "/data"] {
        assert!(site.asked.lock().contains(&(path.into(), Some("sesame".into()))), "{path}");
    }
    assert!(["/hop", "/image", "/frame"].iter().all(|path| other.was_asked(path)));
    assert!(other.asked.lock().iter().all(|(_, token)| token.is_none()));
}
