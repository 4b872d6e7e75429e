//! Bindings: `{{menu.Latte.price | number:2}}` in a text, and `source` in a widget.
//!
//! [`bind`] puts plain values in their place, for one display. Only `{{now.*}}` stays, for [`expand_now`].

mod format;
mod lookup;
mod now;
mod resolve;
mod syntax;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

pub use now::{Tick, expand_now};
use resolve::Resolver;
use serde::Deserialize;
use serde_json::{Value, json};
use syntax::{Binding, Path, Piece, Word, pieces};

use crate::{Document, Finding, FindingType, Locale, Zone, data::Data, nearest, widgets::Config};

/// The roots that no source can have for its key.
pub const RESERVED_KEYS: [&str; 4] = ["now", "display", "location", "brand"];
const MAX_BINDINGS: usize = 2000;
/// As long as a text widget's content may be.
const MAX_TEXT_BYTES: usize = 20_000;

/// What exists outside a document.
pub trait World {
    /// The values of the source with this key, if there is one.
    fn source(&mut self, key: &str) -> Result<Option<Arc<Data>>, Miss>;
    /// The keys to suggest.
    fn keys(&mut self) -> Vec<String>;
    /// What shows the document.
    fn screen(&mut self) -> Screen<'_>;
}

/// What a document is bound for.
pub enum Screen<'a> {
    /// A display, with its values by names such as `location.externalId`.
    Known(&'a BTreeMap<String, String>),
    /// A preview for no display. Samples stand in for its values, and the first row for the one that they choose.
    Any,
    /// A local file.
    Local,
}

/// The world of a local file, which has no sources.
pub struct Serverless;

/// Why a binding comes to nothing.
#[derive(Clone, Debug)]
pub struct Miss {
    cause: String,
    hint: String,
}

/// What a document's bindings read.
#[derive(Debug, Default, PartialEq)]
pub struct Needs {
    /// The keys of sources. One that depends on the display is given by its start and a `*`.
    pub keys: BTreeSet<String>,
    /// Whether it may read `location.*`.
    pub location: bool,
}

impl World for Serverless {
    fn source(&mut self, _: &str) -> Result<Option<Arc<Data>>, Miss> {
        Err(Miss::serverless())
    }

    fn keys(&mut self) -> Vec<String> {
        Vec::new()
    }

    fn screen(&mut self) -> Screen<'_> {
        Screen::Local
    }
}

impl Miss {
    /// `cause` is part of a sentence, and `hint` a whole one.
    pub fn new(cause: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { cause: cause.into(), hint: hint.into() }
    }

    fn empty() -> Self {
        Self::new("its value is empty", "If that may be, add a default, as in | default:\"\".")
    }

    fn serverless() -> Self {
        Self::new("sources, displays and locations exist only on a server", "Add a default, as in | default:3.50.")
    }
}

/// A name as a source's key: in lower case, with a hyphen for all that is no letter, digit or underscore.
pub fn key_of(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}

/// Whether a document has a binding or an app's widget. One without is the same on every display at every time.
pub fn is_live(document: &Document) -> bool {
    let is_bound = |config: &Config| matches!(config, Config::Text(text) if text.content.contains("{{"));
    document.widgets.iter().any(|widget| is_bound(&widget.config) || is_app(&widget.config))
}

fn is_app(config: &Config) -> bool {
    use Config::{Document, Graphic, Image, Playlist, Shape, Text, Video};
    !matches!(config, Text(_) | Image(_) | Video(_) | Shape(_) | Graphic(_) | Document(_) | Playlist(_))
}

