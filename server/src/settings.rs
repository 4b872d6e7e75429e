//! What an operator can set on `placard serve`.

use std::{
    net::{IpAddr, SocketAddr},
    num::NonZeroU32,
    path::PathBuf,
    time::Duration,
};

use clap::{Args, Parser};
use ipnet::IpNet;
use placard_scene::MediaKind;
use url::Url;

use crate::mail::MailSettings;

/// The options of a server.
#[derive(Clone, Debug, Parser)]
pub struct Settings {
    /// The folder for the database and files [default: `placard` in your user's data folder]
    #[arg(long, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// The address to listen on; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "0.0.0.0:8080")]
    pub listen: SocketAddr,
    /// The address at which screens and assistants reach the server [default: this machine's on the LAN]
    #[arg(long, value_name = "URL", value_parser = web_address)]
    pub public_url: Option<Url>,
    /// A reverse proxy whose X-Forwarded-For header is believed; may be given more than once
    #[arg(long, value_name = "CIDR", value_delimiter = ',', value_parser = network)]
    pub trusted_proxy: Vec<IpNet>,
    /// Add example scenes and a web display that shows one
    #[arg(long)]
    pub demo: bool,
    /// A private range, such as 10.0.0.0/8, from which files may be fetched and to which webhooks may go; repeat it for more
    #[arg(long, value_name = "CIDR", value_delimiter = ',')]
    pub allow_fetch: Vec<IpNet>,
    /// A PEM file of certificate authorities that fetches and webhooks trust, beside the system's
    #[arg(long, value_name = "FILE")]
    pub trust_authority: Option<PathBuf>,
    /// The Chromium that takes snapshots of web pages [default: the one on PATH]
    #[arg(long, value_name = "FILE")]
    pub chromium: Option<PathBuf>,
    /// The forecast address of Open-Meteo, or of your own copy of it; it may carry an `apikey`
    #[arg(long, value_name = "URL", default_value = "https://api.open-meteo.com/v1/forecast")]
    pub weather_url: Url,
    /// The origin of a page or app, such as https://chat.example.org, that may call MCP; repeat it for more
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',')]
    pub allow_origin: Vec<String>,
    /// The `placard` program that converts uploads, for a server that runs inside another [default: this one]
    #[arg(long, value_name = "FILE", hide = true)]
    pub intake_program: Option<PathBuf>,
    /// When alerts open, and when they are told.
    #[command(flatten, next_help_heading = "Alerts")]
    pub alerting: Alerting,
    /// How notifications are sent by email.
    #[command(flatten, next_help_heading = "Email")]
    pub mail: MailSettings,
    /// Past one of these, a request is refused at once.
    #[command(flatten, next_help_heading = "Limits")]
    pub limits: Limits,
}

/// The timing of alerts and notifications.
#[derive(Clone, Copy, Debug, Args)]
pub struct Alerting {
    /// How long a condition must last before it is an alert
    #[arg(long, value_name = "SECONDS", default_value = "120")]
    pub alert_after_seconds: NonZeroU32,
    /// How long a notification waits for more alerts to join it [default: half of --alert-after-seconds]
    #[arg(long, value_name = "SECONDS")]
    pub alert_gather_seconds: Option<u32>,
    /// How long an alert must stay closed before that is told [default: twice --alert-after-seconds]
    #[arg(long, value_name = "SECONDS")]
    pub alert_calm_seconds: Option<u32>,
}

impl Alerting {
    pub(crate) fn patience(self) -> Duration {
        Duration::from_secs(self.alert_after_seconds.get().into())
    }

    pub(crate) fn lull(self) -> Duration {
        self.alert_gather_seconds.map_or(self.patience() / 2, |seconds| Duration::from_secs(seconds.into()))
    }

    pub(crate) fn calm(self) -> Duration {
        self.alert_calm_seconds.map_or(self.patience() * 2, |seconds| Duration::from_secs(seconds.into()))
    }

    /// The time from one look for alerts to the next.
    pub(crate) fn pause(self) -> Duration {
        (self.patience() / 2).min(Duration::from_secs(15))
    }
}

