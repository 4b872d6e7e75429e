//! Estimates how text wraps, in em. It needs no font, so a card costs next to nothing to lay out for each of thousands
//! of screens. It errs on the wide side, and where it is still too narrow the text widget shrinks the text to fit.

use icu_properties::{
    CodePointMapData,
    props::{BidiClass, EastAsianWidth, Script},
};
use unicode_segmentation::UnicodeSegmentation;

/// Where a line may end in a word that would fit no line.
const BREAK: &str = "\u{200b}";

/// Text with the widths of the pieces between which its lines can end.
pub struct Measured {
    pub text: String,
    paragraphs: Vec<Vec<Piece>>,
}

#[derive(Clone, Copy, Default)]
struct Piece {
    width: f32,
    space_after: f32,
}

/// How many lines a text takes, and the width of the widest.
#[derive(Clone, Copy)]
pub struct Wrapped {
    pub lines: usize,
    pub width: f32,
    /// Whether a paragraph that wraps ends in a very short line.
    pub has_stray_word: bool,
}

impl Measured {
    /// `stretch` is the width of its weight, where regular is 1. A word wider than `longest` may be split.
    pub fn new(text: &str, stretch: f32, longest: f32) -> Self {
        let split = |word: &str| {
            let is_too_long = pieces(word, stretch).iter().any(|piece| piece.width > longest);
            let parts: Vec<_> = word.graphemes(true).collect::<Vec<_>>().chunks(8).map(<[_]>::concat).collect();
            parts.join(if is_too_long { BREAK } else { "" })
        };
        let text: String = text.split_inclusive([' ', '\n']).map(split).collect();
        Self { paragraphs: text.lines().map(|line| pieces(line, stretch)).collect(), text }
    }

    pub fn longest_word(&self) -> f32 {
        self.paragraphs.iter().flatten().map(|piece| piece.width).fold(0.0, f32::max)
    }

    pub fn wrapped(&self, room: f32) -> Wrapped {
        let mut all = Wrapped { lines: self.paragraphs.len(), width: 0.0, has_stray_word: false };
        for paragraph in &self.paragraphs {
            let (mut x, lines_before) = (0.0, all.lines);
            for piece in paragraph {
                if x > 0.0 && x + piece.width > room {
                    (all.lines, x) = (all.lines + 1, 0.0);
                }
                all.width = all.width.max(x + piece.width);
                x += piece.width + piece.space_after;
            }
            all.has_stray_word |= all.lines > lines_before && x < 0.3 * all.width;
        }
        all
    }

    /// As many lines as in `room`, but as narrow as they can be, so that the last is not left with one word.
    pub fn balanced(&self, room: f32) -> Wrapped {
        let widest = self.wrapped(room);
        let narrower = (1..32).map(|step| self.wrapped(widest.width * (1.0 - step as f32 / 64.0)));
        narrower.take_while(|wrapped| wrapped.lines == widest.lines).last().unwrap_or(widest)
    }

    /// The least distance between lines at which the marks of its scripts do not touch.
    pub fn least_line_height(&self) -> f32 {
        let needed = |letter| match script(letter) {
            Script::Arabic | Script::Thai | Script::Devanagari => 1.45,
            _ if is_wide(letter) => 1.22,
            _ => 1.1,
        };
        self.text.chars().map(needed).fold(1.0, f32::max)
    }
}

/// Whether a text's first letter is of a script that is written from right to left.
pub fn is_right_to_left(text: &str) -> bool {
    let direction = |letter| match CodePointMapData::<BidiClass>::new().get(letter) {
        BidiClass::LeftToRight => Some(false),
        BidiClass::RightToLeft | BidiClass::ArabicLetter => Some(true),
        _ => None,
    };
    text.chars().find_map(direction).unwrap_or(false)
}

fn pieces(line: &str, stretch: f32) -> Vec<Piece> {
    let (mut pieces, mut open) = (Vec::new(), Piece::default());
    for cluster in line.graphemes(true) {
        let letter = cluster.chars().next().unwrap_or_default();
        let is_wide = is_wide(letter);
        match letter {
            ' ' => open.space_after = 0.27,
            _ if cluster == BREAK => {}
            _ if cluster.contains('\u{fe0f}') || letter >= '\u{1f000}' => open.width += 1.25,
            _ if is_wide => open.width += 1.0,
            _ => open.width += advance(letter) * stretch,
        }
        if matches!(letter, ' ' | '-') || cluster == BREAK || is_wide || script(letter) == Script::Thai {
            pieces.push(std::mem::take(&mut open));
        }
    }
    pieces.push(open);
    pieces
}

/// About as wide as a letter is in the bundled fonts.
fn advance(letter: char) -> f32 {
    match letter {
        'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '!' | '\'' | '’' | '|' => 0.26,
        'f' | 'r' | 't' | '(' | ')' | '/' => 0.36,
        '1' | '-' => 0.44,
        'm' | 'w' => 0.86,
        'M' | 'W' | '@' | '%' | '—' | '…' => 0.96,
        _ if letter.is_uppercase() => 0.69,
        _ => match script(letter) {
            Script::Arabic => 0.5,
            Script::Hebrew => 0.54,
            Script::Devanagari => 0.85,
            Script::Latin => 0.58,
            _ => 0.61,
        },
    }
}

fn script(letter: char) -> Script {
    CodePointMapData::<Script>::new().get(letter)
}

fn is_wide(letter: char) -> bool {
    matches!(CodePointMapData::<EastAsianWidth>::new().get(letter), EastAsianWidth::Wide | EastAsianWidth::Fullwidth)
}