/// The sources and places that a document reads.
pub fn needs(document: &Document) -> Needs {
    let mut needs = Needs::default();
    let mut note = |written: &str, path: &Path<'_>| {
        needs.location |= written.to_lowercase().contains("location");
        match path.root {
            _ if resolve::is_place(path) || path.is_in("now") => {}
            Word::Quoted(_) if path.steps.is_empty() => {}
            Word::Bare(root) if root.contains("{{") => drop(needs.keys.insert(resolve::key_start(root) + "*")),
            root => drop(needs.keys.insert(key_of(root.text()))),
        }
    };
    for config in document.widgets.iter().map(|widget| &widget.config) {
        if let Some((source, Ok(path))) = config.source().map(|source| (source, source_path(source))) {
            note(source, &path);
        }
        each_text(&mut config.clone(), &mut |_, text| {
            for piece in pieces(text) {
                if let Piece::Bound(inner) = piece
                    && let Ok(binding) = Binding::parse(inner)
                {
                    note(inner, &binding.path);
                }
            }
        });
    }
    needs
}

/// Puts values in place of a document's bindings and fills its widgets from their sources. It reports each that comes
/// to nothing. The document takes the zone and locale only if it has none and still needs them, so that displays which
/// show the same get the same document.
pub fn bind(document: &mut Document, world: &mut dyn World, zone: &Zone, locale: &Locale) -> Vec<Finding> {
    let zone = document.time_zone.as_ref().unwrap_or(zone).clone();
    let locale = document.locale.as_ref().unwrap_or(locale).clone();
    let mut binder = Binder { resolver: Resolver { world, locale, zone }, count: 0, misses: Vec::new() };
    let mut findings = Vec::new();
    for (index, widget) in document.widgets.iter_mut().enumerate() {
        binder.config(&mut widget.config);
        let r#type = FindingType::BindingUnresolved;
        findings.extend(binder.misses.drain(..).map(|(field, subject, Miss { cause, hint })| Finding {
            severity: r#type.severity(),
            r#type,
            message: format!("{subject} comes to nothing: {}.", cause.trim_end_matches('.')),
            hint,
            widget_id: widget.id.clone(),
            path: format!("/widgets/{index}/config{field}"),
            field: Some(field),
        }));
    }
    if is_live(document) {
        (document.time_zone, document.locale) = (Some(binder.resolver.zone), Some(binder.resolver.locale));
    }
    findings
}

struct Binder<'a> {
    resolver: Resolver<'a>,
    count: usize,
    /// Each with its field, and with the binding as it was written.
    misses: Vec<(String, String, Miss)>,
}

impl Binder<'_> {
    fn config(&mut self, config: &mut Config) {
        let is_text = matches!(config, Config::Text(_));
        let mut is_sound = each_text(config, &mut |field, text| *text = self.expand(field, text, is_text));
        if !is_sound {
            let miss = Miss::new("a value does not suit its field", "Bind that field to a value of its kind.");
            self.misses.push((String::new(), "The widget".into(), miss));
        }
        if let Some(source) = config.source().map(str::to_owned)
            && let Err(miss) = self.fill(config, &source)
        {
            self.misses.push(("/source".into(), format!("The source {}", excerpt(&source)), miss));
            // What was written into it is an example, and an example's prices must not pass for the real ones.
            is_sound &= matches!(self.resolver.world.screen(), Screen::Local);
        }
        if let Config::Celebrations(celebrations) = config
            && let Err(cause) = celebrations.order_in(&self.resolver.locale)
        {
            let miss = Miss::new(cause, "Dates such as 14 March or 2015-03-14 are clear everywhere.");
            self.misses.push(("/dateOrder".into(), "The list of celebrations".into(), miss));
            is_sound = false;
        }
        if !is_sound {
            let blank = json!({ "widgetType": "text", "config": { "content": "" } });
            *config = Config::deserialize(blank).expect("it is a text widget");
        }
    }

    fn fill(&mut self, config: &mut Config, source: &str) -> Result<(), Miss> {
        let data = self.resolver.data(&source_path(source)?)?;
        let hint = "Compare the widget's fields with what get_data_source shows.";
        config.fill(&data).map_err(|cause| Miss::new(cause, hint))?;
        each_text(config, &mut |_, text| {
            let value = std::mem::take(text);
            syntax::push_plain(text, &value);
        });
        Ok(())
    }

    fn expand(&mut self, field: &str, text: &str, keeps_time: bool) -> String {
        let mut whole = String::new();
        for piece in pieces(text) {
            let inner = match piece {
                Piece::Bound(inner) => inner,
                Piece::Plain(text) => {
                    syntax::push_plain(&mut whole, text);
                    continue;
                }
            };
            match self.value(inner, keeps_time) {
                Ok(Some(value)) => {
                    let room = MAX_TEXT_BYTES.saturating_sub(whole.len());
                    syntax::push_plain(&mut whole, &value[..value.floor_char_boundary(room)]);
                }
                Ok(None) => syntax::push_bound(&mut whole, inner),
                Err(_) if self.count > MAX_BINDINGS + 1 => {}
                Err(miss) => self.misses.push((field.into(), format!("The binding {}", excerpt(inner.trim())), miss)),
            }
        }
        whole
    }

    /// `None` for one that is left for the painter.
    fn value(&mut self, inner: &str, keeps_time: bool) -> Result<Option<String>, Miss> {
        self.count += 1;
        if self.count > MAX_BINDINGS {
            let cause = format!("the scene is past the limit of {MAX_BINDINGS} bindings");
            return Err(Miss::new(cause, "Show many rows with a table widget."));
        }
        let binding = Binding::parse(inner)?;
        match binding.path.is_in("now") {
            true if keeps_time => now::style(&binding).map(|_| None),
            true => Err(Miss::new("only a text widget keeps the time", "Put it in a text, clock or date widget.")),
            false => self.resolver.text(&binding).or_else(|miss| binding.default.map(Into::into).ok_or(miss)).map(Some),
        }
    }
}

