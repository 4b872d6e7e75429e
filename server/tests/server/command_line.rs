//! `placard serve`, the operator's commands, `placard render` and `placard validate`, as real programs.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::Path,
    process::{Output, Stdio},
};

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};

use crate::{
    api::{Api, each, text},
    app::PATIENCE,
    people::{PASSWORD, Person, path_of},
    samples::{self, BLUE, middle, showing},
    screen::Screen,
};

fn placard(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_placard"));
    command.current_dir(folder).args(arguments.split(' ')).kill_on_drop(true);
    command
}

async fn run(folder: &Path, arguments: &str) -> Output {
    tokio::time::timeout(PATIENCE, placard(folder, arguments).output()).await.unwrap().unwrap()
}

/// The words of a run that must have failed.
async fn refusal(folder: &Path, arguments: &str) -> String {
    let output = run(folder, arguments).await;
    assert!(matches!(output.status.code(), Some(1 | 2)), "{arguments}: {output:?}");
    String::from_utf8(output.stderr).unwrap()
}

/// A running `placard serve` whose data is in `data`.
struct Serving {
    child: Child,
    owner: Api,
    printed: Vec<String>,
}

impl Serving {
    async fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let (mut lines, mut printed) = (BufReader::new(child.stdout.take().unwrap()).lines(), Vec::<String>::new());
        while !printed.last().is_some_and(|line| line.contains("claude mcp add")) {
            printed.push(tokio::time::timeout(PATIENCE, lines.next_line()).await.unwrap().unwrap().unwrap());
        }
        let key = fs::read_to_string(command.as_std().get_current_dir().unwrap().join("data/owner.key")).unwrap();
        Self { owner: Api::new(printed[0].strip_prefix("Listening on ").unwrap(), key.trim()), child, printed }
    }

    async fn stop(mut self) {
        let kill = format!("kill -TERM {}", self.child.id().unwrap());
        assert!(Command::new("sh").args(["-c", &kill]).status().await.unwrap().success());
        assert!(self.child.wait().await.unwrap().success());
    }
}

const SERVE: &str = "serve --data data --listen 127.0.0.1:0";

#[tokio::test]
async fn the_first_start_makes_an_organization_and_a_private_key_that_both_last() {
    let folder = TempDir::new().unwrap();
    let mut first = Serving::start(placard(folder.path(), SERVE).env("TZ", "Asia/Tokyo")).await;
    let mode = |path: &str| fs::metadata(folder.path().join(path)).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("data"), mode("data/owner.key")), (0o700, 0o600));
    assert!(!first.printed.concat().contains(&first.owner.key));
    let me = first.owner.get("/v1/me").await.ok();
    assert!(me["organization"]["timeZone"] == "Asia/Tokyo" && text(&me["localTime"]).ends_with("+09:00"), "{me}");
    let scene = first.owner.draft("Menu", samples::plain("red")).await;
    assert!(refusal(folder.path(), SERVE).await.contains("another server is using the data folder"));
    let same_port = format!("serve --data other --listen {}", first.owner.url.trim_start_matches("http://"));
    assert!(refusal(folder.path(), &same_port).await.contains("cannot listen on"));
    first.child.kill().await.unwrap();

    let second = Serving::start(placard(folder.path(), SERVE).env("TZ", "UTC")).await;
    assert_eq!(second.owner.key, first.owner.key);
    assert_eq!(second.owner.get("/v1/me").await.ok()["organization"], me["organization"]);
    assert_eq!(each(&second.owner.get("/v1/scenes").await.ok()["items"], "id"), [&*scene]);
    second.stop().await;
}

