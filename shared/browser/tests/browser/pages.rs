//! What a snapshot shows, and what is said when there is none.

use std::{os::unix::fs::PermissionsExt, time::Duration};

use axum::{
    http::{StatusCode, header},
    response::IntoResponse,
};
use placard_browser::{Browser, Headers};
use placard_program::PageView;

use crate::site::{BLUE, GREEN, OPEN, Site, browser, only, page, shoot};

#[tokio::test]
async fn a_snapshot_is_of_the_window_one_late_element_or_the_whole_page_up_to_a_limit() {
    let site = Site::of(
        "<div style='height:30000px'></div><script>alert('Hello'); setTimeout(() => document.body.insertAdjacentHTML(\
         'beforeend', '<div id=chart style=\"position:absolute;left:20px;top:500px;width:120px;height:80px;\
         background:blue\">'), 1000)</script>",
    )
    .await;
    let window = shoot(&site.view("/")).await.unwrap();
    assert!(window.dimensions() == (400, 300) && window.pixels().all(|pixel| pixel.0 == GREEN));
    let chart = shoot(&PageView { selector: Some("#chart".into()), ..site.view("/") }).await.unwrap();
    assert!(chart.dimensions() == (120, 80) && chart.pixels().all(|pixel| pixel.0 == BLUE));
    let whole = shoot(&PageView { is_whole: true, ..site.view("/") }).await.unwrap();
    assert_eq!((whole.dimensions(), whole[(50, 550)].0, whole[(50, 16_000)].0), ((400, 16_384), BLUE, GREEN));
}

#[tokio::test]
async fn each_failure_names_its_cause() {
    let site = Site::start(OPEN, |path| match path {
        "/broken" => (StatusCode::SERVICE_UNAVAILABLE, page("Sorry")).into_response(),
        "/locked" => (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Basic realm=x")]).into_response(),
        "/leaving" => page("<script>location = '/broken'</script>"),
        "/file" => ([(header::CONTENT_DISPOSITION, "attachment")], "Text").into_response(),
        "/pdf" => ([(header::CONTENT_TYPE, "application/pdf")], "%PDF-1.4").into_response(),
        "/no-scripts" => ([(header::CONTENT_SECURITY_POLICY, "sandbox")], page("")).into_response(),
        _ => page("<p hidden>"),
    })
    .await;
    for (path, selector, cause) in [
        ("/broken", None, "HTTP 503"),
        ("/locked", None, "HTTP 401"),
        ("/leaving", None, "HTTP 503"),
        ("/file", None, "a file, not a page"),
        ("/pdf", None, "a file, not a page"),
        ("/no-scripts", Some("#none"), "Nothing on the page matches the selector \"#none\""),
        ("/", Some("p"), "is hidden"),
        ("/", Some("p[\"); ("), "is not a CSS selector"),
    ] {
        let failure = shoot(&PageView { selector: selector.map(Into::into), ..site.view(path) }).await.unwrap_err();
        assert!(failure.contains(cause), "{path} {selector:?}: {failure}");
    }
}

#[tokio::test]
async fn banners_are_declined_or_hidden_and_never_accepted_and_a_menu_of_cookies_stays() {
    let banner = |buttons: &str| {
        format!(
            "<div style='position:fixed;inset:0;z-index:5;background:#0008'></div>\
             <div style='position:fixed;inset:100px 0 0;z-index:6;background:blue'>We use cookies. {buttons}</div>"
        )
    };
    let accept = "<button onclick=\"fetch('/accepted')\">Accept all</button>";
    let decline = "<button onclick=\"fetch('/declined')\">Alle ablehnen</button>";
    for (buttons, declines) in [(format!("{accept}{decline}"), true), (accept.into(), false)] {
        let site = Site::of(&banner(&buttons)).await;
        assert!(shoot(&site.view("/")).await.unwrap().pixels().all(|pixel| pixel.0 == GREEN));
        assert_eq!((site.was_asked("/declined"), site.was_asked("/accepted")), (declines, false));
    }
    let (asking, menu) = (Site::of(&banner(accept)).await, Site::of(&banner("<button>Order</button>")).await);
    for view in [PageView { dismisses_banners: false, ..asking.view("/") }, menu.view("/")] {
        assert_eq!(shoot(&view).await.unwrap()[(200, 290)].0, BLUE);
    }
}

#[tokio::test]
async fn a_page_that_hangs_is_given_up_and_leaves_no_process_or_profile() {
    let (site, folder) = (Site::of("<script>for (;;);</script>").await, tempfile::tempdir().unwrap());
    let (wrapper, note) = (folder.path().join("chromium"), folder.path().join("profile"));
    let script = format!("#!/bin/sh\nprintf %s \"$HOME\" > {note:?}\nexec {:?} \"$@\"", browser().find().unwrap());
    std::fs::write(&wrapper, script).unwrap();
    std::fs::set_permissions(&wrapper, PermissionsExt::from_mode(0o755)).unwrap();
    let hasty = Browser { chromium: Some(wrapper), time: Duration::from_secs(12) };
    let failure = hasty.snapshot(&site.view("/"), &Headers::new(), |host, port| only(&[OPEN], host, port)).await;
    assert_eq!(failure.unwrap_err().to_string(), "The page took longer than the limit of 12 seconds.");

    let profile = std::fs::read_to_string(note).unwrap();
    let is_running = || {
        let lines =
            std::fs::read_dir("/proc").unwrap().flatten().flat_map(|it| std::fs::read(it.path().join("cmdline")));
        lines.into_iter().any(|line| String::from_utf8_lossy(&line).contains(&profile))
    };
    let ended = async {
        while is_running() {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), ended).await.unwrap();
    assert!(!std::fs::exists(profile).unwrap());
}

#[tokio::test]
async fn a_missing_or_broken_chromium_is_told() {
    let view = Site::of("").await.view("/");
    for (program, words) in [("/no/chromium", "apt install chromium"), ("false", "Chromium ended as it started")] {
        let browser = Browser { chromium: Some(program.into()), ..browser() };
        let failure = browser.snapshot(&view, &Headers::new(), |host, port| only(&[], host, port)).await.unwrap_err();
        assert!(failure.to_string().contains(words), "{failure}");
    }
}