/// A `source` may be written as a binding is.
fn source_path(source: &str) -> Result<Path<'_>, Miss> {
    let inner = match pieces(source.trim())[..] {
        [Piece::Plain(""), Piece::Bound(inner), Piece::Plain("")] => Path::parse(inner).ok(),
        _ => None,
    };
    inner.filter(|path| !resolve::is_place(path)).map_or_else(|| Path::parse(source), Ok)
}

/// Lets each text of a config that has `{{` in it be changed, and tells whether the config can hold the result.
fn each_text(config: &mut Config, change: &mut dyn FnMut(&str, &mut String)) -> bool {
    fn walk(value: &mut Value, field: &str, change: &mut dyn FnMut(&str, &mut String)) -> bool {
        let within =
            |found, (name, value): (String, &mut Value)| walk(value, &format!("{field}/{name}"), change) | found;
        match value {
            Value::String(text) if text.contains("{{") && field != "/source" => {
                change(field, text);
                true
            }
            Value::Array(items) => (0..).map(|index: u32| index.to_string()).zip(items).fold(false, within),
            Value::Object(fields) => fields.iter_mut().map(|(name, value)| (name.clone(), value)).fold(false, within),
            _ => false,
        }
    }
    match config {
        Config::Text(text) if text.content.contains("{{") => change("/content", &mut text.content),
        _ if is_app(config) => {
            let mut written = json!(config);
            if walk(&mut written["config"], "", change) {
                return Config::deserialize(written).map(|changed| *config = changed).is_ok();
            }
        }
        _ => {}
    }
    true
}

fn excerpt(text: &str) -> String {
    let end = text.floor_char_boundary(80);
    format!("\"{}{}\"", &text[..end], if end < text.len() { "…" } else { "" })
}

/// The nearest of some names, else the first few.
fn one_of<'a>(wrong: &str, names: impl Iterator<Item = &'a str> + Clone) -> String {
    match (nearest(wrong, names.clone()), names.take(12).map(excerpt).collect::<Vec<_>>()) {
        (Some(right), _) => format!("Did you mean {}?", excerpt(right)),
        (None, few) if few.is_empty() => "Give the source some values.".into(),
        (None, few) => format!("There are {}.", few.join(", ")),
    }
}
