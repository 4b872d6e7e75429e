//! The command line.

use std::{path::PathBuf, time::Duration};

use anyhow::Context;
use clap::Parser;
use placard_program::Rotation;
use placard_render::RendererChoice;
use placard_scene::Size;
use url::Url;

use crate::device::{Cec, SYSTEMD_REBOOT};

/// Drives one screen: from a Placard server, or from local scenes and media.
#[derive(Debug, Parser)]
#[command(name = "placard-player", version)]
pub struct Options {
    /// A scene, picture, video or PDF, or a folder of them, to play in a loop with no server
    #[arg(value_name = "FILE|FOLDER")]
    pub path: Option<PathBuf>,
    /// The server's address, such as http://192.168.1.20:8080
    #[arg(long, value_name = "URL", value_parser = server)]
    pub server: Option<Url>,
    /// Where the pairing and the cache are kept [default: placard-player in the user's data folder]
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
    /// `auto` takes a real GPU where there is one, else the CPU; `gpu` also accepts a software adapter
    #[arg(long, value_name = "auto|gpu|cpu", default_value = "auto")]
    pub renderer: RendererChoice,
    /// Opens a window of this size, such as 1280x720, instead of filling the screen
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub windowed: Option<Size>,
    /// Turns the picture clockwise. A rotation set on the server wins
    #[arg(long, value_name = "0|90|180|270", default_value = "0")]
    pub rotate: Rotation,
    /// The name that this screen suggests for itself when it is paired
    #[arg(long)]
    pub name: Option<String>,
    /// The most that cached files may take on disk, in MiB
    #[arg(long, value_name = "N", default_value_t = 2048)]
    pub cache_mb: u64,
    /// The CEC device that switches the TV, such as /dev/cec1. `auto` takes the first with a TV on it
    #[arg(long, value_name = "auto|off|DEVICE", default_value = "auto")]
    pub cec: Cec,
    /// What the `reboot` command runs: a program and its arguments, with no shell
    #[arg(long, value_name = "COMMAND|off", default_value = SYSTEMD_REBOOT)]
    pub reboot_command: String,
    /// The Chromium that takes snapshots of web pages on this screen's network [default: the one on PATH]
    #[arg(long, value_name = "FILE")]
    pub chromium: Option<PathBuf>,
    /// How long each local scene, picture or page shows
    #[arg(long, value_name = "N", default_value = "10", value_parser = seconds)]
    pub seconds: Duration,
}

impl Options {
    /// The folder of `--state`, or its default.
    pub fn state_folder(&self) -> anyhow::Result<PathBuf> {
        let usual = || Some(dirs::data_local_dir()?.join("placard-player"));
        self.state.clone().or_else(usual).context("this user has no home folder; name one for the player with --state")
    }
}

/// The result ends in a slash, so that paths joined to it stay below a proxy's sub-path.
fn server(text: &str) -> Result<Url, &'static str> {
    let scheme = if text.contains("://") { "" } else { "http://" };
    let url = Url::parse(&format!("{scheme}{}/", text.trim().trim_end_matches('/'))).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https") && url.query().is_none() && url.fragment().is_none())
        .ok_or("a server's address looks like http://192.168.1.20:8080 or https://signs.example.com")
}

fn size(text: &str) -> Result<Size, &'static str> {
    let side = |digits: &str| digits.parse().ok().filter(|pixels| (1..=16_384).contains(pixels));
    text.split_once(['x', 'X'])
        .and_then(|(width, height)| Some(Size::new(side(width)?, side(height)?)))
        .ok_or("a size looks like 1280x720, with at most 16384 pixels a side")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.1..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("a file shows for 0.1 to 86400 seconds")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_keeps_its_sub_path_and_needs_no_scheme() {
        let joined = |text| server(text).unwrap().join("v1/x").unwrap().to_string();
        assert_eq!(joined("https://example.com/signs"), "https://example.com/signs/v1/x");
        assert_eq!(joined("https://example.com/signs/"), "https://example.com/signs/v1/x");
        assert_eq!(joined("localhost:8080"), "http://localhost:8080/v1/x");
        assert!(server("ftp://example.com").is_err());
    }

    #[test]
    fn sizes_and_durations_out_of_range_are_refused() {
        assert_eq!(size("854x480"), Ok(Size::new(854, 480)));
        assert!(["0x480", "854", "854x99999", "-1x5"].into_iter().all(|text| size(text).is_err()));
        assert_eq!(seconds("2.5"), Ok(Duration::from_millis(2500)));
        assert!(["0", "NaN", "9999999999999"].into_iter().all(|text| seconds(text).is_err()));
    }
}
