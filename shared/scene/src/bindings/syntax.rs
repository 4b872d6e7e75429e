//! Reads `{{path | format}}`. Quotes and inner braces protect what they enclose.

use super::{Miss, format::Format};

/// Keeps two braces from opening a binding, and draws nothing.
const JOINER: char = '\u{2060}';

pub(super) enum Piece<'a> {
    Plain(&'a str),
    /// What stands between the braces.
    Bound(&'a str),
}

pub(super) struct Binding<'a> {
    pub path: Path<'a>,
    pub formats: Vec<Format>,
    pub default: Option<&'a str>,
}

pub(super) struct Path<'a> {
    pub root: Word<'a>,
    pub steps: Vec<Step<'a>>,
}

pub(super) struct Step<'a> {
    /// The left side of `[column=value]`.
    pub column: Option<&'a str>,
    pub word: Word<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Word<'a> {
    Quoted(&'a str),
    /// It may hold `{{display.*}}` and `{{location.*}}`.
    Bare(&'a str),
}

/// Where the first of `marks` stands, outside quotes, brackets and inner braces.
fn find(text: &str, marks: &[&str]) -> Option<usize> {
    let (mut at, mut braces, mut in_brackets) = (0, 0, false);
    while let Some(letter) = text[at..].chars().next() {
        let rest = &text[at..];
        if braces == 0 && (!in_brackets || marks == ["}}"]) && marks.iter().any(|mark| rest.starts_with(mark)) {
            return Some(at);
        }
        // An inch mark follows a digit, and opens no quotation.
        let may_quote = !text[..at].ends_with(char::is_alphanumeric);
        at += match letter {
            '"' if may_quote => rest[1..].find('"').map_or(1, |length| length + 2),
            '{' if rest.starts_with("{{") => {
                braces += 1;
                2
            }
            '}' if braces > 0 && rest.starts_with("}}") => {
                braces -= 1;
                2
            }
            _ => {
                in_brackets = letter == '[' || (in_brackets && letter != ']');
                letter.len_utf8()
            }
        };
    }
    None
}

/// The plain and the bound parts of a text. Braces that are never closed are plain.
pub(super) fn pieces(mut text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some(start) = text.find("{{") {
        // Of three braces, the first is plain.
        let start = start + text[start + 2..].bytes().take_while(|byte| *byte == b'{').count() % 2;
        let inner = &text[start + 2..];
        let Some(length) = find(inner, &["}}"]).or_else(|| inner.find("}}")) else { break };
        pieces.extend([Piece::Plain(&text[..start]), Piece::Bound(&inner[..length])]);
        text = &inner[length + 2..];
    }
    pieces.push(Piece::Plain(text));
    pieces
}

/// Adds text so that nothing in it, nor where it meets what came before, can be read as a binding.
pub(super) fn push_plain(into: &mut String, text: &str) {
    for letter in text.chars() {
        if letter == '{' && into.ends_with('{') {
            into.push(JOINER);
        }
        into.push(letter);
    }
}

/// Adds a binding that is left for the painter.
pub(super) fn push_bound(into: &mut String, inner: &str) {
    push_plain(into, "{");
    into.extend(["{", inner, "}}"]);
}

impl<'a> Word<'a> {
    fn of(text: &'a str) -> Self {
        let text = text.trim();
        let quoted = [('"', '"'), ('\'', '\''), ('“', '”')]
            .into_iter()
            .find_map(|(open, close)| text.strip_prefix(open)?.strip_suffix(close));
        quoted.map_or(Self::Bare(text), Self::Quoted)
    }

    pub fn text(self) -> &'a str {
        let (Self::Quoted(text) | Self::Bare(text)) = self;
        text
    }
}

impl<'a> Path<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Miss> {
        let word = |text: &'a str| {
            let (word, rest) = text.split_at(find(text, &[".", "["]).unwrap_or(text.len()));
            let blank = || Miss::new("a name is missing", "Write a path such as menu.Latte.price.");
            if word.trim().is_empty() { Err(blank()) } else { Ok((Word::of(word), rest)) }
        };
        let ((root, mut rest), mut steps) = (word(text)?, Vec::new());
        while !rest.trim().is_empty() {
            rest = rest.trim_start();
            if let Some(inner) = rest.strip_prefix('[') {
                let unclosed = || Miss::new("a [ is never closed", "Write it as in menu[item=Latte].price.");
                let (inner, after) = inner.split_at(find(inner, &["]"]).ok_or_else(unclosed)?);
                let equals = find(inner, &["="]);
                let column = equals.map(|at| Word::of(&inner[..at]).text());
                steps.push(Step { column, word: Word::of(&inner[equals.map_or(0, |at| at + 1)..]) });
                rest = &after[1..];
            } else {
                let (word, after) = word(rest.strip_prefix('.').unwrap_or(rest))?;
                steps.push(Step { column: None, word });
                rest = after;
            }
        }
        Ok(Self { root, steps })
    }

    pub fn is_in(&self, root: &str) -> bool {
        matches!(self.root, Word::Bare(own) if own.eq_ignore_ascii_case(root))
    }
}

impl<'a> Binding<'a> {
    pub fn parse(mut text: &'a str) -> Result<Self, Miss> {
        let mut parts = Vec::new();
        while let Some(at) = find(text, &["|"]) {
            parts.push(&text[..at]);
            text = &text[at + 1..];
        }
        parts.push(text);
        let mut binding = Self { path: Path::parse(parts[0])?, formats: Vec::new(), default: None };
        for part in &parts[1..] {
            let (name, argument) = part.split_once(':').unwrap_or((part, ""));
            match (&*name.trim().to_lowercase(), Word::of(argument).text()) {
                ("default", text) => binding.default = Some(text),
                (name, argument) => binding.formats.push(Format::parse(name, argument)?),
            }
        }
        Ok(binding)
    }
}
