//! The uptime report: the share of its opening hours in which each display, each location and the fleet was online.

mod survey;

use std::{collections::BTreeMap, ops::Range};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use survey::{Share, Survey};

use super::{
    extent::{Asked, Extent, Period, Standpoint},
    outages::{self, Cause},
    spreadsheet,
    wording::{length, many},
};
use crate::{
    db::Tx,
    error::Result,
    operation::{Call, Class, Page, Paging, Permission::ReportView, Query, Spec, Spreadsheet},
    programs::explain::words::capital,
};

const WORST_LOCATIONS: usize = 5;
/// The id of the row for displays at no location.
const NOWHERE: &str = "none";

/// Gives the share of opening hours in which displays were online: for all of them together, and for each display or
/// location, worst first. Closed hours do not count. Next, see a display's outages and their causes with get_display.
#[derive(Deserialize, JsonSchema)]
pub struct GetUptimeReport {
    #[serde(flatten)]
    question: Question,
    #[serde(flatten)]
    paging: Paging,
}

/// Gives all rows of get_uptime_report as a CSV file.
#[derive(Deserialize, JsonSchema)]
pub struct ExportUptimeReport {
    #[serde(flatten)]
    question: Question,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Question {
    #[serde(flatten)]
    asked: Asked,
    /// What each row is; `display` if left out. A location's row has the displays that hang directly at it.
    #[serde(default)]
    group_by: GroupBy,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum GroupBy {
    #[default]
    Display,
    Location,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UptimeReport {
    summary: String,
    #[serde(flatten)]
    period: Period,
    group_by: GroupBy,
    /// All of the displays together.
    fleet: Figures,
    /// The five worst.
    locations: Vec<Row>,
    #[serde(flatten)]
    rows: Page<Row>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Row {
    /// The display's or location's. It is `none` for the displays at no location.
    id: String,
    name: String,
    /// A display's location.
    #[serde(skip_serializing_if = "Option::is_none")]
    location_name: Option<String>,
    /// The cause that cost a display the most time.
    #[serde(skip_serializing_if = "Option::is_none")]
    main_cause: Option<Cause>,
    #[serde(flatten)]
    figures: Figures,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Figures {
    /// Rounded down, so only no outage at all is 100. Null if it was closed throughout.
    uptime_percent: Option<f64>,
    offline_seconds: i64,
    /// The time in opening hours, since each display was first seen.
    counted_seconds: i64,
    /// Those that reach into opening hours.
    outages: u32,
    display_count: usize,
}

/// A row, before it is chosen for a page.
struct Ranked<'a> {
    id: &'a str,
    name: &'a str,
    location_name: Option<&'a str>,
    share: Share,
    display_count: usize,
}

impl Figures {
    fn of(share: Share, display_count: usize) -> Self {
        Self {
            uptime_percent: percent(share),
            offline_seconds: (share.offline_ms + 500) / 1000,
            counted_seconds: (share.due_ms + 500) / 1000,
            outages: share.outages,
            display_count,
        }
    }
}

fn percent(Share { due_ms, offline_ms, .. }: Share) -> Option<f64> {
    (i128::from(due_ms - offline_ms) * 10_000).checked_div(due_ms.into()).map(|hundredths| hundredths as f64 / 100.0)
}

impl Ranked<'_> {
    fn row(&self) -> Row {
        let (location_name, figures) =
            (self.location_name.map(Into::into), Figures::of(self.share, self.display_count));
        Row { id: self.id.into(), name: self.name.into(), location_name, main_cause: None, figures }
    }
}

/// Worst first.
fn ranked(survey: &Survey, group_by: GroupBy) -> Vec<Ranked<'_>> {
    let (mut rows, mut locations) = (Vec::new(), BTreeMap::new());
    for display in &survey.displays {
        let (location, share) = (display.location_id.as_ref(), display.share);
        let location_name = || location.and_then(|id| survey.places.get(id)).map(|place| &*place.name);
        if group_by == GroupBy::Display {
            rows.push(Ranked {
                id: &display.id,
                name: &display.name,
                location_name: location_name(),
                share,
                display_count: 1,
            });
        } else {
            let id = location.map_or(NOWHERE, |id| id);
            let row = locations.entry(id).or_insert_with(|| {
                let name = location_name().unwrap_or("No location");
                Ranked { id, name, location_name: None, share: Share::default(), display_count: 0 }
            });
            (row.share, row.display_count) = (row.share.plus(share), row.display_count + 1);
        }
    }
    rows.extend(locations.into_values());
    let online = |row: &Ranked| row.share.online().unwrap_or(f64::INFINITY);
    rows.sort_by(|a, b| online(a).total_cmp(&online(b)));
    rows
}

async fn survey<T: Send + 'static>(
    call: &Call,
    asked: Asked,
    work: impl FnOnce(Tx, &Extent, &Range<i64>, &Survey) -> Result<T> + Send + 'static,
) -> Result<T> {
    call.services.presence.save_news().await?;
    let standpoint = Standpoint::of(call);
    let read = move |tx: Tx| {
        let extent = asked.extent(tx, &standpoint)?;
        let span = extent.span(&extent.zone);
        work(tx, &extent, &span, &Survey::of(tx, &extent, &span)?)
    };
    call.read(read).await
}

impl Query for GetUptimeReport {
    const SPEC: Spec = Spec::new(
        Class::Read,
        "get_uptime_report",
        "Get the uptime report",
        "GET /v1/reports/uptime",
        Some(ReportView),
    )
    .tool();
    type Output = UptimeReport;

