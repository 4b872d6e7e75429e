//! A menu's words, written in the locale and measured.

use placard_scene::{
    Color,
    widgets::{Cell, CurrencyPosition, Menu, MenuItem, SoldOut},
};

use crate::paint::{
    Occasion,
    board::{Board, Phrase},
    table::writing::signed,
};

/// A price that is text gets no more room than this, in em.
const WIDEST_PRICE: f32 = 7.0;

/// A section with something to show.
pub(super) struct Course<'a> {
    pub heading: Phrase<'a>,
    pub labels: Vec<Phrase<'a>>,
    /// The width of each column of prices, in em.
    pub slots: Vec<f32>,
    pub dishes: Vec<Dish<'a>>,
}

pub(super) struct Dish<'a> {
    pub name: Phrase<'a>,
    pub description: Phrase<'a>,
    pub badge: Phrase<'a>,
    /// One for each slot, perhaps empty.
    pub prices: Vec<Phrase<'a>>,
    pub is_sold_out: bool,
}

/// Writes prices.
struct Till<'a> {
    menu: &'a Menu,
    occasion: &'a Occasion,
    decimals: u8,
}

impl Till<'_> {
    fn write(&self, price: &Cell) -> String {
        let Cell::Number(number) = *price else { return price.plain() };
        let (sign, occasion) = (self.menu.currency.trim(), self.occasion);
        let is_before = match self.menu.currency_position {
            Some(position) => position == CurrencyPosition::Before,
            None => !occasion.locale.number(0.5, None).contains(','),
        };
        match sign {
            _ if !is_before && !sign.is_empty() => {
                format!("{}\u{a0}{sign}", signed(number, self.decimals, "", occasion))
            }
            _ if sign.ends_with(char::is_alphabetic) => {
                signed(number, self.decimals, &format!("{sign}\u{a0}"), occasion)
            }
            _ => signed(number, self.decimals, sign, occasion),
        }
    }
}

pub(super) fn courses<'a>(menu: &Menu, board: &Board<'a>, occasion: &Occasion) -> Vec<Course<'a>> {
    let prices = menu.sections.iter().flat_map(|section| &section.items).flat_map(MenuItem::prices);
    let numbers: Vec<_> =
        prices.filter_map(|it| if let Cell::Number(number) = it { Some(number) } else { None }).collect();
    let decimals = menu.decimals.unwrap_or(if numbers.iter().all(|number| number.fract() == 0.0) { 0 } else { 2 });
    let (till, sheet) = (Till { menu, occasion, decimals }, &board.sheet);
    // Numbers get the room of the widest that has as many digits, and of two at least. So a new price moves nothing.
    let digits = numbers.iter().map(|number| number.abs().log10() as i32 + 1).fold(2, i32::max).min(12);
    let widest = till.write(&Cell::Number(10_f64.powi(digits - 1)));
    let zero = occasion.locale.number(0.0, None);
    let number_em = board.phrase(&widest.replace(char::is_numeric, &zero), 600, sheet.ink).em + 0.15;

    let mut courses = Vec::new();
    for section in &menu.sections {
        let shown = section.items.iter().filter(|item| !(item.sold_out && menu.sold_out == SoldOut::Hide));
        let shown: Vec<_> = shown.map(|item| (item, item.prices())).collect();
        let count = shown.iter().map(|(_, prices)| prices.len()).max().unwrap_or(0);
        // Fewer prices than the others have lie at the end of the line.
        let price = |prices: &[Cell], slot: usize| {
            (slot + prices.len()).checked_sub(count).map(|index| prices[index].clone()).filter(|cell| !cell.is_empty())
        };
        let used: Vec<_> = (0..count).filter(|slot| shown.iter().any(|(_, it)| price(it, *slot).is_some())).collect();
        let dish = |(item, prices): &(&MenuItem, Vec<Cell>)| {
            let ink = if item.sold_out { sheet.muted } else { sheet.ink };
            let written =
                used.iter().map(|slot| price(prices, *slot).map(|price| till.write(&price)).unwrap_or_default());
            let on_badge = if item.sold_out { sheet.muted } else { sheet.accent };
            Dish {
                name: board.phrase(&item.name, 600, ink),
                description: board.phrase(item.description.as_deref().unwrap_or_default(), 400, sheet.muted),
                badge: board.phrase(item.badge.as_deref().unwrap_or_default(), 600, badge_ink(on_badge, sheet.paper)),
                prices: written.map(|text| board.phrase(&text, 600, ink)).collect(),
                is_sold_out: item.sold_out,
            }
        };
        let dishes: Vec<_> = shown.iter().map(dish).collect();
        let label = |slot: &usize| section.price_labels.get(*slot).map_or("", String::as_str);
        let labels: Vec<_> = used.iter().map(|slot| board.phrase(label(slot), 500, sheet.muted)).collect();
        let slot = |(index, label): (usize, &Phrase<'_>)| {
            // A single price is in no column, so a long one takes room from its own line only.
            let prices = dishes.iter().filter(|_| used.len() > 1).map(|dish| dish.prices[index].em);
            prices.fold(label.em, f32::max).min(WIDEST_PRICE).max(number_em)
        };
        let slots = labels.iter().enumerate().map(slot).collect();
        if !dishes.is_empty() {
            courses.push(Course { heading: board.phrase(&section.name, 700, sheet.accent), labels, slots, dishes });
        }
    }
    courses
}

fn badge_ink(badge: Color, paper: Color) -> Color {
    badge.over(paper).readable_ink()
}
