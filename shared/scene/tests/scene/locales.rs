//! Dates and numbers as each locale writes them.

use placard_scene::{DateStyle, Locale};

fn locale(tag: &str) -> Locale {
    tag.parse().unwrap()
}

#[test]
fn dates_follow_the_locale() {
    let time = jiff::civil::date(2030, 5, 6).at(15, 4, 0, 0);
    assert_eq!(locale("en").date(time, DateStyle::Full), "Monday, May 6, 2030");
    assert_eq!(locale("de_DE").date(time, DateStyle::WeekdayDayMonth), "Montag, 6. Mai");
    assert_eq!(locale("en-US").date(time, DateStyle::Time), "3:04\u{202f}PM");
    assert_eq!(locale("en-GB").date(time, DateStyle::Time), "15:04");
    assert!("no such tag".parse::<Locale>().unwrap_err().contains("en-GB"));
}

#[test]
fn numbers_follow_the_locale_and_halves_go_up() {
    assert_eq!(locale("de").number(1234.5, Some(2)), "1.234,50");
    assert_eq!(locale("en").number(1234.5, None), "1,234.5");
    assert_eq!(
        [2.5, 0.125, 9.995, 1.004].map(|value| locale("en").number(value, Some(2))),
        ["2.50", "0.13", "10.00", "1.00"]
    );
    assert_eq!(locale("en").number(2.5, Some(0)), "3");
}