    async fn answer(self, call: &Call) -> Result<UptimeReport> {
        let Self { question: Question { asked, group_by }, paging } = self;
        survey(call, asked, move |tx, extent, span, survey| {
            let (displays, locations) = (ranked(survey, GroupBy::Display), ranked(survey, GroupBy::Location));
            let fleet = displays.iter().fold(Share::default(), |sum, row| sum.plus(row.share));
            let (summary, fleet) = (summary(&extent.words(span), &displays, fleet), Figures::of(fleet, displays.len()));
            let worst = locations.iter().take(WORST_LOCATIONS).map(Ranked::row).collect();
            let mut rows = if group_by == GroupBy::Display { displays } else { locations };
            if let Some(query) = paging.query.as_deref().map(str::trim) {
                let key = query.to_lowercase();
                rows.retain(|row| row.id == query || row.name.to_lowercase().contains(&key));
            }
            let Page { items, next_cursor, total } = paging.page_of(rows, |row| row.id)?;
            let row = |row: &Ranked| {
                let has_cause = group_by == GroupBy::Display && row.share.outages > 0;
                Ok(Row {
                    main_cause: if has_cause { outages::main_cause(tx, row.id, span)? } else { None },
                    ..row.row()
                })
            };
            let rows = Page { items: items.iter().map(row).collect::<Result<_>>()?, next_cursor, total };
            Ok(UptimeReport { summary, period: extent.period(span), group_by, fleet, locations: worst, rows })
        })
        .await
    }
}

fn summary(period: &str, displays: &[Ranked], fleet: Share) -> String {
    let (period, outages) = (capital(period), many(fleet.outages.into(), "outage"));
    let (Some(online), Some(worst)) = (percent(fleet), displays.first()) else {
        return format!("{period}, no display was both connected and within opening hours.");
    };
    let subject = match displays {
        [only] => format!("\"{}\" was", only.name),
        _ => format!("{} were", many(displays.len() as u64, "display")),
    };
    let (share, offline) =
        (format!("{period}, {subject} online for {online}% of opening hours"), length(worst.share.offline_ms));
    match displays {
        _ if fleet.outages == 0 => format!("{share}, with no outage."),
        [_] => format!("{share}, and offline for {offline} in {outages}."),
        _ => {
            let own = percent(worst.share).unwrap_or_default();
            format!("{share}, with {outages}. The worst was \"{}\": {own}%, offline for {offline}.", worst.name)
        }
    }
}

impl Query for ExportUptimeReport {
    const SPEC: Spec = Spec::new(
        Class::Read,
        "export_uptime_report",
        "Export the uptime report",
        "GET /v1/reports/uptime.csv",
        Some(ReportView),
    )
    .answering_file();
    type Output = Spreadsheet;

    async fn answer(self, call: &Call) -> Result<Spreadsheet> {
        let Question { asked, group_by } = self.question;
        survey(call, asked, move |_, _, _, survey| {
            let (rows, is_display) = (ranked(survey, group_by), group_by == GroupBy::Display);
            spreadsheet::check_length(rows.len())?;
            let first = if is_display {
                ["Display", "Display id", "Location"]
            } else {
                ["Location", "Location id", "Displays"]
            };
            let headings = [&first[..], &["Uptime (%)", "Offline seconds", "Counted seconds", "Outages"]].concat();
            let cells = |Row { id, name, location_name, figures, .. }: Row| {
                let third =
                    if is_display { location_name.unwrap_or_default() } else { figures.display_count.to_string() };
                let percent = figures.uptime_percent.map(|percent| percent.to_string()).unwrap_or_default();
                let counts = [figures.offline_seconds, figures.counted_seconds, figures.outages.into()];
                [name, id, third, percent].into_iter().chain(counts.map(|count| count.to_string())).collect()
            };
            spreadsheet::write("uptime", &headings, rows.iter().map(Ranked::row).map(cells))
        })
        .await
    }
}
