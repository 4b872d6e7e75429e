//! Files as people save them.

use std::{
    io::{Cursor, Write},
    time::Duration,
};

use jiff::{Timestamp, ToSpan, civil::Weekday, tz::Offset};
use serde_json::{Value, json};
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{Site, server, source, upload};
use crate::{
    api::{Api, each, text},
    app::eventually,
};

async fn read(api: &Api, options: &str, file: impl Into<Vec<u8>>) -> Value {
    source(api, &upload(api, &format!("name=File&{options}"), file).await.id()).await
}

#[tokio::test]
async fn a_spreadsheet_gives_the_same_rows_however_it_was_saved() {
    let app = server(&[]).await;
    let clean = "Item,Price,Code,From\nCafé crème,3.50,007,2030-12-24\nCake,1204.00,012,2030-01-02\n";
    let values = json!({
        "columns": ["Item", "Price", "Code", "From"],
        "rows": [
            { "Item": "Café crème", "Price": "3.50", "Code": "007", "From": "2030-12-24" },
            { "Item": "Cake", "Price": "1204.00", "Code": "012", "From": "2030-01-02" },
        ],
    });
    let german = "\u{feff}Menu, winter;;;\r\n\r\nItem;Price;Code;From\r\n;;;\r\n Café crème ;3,50;007;24.12.2030\r\n\r\n\
                  Cake;1.204,00;=\"012\";2.1.2030;\r\n";
    let american = "Made by,Sam\n\nItem,Price,Code,From\nCafé crème,3.50,007,12/24/2030\nCake,\"1,204.00\",012,1/2/30";
    let utf16: Vec<u8> =
        format!("\u{feff}{}", clean.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [Vec<u8>; 8] = [
        clean.into(),
        german.into(),
        american.into(),
        utf16,
        encoding_rs::WINDOWS_1252.encode(clean).0.into(),
        format!("sep=|\n{}", clean.replace(',', "|")).into(),
        clean.replace('\n', "\r").into(),
        format!("```csv\n{}```", clean.replace("2030-12-24", "24 Dec 2030")).into(),
    ];
    for (index, file) in files.into_iter().enumerate() {
        assert_eq!(read(&app, "", file).await["values"], values, "file {index}");
    }
    let paths = read(&app, "key=menu", clean).await["paths"].take();
    assert_eq!((&paths[1], &paths[4]), (&json!("{{menu.1.Price}}"), &json!("{{menu.Café crème.Price}}")));
    let russian = encoding_rs::WINDOWS_1251.encode("Item,Price\nЧай,2\n").0.into_owned();
    assert!(text(&read(&app, "", russian.clone()).await["notes"][0]).contains("`encoding`"));
    assert_eq!(read(&app, "encoding=windows-1251", russian).await["values"]["rows"][0]["Item"], "Чай");
}

#[tokio::test]
async fn what_could_mean_two_things_is_named_and_left_until_an_option_settles_it() {
    let app = server(&["--max-data-rows", "3"]).await;
    let file = "Item;Stock;From;Allergens\n\nTea;1.200;01/02/2030;1,3\nCake;2.500;03/04/2030;1,3,7\n";
    let doubtful = read(&app, "key=stock", file).await;
    assert_eq!(
        doubtful["values"]["rows"][0],
        json!({ "Item": "Tea", "Stock": "1.200", "From": "01/02/2030", "Allergens": "1,3" })
    );
    assert!(text(&doubtful["notes"][0]).starts_with("\"1.200\" in line 3 of the column \"Stock\""), "{doubtful}");
    assert!(text(&doubtful["notes"][1]).contains("`dateOrder`"));
    let settled =
        app.patch("/v1/data-sources/stock", json!({ "decimal": "comma", "dateOrder": "day_first" })).await.ok();
    assert_eq!(settled["notes"], json!([]));
    let row = source(&app, "stock").await["values"]["rows"][0].take();
    assert_eq!((&row["Stock"], &row["From"]), (&json!("1200"), &json!("2030-02-01")));

    for (file, cause) in [
        ("Item,Price\nTea,2\nLatte,3,50\nCake,4\n", "Line 3 has 3 cells"),
        ("Item,Price\nTea,\"2\nLatte,3\n", "line 2 is never closed"),
        ("<!DOCTYPE html><title>Sign in</title>", "a web page"),
        ("{\"latte\": 3.5,", "not JSON"),
        ("\u{89}PNG\0\0", "not CSV, XLSX"),
        ("BEGIN:VCALENDAR\nBEGIN:VEVENT\n", "no whole iCalendar"),
        ("<rss version=\"2.0\"><channel><item><title>One</title></item>", "no whole RSS"),
    ] {
        let refusal = upload(&app, "name=Bad", file).await;
        assert!(refusal.status == 400 && refusal.text().contains(cause), "{file}: {}", refusal.text());
    }
    assert!(
        upload(&app, "name=Long", "A\nb\nc\nd\ne\n").await.problem(413, "too_large").to_string().contains("3 rows")
    );
}

/// A workbook whose second sheet, "Menu", has these rows. Its styles 1 to 3 are 0.00, a date and 00000.
fn workbook(rows: &str) -> Vec<u8> {
    let relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: &str, kind: &str, to: &str| {
        format!(r#"<Relationship Id="{id}" Type="{relations}/{kind}" Target="{to}"/>"#)
    };
    let sheets = r#"<sheet name="Old" sheetId="1" state="hidden" r:id="a"/><sheet name="Menu" sheetId="2" r:id="b"/>"#;
    let styles = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts><cellXfs>
        <xf numFmtId="0"/><xf numFmtId="2"/><xf numFmtId="14"/><xf numFmtId="164"/></cellXfs></styleSheet>"#;
    let links = link("a", "worksheet", "worksheets/a.xml") + &link("b", "worksheet", "worksheets/b.xml");
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in [
        ("_rels/.rels", format!("<Relationships>{}</Relationships>", link("w", "officeDocument", "xl/workbook.xml"))),
        ("xl/workbook.xml", format!(r#"<workbook xmlns:r="{relations}"><sheets>{sheets}</sheets></workbook>"#)),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>")),
        ("xl/styles.xml", styles.into()),
        ("xl/worksheets/a.xml", "<worksheet><sheetData/></worksheet>".into()),
        ("xl/worksheets/b.xml", format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ] {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[tokio::test]
async fn a_workbook_is_read_as_it_shows_and_one_that_unpacks_too_far_is_refused() {
    let app = server(&["--max-data-bytes", "20000"]).await;
    let word = |at: &str, text: &str| format!(r#"<c r="{at}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let header =
        [("B3", "Item"), ("C3", "Price"), ("D3", "From"), ("E3", "Zip"), ("F3", "Sum")].map(|(at, it)| word(at, it));
    let numbers = r#"<c r="C5" s="1"><v>3.5</v></c><c r="D5" s="2"><v>47484</v></c><c r="E5" s="3"><v>1067</v></c>
                     <c r="F5"><v>0.30000000000000004</v></c>"#;
    let (title, header, item) = (word("B1", "Winter"), header.concat(), word("B5", "Tea"));
    let file =
        workbook(&format!(r#"<row r="1">{title}</row><row r="3">{header}</row><row r="5">{item}{numbers}</row>"#));
    let rows = json!([{ "Item": "Tea", "Price": "3.50", "From": "2030-01-01", "Zip": "01067", "Sum": "0.3" }]);
    assert_eq!(read(&app, "", file.clone()).await["values"]["rows"], rows);
    assert_eq!(
        upload(&app, "name=A&sheet=Meny", file).await.problem(400, "invalid_input")["hint"],
        "Did you mean \"Menu\"?"
    );

    let swollen = upload(&app, "name=A", workbook(&" ".repeat(200_000))).await.problem(413, "too_large");
    assert!(swollen.to_string().contains("Unpacked"), "{swollen}");
    let far = workbook(&format!(r#"<row r="1048576">{}</row>"#, word("XFD1048576", "Far")));
    assert!(upload(&app, "name=A", far).await.problem(413, "too_large").to_string().contains("columns"));
}

#[tokio::test]
async fn a_feed_comes_out_as_clean_text_by_its_declared_encoding() {
    let app = server(&[]).await;
    let rss = r#"<?xml version="1.0" encoding="ISO-8859-1"?><rss version="2.0"><channel><title>News</title>
        <item><title>Old &amp;amp; cold: 1 &lt; 2</title><pubDate>Tue, 01 Jan 2030 08:00:00 +0100</pubDate></item>
        <item><title><![CDATA[<b>Café</b> &eacute;t&#233; &amp; more]]></title><link>https://example.org/a</link>
          <description>&lt;p&gt;Grüße,&lt;/p&gt;&lt;script&gt;x()&lt;/script&gt;&lt;p&gt;&lt;a href="/b"&gt;all&lt;/a&gt;&lt;/p&gt;</description>
          <pubDate>Wed, 02 Jan 2030 08:00:00 GMT</pubDate></item>
        <item><title>Caf&eacute;&nbsp;noir</title><pubDate>Mon, 31 Dec 2029 08:00:00 GMT</pubDate></item></channel></rss>"#;
    let feed = read(&app, "", encoding_rs::WINDOWS_1252.encode(rss).0).await;
    let stories = &feed["values"]["stories"];
    assert_eq!(each(stories, "title"), ["Café été & more", "Old & cold: 1 < 2", "Café noir"]);
    assert_eq!((&stories[0]["summary"], &stories[0]["link"]), (&json!("Grüße, all"), &json!("https://example.org/a")));
    assert_eq!((&stories[1]["publishedAt"], &feed["notes"]), (&json!("2030-01-01T07:00:00Z"), &json!([])));
    let atom = r#"<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>Vec&lt;u8&gt;</title></entry>
        <entry><title type="html">&lt;i&gt;Two&lt;/i&gt;</title></entry></feed>"#;
    assert_eq!(each(&read(&app, "", atom).await["values"]["stories"], "title"), ["Vec<u8>", "Two"]);
}

#[tokio::test]
async fn a_calendars_events_fall_on_the_right_days_and_move_on_with_time() {
    let app = server(&[]).await;
    let monday = Offset::UTC.to_datetime(Timestamp::now()).date().nth_weekday(2, Weekday::Monday).unwrap();
    let day = |days: i32| monday + days.days();
    let stamp = |days: i32| day(days).strftime("%Y%m%d").to_string();
    let at = |name: &str, days: i32, time: &str| {
        format!("{name};TZID=E. Australia Standard Time:{}T{time}00\n", stamp(days))
    };
    let events = [
        // Monday at eight is still Sunday in UTC, and so is the end of the rule.
        format!(
            "UID:a\nSUMMARY:Stand-up\n{}{}{}RRULE:FREQ=WEEKLY;BYDAY=MO;UNTIL={}T220000Z",
            at("DTSTART", 0, "0800"),
            at("DTEND", 0, "0830"),
            at("EXDATE", 7, "0800"),
            stamp(20)
        ),
        format!(
            "UID:a\nSEQUENCE:3\nSUMMARY:Moved\n{}{}DURATION:PT1H",
            at("RECURRENCE-ID", 14, "0800"),
            at("DTSTART", 15, "1100")
        ),
        format!(
            "UID:b\nSUMMARY:Other\n{}RRULE:FREQ=DAILY;INTERVAL=14;COUNT=2",
            at("DTSTART", 0, "0800").replace("E. Australia Standard Time", "Australia/Brisbane")
        ),
        format!("UID:c\nSUMMARY:Fair\\, outside\nTRANSP:TRANSPARENT\nDTSTART;VALUE=DATE:{}", stamp(2)),
        format!("UID:d\nSUMMARY:Dentist\nLOCATION:Town\nCLASS:PRIVATE\nDTSTART:{}T090000", stamp(3)),
        format!("UID:e\nSUMMARY:Off\nSTATUS:CANCELLED\nDTSTART:{}T090000Z", stamp(4)),
        format!("UID:f\nSUMMARY:Later\nDTSTART;VALUE=DATE:{}\nRRULE:FREQ=YEARLY", stamp(150)),
    ];
    let events = events.map(|event| format!("BEGIN:VEVENT\n{event}\nEND:VEVENT\n")).concat();
    let file = format!("BEGIN:VCALENDAR\nVERSION:2.0\n{events}END:VCALENDAR\n").replace('\n', " \r\n");
    let calendar = read(&app, "key=room", file).await;
    let (events, eve) = (&calendar["values"]["events"], |days: i32| format!("{}T22:00:00Z", day(days - 1)));
    let found: Vec<_> =
        events.as_array().unwrap().iter().map(|it| (text(&it["title"]), text(&it["start"]).to_owned())).collect();
    let expected = [
        ("Other", eve(0)),
        ("Stand-up", eve(0)),
        ("Fair, outside", day(2).to_string()),
        ("", format!("{}T09:00:00", day(3))),
        ("Other", eve(14)),
        ("Moved", format!("{}T01:00:00Z", day(15))),
        ("Stand-up", eve(21)),
    ];
    assert_eq!(found, expected, "{}", calendar["notes"]);
    assert_eq!((&events[2]["end"], &events[2]["free"]), (&json!(day(3)), &json!(true)));
    assert_eq!((&events[1]["end"], &events[3]["location"]), (&json!(format!("{}T22:30:00Z", day(-1))), &Value::Null));

    app.clock.advance(Duration::from_hours(100 * 24));
    let has_moved_on =
        async || (each(&source(&app, "room").await["values"]["events"], "title") == ["Later"]).then_some(());
    eventually("the calendar to be worked out again", has_moved_on).await;
}

#[tokio::test]
async fn the_weather_comes_from_the_address_that_the_server_is_given() {
    let site = Site::start().await;
    let answer = json!({
        "utc_offset_seconds": 3600,
        "current": { "time": "2030-01-01T18:15", "temperature_2m": -1.5, "weather_code": 71, "is_day": 0 },
        "daily": {
            "time": ["2030-01-01", "2030-01-02"], "weather_code": [3, null],
            "temperature_2m_max": [2.0, null], "temperature_2m_min": [-4.5, null],
        },
    });
    let app = server(&["--weather-url", &format!("{}?apikey=paid", site.serve("/forecast", answer.to_string()))]).await;
    let id = app.post("/v1/data-sources", json!({ "name": "Oslo", "latitude": 59.9, "longitude": 10.75 })).await.id();
    let weather = source(&app, &id).await;
    let days = json!([{ "date": "2030-01-01", "code": 3, "high": 2.0, "low": -4.5 }]);
    let forecast =
        json!({ "temperature": -1.5, "code": 71, "isNight": true, "observedAt": "2030-01-01T17:15:00Z", "days": days });
    assert_eq!((&weather["values"], &weather["kind"]), (&forecast, &json!("weather")));
    assert!(site.requests.lock()[0].0.starts_with("/forecast?apikey=paid&latitude=59.9&longitude=10.75&"));
    assert!(!weather.to_string().contains("paid"));
}

#[tokio::test]
async fn a_change_to_this_and_all_later_instances_moves_renames_and_cancels_them() {
    let app = server(&[]).await;
    let day = |days: i32| Offset::UTC.to_datetime(Timestamp::now()).date() + days.days();
    let at = |days: i32, hour: u8| format!("{}T{hour:02}0000Z", day(days).strftime("%Y%m%d"));
    let events = [
        format!("SUMMARY:Old\nDTSTART:{}\nRRULE:FREQ=DAILY", at(2, 8)),
        format!("SUMMARY:New\nRECURRENCE-ID;RANGE=THISANDFUTURE:{}\nDTSTART:{}", at(3, 8), at(3, 11)),
        format!("STATUS:CANCELLED\nRECURRENCE-ID;RANGE=THISANDFUTURE:{}", at(5, 8)),
    ];
    let events = events.map(|event| format!("BEGIN:VEVENT\nUID:a\n{event}\nEND:VEVENT\n")).concat();
    let calendar = read(&app, "key=room", format!("BEGIN:VCALENDAR\nVERSION:2.0\n{events}END:VCALENDAR\n")).await;
    let (events, start) = (&calendar["values"]["events"], |days, hour: u8| format!("{}T{hour:02}:00:00Z", day(days)));
    assert_eq!(each(events, "title"), ["Old", "New", "New"]);
    assert_eq!(each(events, "start"), [&*start(2, 8), &start(3, 11), &start(4, 11)]);
}
