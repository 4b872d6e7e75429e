//! The player's own notices, as ordinary scenes.

use placard_program::checkin::Pairing;
use placard_scene::{Document, Rect, Size};
use serde_json::{Value, json};
use url::Url;

pub(super) const NIGHT: &str = "#0b1120";
pub(super) const BRIGHT: &str = "#f8fafc";
const PLAIN: &str = "#cbd5e1";
const QUIET: &str = "#94a3b8";
pub(super) const ACCENT: &str = "#fbbf24";

/// A notice.
#[derive(Clone, Debug, PartialEq)]
pub enum Card {
    /// The server at this address has not answered, and nothing is cached.
    Connecting(String),
    /// The screen belongs to no display.
    Pairing(Pairing),
    /// There is nothing that can be shown. Passers-by are not told why.
    Standby,
    /// A band for the bottom of an emergency, which the server last confirmed at this local time.
    Unconfirmed(String),
}

impl Card {
    /// The card for a server that has not answered.
    pub fn connecting(server: &Url) -> Self {
        Self::Connecting(address(server))
    }

    /// An id that differs between cards that look different.
    pub fn name(&self) -> String {
        match self {
            Self::Connecting(_) => "card:connecting".into(),
            Self::Pairing(pairing) => format!("card:pairing:{}", pairing.code),
            Self::Standby => "card:standby".into(),
            Self::Unconfirmed(time) => format!("card:unconfirmed:{time}"),
        }
    }

    /// The scene for a screen of this shape.
    pub(super) fn scene(&self, screen: Size) -> Document {
        let mut sheet = Sheet::new(screen);
        match self {
            Self::Connecting(address) => {
                sheet.brand(-190.0, -480.0, "center");
                sheet.text(
                    [-480.0, -120.0, 960.0, 110.0],
                    "Connecting to the server",
                    style(72, 600, BRIGHT, "center"),
                );
                sheet.text([-480.0, 10.0, 960.0, 60.0], address, style(42, 500, PLAIN, "center"));
                let hint = "If this stays, check the network and the address.";
                sheet.text([-480.0, 140.0, 960.0, 50.0], hint, style(30, 400, QUIET, "center"));
            }
            Self::Pairing(pairing) => sheet.pairing(pairing),
            Self::Standby => sheet.brand(-24.0, -480.0, "center"),
            Self::Unconfirmed(time) => {
                let size = (screen.height * 2 / 3).min(screen.width / 30).max(1);
                sheet = Sheet { canvas: screen, widgets: Vec::new() };
                let Rect { w, h, .. } = screen.rect();
                let words = format!("No connection. Last confirmed {time}");
                sheet.text([-w / 2.0, -h / 2.0, w, h], &words, style(size, 600, BRIGHT, "center"));
            }
        }
        super::own_scene(sheet.canvas, NIGHT, sheet.widgets)
    }
}

/// A canvas of the screen's own shape that holds 1920 by 1080, or that upright. Frames count from its middle.
struct Sheet {
    canvas: Size,
    widgets: Vec<Value>,
}

impl Sheet {
    fn new(screen: Size) -> Self {
        let (long, short) = (screen.width.max(screen.height), screen.width.min(screen.height));
        let canvas = screen.scaled((1920.0 / f64::from(long)).max(1080.0 / f64::from(short)));
        let config = json!({ "shape": "rect", "fill": { "from": "#1b2a4d", "to": NIGHT, "angle": 160 } });
        let widgets = vec![json!({ "widgetType": "shape", "frame": canvas.rect(), "config": config })];
        Self { canvas, widgets }
    }

    fn pairing(&mut self, Pairing { code, url }: &Pairing) {
        let is_wide = self.canvas.width >= self.canvas.height;
        let (x, y, align) = if is_wide { (-800.0, -310.0, "left") } else { (-480.0, -720.0, "center") };
        self.brand(y, x, align);
        self.text([x, y + 56.0, 960.0, 120.0], "Pair this screen", style(92, 600, BRIGHT, align));
        let pitch = 960.0 / code.chars().count().max(6) as f32;
        for (index, character) in code.chars().enumerate() {
            let tile = [x + pitch * index as f32 + if is_wide { 0.0 } else { 9.0 }, y + 228.0, pitch - 18.0, 196.0];
            self.add("shape", tile, json!({ "shape": "rect", "fill": "rgba(255,255,255,0.09)", "cornerRadius": 22 }));
            let mut lettering = style(140, 700, "white", "center");
            lettering["fontFamily"] = "JetBrains Mono".into();
            self.text(tile, &character.to_string(), lettering);
        }
        let advice = "Give this code to your assistant, or scan the\nQR code with a phone to see the next step.";
        self.text([x, y + 476.0, 960.0, 120.0], advice, style(40, 400, PLAIN, align));

        let (x, y) = if is_wide { (280.0, -300.0) } else { (-260.0, 50.0) };
        self.add("qr", [x, y, 520.0, 520.0], json!({ "content": url, "codeColor": NIGHT, "cornerRadius": 32 }));
        if let Ok(url) = url.parse::<Url>().and_then(|url| url.join("/")) {
            self.text([x - 60.0, y + 544.0, 640.0, 48.0], &address(&url), style(30, 500, QUIET, "center"));
        }
    }

    fn brand(&mut self, y: f32, x: f32, align: &str) {
        let mut lettering = style(30, 600, ACCENT, align);
        lettering["letterSpacing"] = 9.into();
        self.text([x, y, 960.0, 48.0], "PLACARD", lettering);
    }

    fn text(&mut self, frame: [f32; 4], content: &str, mut style: Value) {
        style["content"] = content.into();
        self.add("text", frame, style);
    }

    fn add(&mut self, widget_type: &str, [x, y, w, h]: [f32; 4], config: Value) {
        let middle = self.canvas.rect().center();
        let frame = Rect::new(x, y, w, h).translated(middle.0, middle.1);
        self.widgets.push(json!({ "widgetType": widget_type, "frame": frame, "config": config }));
    }
}

pub(super) fn style(size: u32, weight: u16, color: &str, align: &str) -> Value {
    json!({ "fontSize": size, "fontWeight": weight, "color": color, "align": align })
}

/// A URL as people say it: with no scheme, and never a password.
fn address(url: &Url) -> String {
    url[url::Position::BeforeHost..url::Position::AfterPath].trim_end_matches('/').into()
}
