//! Han characters have a form for each region, and the fonts that hold them a face for each.

use encoding_rs::{BIG5, Encoding, GBK, SHIFT_JIS};
use icu_properties::props::Script;

use super::fallback::script;

/// The language that a text's Han characters are most likely written in.
pub(crate) fn han_language(content: &str) -> &'static str {
    let has = |scripts: &[Script]| content.chars().any(|c| scripts.contains(&script(c)));
    // Each region's legacy encoding is a list of the characters in use there.
    let lacking = |encoding: &'static Encoding, is_listed: fn(u8, u8) -> bool| {
        let is_lacking =
            |c: &char| !matches!(*encoding.encode(c.encode_utf8(&mut [0; 4])).0, [a, b] if is_listed(a, b));
        content.chars().filter(|c| script(*c) == Script::Han).filter(is_lacking).count()
    };
    match () {
        () if has(&[Script::Hiragana, Script::Katakana]) => "ja",
        () if has(&[Script::Hangul]) => "ko",
        () if has(&[Script::Bopomofo]) => "zh-Hant",
        () => {
            // GBK holds nearly everything; its GB 2312 part is the simplified characters.
            let simplified = lacking(GBK, |a, b| (0xb0..=0xf7).contains(&a) && b >= 0xa1);
            let (traditional, japanese) = (lacking(BIG5, |a, _| a >= 0xa1), lacking(SHIFT_JIS, |a, _| a <= 0xea));
            let counts = [("zh-Hans", simplified), ("zh-Hant", traditional), ("ja", japanese)];
            counts.into_iter().min_by_key(|(_, lacking)| *lacking).map_or("zh-Hans", |(language, _)| language)
        }
    }
}

/// How the name of a language's family ends, as in "Noto Sans CJK JP". `None` for one that has no Han characters.
pub(super) fn family_ending(language: &str) -> Option<&'static str> {
    let language = language.to_ascii_lowercase();
    let parts: Vec<_> = language.split(['-', '_']).collect();
    let has = |wanted: &[&str]| parts.iter().any(|part| wanted.contains(part));
    match parts[0] {
        "ja" => Some(" JP"),
        "ko" => Some(" KR"),
        "zh" | "yue" if has(&["hans"]) => Some(" SC"),
        "zh" | "yue" if has(&["hk", "mo", "yue"]) => Some(" HK"),
        "zh" if has(&["hant", "tw"]) => Some(" TC"),
        "zh" => Some(" SC"),
        _ => None,
    }
}
