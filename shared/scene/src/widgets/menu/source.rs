//! Reads a menu from a table that has a row for each item.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{MAX_ITEMS, MAX_PRICES, Menu, MenuItem, Price, Section, SoldOut};
use crate::{
    data::Table,
    widgets::cells::{Cell, Record, bare, cut, text_in},
};

const SECTION: &[&str] = &["section", "category", "group", "course", "kategorie", "catégorie", "categoría"];
const NAME: &[&str] = &["name", "item", "dish", "product", "title", "artikel", "gericht", "produkt", "nom", "nombre"];
const DESCRIPTION: &[&str] = &["description", "details", "ingredients", "beschreibung", "descripción"];
const PRICE: &[&str] = &["price", "preis", "prix", "precio", "prezzo", "prijs", "preço"];
const BADGE: &[&str] = &["badge", "tag", "label"];
const SOLD_OUT: &[&str] = &["soldout", "outofstock", "ausverkauft", "épuisé", "agotado"];
const AVAILABLE: &[&str] = &["available", "instock", "stock", "verfügbar", "disponible"];
/// Numbers that are no prices.
const NO_PRICE: &[&str] = &["id", "no", "nr", "number", "sku", "plu", "order", "kcal", "calories", "cost", "margin"];
const NO: &[&str] = &["false", "0", "no", "n", "nein", "non", "nee", "-"];

/// Which column holds what, each in any letter case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MenuColumns {
    /// The section's heading. An empty cell continues the section above.
    #[schemars(title = "Section", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
    /// The item's name.
    #[schemars(title = "Name", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Its description.
    #[schemars(title = "Description", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Its prices. With several, the columns' names are their labels.
    #[schemars(title = "Prices", length(max = MAX_PRICES), inner(length(max = 200)))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub prices: Vec<String>,
    /// Its badge.
    #[schemars(title = "Badge", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub badge: Option<String>,
    /// Anything here but "no", "false" or 0 means that it is sold out.
    #[schemars(title = "Sold out", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sold_out: Option<String>,
    /// "no", "false" or 0 here means that it is sold out.
    #[schemars(title = "Available", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub available: Option<String>,
}

pub(super) fn sections(menu: &Menu, table: &Table) -> Result<Vec<Section>, String> {
    let wanted = menu.source_columns.clone().unwrap_or_default();
    let section = table.named_or(wanted.section.as_deref(), SECTION)?;
    let description = table.named_or(wanted.description.as_deref(), DESCRIPTION)?;
    let badge = table.named_or(wanted.badge.as_deref(), BADGE)?;
    let sold_out = table.named_or(wanted.sold_out.as_deref(), SOLD_OUT)?;
    let available = table.named_or(wanted.available.as_deref(), AVAILABLE)?;
    let filtered = menu.filter.as_ref().map(|filter| table.named(&filter.column)).transpose()?;
    let is_free = |name: &&str| ![section, description, badge, sold_out, available, filtered].contains(&Some(*name));
    let name = table.named_or(wanted.name.as_deref(), NAME)?.or_else(|| table.columns_of(false).find(is_free));
    if name.is_none() && !table.rows.is_empty() {
        return Err(format!(
            "No column holds names. Set `sourceColumns.name` to one of: {}.",
            table.columns.join(", ")
        ));
    }
    let mut prices = wanted.prices.iter().map(|price| table.named(price)).collect::<Result<Vec<_>, _>>()?;
    if prices.is_empty() {
        prices = price_columns(table, |column| is_free(column) && Some(*column) != name);
    }

    // Sections are settled before the filter, which may drop the one row that names a section.
    let (mut passing, mut heading) = (table.passing(menu.filter.as_ref())?.into_iter().peekable(), String::new());
    let (mut sections, mut count) = (Vec::<Section>::new(), 0);
    for row in &table.rows {
        heading = text_in(row, section, 200).unwrap_or(heading);
        let passes = passing.next_if(|next| std::ptr::eq(*next, row)).is_some();
        let Some(name) = text_in(row, name, 200).filter(|_| passes && count < MAX_ITEMS) else { continue };
        let sold_out = says(row, sold_out) == Some(true) || says(row, available) == Some(false);
        if sold_out && menu.sold_out == SoldOut::Hide {
            continue;
        }
        let price = Some(Price::Several(prices.iter().map(|price| Cell::of(row.get(*price))).collect()));
        let (description, badge) = (text_in(row, description, 500), text_in(row, badge, 30));
        let index = sections.iter().position(|section| section.name.to_lowercase() == heading.to_lowercase());
        let index = index.unwrap_or_else(|| {
            let price_labels = prices.iter().filter(|_| prices.len() > 1).map(|column| label(column)).collect();
            sections.push(Section { name: heading.clone(), price_labels, items: Vec::new() });
            sections.len() - 1
        });
        sections[index].items.push(MenuItem { name, description, price, badge, sold_out });
        count += 1;
    }
    Ok(sections)
}

/// The column that is called a price, or else those that have the word in their name, or else those of numbers.
fn price_columns(table: &Table, is_free: impl Fn(&&str) -> bool) -> Vec<&str> {
    let all = || table.columns.iter().map(String::as_str);
    let guesses: [Vec<&str>; 4] = [
        all().filter(|name| PRICE.contains(&bare(name).as_str())).collect(),
        all().filter(|name| PRICE.iter().any(|word| bare(name).contains(word))).collect(),
        table.columns_of(true).filter(|name| !NO_PRICE.contains(&bare(name).as_str())).collect(),
        all().filter(|name| *name == "value").collect(),
    ];
    let mut guesses = guesses.into_iter().map(|names| names.into_iter().filter(&is_free).take(MAX_PRICES).collect());
    guesses.find(|names: &Vec<_>| !names.is_empty()).unwrap_or_default()
}

/// "Price small" is labelled "small".
fn label(column: &str) -> String {
    let words = column.split([' ', '_']).filter(|word| !PRICE.contains(&bare(word).as_str()));
    cut(&words.collect::<Vec<_>>().join(" "), 30)
}

/// Yes or no, unless the cell is empty.
fn says(row: &Record, column: Option<&str>) -> Option<bool> {
    text_in(row, column, 30).map(|text| !NO.contains(&text.to_lowercase().as_str()))
}
