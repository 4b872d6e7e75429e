//! The celebrations widget's config, and whose day it is when.

mod import;
mod yearly;

use jiff::{ToSpan, civil::Date};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::{Value, json};
pub use yearly::{DateOrder, Yearly};

use super::{Look, WidgetConfig};
use crate::{Locale, Zone, data::Data};

/// Birthdays and anniversaries, today and in the coming days, from a list or a table of thousands. It shows no ages.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Celebrations {
    /// A heading above the names.
    #[schemars(title = "Title", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The key of a table source, whose rows take the place of `people`.
    #[schemars(title = "Source", length(max = 256))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// Who celebrates when, in any order.
    #[schemars(title = "People", length(max = 1000))]
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "dated")]
    pub people: Option<Vec<Celebration>>,
    /// The source's columns that make up a name, such as first and last. Left out, they are guessed.
    #[schemars(title = "Name columns", length(max = 4), inner(length(max = 200)))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub name_columns: Vec<String>,
    /// The source's column of birthdays. With neither this nor `anniversaryColumn`, both are guessed.
    #[schemars(title = "Birthday column", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub birthday_column: Option<String>,
    /// The source's column of the dates that anniversaries count from.
    #[schemars(title = "Anniversary column", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub anniversary_column: Option<String>,
    /// How to read 03/04. Left out, the other dates decide, or else the locale.
    #[schemars(title = "Date order")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date_order: Option<DateOrder>,
    /// How many days it covers, counting today.
    #[schemars(title = "Days", range(min = 1, max = 92))]
    #[serde(default = "default_days")]
    pub days: u8,
    /// How long each page stays when today's names need several.
    #[schemars(title = "Seconds per page", range(min = 2, max = 600))]
    #[serde(default = "default_seconds")]
    pub seconds_per_page: f32,
    /// Left out, "Anniversary" in the scene's language.
    #[schemars(title = "Word for an anniversary", length(max = 60))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub anniversary_label: Option<String>,
    /// What it says when there are none. Left out, "No celebrations coming up" in the scene's language.
    #[schemars(title = "Text when empty", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub empty_text: Option<String>,
    /// An IANA time zone. Left out, the display's.
    #[schemars(title = "Time zone")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_zone: Option<Zone>,
    /// The size of the names in canvas pixels. Left out, one that suits the frame is chosen.
    #[schemars(title = "Size", range(min = 8, max = 1000))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub font_size: Option<f32>,
    /// Font and colours.
    #[serde(flatten)]
    pub look: Look,
}

/// One person's day.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Celebration {
    /// Whose it is.
    #[schemars(title = "Name", length(max = 200))]
    pub name: String,
    /// Such as `14 March` or `2015-03-14`. An anniversary counts from the year, and a birthday's year is dropped.
    #[schemars(title = "Date", with = "Option<String>", length(max = 64))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date: Option<Yearly>,
    /// For examples, in place of `date`: always this many days from today.
    #[schemars(title = "Days from today", range(max = 91))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub in_days: Option<u8>,
    /// What is celebrated.
    #[schemars(title = "Kind")]
    #[serde(default, skip_serializing_if = "CelebrationKind::is_birthday")]
    pub kind: CelebrationKind,
}

crate::schema::choices! {
    /// What is celebrated.
    #[derive(Default)]
    CelebrationKind { #[default] Birthday, Anniversary }
}

impl CelebrationKind {
    fn is_birthday(&self) -> bool {
        *self == Self::Birthday
    }
}

impl Celebration {
    /// The next time from `today` on, and for an anniversary with a year, which one that is.
    pub fn next(&self, today: Date, order: DateOrder) -> Option<(Date, Option<i16>)> {
        let Some(date) = self.date else { return Some((today.saturating_add(i32::from(self.in_days?).days()), None)) };
        let day = (0..2).filter_map(|ahead| date.in_year(today.year() + ahead, order)).find(|day| *day >= today)?;
        let years = date.year.filter(|_| !self.kind.is_birthday()).map(|year| day.year() - year);
        // The day on which someone starts is not yet an anniversary.
        years.is_none_or(|years| years > 0).then_some((day, years))
    }

    /// Without a year of birth.
    fn discreet(mut self) -> Self {
        self.date.iter_mut().filter(|_| self.kind.is_birthday()).for_each(|date| date.year = None);
        self
    }
}

impl Celebrations {
    /// How its dates are read in this locale, or a sentence on why that cannot be told.
    pub fn order_in(&self, locale: &Locale) -> Result<DateOrder, String> {
        let people = self.people.as_deref().unwrap_or_default();
        let Some(unclear) = people.iter().filter_map(|it| it.date).find(|date| date.is_ambiguous()) else {
            return Ok(DateOrder::DayFirst);
        };
        self.order_among(people)?.or_else(|| DateOrder::of(locale)).ok_or_else(|| {
            format!(
                "The date {unclear} may have the day or the month first. Set `dateOrder` to \"day-first\" or \
                 \"month-first\", or give the scene a locale with a region, such as en-GB."
            )
        })
    }

    /// The order that is given, or that the dates themselves show.
    fn order_among(&self, people: &[Celebration]) -> Result<Option<DateOrder>, String> {
        let dates = || people.iter().filter_map(|it| it.date);
        let showing = |order| dates().find(|date| date.order() == Some(order));
        let unclear = dates().find(|date| date.is_ambiguous()).filter(|_| self.date_order.is_none());
        match (unclear, showing(DateOrder::DayFirst), showing(DateOrder::MonthFirst)) {
            (Some(unclear), Some(day), Some(month)) => Err(format!(
                "The date {day} has the day first and {month} the month, so {unclear} may be either. Write them all \
                 one way, or set `dateOrder`."
            )),
            (_, day, month) => Ok(self.date_order.or(day.or(month).and_then(Yearly::order))),
        }
    }
}

/// Years of birth are dropped as the list is read, so that nothing later can pass them on.
fn dated<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Vec<Celebration>>, D::Error> {
    let people = Option::<Vec<Celebration>>::deserialize(input)?;
    if let Some(person) = people.iter().flatten().find(|it| it.date.is_none() && it.in_days.is_none()) {
        return Err(D::Error::custom(format!("the celebration of \"{}\" has no `date`", person.name)));
    }
    Ok(people.map(|people| people.into_iter().map(Celebration::discreet).collect()))
}

fn default_days() -> u8 {
    14
}

fn default_seconds() -> f32 {
    8.0
}

impl WidgetConfig for Celebrations {
    const NAME: &'static str = "Celebrations";
    const APP_ID: &'static str = "celebrations";

    fn variants() -> Vec<(&'static str, Value)> {
        let people = json!([
            { "name": "Amara Okafor", "inDays": 0 },
            { "name": "Jonas Lindqvist", "inDays": 0, "kind": "anniversary" },
            { "name": "Mei Tanaka", "inDays": 1 },
            { "name": "Rafael Duarte", "inDays": 4 },
            { "name": "Priya Nair", "inDays": 9, "kind": "anniversary" },
        ]);
        vec![
            ("The next two weeks", json!({ "title": "Let’s celebrate", "people": people })),
            (
                "Today, on a panel",
                json!({ "title": "Congratulations!", "people": people, "days": 1, "anniversaryLabel": "Work anniversary",
                "backgroundColor": "#4c1d95", "accentColor": "#fcd34d", "cornerRadius": 24 }),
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
        let Data::Table(table) = data else {
            return Err(format!("The source holds {}, and this widget shows a table of people.", data.in_words()));
        };
        let people = import::read(self, table)?;
        self.order_among(&people)?;
        self.people = Some(people);
        Ok(())
    }
}
