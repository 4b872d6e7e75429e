//! Starts Chromium with a throw-away profile and no way out, and leaves nothing of it behind.

use std::{
    env,
    fs::{self, File},
    path::Path,
    process::Stdio,
    sync::Once,
    time::Duration,
};

use anyhow::anyhow;
use tempfile::TempDir;
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

/// Chromium wants its pipes as descriptors 3 and 4, and ends when they close. So if this process is killed, the shell
/// still clears the profile away.
const LAUNCHER: &str = r#""$0" "$@" 3<&0 4>&1 </dev/null >/dev/null; rm -rf -- "$PROFILE""#;
/// Any other variable may hold a secret or name a proxy.
const INHERITED: [&str; 6] = ["PATH", "LANG", "LANGUAGE", "LC_ALL", "TZ", "FONTCONFIG_PATH"];
const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-pipe",
    "--no-startup-window",
    // What the browser asks for by itself goes to a proxy that cannot be found. The page has a context with a real one.
    "--proxy-server=socks5://nowhere.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    // These would send UDP, which goes round a proxy. The first two are one switch, for two kinds of build.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-features=AutofillServerCommunication,DialMediaRouteProvider,HttpsFirstBalancedModeAutoEnable,\
     HttpsFirstModeIncognito,HttpsUpgrades,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,Translate,\
     WebRtcHideLocalIpsWithMdns",
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-client-side-phishing-detection",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-extensions",
    "--disable-sync",
    "--no-default-browser-check",
    "--no-first-run",
    "--password-store=basic",
    "--deny-permission-prompts",
    "--mute-audio",
    // A player's GPU belongs to its screen.
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--force-color-profile=srgb",
    "--disable-lcd-text",
    "--hide-scrollbars",
    "--js-flags=--max-old-space-size=512",
];

/// Whether Chromium runs in its sandbox, which it refuses to do as root.
pub fn is_sandboxed() -> bool {
    #[cfg(unix)]
    return !rustix::process::geteuid().is_root();
    #[cfg(not(unix))]
    true
}

/// A running browser. Dropping it kills all of its processes.
pub struct Process {
    child: Child,
    log: tempfile::NamedTempFile,
    profile: TempDir,
}

impl Process {
    /// Gives the pipes to it and from it, too.
    pub fn start(program: &Path) -> anyhow::Result<(Self, (ChildStdin, ChildStdout))> {
        if !is_sandboxed() {
            static WARNING: Once = Once::new();
            WARNING.call_once(|| tracing::warn!("Chromium has no sandbox, since it runs as root; use another user"));
        }
        Self::spawn(program).map_err(|cause| anyhow!("Chromium cannot be started: {cause}."))
    }

    fn spawn(program: &Path) -> std::io::Result<(Self, (ChildStdin, ChildStdout))> {
        // Not in a data folder, as the path of the socket that Chromium makes there must be short.
        let profile = tempfile::Builder::new().prefix("placard-browser-").tempdir()?;
        let log = tempfile::NamedTempFile::new_in(&profile)?;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", LAUNCHER]).arg(program).args(FLAGS).args((!is_sandboxed()).then_some("--no-sandbox"));
        command.arg(format!("--user-data-dir={}", profile.path().join("data").display()));
        command.env_clear().envs(INHERITED.iter().filter_map(|name| Some((name, env::var_os(name)?))));
        command.envs(["HOME", "TMPDIR", "PROFILE"].map(|name| (name, profile.path())));
        #[cfg(unix)]
        command.process_group(0);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log.reopen()?).spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        Ok((Self { child, log, profile }, pipes))
    }

    /// For a browser that ended before its first answer, when it had been told of no page yet.
    pub fn why_it_did_not_start(&self) -> anyhow::Error {
        // By now the file may have no name left.
        let log = self.log.as_file().try_clone().and_then(|file: File| std::io::read_to_string(file));
        let log = log.unwrap_or_default();
        if log.to_lowercase().contains("sandbox") {
            return anyhow!(
                "Chromium cannot set up its sandbox. Install it (on Debian: apt install chromium-sandbox), or allow \
                 user namespaces."
            );
        }
        let last: String = log.lines().next_back().unwrap_or("it gave no reason").chars().take(200).collect();
        anyhow!("Chromium ended as it started: {}.", last.trim_end_matches('.'))
    }

    /// Ends it, and waits until its profile has gone.
    pub async fn end(mut self) {
        self.kill();
        drop(self.child.wait().await);
        // A process that is dying may yet write one more file.
        for _ in 0..20 {
            let profile = self.profile.path().to_owned();
            if tokio::task::spawn_blocking(move || fs::remove_dir_all(&profile).is_ok() || !profile.exists())
                .await
                .unwrap_or(true)
            {
                break;
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    /// Once the child has been waited for it has no id, so no group that has taken its number is hit.
    fn kill(&mut self) {
        #[cfg(unix)]
        if let Some(group) = self.child.id().and_then(|id| rustix::process::Pid::from_raw(id.cast_signed())) {
            _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}
