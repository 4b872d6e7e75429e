//! Captions become plain WebVTT.

use placard_media::intake::{FailureKind, Role};
use placard_scene::MediaKind;

use super::Desk;

const SUBRIP: &str =
    "1\n00:00:01,000 --> 00:00:02,500\n{\\an8}<i>Café</i> & tea\n2 < 3\n\n2\n01:00:00,000 --> 01:00:01,000\n42\n";
const WEBVTT: &str =
    "WEBVTT\n\n00:00:01.000 --> 00:00:02.500\nCafé &amp; tea\n2 &lt; 3\n\n01:00:00.000 --> 01:00:01.000\n42\n";

#[test]
fn subrip_and_webvtt_give_the_same_file_however_they_are_saved() {
    let desk = Desk::new();
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    for file in [
        SUBRIP.into(),
        format!("\u{feff}\n{SUBRIP}").replace('\n', "\r\n").into(),
        SUBRIP.replace('\n', "\r").into(),
        SUBRIP.replace("\n\n", "\n").into(),
        utf16(SUBRIP),
        WEBVTT.replace("00:00:01.000 --> 00:00:02.500", "NOTE a\n\nintro\n00:01.000 --> 00:02.500 line:0").into(),
        utf16(WEBVTT),
    ] {
        desk.write("captions", &file);
        let converted = desk.convert("captions");
        assert_eq!((converted.kind, converted.duration_ms), (MediaKind::Captions, Some(3_601_000)));
        assert_eq!(String::from_utf8(desk.read(&converted.files[&Role::Playable])).unwrap(), WEBVTT);
    }
    let times = desk.probe(desk.playable("captions"), "s", "packet=pts_time,duration_time");
    assert_eq!(times, ["1.000000,1.500000", "3600.000000,1.000000"]);
}

#[test]
fn captions_that_cannot_be_read_name_the_line() {
    let desk = Desk::new();
    for (file, words) in [
        (encoding_rs::WINDOWS_1252.encode(SUBRIP).0.into_owned(), "line 3 of the captions is not UTF-8"),
        (SUBRIP.replace("01:00:01,000", "soon").into(), "line 7 of the captions is not a start and a later end"),
        (SUBRIP.replace("01:00:01,000", "00:10:01,000").into(), "line 7 of the captions"),
        ("WEBVTT\n".into(), "hold no text"),
    ] {
        desk.write("captions", file);
        desk.assert_fails("captions", FailureKind::Damaged, words);
    }
}
