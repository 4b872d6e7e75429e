//! Comparing a typed word with a keyword, however it is spelt or inflected.

/// The language of a keyword, which decides how it forms plurals and compounds.
#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    English,
    German,
}

/// The words of a text, in a form in which "Tür", "TUER" and "tur" are equal.
pub fn fold(text: &str) -> Vec<String> {
    let mut folded = String::with_capacity(text.len());
    for letter in text.chars().flat_map(char::to_lowercase) {
        match letter {
            'ä' | 'à' | 'â' => folded.push('a'),
            'ö' | 'ô' => folded.push('o'),
            'ü' => folded.push('u'),
            'é' | 'è' | 'ê' => folded.push('e'),
            'ß' => folded.push_str("ss"),
            'e' if folded.ends_with(['a', 'o', 'u']) => {}
            // Accents arrive as marks of their own in text copied from a macOS file name.
            '\u{300}'..='\u{36f}' | '\'' | '’' => {}
            _ => folded.push(letter),
        }
    }
    folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(String::from).collect()
}

/// How surely a typed word means a keyword, from 0 to 1. Both are folded.
pub fn likeness(typed: &str, keyword: &str, language: Language) -> f32 {
    if typed == keyword {
        return 1.0;
    }
    let (short, long) = if typed.len() < keyword.len() { (typed, keyword) } else { (keyword, typed) };
    if short.len() < 3 {
        0.0
    } else if is_plural(long, short, language) {
        0.92
    } else if language == Language::German && short.len() >= 4 && long.ends_with(short) {
        // The last part of a compound says what it is: a Damentoilette is a Toilette.
        0.5
    } else if keyword.starts_with(typed) {
        0.4
    } else if language == Language::German && keyword.len() >= 4 && typed.starts_with(keyword) {
        0.35
    } else {
        0.0
    }
}

fn is_plural(plural: &str, singular: &str, language: Language) -> bool {
    match (plural.strip_prefix(singular), language) {
        (Some(ending), Language::English) => matches!(ending, "s" | "es"),
        (Some(ending), Language::German) => matches!(ending, "e" | "en" | "er" | "n" | "s"),
        (None, _) => singular.strip_suffix('y').is_some_and(|stem| plural.strip_prefix(stem) == Some("ies")),
    }
}