#[tokio::test]
async fn each_start_prints_a_new_set_up_link_until_one_is_used() {
    let folder = TempDir::new().unwrap();
    let start = async || {
        let server = Serving::start(&mut placard(folder.path(), SERVE)).await;
        let link = server.printed.iter().find(|line| line.starts_with("Set-up link: http")).map(|line| path_of(line));
        (server, link)
    };
    let (first, old) = start().await;
    first.stop().await;
    let (second, new) = start().await;
    let (owner, old, new) = (Person::stranger(&second.owner, ""), old.unwrap(), new.unwrap());
    let fields = [("organization", "Museum"), ("name", "Olive"), ("email", "o@example.org"), ("password", PASSWORD)];
    for (link, status) in [(&old, 404), (&new, 303), (&new, 404)] {
        assert_eq!(owner.post(link, &fields).await.status, status);
    }
    let me = second.owner.get("/v1/me").await.ok();
    assert!(me["account"]["name"] == "Olive" && me["organization"]["name"] == "Museum", "{me}");
    second.stop().await;
    assert_eq!(start().await.1, None);
}

#[tokio::test]
async fn the_operator_adds_an_organization_and_resets_a_password_while_the_server_runs() {
    let folder = TempDir::new().unwrap();
    assert!(refusal(folder.path(), "organization list --data data").await.contains("name its folder with --data"));
    let server = Serving::start(&mut placard(folder.path(), SERVE)).await;
    let say = async |command: &str| {
        String::from_utf8(run(folder.path(), &format!("{command} --data data")).await.stdout).unwrap()
    };
    let created = say("organization create Library").await;
    assert!(created.contains(&format!("Set-up link: {}/setup/", server.owner.url)), "{created}");
    let id = created.split_whitespace().nth(1).unwrap();
    assert!(say("organization list").await.contains(&format!("{id}  Library  (not set up)")));
    let link = path_of(&say(&format!("organization setup-link {id}")).await);
    let owner = Person::stranger(&server.owner, "lee@example.org");
    assert_eq!(owner.page(&path_of(&created)).await.status, 404);
    owner.post(&link, &[("name", "Lee"), ("email", &owner.email), ("password", PASSWORD)]).await;
    assert!(owner.page("/").await.text().contains("<h1>Library</h1>"));
    assert_eq!(server.owner.get("/v1/accounts").await.ok()["total"], 1);
    assert!(refusal(folder.path(), &format!("organization setup-link {id} --data data")).await.contains("waits"));

    assert!(refusal(folder.path(), "reset-password no@example.org --data data").await.contains("Nobody signs in as"));
    let (link, lost) = (path_of(&say("reset-password LEE@example.org").await), Person::stranger(&server.owner, ""));
    assert!(lost.page(&link).await.status == 200 && owner.is_signed_in().await);
    for status in [303, 404] {
        assert_eq!(lost.post(&link, &[("password", "a new password")]).await.status, status);
    }
    assert!(lost.is_signed_in().await && !owner.is_signed_in().await);
    assert_eq!((owner.sign_in(PASSWORD).await.status, owner.sign_in("a new password").await.status), (400, 303));
    assert!(refusal(folder.path(), SERVE).await.contains("another server is using the data folder"));
    server.stop().await;
}

#[tokio::test]
async fn an_option_wins_over_a_variable_and_that_over_the_file() {
    let folder = TempDir::new().unwrap();
    let file =
        "data = 'data'\nlisten = '127.0.0.1:0'\npublic-url = 'http://file.example'\nseats = 0\nmax_request_bytes = 50";
    fs::write(folder.path().join("placard.toml"), file).unwrap();
    let variables = [("PLACARD_PUBLIC_URL", "http://variable.example"), ("PLACARD_MAX_REQUEST_BYTES", "60")];
    let arguments = "serve --config placard.toml --max-request-bytes 70";
    let server = Serving::start(placard(folder.path(), arguments).envs(variables)).await;

    assert!(server.printed.concat().contains("http://variable.example/mcp"));
    let create = async |name: &str| server.owner.post("/v1/web-displays", json!({ "name": name })).await;
    create("TV").await.problem(409, "no_seat_available");
    assert_eq!(create(&"x".repeat(80)).await.problem(413, "too_large")["limit"], 70);
    server.stop().await;

    fs::write(folder.path().join("placard.toml"), "seets = 1").unwrap();
    assert!(refusal(folder.path(), &format!("{SERVE} --config placard.toml")).await.contains("`seets`"));
    assert!(refusal(folder.path(), &format!("{SERVE} --public-url signs.example")).await.contains("https://"));
}

