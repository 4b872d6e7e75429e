//! The bundled graphics, read from their tables.

mod search;
mod words;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

pub use search::search;

const OUTLINES: &str = include_str!("../../../assets/graphics/outlines.tsv");
const CATALOG: &str = include_str!("../../../assets/graphics/catalog.tsv");
const SIGNS: &str = include_str!("../../../assets/graphics/signs.tsv");
const GERMAN: &str = include_str!("../../../assets/graphics/keywords-de.tsv");
const FORMER_IDS: &str = include_str!("../../../assets/graphics/former-ids.tsv");

/// A line icon on a grid of 24 by 24.
#[derive(Clone, Debug)]
pub struct Graphic {
    /// The value for a graphic widget's `graphicId`.
    pub id: &'static str,
    /// Its categories, the main one first.
    pub categories: Vec<&'static str>,
    /// English keywords, then German ones.
    pub keywords: Vec<&'static str>,
    names: Names,
}

/// What a graphic is called, kept apart by origin because a search trusts each differently.
#[derive(Clone, Debug)]
struct Names {
    /// What sign makers call it, the most telling word first. Only graphics that are useful on a sign have these.
    english: Vec<&'static str>,
    german: Vec<&'static str>,
    /// Lucide's tags, which are loose associations in no order.
    tags: Vec<&'static str>,
    former_ids: Vec<&'static str>,
}

/// Every graphic, by id.
pub fn all() -> &'static [Graphic] {
    static GRAPHICS: LazyLock<Vec<Graphic>> = LazyLock::new(|| {
        let signs: HashMap<_, _> = rows(SIGNS).collect();
        let german: HashMap<_, _> = rows(GERMAN).collect();
        let mut former_ids = HashMap::<_, Vec<_>>::new();
        for (former, id) in rows(FORMER_IDS) {
            former_ids.entry(id).or_default().push(former);
        }
        rows(CATALOG)
            .map(|(id, cells)| {
                let (categories, tags) = two_lists(cells);
                let (main_category, english) = signs.get(id).copied().map(two_lists).unwrap_or_default();
                let german = german.get(id).copied().map(list).unwrap_or_default();
                Graphic {
                    id,
                    categories: merged(&[&main_category, &categories]),
                    keywords: merged(&[&english, &tags, &german]),
                    names: Names { english, german, tags, former_ids: former_ids.remove(id).unwrap_or_default() },
                }
            })
            .collect()
    });
    &GRAPHICS
}

/// The SVG elements that draw a graphic, to be stroked in a view box of 24 by 24.
pub fn outline(id: &str) -> Option<&'static str> {
    static BY_ID: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| rows(OUTLINES).collect());
    BY_ID.get(id).copied()
}

/// Every category, in alphabetical order.
pub fn categories() -> Vec<&'static str> {
    let names: BTreeSet<_> = all().iter().flat_map(|graphic| &graphic.categories).copied().collect();
    names.into_iter().collect()
}

/// Each row's first cell, and the rest of it.
fn rows(table: &str) -> impl Iterator<Item = (&str, &str)> {
    table.lines().filter_map(|row| row.split_once('\t'))
}

fn list(cell: &str) -> Vec<&str> {
    cell.split_terminator(',').collect()
}

fn two_lists(cells: &str) -> (Vec<&str>, Vec<&str>) {
    let (first, second) = cells.split_once('\t').unwrap_or((cells, ""));
    (list(first), list(second))
}

fn merged<'a>(lists: &[&[&'a str]]) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    lists.concat().into_iter().filter(|entry| seen.insert(*entry)).collect()
}
