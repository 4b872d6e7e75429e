//! Paints the celebrations widget.

use std::{cell::RefCell, collections::BTreeMap};

use jiff::civil::Date;
use placard_program::{Shift, WallTime};
use placard_scene::{
    DateStyle,
    widgets::{Celebration, CelebrationKind, Celebrations, DateOrder},
    words::Word,
};

use super::{
    list::{List, MAX_ROWS, Row},
    pen::{Pen, dotted},
};
use crate::{
    Layer,
    paint::{
        Painted, Surface, grouped,
        parts::{self, Part},
        sheet::Sheet,
    },
};

/// The most pages that one day's names take. The last counts the rest.
const MAX_PAGES: usize = 8;

pub(in crate::paint) fn paint(config: &Celebrations, surface: &Surface<'_>) -> Painted {
    let sheet = Sheet::new(&config.look, surface);
    let pen = Pen::new(&sheet, surface, config.time_zone.as_ref());
    let order = config.order_in(pen.locale)?;
    let list = List::new(&pen, sheet.room, config.title.as_deref(), config.font_size);
    // A day of several pages loops by itself: as changes over time, its turns would be thousands.
    let paged = RefCell::new(BTreeMap::new());
    let plan = |at_ms| {
        let today = pen.day_of(at_ms);
        let (mut pages, midnight_ms) = (pages(config, &pen, &list, today, order), pen.days_after(today, 1));
        if pages.len() == 1 {
            return (pages.remove(0), Some(midnight_ms));
        }
        paged.borrow_mut().insert((at_ms, midnight_ms), pages);
        (Vec::new(), Some(midnight_ms))
    };
    sheet.under(|surface| {
        let (mut layers, mut days) = (parts::over_time(surface, plan)?, Vec::new());
        for ((from_ms, to_ms), pages) in paged.take().into_iter().filter(|_| !surface.is_sketch) {
            let shift = |from_ms, origin_ms| Shift { from_ms, origin_ms };
            let before = (from_ms > surface.occasion.now_ms).then(|| shift(surface.occasion.now_ms, None));
            let clock =
                WallTime(before.into_iter().chain([shift(from_ms, Some(from_ms)), shift(to_ms, None)]).collect());
            let day = parts::pages(pages, config.seconds_per_page, surface)?;
            days.extend(day.into_iter().map(|layer| Layer { clock: Some(clock.clone()), ..layer }));
        }
        layers.extend(surface.in_view(surface.frame).filter(|_| !days.is_empty()).map(|area| grouped(days, area)));
        Ok(layers)
    })
}

/// Everyone whose day it is gets on the screen. Those to come fill what is left, and the rest are counted.
fn pages(config: &Celebrations, pen: &Pen<'_>, list: &List<'_>, today: Date, order: DateOrder) -> Vec<Vec<Part>> {
    let horizon = pen.day_of(pen.days_after(today, config.days.into()));
    let next = config.people.iter().flatten().filter_map(|person| Some((person.next(today, order)?, person)));
    let mut due: Vec<_> = next.filter(|((day, _), _)| *day < horizon).collect();
    due.sort_by_key(|((day, _), _)| *day);
    if due.is_empty() {
        let is_known = config.people.is_some() || config.source.is_none();
        let words = config.empty_text.as_deref().unwrap_or(Word::NoCelebrations.text(pen.locale));
        return vec![pen.finish(list.empty("party-popper", if is_known { words } else { "" }))];
    }
    let todays = due.partition_point(|((day, _), _)| *day == today);
    let (mut pages, mut done) = (Vec::new(), 0);
    loop {
        let left = due[done..].iter().take(MAX_ROWS);
        let rows: Vec<_> = left.map(|(when, person)| row(config, pen, person, *when, today)).collect();
        let (page, shown) = list.lay_out(&rows, Some(due.len() - done));
        pages.push(pen.finish(page));
        done += shown;
        if done >= todays || shown == 0 || pages.len() == MAX_PAGES {
            return pages;
        }
    }
}

fn row(
    config: &Celebrations,
    pen: &Pen<'_>,
    person: &Celebration,
    (day, years): (Date, Option<i16>),
    today: Date,
) -> Row {
    let (icon, kind) = match person.kind {
        CelebrationKind::Birthday => ("cake", Word::Birthday.text(pen.locale)),
        CelebrationKind::Anniversary => {
            ("award", config.anniversary_label.as_deref().unwrap_or(Word::Anniversary.text(pen.locale)))
        }
    };
    let years = years.map(|years| Word::Years.counting(pen.locale, years.into()));
    Row {
        heading: String::new(),
        icon: Some(icon),
        lead: pen.day(day, today, DateStyle::DayMonth),
        title: person.name.clone(),
        detail: dotted([kind, years.as_deref().unwrap_or_default()]),
        brief: years.unwrap_or_else(|| kind.into()),
        is_marked: day == today,
    }
}
