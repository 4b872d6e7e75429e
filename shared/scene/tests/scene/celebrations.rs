//! Birthdays and anniversaries, from lists and tables.

use jiff::civil::date;
use placard_scene::{
    data::{Data, Table},
    widgets::{Celebrations, Config},
};
use serde_json::{Value, json};

fn written(config: Value) -> Result<Config, String> {
    serde_json::from_value(json!({ "widgetType": "celebrations", "config": config })).map_err(|error| error.to_string())
}

fn own(config: Config) -> Celebrations {
    let Config::Celebrations(celebrations) = config else { panic!("{config:?}") };
    celebrations
}

/// The lines of a table, with `;` between cells.
fn imported(config: Value, lines: &[&str]) -> Result<Celebrations, String> {
    let columns: Vec<String> = lines[0].split(';').map(Into::into).collect();
    let cell = |text: &str| text.parse::<f64>().map_or_else(|_| json!(text), |number| json!(number));
    let row = |line: &&str| {
        let cells = columns.iter().zip(line.split(';')).filter(|(_, text)| !text.is_empty());
        cells.map(|(column, text)| (column.clone(), cell(text))).collect()
    };
    let (rows, mut config) = (lines[1..].iter().map(row).collect(), written(config)?);
    config.fill(&Data::Table(Table { columns, rows }))?;
    // As it reaches a player.
    Ok(own(serde_json::from_value(json!(config)).unwrap()))
}

/// Each name with its day in 2030, and its years.
fn days(celebrations: &Celebrations, locale: &str) -> Result<Vec<String>, String> {
    let order = celebrations.order_in(&locale.parse().unwrap())?;
    let described = celebrations.people.iter().flatten().filter_map(|person| {
        let (day, years) = person.next(date(2030, 1, 1), order)?;
        let years = years.map(|years| format!(" {years}")).unwrap_or_default();
        Some(format!("{} {}{years}", person.name, day.strftime("%b %-d")))
    });
    Ok(described.collect())
}

#[test]
fn dates_are_read_as_people_write_them() {
    let with_year = "2015-03-14;2015/3/14;20150314;14.03.2015;14/3/15;3/14/2015 0:00;2015-03-14T00:00:00Z;14-Mar-15;\
                     March 14th, 2015;Saturday, 14 March 2015;14. März 2015;14 de marzo de 2015;2015年3月14日;42077";
    let without = "--03-14;14.3.;3/14;Mar-14;14th of March;14 mars;14 mrt;3月14日;1604-03-14";
    for (dates, expected) in [(with_year, "A Mar 14 15"), (without, "A Mar 14")] {
        for text in dates.split(';') {
            let config = written(json!({ "people": [{ "name": "A", "date": text, "kind": "anniversary" }] }));
            assert_eq!(days(&own(config.unwrap()), "en").unwrap(), [expected], "{text}");
        }
    }
    for text in ["", "soon", "March 2015", "30 February", "13/13", "2015", "14 jui", "1/2/3/4", "14/3/199"] {
        let fault = written(json!({ "people": [{ "name": "A", "date": text }] })).unwrap_err();
        assert!(fault.contains("is no date"), "{text}: {fault}");
    }
}

#[test]
fn the_column_or_else_the_locale_tells_day_from_month() {
    let read = |config, other: &str, locale| {
        let table = imported(config, &["Name;Birthday", "A;03/04/1990", "B;25/03/1990", other][..])?;
        days(&table, locale).map(|days| days[0].clone())
    };
    assert_eq!(read(json!({}), "C;1990-05-06", "en-US").unwrap(), "A Apr 3");
    assert!(read(json!({}), "C;03/25/1990", "de").unwrap_err().contains("25/03 has the day first and 03/25 the month"));
    assert_eq!(read(json!({ "dateOrder": "month-first" }), "C;03/25/1990", "de").unwrap(), "A Mar 4");

    let unclear = imported(json!({}), &["Name;Birthday", "A;03/04/1990"]).unwrap();
    for (locale, expected) in [("en-US", "A Mar 4"), ("en-GB", "A Apr 3"), ("de", "A Apr 3"), ("ja", "A Mar 4")] {
        assert_eq!(days(&unclear, locale).unwrap(), [expected], "{locale}");
    }
    assert!(days(&unclear, "en").unwrap_err().contains("03/04 may have the day or the month first"));
}

#[test]
fn columns_are_guessed_or_named() {
    let read = |config, lines: &[&str]| days(&imported(config, lines)?, "en");
    let staff =
        ["Id;First name;Last name;Birth place;Date of birth;Start date", "40123;Ada;Byron;Leeds;14 Mar;2020-06-01"];
    assert_eq!(read(json!({}), &staff).unwrap(), ["Ada Byron Mar 14", "Ada Byron Jun 1 10"]);
    let named = json!({ "nameColumns": ["first name"], "anniversaryColumn": "Start date" });
    assert_eq!(read(named, &staff).unwrap(), ["Ada Jun 1 10"]);
    assert_eq!(read(json!({}), &["Name;Vorname;Geburtstag", "Roth;Eva;14.3."]).unwrap(), ["Eva Roth Mar 14"]);
    let mixed = ["Id;Who;When;Type", "40123;A;1990-03-14;Birthday", "40124;B;2029-06-01;Work anniversary"];
    assert_eq!(read(json!({}), &mixed).unwrap(), ["A Mar 14", "B Jun 1 1"]);
    assert!(
        read(json!({ "birthdayColumn": "Born" }), &staff).unwrap_err().contains("no column \"Born\". It has \"Id\"")
    );
    assert!(read(json!({}), &["Id;Name", "40123;A"]).unwrap_err().contains("No column holds dates"));
}

#[test]
fn thousands_of_rows_survive_a_slip_and_no_year_of_birth_is_passed_on() {
    let mut lines = vec!["Name;Salary;Born".to_owned(), "Slip;secret;31.02.1987".into(), "Shy;secret;n/a".into()];
    lines.extend((0..5000).map(|i| format!("P;secret;{}.{}.1987", i % 28 + 1, i % 12 + 1)));
    let table = imported(json!({}), &lines.iter().map(String::as_str).collect::<Vec<_>>()).unwrap();
    assert_eq!(days(&table, "en").unwrap().len(), 5000);
    let inline = written(json!({ "people": [{ "name": "A", "date": "1987-03-14" }] })).unwrap();
    for sent in [json!(table), json!(inline)].map(|config| config.to_string()) {
        assert!(!sent.contains("87") && !sent.contains("secret"));
    }
    let fault = imported(json!({}), &["Name;Born", "A;14 March", "B;31.02.1987"]).unwrap_err();
    assert!(fault.contains("\"31.02.1987\" for B"), "{fault}");
}

#[test]
fn a_leap_day_comes_every_year_and_a_first_day_is_no_anniversary() {
    let table = imported(json!({}), &["Name;Born;Hired", "A;2000-02-29;2030-06-01"]).unwrap();
    assert_eq!(days(&table, "en").unwrap(), ["A Feb 28"]);
    let order = table.order_in(&Default::default()).unwrap();
    assert_eq!(table.people.unwrap()[0].next(date(2031, 3, 1), order), Some((date(2032, 2, 29), None)));
}
