//! The proof-of-play report, and its export.

use placard_program::checkin::HOUR_MS;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::query::{GroupBy, Inquiry, Question, Subject};
use crate::{
    error::Result,
    fleet::{
        extent::{Period, Standpoint},
        spreadsheet,
        wording::{self, many},
    },
    operation::{Call, Class, Page, Paging, Permission::ReportView, Query, Spec, Spreadsheet},
    programs::explain::words::capital,
    tallies::Counts,
};

/// Counts what screens have really presented, zones included: plays, seconds, skips and failures, by content, display,
/// day or hour. Days are each display's own, and times are widened to whole hours. What a screen played while offline
/// arrives when it returns. Next, see with get_uptime_report which screens were away.
#[derive(Deserialize, JsonSchema)]
pub struct GetProofOfPlay {
    #[serde(flatten)]
    question: Question,
    #[serde(flatten)]
    paging: Paging,
}

/// Gives all rows of get_proof_of_play as a CSV file.
#[derive(Deserialize, JsonSchema)]
pub struct ExportProofOfPlay {
    #[serde(flatten)]
    question: Question,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProofOfPlay {
    summary: String,
    #[serde(flatten)]
    period: Period,
    group_by: GroupBy,
    /// Over all pages, whatever `query` says.
    totals: Figures,
    #[serde(flatten)]
    rows: Page<Row>,
}

#[derive(Serialize, JsonSchema)]
struct Row {
    #[serde(flatten)]
    subject: Subject,
    #[serde(flatten)]
    figures: Figures,
}

#[derive(Serialize, JsonSchema)]
struct Figures {
    /// How often it came on screen.
    plays: u64,
    /// How long it was there.
    seconds: u64,
    /// How often its turn came while its files were missing.
    skips: u64,
    /// How often its turn came and it could not be decoded or drawn.
    failures: u64,
}

impl From<Counts> for Figures {
    fn from(Counts { plays, shown_ms, skips, failures }: Counts) -> Self {
        Self { plays, seconds: (shown_ms + 500) / 1000, skips, failures }
    }
}

async fn inquire<T: Send + 'static>(
    call: &Call,
    question: Question,
    work: impl FnOnce(Inquiry) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (scope, standpoint) = (call.caller.scope.clone(), Standpoint::of(call));
    super::catch_up(&call.services, &scope.organization).await;
    call.services.db.read(move |tx| work(question.inquiry(tx, tx.within(&scope), &standpoint)?)).await
}

impl Query for GetProofOfPlay {
    const SPEC: Spec =
        Spec::new(Class::Read, "get_proof_of_play", "Get proof of play", "GET /v1/reports/plays", Some(ReportView))
            .tool();
    type Output = ProofOfPlay;

    async fn answer(self, call: &Call) -> Result<ProofOfPlay> {
        let Self { question, paging } = self;
        inquire(call, question, move |inquiry| {
            let mut subjects = inquiry.subjects()?;
            let totals = inquiry.totals(&subjects)?;
            let span = inquiry.hours.start * HOUR_MS..inquiry.hours.end * HOUR_MS;
            let mut summary = summary(&inquiry, &subjects, totals, &inquiry.extent.words(&span))?;
            if let Some(query) = paging.query.as_deref().map(|query| query.trim().to_lowercase()) {
                subjects.retain(|Subject { id, name, content_name, .. }| {
                    name.iter().chain(content_name).chain([id]).any(|text| text.to_lowercase().contains(&query))
                });
                if let (None, GroupBy::Content, [only]) = (&inquiry.content, inquiry.group_by, &*subjects) {
                    let (name, plays) = (only.name.as_deref().unwrap_or_default(), inquiry.counts(only)?.plays);
                    summary += &format!(" The one match, \"{name}\", played {}.", many(plays, "time"));
                }
            }
            let Page { items, next_cursor, total } = paging.page_of(subjects, |subject| &subject.id)?;
            let row = |subject| Ok(Row { figures: inquiry.counts(&subject)?.into(), subject });
            let rows = Page { items: items.into_iter().map(row).collect::<Result<_>>()?, next_cursor, total };
            let (period, group_by) = (inquiry.extent.period(&span), inquiry.group_by);
            Ok(ProofOfPlay { summary, period, group_by, totals: totals.into(), rows })
        })
        .await
    }
}

fn summary(inquiry: &Inquiry, subjects: &[Subject], totals: Counts, period: &str) -> Result<String> {
    let (period, Counts { plays, shown_ms, skips, failures }) = (capital(period), totals);
    let length = wording::length(shown_ms as i64);
    let mut summary = match (&inquiry.content, plays + shown_ms) {
        (Some(content), 0) => format!("{period}, no screen reported playing \"{}\".", content.name),
        (Some(content), _) => format!("{period}, \"{}\" played {}, for {length}.", content.name, many(plays, "time")),
        (None, 0) => format!("{period}, no screen reported a play."),
        (None, _) => format!("{period}, screens reported {}, for {length}.", many(plays, "play")),
    };
    if let (None, GroupBy::Content, [most, _, ..]) = (&inquiry.content, inquiry.group_by, subjects) {
        let (name, plays) = (most.name.as_deref().unwrap_or_default(), inquiry.counts(most)?.plays);
        summary += &format!(" \"{name}\" played most, {}.", many(plays, "time"));
    }
    if skips + failures > 0 {
        summary += &format!(" It leaves out {} and {}.", many(skips, "skip"), many(failures, "failure"));
    }
    Ok(summary)
}

impl Query for ExportProofOfPlay {
    const SPEC: Spec = Spec::new(
        Class::Read,
        "export_proof_of_play",
        "Export proof of play",
        "GET /v1/reports/plays.csv",
        Some(ReportView),
    )
    .answering_file();
    type Output = Spreadsheet;

    async fn answer(self, call: &Call) -> Result<Spreadsheet> {
        inquire(call, self.question, |inquiry| {
            let subjects = inquiry.subjects()?;
            spreadsheet::check_length(subjects.len())?;
            let headings: &[_] = match inquiry.group_by {
                GroupBy::Content => &["Content", "Content id"],
                GroupBy::Display => &["Display", "Display id"],
                GroupBy::DisplayAndContent => &["Display", "Content", "Display id", "Content id"],
                GroupBy::Day => &["Day"],
                GroupBy::Hour => &["Hour", "Offset from UTC"],
            };
            let row = |subject: Subject| {
                let Figures { plays, seconds, skips, failures } = inquiry.counts(&subject)?.into();
                let mut cells = Vec::from_iter(subject.name.into_iter().chain(subject.content_name));
                match (inquiry.group_by, subject.id.split_once('T')) {
                    // A spreadsheet reads no time that has an offset.
                    (GroupBy::Hour, Some((day, time))) => {
                        let (clock, offset) = time.split_at("00:00:00".len());
                        cells.extend([format!("{day} {clock}"), format!("UTC{offset}")]);
                    }
                    _ => cells.extend(subject.id.split('/').map(str::to_owned)),
                }
                cells.extend([plays, seconds, skips, failures].map(|count| count.to_string()));
                Ok(cells)
            };
            let rows = subjects.into_iter().map(row).collect::<Result<Vec<_>>>()?;
            let headings = [headings, &["Plays", "Seconds", "Skips", "Failures"]].concat();
            spreadsheet::write("proof-of-play", &headings, rows.into_iter())
        })
        .await
    }
}
