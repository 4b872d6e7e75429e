//! Ranking graphics for a query in English or German.

use std::sync::LazyLock;

use super::words::{Language, fold, likeness};
use super::{Graphic, all};

// What a label is worth when the query is all of it. The first sign word outranks a former id because "train" once
// named the tram.
const ID: f32 = 100.0;
const FIRST_SIGN_WORD: f32 = 90.0;
const FORMER_ID: f32 = 85.0;
const LAST_SIGN_WORD: f32 = 70.0;
const TAG: f32 = 35.0;
const CATEGORY: f32 = 20.0;

/// What a sign word loses for each one that stands before it.
const STEP: f32 = 3.0;
/// The share of a label's worth that goes to one of its several words.
const PART: f32 = 0.5;
/// Among otherwise similar matches, a graphic that is useful on a sign beats one made for software.
const SIGN_BONUS: f32 = 1.15;

/// Words that say nothing of what is drawn.
const FILLERS: [&str; 11] = ["a", "for", "icon", "mit", "nach", "pointing", "schild", "sign", "symbol", "the", "to"];
/// Each word costs a pass over all labels, so a pasted paragraph is cut short.
const MAX_WORDS: usize = 8;

/// The graphics that match, the best first. Where none matches every word, those that match the most words are given.
/// An empty query matches all, and puts those first that are useful on a sign.
pub fn search(query: &str, category: Option<&str>) -> Vec<&'static Graphic> {
    static INDEX: LazyLock<Vec<Entry>> = LazyLock::new(|| all().iter().map(Entry::new).collect());
    let entries = INDEX.iter().filter(|entry| {
        category.is_none_or(|wanted| entry.graphic.categories.iter().any(|name| name.eq_ignore_ascii_case(wanted)))
    });
    if query.trim().is_empty() {
        let mut graphics: Vec<_> = entries.map(|entry| entry.graphic).collect();
        graphics.sort_by_key(|graphic| !suits_signs(graphic));
        return graphics;
    }

    let query = Query::new(query);
    let mut hits: Vec<_> = entries.map(|entry| entry.hit(&query)).filter(|hit| hit.words > 0).collect();
    let most = hits.iter().map(|hit| hit.words).max();
    hits.retain(|hit| Some(hit.words) == most);
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    hits.into_iter().map(|hit| hit.graphic).collect()
}

fn suits_signs(graphic: &Graphic) -> bool {
    !graphic.names.english.is_empty()
}

struct Query {
    /// All its words run together, so that "wi-fi", "wi fi" and "wifi" are the same.
    phrase: String,
    words: Vec<String>,
}

impl Query {
    fn new(text: &str) -> Self {
        let mut words = fold(text);
        words.truncate(MAX_WORDS);
        let phrase = words.concat();
        let tells = |word: &String| !FILLERS.contains(&word.as_str());
        if words.iter().any(tells) {
            words.retain(tells);
        }
        Self { phrase, words }
    }
}

/// One of the things that a graphic is called.
struct Label {
    phrase: String,
    /// The words of a label that has several.
    parts: Vec<String>,
    language: Language,
    worth: f32,
}

impl Label {
    fn new(text: &str, language: Language, worth: f32) -> Self {
        let words = fold(text);
        Self { phrase: words.concat(), parts: if words.len() > 1 { words } else { Vec::new() }, language, worth }
    }

    fn whole(&self, typed: &str) -> f32 {
        self.worth * likeness(typed, &self.phrase, self.language)
    }

    fn whole_or_part(&self, typed: &str) -> f32 {
        let part = best(self.parts.iter().map(|part| likeness(typed, part, self.language)));
        // One word says less of a longer label: "clock" is nearer to clock-plus than to alarm-clock-plus.
        self.whole(typed).max(part * (self.worth * PART - self.parts.len() as f32))
    }
}

struct Entry {
    graphic: &'static Graphic,
    id: Label,
    labels: Vec<Label>,
}

struct Hit {
    graphic: &'static Graphic,
    /// How many of the query's words it matches.
    words: usize,
    score: f32,
}

impl Entry {
    fn new(graphic: &'static Graphic) -> Self {
        let names = &graphic.names;
        let mut labels = Vec::new();
        for (words, language) in [(&names.english, Language::English), (&names.german, Language::German)] {
            labels.extend(words.iter().enumerate().map(|(place, word)| {
                Label::new(word, language, (FIRST_SIGN_WORD - STEP * place as f32).max(LAST_SIGN_WORD))
            }));
        }
        for (words, worth) in [(&names.former_ids, FORMER_ID), (&names.tags, TAG), (&graphic.categories, CATEGORY)] {
            labels.extend(words.iter().map(|word| Label::new(word, Language::English, worth)));
        }
        if graphic.id.ends_with("-off") {
            // These are struck through, which on a sign forbids the thing.
            labels.push(Label::new("no", Language::English, TAG));
            labels.extend(["kein", "verboten"].map(|word| Label::new(word, Language::German, TAG)));
        }
        Self { graphic, id: Label::new(graphic.id, Language::English, ID), labels }
    }

    fn hit(&self, query: &Query) -> Hit {
        let graphic = self.graphic;
        if self.id.phrase == query.phrase {
            return Hit { graphic, words: query.words.len(), score: f32::INFINITY };
        }
        let labels = || self.labels.iter().chain([&self.id]);
        let (mut words, mut score) = (0, 0.0);
        for word in &query.words {
            let found = best(labels().map(|label| label.whole_or_part(word)));
            words += usize::from(found > 0.0);
            score += found / query.words.len() as f32;
        }
        // Only a close match counts for the phrase: run together, "kaffee pause" would pass for a kind of Pause.
        let as_phrase = best(labels().map(|label| label.whole(&query.phrase)));
        if as_phrase >= LAST_SIGN_WORD {
            (words, score) = (query.words.len(), as_phrase.max(score));
        }
        Hit { graphic, words, score: if suits_signs(graphic) { score * SIGN_BONUS } else { score } }
    }
}

fn best(scores: impl Iterator<Item = f32>) -> f32 {
    scores.fold(0.0, f32::max)
}