#[tokio::test]
async fn the_demo_is_added_once_and_its_link_keeps_working() {
    let folder = TempDir::new().unwrap();
    let mut counts = Vec::new();
    for _ in 0..2 {
        let server = Serving::start(&mut placard(folder.path(), &format!("{SERVE} --demo"))).await;
        let link = server.printed.iter().find_map(|line| line.strip_prefix("Connection URL: ")).unwrap();
        assert!(link.starts_with(&server.owner.url));
        assert!(Screen::browser(&server.owner, Some(link)).playing().await.0.starts_with("scn_"));
        let scenes = server.owner.get("/v1/scenes?published=true").await.ok();
        for id in each(&scenes["items"], "id") {
            assert_eq!(server.owner.get(&format!("/v1/scenes/{}", text(id))).await.ok()["openIssues"], json!([]));
        }
        counts.push(each(&scenes["items"], "id").len());
        server.stop().await;
    }
    assert!(counts[0] >= 4 && counts[0] == counts[1], "{counts:?}");
}

#[tokio::test]
async fn every_demo_scene_validates_with_no_finding() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../assets/demo");
    let names = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let scenes: Vec<_> = names.filter(|name| name.ends_with(".json")).collect();
    assert!(scenes.len() >= 4);
    for name in scenes {
        let output = run(&folder, &format!("validate {name}")).await;
        let validation: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!((validation, output.status.code()), (json!({ "valid": true, "findings": [] }), Some(0)), "{name}");
    }
}

#[tokio::test]
async fn render_draws_a_scene_file_with_the_picture_beside_it() {
    let folder = TempDir::new().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::create_dir(path("signs")).unwrap();
    fs::write(path("signs/blue.png"), samples::png(16, 9, BLUE)).unwrap();
    let mut document = showing("image", json!({ "mediaId": "blue.png" }));
    document["widgets"][0]["enter"] = json!({ "kind": "fade", "durationMs": 1000 });
    fs::write(path("signs/scene.json"), document.to_string()).unwrap();

    for (options, size, color) in [
        ("--renderer auto", (640, 360), BLUE),
        ("--renderer gpu --width 320", (320, 180), BLUE),
        ("--renderer cpu --at 0ms", (640, 360), [255; 3]),
    ] {
        let output = run(folder.path(), &format!("render signs/scene.json -o out.png {options}")).await;
        assert!(output.status.success(), "{options}: {output:?}");
        let picture = image::open(path("out.png")).unwrap().into_rgb8();
        assert_eq!((picture.dimensions(), middle(&picture)), (size, color), "{options}");
    }
    assert!(refusal(folder.path(), "render signs/scene.json -o out.png --width 9000").await.contains("8192"));
    assert!(refusal(folder.path(), "render signs/scene.json -o out.gif").await.contains(".png"));
}

#[tokio::test]
async fn a_file_that_is_wrong_fails_with_its_findings_and_draws_nothing() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("typo.json"), showing("text", json!({ "contnet": "Hi" })).to_string()).unwrap();
    fs::write(folder.path().join("cut.json"), "{\"canvas\": ").unwrap();
    let output = run(folder.path(), "validate typo.json").await;
    let validation: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &validation["valid"]), (Some(1), &json!(false)));
    assert!(each(&validation["findings"], "field").contains(&&json!("/contnet")), "{validation}");
    for (name, cause) in [("typo.json", "Did you mean `content`?"), ("cut.json", "line 1")] {
        assert!(refusal(folder.path(), &format!("render {name} -o out.png")).await.contains(cause), "{name}");
    }
    assert!(!folder.path().join("out.png").exists());
    assert!(refusal(folder.path(), "validate missing.json").await.contains("missing.json"));
}
