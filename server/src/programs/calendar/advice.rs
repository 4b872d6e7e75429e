//! What a preview should say of the week after displays are given new content.

use std::ops::Range;

use placard_program::{LevelKind, Zone};

use super::{
    survey::{self, Group, Survey},
    times::Times,
};
use crate::{
    displays::counted,
    error::Result,
    id::DisplayId,
    operation::Context,
    programs::{
        claims::Claim,
        explain::words::{self, DAY_MS, Watch},
    },
};

const MAX_RIVALS: usize = 5;

/// Times at which something is amiss on some displays.
#[derive(Default)]
struct Tally {
    displays: usize,
    /// The least and the most that one display has of them.
    lengths_ms: Option<(i64, i64)>,
    first: Option<(Zone, Range<i64>)>,
}

/// Warns of hours left empty in the coming week, and of levels that outrank those that the displays were just given.
pub fn advise(cx: &mut Context, displays: &[DisplayId], is_new: impl Fn(&Claim) -> bool) -> Result<()> {
    let (now, groups) = (cx.now.0, survey::groups(cx.tx, displays, cx.now)?);
    let mut survey = Survey::of(cx.tx, groups.iter().flat_map(|group| &group.claims), now..now + 7 * DAY_MS)?;
    let (mut empty, mut unseen, mut rivals) = (Tally::default(), 0, Vec::<(LevelKind, String, Tally)>::new());
    for group in &groups {
        let levels: Vec<_> = group.claims.iter().zip(survey.courses(&group.zone, &group.claims)).collect();
        let new_from =
            |place: usize| levels[place..].iter().filter(|(claim, _)| is_new(claim)).map(|(_, course)| course);
        let is_unseen = new_from(0).all(|course| course.plays.is_empty());
        unseen += if is_unseen { group.displays.len() } else { 0 };
        for (place, (claim, course)) in levels.iter().enumerate().filter(|(_, (claim, _))| !is_new(claim)) {
            let wanted: Times = new_from(place).flat_map(|course| course.offers.spans()).cloned().collect();
            let taken = course.plays.and(&wanted);
            let title = match (claim.kind, taken.spans().first()) {
                (LevelKind::None, _) => {
                    empty.add(group, &course.plays);
                    continue;
                }
                (LevelKind::Closed, Some(first)) if is_unseen || first.start == now => "closed hours".into(),
                // That a screen is dark at night is no news.
                (LevelKind::Closed, _) | (_, None) => continue,
                _ => survey.names.title(claim),
            };
            let known = rivals.iter().position(|(_, other, _)| *other == title).unwrap_or_else(|| {
                rivals.push((claim.kind, title, Tally::default()));
                rivals.len() - 1
            });
            rivals[known].2.add(group, &taken);
        }
    }

    if unseen > 0 {
        cx.warn(format!(
            "It would not play at all in the coming week on {}. explain_display says why.",
            counted(unseen)
        ));
    }
    if empty.displays > 0 {
        let has_default = |group: &Group| group.claims.iter().any(|claim| claim.kind == LevelKind::Default);
        let remedy =
            if groups.iter().all(has_default) { "make the default one that always plays" } else { "set a default too" };
        let hours = empty.in_words(now);
        cx.warn(format!(
            "Hours are left empty on {hours}. The standby card shows then; to fill those hours, {remedy}."
        ));
    }
    rivals.sort_by_key(|(kind, _, tally)| (*kind, std::cmp::Reverse(tally.displays)));
    for (_, title, tally) in rivals.iter().take(MAX_RIVALS) {
        cx.warn(format!("It is outranked by {title} on {}.", tally.in_words(now)));
    }
    if rivals.len() > MAX_RIVALS {
        cx.warn(format!("It is outranked by {} more levels; get_calendar shows them all.", rivals.len() - MAX_RIVALS));
    }
    Ok(())
}

impl Tally {
    fn add(&mut self, group: &Group, times: &Times) {
        let (Some(span), length) = (times.spans().first(), times.length_ms()) else { return };
        self.displays += group.displays.len();
        self.lengths_ms =
            Some(self.lengths_ms.map_or((length, length), |(least, most)| (least.min(length), most.max(length))));
        if self.first.as_ref().is_none_or(|(_, first)| span.start < first.start) {
            self.first = Some((group.zone.clone(), span.clone()));
        }
    }

    /// Such as "2 displays for 5 hours of the coming week, first from 16:00 to 17:00 (Europe/Berlin)".
    fn in_words(&self, at_ms: i64) -> String {
        let displays = counted(self.displays);
        match self.lengths_ms.zip(self.first.as_ref()) {
            Some(((least, most), (zone, first))) if least < 7 * DAY_MS => {
                let length = format!("{}{}", if least < most { "up to " } else { "" }, words::length(most));
                let first = Watch { zone, at_ms }.span(first);
                format!("{displays} for {length} of the coming week, first {first} ({zone})")
            }
            _ => format!("{displays} for all of the coming week"),
        }
    }
}
