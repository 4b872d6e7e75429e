//! From a question about plays to its rows. The rows are named first, so that only those of one page are added up.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
    ops::Range,
};

use placard_program::checkin::HOUR_MS;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    slots::{self, Kept},
    storing::FLEET,
    sums::{self, Part},
};
use crate::{
    content::{self, ContentKind, Known},
    db::{Json, Tx},
    error::{Error, Result},
    fleet::extent::{Asked, Extent, Standpoint},
    id::{ContentId, DisplayId},
    tallies::Counts,
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    #[serde(flatten)]
    asked: Asked,
    /// Only this scene or media item, which may have been deleted since.
    content_id: Option<ContentId>,
    /// What each row is; `content` if left out. Contents come most played first, displays by name, and times in order.
    #[serde(default)]
    group_by: GroupBy,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GroupBy {
    #[default]
    Content,
    Display,
    DisplayAndContent,
    Day,
    Hour,
}

/// What a row is about.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Subject {
    /// The content's or display's id, the two joined by a slash, the day, or the hour with its offset from UTC.
    pub id: String,
    /// The content's or display's. Left out for a time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The content's, in a row of a display and a content.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content_name: Option<String>,
    /// Present if it has been deleted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deleted: Option<bool>,
    #[serde(skip)]
    sum: Sum,
}

/// Where a row's counts come from.
#[derive(Default)]
enum Sum {
    #[default]
    Nowhere,
    Known(Counts),
    /// The sources of a display, each with the place of its part, and a content.
    Sources(Vec<(i64, usize)>, Option<i64>),
    Day(i64),
    Hour(i64),
}

pub struct Inquiry<'a> {
    server_tx: Tx<'a>,
    tx: Tx<'a>,
    pub extent: Extent,
    pub group_by: GroupBy,
    /// The period in the extent's own zone.
    pub hours: Range<i64>,
    pub content: Option<Known>,
    /// That content's. It is 0, which nothing has, if it has never played.
    content_number: Option<i64>,
    is_whole_fleet: bool,
    parts: Vec<Part>,
}

impl Question {
    pub fn inquiry<'a>(self, server_tx: Tx<'a>, tx: Tx<'a>, standpoint: &Standpoint) -> Result<Inquiry<'a>> {
        let Self { asked, content_id, group_by } = self;
        let (extent, kept) = (asked.extent(tx, standpoint)?, Kept::at(standpoint.now, &standpoint.limits));
        let hours = sums::hours(&extent, &extent.zone, kept);
        if group_by == GroupBy::Hour && hours.start < kept.singly {
            let message = format!("Single hours are kept for {} days.", standpoint.limits.keep_hourly_days);
            return Err(Error::invalid("from", message, "Give a later `from`, or group by day."));
        }
        let content = content_id.as_ref().map(|id| counted(tx, id)).transpose()?;
        let sql = "SELECT coalesce(max(number), 0) FROM play_contents WHERE organization_id = $org AND id = $1";
        let content_number = content_id.map(|id| tx.one(sql, &[&id])).transpose()?;
        let is_whole_fleet = extent.displays.is_none() && standpoint.pin.is_none();
        let mut inquiry = Inquiry {
            server_tx,
            tx,
            extent,
            group_by,
            hours,
            content,
            content_number,
            is_whole_fleet,
            parts: Vec::new(),
        };
        inquiry.parts = inquiry.parts(kept)?;
        Ok(inquiry)
    }
}

/// The content, provided that it is of a kind whose plays are counted.
fn counted(tx: Tx, id: &ContentId) -> Result<Known> {
    let known = content::last_known(tx, id)?;
    let known = known.ok_or_else(|| Error::not_found("scene or media item", id, "list_scenes or list_media"))?;
    if matches!(known.kind, ContentKind::Playlist | ContentKind::Schedule) {
        let message = format!("Plays are counted for the scenes and media items in \"{}\", not for it.", known.name);
        return Err(Error::invalid("contentId", message, "Give one of those, or leave it out for a row for each."));
    }
    Ok(known)
}

