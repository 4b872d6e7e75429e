//! The QR code widget's config.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Look, WidgetConfig, cells};
use crate::{Color, Fault, data::Data};

/// A QR code with the margin that scanners need, and perhaps a caption.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Qr {
    /// What a scan gives, such as an address: at most 1,000 bytes. The shorter it is, the further away it scans.
    #[schemars(title = "Content", length(max = Qr::MAX_BYTES))]
    #[serde(default)]
    pub content: String,
    /// The key of a data source, perhaps with a path. A single value, a table's first row or a feed's newest link
    /// replaces `content`.
    #[schemars(title = "Source", length(max = 300))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The source's column or field, in any letter case. Left out, `link`, `url` or the first.
    #[schemars(title = "Column", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    /// Words beneath the code, or beside it in a wide frame.
    #[schemars(title = "Caption", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caption: Option<String>,
    /// A dark CSS colour for the code's squares.
    #[schemars(title = "Code colour")]
    #[serde(default = "black")]
    pub code_color: Color,
    /// A light CSS colour between and around them.
    #[schemars(title = "Code background")]
    #[serde(default = "white")]
    pub code_background_color: Color,
    /// Font and colours.
    #[serde(flatten)]
    pub look: Look,
}

fn black() -> Color {
    Color::BLACK
}

fn white() -> Color {
    Color::WHITE
}

impl Qr {
    /// A code of more has squares too fine to scan from a screen.
    pub const MAX_BYTES: usize = 1000;

    /// A code with every other field at its default.
    pub fn plain(content: &str) -> Self {
        serde_json::from_value(json!({ "content": content })).expect("no field is required")
    }

    /// Why the content makes no code, if it is too long.
    pub fn excess(&self) -> Option<String> {
        let (bytes, most) = (self.content.len(), Self::MAX_BYTES);
        (bytes > most).then(|| format!("The content takes {bytes} bytes, and a QR code here holds {most}."))
    }
}

impl WidgetConfig for Qr {
    const NAME: &'static str = "QR code";
    const APP_ID: &'static str = "qr";

    fn variants() -> Vec<(&'static str, Value)> {
        vec![
            ("With a caption", json!({ "content": "https://example.com/menu", "caption": "Scan for the menu" })),
            (
                "Guest Wi-Fi",
                json!({ "content": "WIFI:T:WPA;S:Guests;P:welcome-in;;", "caption": "Join our Wi-Fi",
                "codeColor": "#0f172a", "backgroundColor": "#0f172a", "cornerRadius": 24 }),
            ),
        ]
    }

    fn look(&self) -> Option<&Look> {
        Some(&self.look)
    }

    fn source(&self) -> Option<&str> {
        self.source.as_deref()
    }

    fn fault(&self) -> Option<Fault> {
        let fault =
            |pointer: &str, message, hint: &str| Some(Fault { pointer: pointer.into(), message, hint: hint.into() });
        if let Some(message) = self.excess() {
            return fault("/content", message, "Put it on a web page, and use that page's address.");
        }
        if self.content.is_empty() && self.source.is_none() {
            return fault(
                "/content",
                "The code has no content.".into(),
                "Add `content`, such as an address, or a `source`.",
            );
        }
        let paper = self.code_background_color.over(Color::WHITE);
        let contrast = self.code_color.over(paper).contrast(paper);
        if contrast < 3.0 {
            let message = format!("The code's colours have a contrast of {contrast:.1}:1, and scanners need 3:1.");
            return fault("/codeColor", message, "Use a dark `codeColor` on a light `codeBackgroundColor`.");
        }
        None
    }

    fn fill(&mut self, data: &Data) -> Result<(), String> {
        let first = |table: &crate::data::Table| {
            let column = table.named_or(self.column.as_deref(), &["link", "url"])?;
            let column = column.or(table.columns.first().map(String::as_str));
            Ok::<_, String>(table.rows.iter().find_map(|row| cells::text_in(row, column, usize::MAX)))
        };
        let content = match data {
            Data::Stories(stories) => stories.iter().find_map(|story| story.link.clone()),
            Data::Json(Value::Object(fields)) => {
                first(&crate::data::Table { columns: fields.keys().cloned().collect(), rows: vec![fields.clone()] })?
            }
            Data::Json(Value::String(text)) => Some(text.clone()),
            Data::Json(Value::Number(number)) => Some(number.to_string()),
            Data::Json(Value::Null) => None,
            other => first(&*cells::table_of(other)?)?,
        };
        self.content = content.unwrap_or_default();
        self.excess().map_or(Ok(()), Err)
    }
}
