//! The news widget's config.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Look, WidgetConfig,
    cells::{self, Record, cut, text_in},
};
use crate::data::{Data, EventTime, Story, Table};

const MAX_STORIES: usize = 50;

/// News from a feed, from a table or written in: one story at a time, or a list of headlines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct News {
    /// Shown above the stories.
    #[schemars(title = "Title", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The key of a data source with a feed or a table, perhaps with a path. It replaces `stories`.
    #[schemars(title = "Source", length(max = 300))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// Which of a table's columns holds what. Those left out are found by their usual names.
    #[schemars(title = "Source columns")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_columns: Option<NewsColumns>,
    /// The stories, in the order in which they show.
    #[schemars(title = "Stories", length(max = MAX_STORIES))]
    #[serde(default)]
    pub stories: Vec<Story>,
    /// `story` shows one at a time, and `headlines` lists them.
    #[schemars(title = "Layout")]
    #[serde(default)]
    pub layout: NewsLayout,
    /// The most stories shown. Left out, ten of a source's.
    #[schemars(title = "Most stories", range(min = 1, max = MAX_STORIES))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_stories: Option<usize>,
    /// Shows a single story's summary, as far as there is room.
    #[schemars(title = "Summary")]
    #[serde(default = "cells::yes")]
    pub show_summary: bool,
    /// Shows the day on which a story appeared.
    #[schemars(title = "Date")]
    #[serde(default = "cells::yes")]
    pub show_date: bool,
    /// Shows a QR code of a single story's link, where there is room.
    #[schemars(title = "QR code")]
    #[serde(default)]
    pub show_qr: bool,
    /// How long each story or page shows.
    #[schemars(title = "Seconds per page", range(min = 1, max = 3600))]
    #[serde(default = "cells::seconds_per_page")]
    pub seconds_per_page: f32,
    /// Shown when there is no story.
    #[schemars(title = "Text when empty", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub empty_text: Option<String>,
    /// Font and colours.
    #[serde(flatten)]
    pub look: Look,
}

/// Which column holds what, each in any letter case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NewsColumns {
    /// The headline.
    #[schemars(title = "Title", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The summary.
    #[schemars(title = "Summary", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// The address of the whole story.
    #[schemars(title = "Link", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    /// When it appeared, in ISO 8601.
    #[schemars(title = "Date", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
}

crate::schema::choices! {
    /// How stories are shown.
    #[derive(Default)]
    NewsLayout { #[default] Story, Headlines }
}

impl News {
    fn read(&self, table: &Table, most: usize) -> Result<Vec<Story>, String> {
        let wanted = self.source_columns.clone().unwrap_or_default();
        let title = table.named_or(wanted.title.as_deref(), &["title", "headline", "subject", "titel", "titre"])?;
        let title = title.or_else(|| table.columns_of(false).next());
        let summary =
            table.named_or(wanted.summary.as_deref(), &["summary", "description", "text", "body", "message"])?;
        let summary = summary.filter(|summary| Some(*summary) != title);
        let link = table.named_or(wanted.link.as_deref(), &["link", "url"])?;
        let date = table.named_or(wanted.date.as_deref(), &["date", "published", "publishedat", "datum"])?;
        let story = |row: &Record| {
            let published_at = text_in(row, date, 64).and_then(instant);
            let (summary, link) = (text_in(row, summary, 2000), text_in(row, link, 2000));
            Some(Story { title: text_in(row, title, 500)?, summary, link, published_at })
        };
        Ok(table.rows.iter().filter_map(story).take(most).collect())
    }
}

/// A day with no zone becomes 11:00 in UTC, which is that same day from UTC-11 to UTC+12.
fn instant(text: String) -> Option<Timestamp> {
    let day = match EventTime::try_from(text).ok()? {
        EventTime::At(time) => return Some(time),
        EventTime::Local(time) => time.date(),
        EventTime::Day(day) => day,
    };
    jiff::tz::Offset::UTC.to_timestamp(day.at(11, 0, 0, 0)).ok()
}

impl WidgetConfig for News {
    const NAME: &'static str = "News";
    const APP_ID: &'static str = "news";

    fn variants() -> Vec<(&'static str, Value)> {
        let stories = json!([
            { "title": "The roof garden opens on Friday", "publishedAt": "2030-05-06T11:00:00Z",
              "summary": "Forty seats, a herb bed and a view of the river. Take the east lift to the sixth floor.",
              "link": "https://example.com/garden" },
            { "title": "Cycle to work week starts with a free breakfast", "publishedAt": "2030-05-03T11:00:00Z",
              "summary": "Show your helmet in the canteen before nine. A mechanic checks brakes and lights in the yard.",
              "link": "https://example.com/cycle" },
            { "title": "Our apprentices win the regional design prize", "publishedAt": "2030-05-02T11:00:00Z",
              "summary": "Their folding workbench is on show in the lobby until the end of the month.",
              "link": "https://example.com/prize" },
        ]);
        vec![
            ("One story at a time", json!({ "stories": stories })),
            ("Headlines", json!({ "title": "News", "layout": "headlines", "stories": stories })),
            (
                "With a QR code",
                json!({ "showQr": true, "backgroundColor": "#0f172a", "cornerRadius": 24, "stories": stories }),
            ),
        ]
    }

    fn look(&self) -> Option<&Look> {
        Some(&self.look)
    }

    fn source(&self) -> Option<&str> {
        self.source.as_deref()
    }

    fn fill(&mut self, data: &Data) -> Result<(), String> {
        let most = self.max_stories.unwrap_or(10);
        let stories = match data {
            Data::Stories(stories) => stories.iter().take(most).cloned().collect(),
            Data::Table(_) | Data::Json(_) => self.read(&*cells::table_of(data)?, most)?,
            other => return Err(format!("The source holds {}, and news needs a feed or a table.", other.in_words())),
        };
        let is_single = self.layout == NewsLayout::Story;
        let trim = |story: Story| Story {
            title: cut(&story.title, 500),
            summary: story.summary.filter(|_| is_single && self.show_summary).map(|summary| cut(&summary, 600)),
            link: story.link.filter(|link| is_single && self.show_qr && link.len() <= super::Qr::MAX_BYTES),
            published_at: story.published_at.filter(|_| self.show_date),
        };
        self.stories = stories.into_iter().map(trim).collect();
        Ok(())
    }
}