impl Inquiry<'_> {
    /// SQL for the chosen sources `s` with their displays `d`. `$1` is [`Extent::displays`].
    fn chosen(&self) -> &'static str {
        match &self.extent.displays {
            Some(_) => {
                "$each($1) given CROSS JOIN play_sources s LEFT JOIN displays d ON d.id = s.display_id AND $within(d.location_id)
                 WHERE s.organization_id = $org AND s.display_id = given.value"
            }
            None if self.is_whole_fleet => {
                "play_sources s LEFT JOIN displays d ON d.id = s.display_id AND $within(d.location_id)
                 WHERE s.organization_id = $org AND s.display_id > ''"
            }
            None => {
                "displays d CROSS JOIN play_sources s
                 WHERE $within(d.location_id) AND s.organization_id = $org AND s.display_id = d.id"
            }
        }
    }

    fn parts(&self, kept: Kept) -> Result<Vec<Part>> {
        let sql = "SELECT time_zone, number FROM play_sources WHERE organization_id = $org AND display_id = $1";
        let fleets = self.tx.all::<(String, i64)>(sql, &[&FLEET])?;
        let (mut chosen, mut rest) = (BTreeMap::<String, Vec<i64>>::new(), None);
        if self.is_whole_fleet {
            rest = Some(BTreeMap::<String, Vec<i64>>::new());
        } else {
            let sql = format!("SELECT s.time_zone, s.number FROM {}", self.chosen());
            let sources = self.tx.all::<(String, i64)>(&sql, &[&Json(&self.extent.displays)])?;
            let from = "FROM play_sources WHERE organization_id = $org AND display_id > ''";
            let twice = 2 * sources.len();
            if twice > self.tx.one(&format!("SELECT count(*) FROM (SELECT 1 {from} LIMIT $1) enough"), &[&twice])? {
                let (numbers, rest): (HashSet<_>, _) =
                    (sources.iter().map(|it| it.1).collect(), rest.insert(BTreeMap::new()));
                let all = self.tx.all::<(String, i64)>(&format!("SELECT time_zone, number {from}"), &[])?;
                for (zone, number) in all.into_iter().filter(|(_, number)| !numbers.contains(number)) {
                    rest.entry(zone).or_default().push(number);
                }
            }
            sources.into_iter().for_each(|(zone, number)| chosen.entry(zone).or_default().push(number));
        }
        let mut parts = Vec::new();
        for (name, fleet) in fleets.into_iter().filter(|(name, _)| self.is_whole_fleet || chosen.contains_key(name)) {
            let fleet = [fleet];
            let sources = match &rest {
                Some(rest) => [&fleet[..], rest.get(&name).map_or(&[][..], Vec::as_slice)],
                None => [&chosen[&name][..], &[]],
            };
            parts.push(Part::new(name.parse().map_err(Error::internal)?, &self.extent, kept, sources));
        }
        Ok(parts)
    }

    /// The sum of all rows.
    pub fn totals(&self, subjects: &[Subject]) -> Result<Counts> {
        if self.group_by != GroupBy::Content {
            return self.over_parts(|part| part.hours.clone());
        }
        subjects.iter().try_fold(Counts::default(), |sum, row| Ok(sum.zip(self.counts(row)?, u64::saturating_add)))
    }

    fn over_parts(&self, hours: impl Fn(&Part) -> Range<i64>) -> Result<Counts> {
        let mut counts = Counts::default();
        for part in &self.parts {
            counts += part.sum(self.server_tx, &hours(part), self.content_number)?;
        }
        Ok(counts)
    }

    pub fn counts(&self, subject: &Subject) -> Result<Counts> {
        match &subject.sum {
            Sum::Nowhere => Ok(Counts::default()),
            Sum::Known(counts) => Ok(*counts),
            Sum::Day(day) => self.over_parts(|part| slots::hours_of(&part.zone, *day)),
            Sum::Hour(hour) => self.over_parts(|_| *hour..hour + 1),
            Sum::Sources(sources, content) => {
                sources.iter().try_fold(Counts::default(), |mut counts, (source, part)| {
                    counts += sums::sum(self.server_tx, &self.parts[*part].slots, &format!("[{source}]"), *content)?;
                    Ok(counts)
                })
            }
        }
    }

    /// Every row, in order.
    pub fn subjects(&self) -> Result<Vec<Subject>> {
        let zone = &self.extent.zone;
        let periods = self.parts.iter().map(|part| (&part.zone, &part.hours)).chain([(zone, &self.hours)]);
        let periods = periods.filter(|(_, hours)| !hours.is_empty());
        let around = |spans: Vec<Range<i64>>| {
            spans.into_iter().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
        };
        let time = |id, sum| Subject { id, sum, ..Subject::default() };
        Ok(match self.group_by {
            GroupBy::Content => self.contents()?,
            GroupBy::Display | GroupBy::DisplayAndContent => self.displays()?,
            GroupBy::Day => {
                let days = periods
                    .map(|(zone, hours)| slots::day_of(zone, hours.start)..slots::day_of(zone, hours.end - 1) + 1);
                around(days.collect()).map(|day| time(slots::date(day).to_string(), Sum::Day(day))).collect()
            }
            GroupBy::Hour => {
                let hours = around(periods.map(|(_, hours)| hours.clone()).collect());
                hours.map(|hour| time(zone.local(hour * HOUR_MS), Sum::Hour(hour))).collect()
            }
        })
    }

    fn contents(&self) -> Result<Vec<Subject>> {
        let mut sums = HashMap::new();
        match self.content_number {
            Some(number) => drop(sums.insert(number, self.over_parts(|part| part.hours.clone())?)),
            None => self.parts.iter().try_for_each(|part| part.add_by_content(self.server_tx, &mut sums))?,
        }
        let mut sums: Vec<_> = sums.into_iter().filter(|(_, counts)| *counts != Counts::default()).collect();
        sums.sort_by_key(|(number, counts)| (Reverse((counts.plays, counts.shown_ms)), *number));
        let mut names = self.content_names(sums.iter().map(|(number, _)| *number))?;
        let subject = |(number, counts)| {
            let (id, name, is_deleted) = names.remove(&number)?;
            let (deleted, sum) = (is_deleted.then_some(true), Sum::Known(counts));
            Some(Subject { id, name: Some(name), content_name: None, deleted, sum })
        };
        Ok(sums.into_iter().filter_map(subject).collect())
    }

    /// Each content's id and name, and whether it has been deleted.
    fn content_names(&self, numbers: impl Iterator<Item = i64>) -> Result<HashMap<i64, (String, String, bool)>> {
        let sql = "SELECT p.number, p.id, coalesce(c.name, f.name, p.id), c.id IS NULL
                   FROM $each($1) given CROSS JOIN play_contents p
                   LEFT JOIN content c ON c.id = p.id LEFT JOIN former_content f ON f.id = p.id
                   WHERE p.organization_id = $org AND p.number = CAST(given.value AS BIGINT)";
        let rows = self.tx.all(sql, &[&Json(numbers.collect::<HashSet<_>>())])?;
        Ok(rows.into_iter().map(|(number, id, name, is_deleted)| (number, (id, name, is_deleted))).collect())
    }

    /// The displays that have ever played anything, or the content.
    fn displays(&self) -> Result<Vec<Subject>> {
        let condition = "AND EXISTS (SELECT 1 FROM play_pairs WHERE content = $2 AND source = s.number)";
        let sql = format!(
            "SELECT s.display_id, coalesce(d.name, s.name), d.id IS NULL, s.number, s.time_zone FROM {} {}",
            self.chosen(),
            if self.content_number.is_some() { condition } else { "" }
        );
        let params = (Json(&self.extent.displays), Json(self.content_number));
        let mut rows = self.tx.all::<(DisplayId, String, bool, i64, String)>(&sql, &[&params.0, &params.1])?;
        rows.sort_by(|a, b| a.0.cmp(&b.0));
        let places: HashMap<_, _> =
            self.parts.iter().enumerate().map(|(at, part)| (part.zone.to_string(), at)).collect();
        let mut displays: Vec<_> = rows.chunk_by(|a, b| a.0 == b.0).collect();
        displays.sort_by_cached_key(|rows| rows[0].1.to_lowercase());

        let pairs =
            if self.group_by == GroupBy::Display { HashMap::new() } else { self.pairs(rows.iter().map(|row| row.3))? };
        let names = self.content_names(pairs.values().flatten().copied())?;
        let mut subjects = Vec::new();
        for rows in displays {
            let (id, name, is_deleted, ..) = &rows[0];
            let subject = |content| Subject {
                id: id.to_string(),
                name: Some(name.clone()),
                content_name: None,
                deleted: is_deleted.then_some(true),
                sum: Sum::Sources(rows.iter().filter_map(|row| Some((row.3, *places.get(&row.4)?))).collect(), content),
            };
            subjects.extend((self.group_by == GroupBy::Display).then(|| subject(self.content_number)));
            let numbers = rows.iter().filter_map(|row| pairs.get(&row.3)).flatten();
            let contents: BTreeMap<_, _> =
                numbers.filter_map(|number| names.get(number).map(|(id, name, _)| ((name, id), *number))).collect();
            subjects.extend(contents.into_iter().map(|((name, content_id), number)| Subject {
                id: format!("{id}/{content_id}"),
                content_name: Some(name.clone()),
                ..subject(Some(number))
            }));
        }
        Ok(subjects)
    }

    /// The contents that each of these sources has played since the period began.
    fn pairs(&self, sources: impl Iterator<Item = i64>) -> Result<HashMap<i64, Vec<i64>>> {
        let sql = "SELECT source, content FROM play_pairs WHERE source IN (SELECT CAST(value AS BIGINT) FROM $each($1))
                   AND ($2 IS NULL OR content = $2) AND newest_day >= $3";
        let first_day = self.parts.iter().map(|part| part.hours.start / 24).min();
        let (sources, mut pairs) = (Json(Vec::from_iter(sources)), HashMap::<_, Vec<_>>::new());
        for (source, content) in self.server_tx.all(sql, &[&sources, &Json(self.content_number), &Json(first_day)])? {
            pairs.entry(source).or_default().push(content);
        }
        Ok(pairs)
    }
}
