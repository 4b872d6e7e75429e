//! What one binding, or one widget's `source`, comes to on one display.

use std::sync::Arc;

use super::{
    Miss, Screen, World, excerpt, key_of,
    lookup::{self, Choice, Wanted},
    one_of,
    syntax::{Binding, Path, Piece, Word, pieces},
};
use crate::{Locale, Zone, data::Data};

/// The roots that are no source, and what stands in for their fields where no display is given.
const PLACES: [(&str, &[(&str, &str)]); 2] = [
    ("display", &[("name", "Display name"), ("id", "Display id"), ("tags", "Display tags"), ("timeZone", "UTC")]),
    ("location", &[("name", "Location name"), ("id", "Location id"), ("externalId", "0001"), ("parent", "Region")]),
];

pub(super) struct Resolver<'a> {
    pub world: &'a mut dyn World,
    pub locale: Locale,
    pub zone: Zone,
}

/// A value of the display's own, or what stands in for one.
struct Fact {
    text: String,
    is_sample: bool,
}

impl Resolver<'_> {
    pub fn text(&mut self, Binding { path, formats, .. }: &Binding<'_>) -> Result<String, Miss> {
        let text = match path.root {
            Word::Quoted(text) if path.steps.is_empty() => text.into(),
            _ if is_place(path) => self.fact(path)?.text,
            _ => lookup::text(&*self.source(path.root)?, &self.choices(path)?)?,
        };
        Ok(formats.iter().fold(text, |text, format| format.apply(text, &self.locale, &self.zone)))
    }

    pub fn data(&mut self, path: &Path<'_>) -> Result<Arc<Data>, Miss> {
        let data = self.source(path.root)?;
        if path.steps.is_empty() && !matches!(*data, Data::Json(_)) {
            return Ok(data);
        }
        lookup::part(&data, &self.choices(path)?).map(Arc::new)
    }

    fn source(&mut self, root: Word<'_>) -> Result<Arc<Data>, Miss> {
        let key = match self.wanted(root)? {
            Wanted::Written(name) | Wanted::Exactly(name) => key_of(&name),
            Wanted::Any => {
                let start = key_start(root.text());
                self.world.keys().into_iter().find(|key| key.starts_with(&start)).unwrap_or(start + "…")
            }
        };
        self.world.source(&key)?.ok_or_else(|| {
            let keys = self.world.keys();
            let roots = keys.iter().map(String::as_str).chain(["display", "location", "now"]);
            Miss::new(format!("there is no data source {}", excerpt(&key)), one_of(&key, roots))
        })
    }

    fn choices<'p>(&mut self, path: &Path<'p>) -> Result<Vec<Choice<'p>>, Miss> {
        path.steps.iter().map(|step| Ok(Choice { column: step.column, wanted: self.wanted(step.word)? })).collect()
    }

    fn wanted(&mut self, word: Word<'_>) -> Result<Wanted, Miss> {
        let parts = match word {
            Word::Quoted(text) => return Ok(Wanted::Exactly(text.into())),
            Word::Bare(text) if text.contains("{{") => pieces(text),
            Word::Bare(text) if Path::parse(text).is_ok_and(|path| is_place(&path) && !path.steps.is_empty()) => {
                vec![Piece::Bound(text)]
            }
            Word::Bare(text) => return Ok(Wanted::Written(text.into())),
        };
        let mut whole = String::new();
        for part in parts {
            match part {
                Piece::Plain(text) => whole += text,
                Piece::Bound(inner) => match self.fact(&Path::parse(inner)?)? {
                    Fact { is_sample: true, .. } => return Ok(Wanted::Any),
                    Fact { text, .. } => whole += &text,
                },
            }
        }
        Ok(Wanted::Exactly(whole))
    }

    fn fact(&mut self, path: &Path<'_>) -> Result<Fact, Miss> {
        let (root, fields) = PLACES.into_iter().find(|(root, _)| path.is_in(root)).ok_or_else(|| {
            Miss::new("only display.* and location.* can stand inside a path", "Write it as in shops[location.name].")
        })?;
        let names: Vec<_> = fields.iter().map(|(name, _)| *name).collect();
        let name = lookup::name_among(path.steps.first().map_or("name", |step| step.word.text()), &names)?;
        match self.world.screen() {
            Screen::Known(facts) => {
                let text = facts.get(&format!("{root}.{name}")).cloned().ok_or_else(|| {
                    Miss::new(format!("this display has no {root}.{name}"), "Give it one, or add a | default:….")
                })?;
                Ok(Fact { text, is_sample: false })
            }
            Screen::Any => {
                let sample = fields.iter().filter(|(own, _)| *own == name).map(|(_, sample)| *sample);
                Ok(Fact { text: sample.collect(), is_sample: true })
            }
            Screen::Local => Err(Miss::serverless()),
        }
    }
}

pub(super) fn is_place(path: &Path<'_>) -> bool {
    PLACES.iter().any(|(root, _)| path.is_in(root))
}

/// What every key begins with that a root such as `room-{{display.name}}` can come to.
pub(super) fn key_start(root: &str) -> String {
    let start = root.split("{{").next().unwrap_or_default();
    // With a letter after it, a closing hyphen is kept.
    let mut key = key_of(&format!("{start}x"));
    key.pop();
    key
}