/// The limits of a server.
#[derive(Clone, Debug, Args)]
pub struct Limits {
    /// The most displays that an organization may have [default: no limit]
    #[arg(long, value_name = "N")]
    pub seats: Option<u32>,
    /// The largest JSON request
    #[arg(long, value_name = "BYTES", default_value_t = 4 << 20)]
    pub max_request_bytes: usize,
    /// The largest upload
    #[arg(long, value_name = "BYTES", default_value_t = 4 << 30)]
    pub max_upload_bytes: u64,
    /// The largest file from a URL
    #[arg(long, value_name = "BYTES", default_value_t = 500_000_000)]
    pub max_import_bytes: u64,
    /// The largest file or table of a data source
    #[arg(long, value_name = "BYTES", default_value_t = 10_000_000)]
    pub max_data_bytes: u64,
    /// The most rows in a data source's spreadsheet
    #[arg(long, value_name = "N", default_value_t = 20_000)]
    pub max_data_rows: usize,
    /// The longest that fetching a data source may take
    #[arg(long, value_name = "SECONDS", default_value_t = 25)]
    pub max_data_seconds: u64,
    /// The most pages in a document
    #[arg(long, value_name = "N", default_value_t = placard_media::intake::Limits::default().max_pages)]
    pub max_pages: u32,
    /// The most memory for each program that converts an upload
    #[arg(long, value_name = "BYTES", default_value_t = 4 << 30)]
    pub max_conversion_bytes: u64,
    /// The longest that converting a video may take
    #[arg(long, value_name = "SECONDS", default_value_t = 6 * 3600)]
    pub max_video_conversion_seconds: u64,
    /// The longest that converting any other file may take
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    pub max_conversion_seconds: u64,
    /// The longest that a snapshot of a web page may take
    #[arg(long, value_name = "SECONDS", default_value_t = placard_browser::Browser::SECONDS)]
    pub max_snapshot_seconds: u64,
    /// The largest picture
    #[arg(long, value_name = "N", default_value_t = 250)]
    pub max_megapixels: u32,
    /// The most widgets in a scene
    #[arg(long, value_name = "N", default_value_t = placard_scene::Limits::default().widgets)]
    pub max_widgets: usize,
    /// The longest side of a canvas or a preview
    #[arg(long, value_name = "PIXELS", default_value_t = placard_scene::Limits::default().canvas_side)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=32768))]
    pub max_canvas_side: u32,
    /// The most text in a tool result; a longer list is cut at a row
    #[arg(long, value_name = "BYTES", default_value_t = 40_000)]
    pub max_tool_result_bytes: usize,
    /// The longest that a tool may run
    #[arg(long, value_name = "SECONDS", default_value_t = 50)]
    pub max_tool_seconds: u64,
    /// The most MCP sessions of one credential; a further one ends the longest unused
    #[arg(long, value_name = "N", default_value = "1000")]
    pub max_mcp_sessions: NonZeroU32,
    /// Requests a minute for one credential
    #[arg(long, value_name = "N", default_value = "1200")]
    pub credential_rate: NonZeroU32,
    /// Requests a minute for one organization
    #[arg(long, value_name = "N", default_value = "6000")]
    pub organization_rate: NonZeroU32,
    /// Further requests a minute for one credential to list, to start, and to end emergencies
    #[arg(long, value_name = "N", default_value = "120")]
    pub emergency_rate: NonZeroU32,
    /// For how long plays, outages and screens' power history are kept
    #[arg(long, value_name = "DAYS", default_value_t = 400, value_parser = clap::value_parser!(u32).range(1..=3660))]
    pub keep_report_days: u32,
    /// For how long plays are also kept by the hour
    #[arg(long, value_name = "DAYS", default_value_t = 35, value_parser = clap::value_parser!(u32).range(2..=3660))]
    pub keep_hourly_days: u32,
    /// Memory for decoded and scaled pictures
    #[arg(long, value_name = "BYTES", default_value_t = 384 << 20)]
    pub picture_cache_bytes: u64,
}

impl Limits {
    pub(crate) fn max_pixels(&self) -> u64 {
        u64::from(self.max_megapixels) * 1_000_000
    }

    pub(crate) fn conversion_time(&self, kind: Option<MediaKind>) -> Duration {
        let is_video = kind == Some(MediaKind::Video);
        Duration::from_secs(if is_video { self.max_video_conversion_seconds } else { self.max_conversion_seconds })
    }

    pub(crate) fn scene(&self) -> placard_scene::Limits {
        placard_scene::Limits { widgets: self.max_widgets, canvas_side: self.max_canvas_side }
    }
}

fn network(text: &str) -> Result<IpNet, &'static str> {
    let single = |_| text.trim().parse::<IpAddr>().map(IpNet::from);
    text.trim().parse().or_else(single).map_err(|_| "give an address or a network, such as 127.0.0.1 or 10.0.0.0/8")
}

fn web_address(text: &str) -> Result<Url, &'static str> {
    let is_plain = |url: &Url| matches!(url.scheme(), "http" | "https") && url.query().or(url.fragment()).is_none();
    text.parse()
        .ok()
        .filter(is_plain)
        .ok_or("give an address such as https://signs.example.org or http://10.0.0.5:8080")
}
