//! A stack worked out in advance, for a browser, which knows no rules.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use crate::{Airing, BlobRef, Item, LevelKind, Loop, Stack};

/// How far a timeline reaches. It is renewed daily, so a browser that goes offline has 14 days left.
pub const TIMELINE_MS: i64 = 16 * 86_400_000;
/// A timeline ends early where it would pass these, which takes hundreds of rules on one display.
const MAX_SPANS: usize = 10_000;
const MAX_ITEMS: usize = 200_000;

/// What plays when. The first span of a row also covers all time before it, and the last all time after.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Timeline {
    /// The loops that spans name, each once.
    pub loops: Vec<Order>,
    /// The whole screen's spans, in order.
    pub spans: Vec<Span>,
    /// The spans of each zone's playlist.
    pub zones: BTreeMap<String, Vec<Span>>,
    /// When closed hours end, even where a takeover hides that. A screen that was switched off comes on then.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub openings_ms: Vec<i64>,
    /// Until when it is right.
    pub ends_ms: i64,
}

/// A loop without its anchor.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Order {
    /// As in [`Loop`]. With none, nothing shows.
    pub items: Vec<Item>,
    /// As in [`Loop`].
    pub sound: Option<BlobRef>,
}

/// A time in which one loop plays. It lasts until the next span starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Span {
    /// When it starts.
    pub starts_ms: i64,
    /// The index of its loop.
    pub r#loop: usize,
    /// The loop's anchor.
    pub anchor_ms: i64,
    /// The level that it comes from. A zone's span has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub level: Option<(LevelKind, String)>,
    /// For an emergency, the index of the loop with its text, for a screen that cannot show the first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fallback: Option<usize>,
}

#[derive(Default)]
struct Loops {
    indexes: HashMap<Order, usize>,
    items: usize,
}

impl Timeline {
    /// A stack from `now_ms` on, with these playlists in zones.
    pub fn of<'a>(stack: &Stack, zones: impl IntoIterator<Item = &'a str>, now_ms: i64) -> Self {
        let (mut loops, mut ends_ms) = (Loops::default(), now_ms + TIMELINE_MS);
        let spans = loops.row(now_ms, &mut ends_ms, |loops, time_ms| {
            let Airing { winner, until_ms } = stack.at(time_ms);
            let Some((index, order)) = winner else { return (loops.span(time_ms, Loop::default()), until_ms) };
            let level = &stack.levels[index];
            let text =
                stack.levels.get(index + 1).filter(|next| level.kind == LevelKind::Emergency && next.id == level.id);
            let fallback = text.map(|text| loops.span(time_ms, stack.in_zone(&text.playlist, time_ms).order).r#loop);
            (Span { level: Some((level.kind, level.id.clone())), fallback, ..loops.span(time_ms, order) }, until_ms)
        });
        let zone = |name: &str| {
            let spans = loops.row(now_ms, &mut ends_ms, |loops, time_ms| {
                let run = stack.in_zone(name, time_ms);
                (loops.span(time_ms, run.order), run.until_ms)
            });
            (name.to_owned(), spans)
        };
        let zones = zones.into_iter().map(zone).collect();
        let loops: BTreeMap<_, _> = loops.indexes.into_iter().map(|(order, index)| (index, order)).collect();
        Self {
            loops: loops.into_values().collect(),
            spans,
            zones,
            openings_ms: openings(stack, now_ms, ends_ms),
            ends_ms,
        }
    }

    /// The span of a row that a time lies in, and its loop. The web display's script does the same.
    pub fn at<'a>(&self, row: &'a [Span], time_ms: i64) -> Option<(&'a Span, Loop)> {
        let span = row.get(row.partition_point(|span| span.starts_ms <= time_ms).saturating_sub(1))?;
        let Order { items, sound } = self.loops.get(span.r#loop)?.clone();
        Some((span, Loop { anchor_ms: span.anchor_ms, items, sound }))
    }
}

fn openings(stack: &Stack, from_ms: i64, to_ms: i64) -> Vec<i64> {
    let Some(closed) = stack.levels.iter().find(|level| level.kind == LevelKind::Closed) else { return Vec::new() };
    let at = |time_ms| closed.stretch(&stack.time_zone, time_ms);
    let stretches = std::iter::successors(Some(at(from_ms)), |last| last.until_ms.filter(|ms| *ms < to_ms).map(at));
    let ends = stretches.take(MAX_SPANS).filter(|stretch| stretch.holds).filter_map(|stretch| stretch.until_ms);
    ends.filter(|time_ms| !at(*time_ms).holds).collect()
}

impl Loops {
    fn span(&mut self, starts_ms: i64, Loop { anchor_ms, items, sound }: Loop) -> Span {
        let (next, count) = (self.indexes.len(), items.len());
        let index = *self.indexes.entry(Order { items, sound }).or_insert(next);
        self.items += if index == next { count } else { 0 };
        Span { starts_ms, r#loop: index, anchor_ms, level: None, fallback: None }
    }

    /// The spans from `now_ms` to `ends_ms`, which it brings forward if it has to stop early.
    fn row(
        &mut self,
        now_ms: i64,
        ends_ms: &mut i64,
        mut span_at: impl FnMut(&mut Self, i64) -> (Span, Option<i64>),
    ) -> Vec<Span> {
        let (mut spans, mut next_ms) = (Vec::<Span>::new(), Some(now_ms));
        while let Some(time_ms) = next_ms.filter(|time_ms| spans.is_empty() || time_ms < ends_ms) {
            if !spans.is_empty() && (spans.len() >= MAX_SPANS || self.items >= MAX_ITEMS) {
                *ends_ms = time_ms;
                break;
            }
            let (span, until_ms) = span_at(self, time_ms);
            if spans.last().is_none_or(|last| *last != Span { starts_ms: last.starts_ms, ..span.clone() }) {
                spans.push(span);
            }
            next_ms = until_ms;
        }
        spans
    }
}
