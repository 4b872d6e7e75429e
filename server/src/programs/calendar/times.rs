//! Sets of times, and the arithmetic of one level covering another.

use std::ops::Range;

/// Spans of milliseconds since 1970, in order. No two touch.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Times(Vec<Range<i64>>);

impl Times {
    pub fn of(span: Range<i64>) -> Self {
        Self::from_iter([span])
    }

    /// When something holds within a period. `look` says whether it does at a time, and when that may next change.
    pub fn when(period: &Range<i64>, mut look: impl FnMut(i64) -> (bool, Option<i64>)) -> Self {
        let (mut spans, mut start) = (Vec::new(), period.start);
        while start < period.end {
            let (holds, until) = look(start);
            let end = until.map_or(period.end, |until| until.min(period.end));
            spans.extend(holds.then_some(start..end));
            start = end;
        }
        Self::from_iter(spans)
    }

    pub fn spans(&self) -> &[Range<i64>] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn length_ms(&self) -> i64 {
        self.0.iter().map(|span| span.end - span.start).sum()
    }

    /// Its parts that lie in one span.
    pub fn within(&self, span: &Range<i64>) -> impl Iterator<Item = Range<i64>> {
        let later = &self.0[self.0.partition_point(|own| own.end <= span.start)..];
        later.iter().take_while(|own| own.start < span.end).map(|own| own.start.max(span.start)..own.end.min(span.end))
    }

    pub fn and(&self, other: &Self) -> Self {
        Self(self.0.iter().flat_map(|span| other.within(span)).collect())
    }

    pub fn without(&self, other: &Self) -> Self {
        let mut left = Vec::new();
        for span in &self.0 {
            let mut start = span.start;
            for cut in other.within(span).chain(std::iter::once(span.end..span.end)) {
                left.extend((start < cut.start).then_some(start..cut.start));
                start = cut.end;
            }
        }
        Self(left)
    }
}

impl FromIterator<Range<i64>> for Times {
    fn from_iter<I: IntoIterator<Item = Range<i64>>>(spans: I) -> Self {
        let mut spans: Vec<_> = spans.into_iter().filter(|span| !span.is_empty()).collect();
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|next, last| {
            let touches = next.start <= last.end;
            if touches {
                last.end = last.end.max(next.end);
            }
            touches
        });
        Self(spans)
    }
}
