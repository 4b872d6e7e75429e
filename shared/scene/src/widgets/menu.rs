//! The menu board's config.

mod source;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use self::source::MenuColumns;
use super::{
    Look, WidgetConfig,
    cells::{self, Cell, Filter},
};
use crate::{Fault, data::Data};

const MAX_ITEMS: usize = 200;
const MAX_PRICES: usize = 4;

/// A menu board or price list. It flows into columns, and into pages where it would get too small to read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Menu {
    /// Shown above the menu.
    #[schemars(title = "Title", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The key of a data source with a row for each item, perhaps with a path. It replaces `sections`.
    #[schemars(title = "Source", length(max = 300))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// Which of the source's columns holds what. Those left out are found by their usual names.
    #[schemars(title = "Source columns")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_columns: Option<Box<MenuColumns>>,
    /// Keeps only some of the source's rows.
    #[schemars(title = "Filter")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub filter: Option<Filter>,
    /// The menu, with at most 200 items in all.
    #[schemars(title = "Sections", length(max = MAX_ITEMS))]
    #[serde(default)]
    pub sections: Vec<Section>,
    /// The sign that goes with each price that is a number, such as "€".
    #[schemars(title = "Currency", length(max = 10))]
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub currency: String,
    /// Left out, the sign comes after where the locale writes a decimal comma, and else before.
    #[schemars(title = "Currency position")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub currency_position: Option<CurrencyPosition>,
    /// The decimals of prices. Left out, two, or none if all prices are whole.
    #[schemars(title = "Decimals", range(max = 3))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decimals: Option<u8>,
    /// Whether items that are sold out are struck through or hidden.
    #[schemars(title = "Sold out")]
    #[serde(default)]
    pub sold_out: SoldOut,
    /// What leads the eye from a name to its price.
    #[schemars(title = "Leader")]
    #[serde(default)]
    pub leader: Leader,
    /// How many columns it flows into. Left out, as many as suit the frame.
    #[schemars(title = "Number of columns", range(min = 1, max = 6))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column_count: Option<usize>,
    /// The size of items' names, in canvas pixels. Left out, a size that suits the frame is chosen.
    #[schemars(title = "Size", range(min = 1, max = 8192))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub font_size: Option<f32>,
    /// How long each page shows.
    #[schemars(title = "Seconds per page", range(min = 1, max = 3600))]
    #[serde(default = "cells::seconds_per_page")]
    pub seconds_per_page: f32,
    /// Shown when there is no item.
    #[schemars(title = "Text when empty", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub empty_text: Option<String>,
    /// Font and colours.
    #[serde(flatten)]
    pub look: Look,
}

/// Items under a heading.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Section {
    /// The heading.
    #[schemars(title = "Name", length(max = 200))]
    #[serde(default)]
    pub name: String,
    /// Headings for items with several prices, such as "Small" and "Large".
    #[schemars(title = "Price labels", length(max = MAX_PRICES), inner(length(max = 30)))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub price_labels: Vec<String>,
    /// What is on offer.
    #[schemars(title = "Items", length(max = MAX_ITEMS))]
    pub items: Vec<MenuItem>,
}

/// Something on offer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MenuItem {
    /// What it is called.
    #[schemars(title = "Name", length(max = 200))]
    pub name: String,
    /// A line or two beneath the name.
    #[schemars(title = "Description", length(max = 500))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// A number, a text that is shown as it is, or a list of up to four.
    #[schemars(title = "Price")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub price: Option<Price>,
    /// A word beside the name, such as "New".
    #[schemars(title = "Badge", length(max = 30))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub badge: Option<String>,
    /// Whether it has run out.
    #[schemars(title = "Sold out")]
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sold_out: bool,
}

/// One price or several.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Price {
    /// Written in the scene's locale, with the currency.
    Number(f64),
    /// Shown as it is.
    Text(#[schemars(length(max = cells::MAX_CELL))] String),
    /// One for each of the section's price labels.
    Several(#[schemars(length(max = MAX_PRICES))] Vec<Cell>),
}

crate::schema::choices! {
    /// Where a currency's sign goes.
    CurrencyPosition { Before, After }
    /// What happens to an item that is sold out.
    #[derive(Default)]
    SoldOut { #[default] Strike, Hide }
    /// What lies between a name and its price.
    #[derive(Default)]
    Leader { #[default] Dots, None }
}

impl MenuItem {
    /// Its prices, however many.
    pub fn prices(&self) -> Vec<Cell> {
        match &self.price {
            Some(Price::Number(number)) => vec![Cell::Number(*number)],
            Some(Price::Text(text)) => vec![Cell::Text(text.clone())],
            Some(Price::Several(cells)) => cells.clone(),
            None => Vec::new(),
        }
    }
}

impl WidgetConfig for Menu {
    const NAME: &'static str = "Menu board";
    const APP_ID: &'static str = "menu";

    fn variants() -> Vec<(&'static str, Value)> {
        vec![
            (
                "Lunch",
                json!({ "title": "Lunch", "currency": "$", "sections": [
                    { "name": "Starters", "items": [
                        { "name": "Tomato soup", "description": "With basil oil and sourdough", "price": 6.5, "badge": "Vegan" },
                        { "name": "Burrata", "description": "Peaches, rocket, toasted almonds", "price": 9 },
                        { "name": "Crispy squid", "description": "Lemon and aioli", "price": 8.5, "soldOut": true }] },
                    { "name": "Mains", "items": [
                        { "name": "Mushroom risotto", "description": "Thyme and aged parmesan", "price": 14.5 },
                        { "name": "Roast chicken", "description": "New potatoes, green beans", "price": 16, "badge": "New" },
                        { "name": "Catch of the day", "description": "Ask at the counter", "price": "Market" }] }] }),
            ),
            (
                "Coffee in sizes",
                json!({ "leader": "none", "backgroundColor": "#292018", "accentColor": "#fbbf24", "cornerRadius": 24,
                "sections": [{ "name": "Coffee", "priceLabels": ["Small", "Large"], "items": [
                    { "name": "Espresso", "price": [2.4, ""] }, { "name": "Americano", "price": [2.9, 3.5] },
                    { "name": "Cappuccino", "price": [3.4, 4.1] }, { "name": "Flat white", "price": [3.6, 4.3] }] }] }),
            ),
        ]
    }

    fn look(&self) -> Option<&Look> {
        Some(&self.look)
    }

    fn source(&self) -> Option<&str> {
        self.source.as_deref()
    }

    fn fault(&self) -> Option<Fault> {
        let count: usize = self.sections.iter().map(|section| section.items.len()).sum();
        (count > MAX_ITEMS).then(|| Fault {
            pointer: "/sections".into(),
            message: format!("The menu has {count} items, and the limit is {MAX_ITEMS}."),
            hint: "Share them between several scenes.".into(),
        })
    }

    fn fill(&mut self, data: &Data) -> Result<(), String> {
        self.sections = source::sections(self, &*cells::table_of(data)?)?;
        Ok(())
    }
}
