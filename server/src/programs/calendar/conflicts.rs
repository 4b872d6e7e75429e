//! What is likely to be a mistake in a calendar: equal priorities that overlap, and levels that never play.

use std::collections::HashMap;

use placard_program::LevelKind;
use schemars::JsonSchema;
use serde::Serialize;

use super::survey::{Course, Group};
use crate::{
    id::{CampaignId, DisplayId},
    programs::{
        claims::Claim,
        explain::words::{self, Names, Source, Watch},
    },
};

#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Conflict {
    kind: Kind,
    summary: String,
    /// The level that loses, then the one that it loses to.
    levels: Vec<Source>,
    display_count: usize,
    /// One of those displays, to ask explain_display about.
    display_id: DisplayId,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    EqualPriority,
    NeverPlays,
}

/// The conflicts of many groups, each told once.
pub struct Conflicts {
    /// Only those that concern this campaign.
    campaign: Option<CampaignId>,
    from_ms: i64,
    places: HashMap<(Kind, Vec<Claim>), usize>,
    found: Vec<Conflict>,
}

impl Conflicts {
    pub fn new(campaign: Option<CampaignId>, from_ms: i64) -> Self {
        Self { campaign, from_ms, places: HashMap::new(), found: Vec::new() }
    }

    pub fn add(&mut self, group: &Group, courses: &[Course], names: &Names) {
        let watch = Watch { zone: &group.zone, at_ms: self.from_ms };
        let levels: Vec<_> = group.claims.iter().zip(courses).collect();
        let closed = levels.iter().find(|(claim, _)| claim.kind == LevelKind::Closed);
        let closed = closed.map(|(_, course)| course.applies.clone()).unwrap_or_default();
        for (place, (claim, course)) in levels.iter().copied().enumerate() {
            let (above, title) = (&levels[..place], || words::capital(&names.title(claim)));
            let is_equal = |other: &Claim| {
                claim.kind == LevelKind::Campaign && (other.kind, other.rank) == (claim.kind, claim.rank)
            };
            for (other, theirs) in above.iter().filter(|(other, _)| is_equal(other)) {
                // Neither plays while the screen is black, so their priorities decide nothing then.
                if let Some(first) = course.offers.and(&theirs.offers).without(&closed).spans().first() {
                    self.note(Kind::EqualPriority, &[claim, other], group, names, || {
                        let (first, other) = (watch.dated().span(first), names.title(other));
                        format!("{} overlaps {other}, first {first}. That one is newer, so it wins; change a priority to choose.", title())
                    });
                }
            }

            let is_content =
                matches!(claim.kind, LevelKind::Cast | LevelKind::Campaign | LevelKind::Schedule | LevelKind::Default);
            if !is_content || !course.plays.is_empty() {
                continue;
            }
            let covers = above.iter().map(|(other, theirs)| (theirs.plays.and(&course.offers).length_ms(), *other));
            let covers: Vec<_> = covers.filter(|(length_ms, _)| *length_ms > 0).collect();
            if let Some((_, other)) = covers.iter().max_by_key(|(length_ms, _)| *length_ms) {
                // Which location's they are would make one conflict into hundreds.
                let closed = Claim::new(LevelKind::Closed, "", "", None);
                let other = if other.kind == closed.kind { &closed } else { other };
                self.note(Kind::NeverPlays, &[claim, other], group, names, || {
                    let mostly = if covers.len() > 1 { ", mostly" } else { "" };
                    format!(
                        "{} never plays in this period: it is outranked{mostly} by {}.",
                        title(),
                        names.title(other)
                    )
                });
            } else if !course.applies.is_empty() {
                self.note(Kind::NeverPlays, &[claim], group, names, || {
                    format!("{} never plays in this period: it has nothing to play whenever it is due.", title())
                });
            } else if let stretch = claim.applies.stretch(&group.zone, self.from_ms)
                && stretch.since_ms.or(stretch.until_ms).is_none()
            {
                self.note(Kind::NeverPlays, &[claim], group, names, || {
                    format!(
                        "{} never plays: it applies {}, and there is no such day.",
                        title(),
                        watch.dated().when(&claim.applies)
                    )
                });
            }
        }
    }

    /// Those that reach the most displays come first.
    pub fn into_list(mut self) -> Vec<Conflict> {
        self.found.sort_by_key(|conflict| std::cmp::Reverse(conflict.display_count));
        self.found
    }

    fn note(&mut self, kind: Kind, claims: &[&Claim], group: &Group, names: &Names, summary: impl FnOnce() -> String) {
        if self.campaign.as_ref().is_some_and(|id| claims.iter().all(|claim| claim.owner_id != id.0)) {
            return;
        }
        let key = (kind, claims.iter().copied().cloned().collect());
        let place = *self.places.entry(key).or_insert_with(|| {
            let (levels, display_id) =
                (claims.iter().map(|claim| names.source(claim)).collect(), group.displays[0].clone());
            self.found.push(Conflict { kind, summary: summary(), levels, display_count: 0, display_id });
            self.found.len() - 1
        });
        self.found[place].display_count += group.displays.len();
    }
}
