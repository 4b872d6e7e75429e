//! Finding the name that someone meant.

/// The candidate that `wrong` most likely stands for, if any is close. Letter case and separators do not count.
pub fn nearest<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |name: &str| name.chars().take(64).filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase();
    let wrong = plain(wrong);
    let likeness = |candidate: &str| {
        let candidate = plain(candidate);
        let edits = strsim::normalized_damerau_levenshtein(&wrong, &candidate);
        // `size` means `fontSize` and `textAlign` means `align`, though many letters differ.
        let is_part =
            wrong.len().min(candidate.len()) >= 3 && (candidate.contains(&wrong) || wrong.contains(&candidate));
        if is_part { edits.max(0.5 + edits / 4.0) } else { edits }
    };
    candidates
        .into_iter()
        .map(|candidate| (likeness(candidate), candidate))
        .filter(|(likeness, _)| *likeness >= 0.5)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, candidate)| candidate)
}

/// "Did you mean …?" where a name is close, else the names that exist.
pub fn suggestion(wrong: &str, names: &[&str]) -> String {
    match nearest(wrong, names.iter().copied()) {
        Some(right) => format!("Did you mean \"{right}\"?"),
        None => format!("Use one of: {}.", names.join(", ")),
    }
}
