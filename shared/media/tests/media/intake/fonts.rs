//! Fonts are unpacked, and named by their family.

use placard_media::intake::Role;
use placard_scene::MediaKind;

use super::Desk;

/// A desk with Oswald as `font.ttf`, `font.woff` and `font.woff2`.
fn desk() -> Desk {
    let desk = Desk::new();
    let name: Vec<u8> = "Oswald".encode_utf16().flat_map(u16::to_be_bytes).collect();
    let mut fonts = placard_media::fonts::bundled().into_iter().filter(|font| font.len() < 300_000);
    let font = fonts.find(|font| font.windows(name.len()).any(|bytes| bytes == name)).unwrap();
    desk.write("font.ttf", &font);
    desk.write("font.woff", woff(&font));
    desk.run("woff2_compress font.ttf");
    desk
}

/// A WOFF whose tables are stored uncompressed, as the format allows.
fn woff(font: &[u8]) -> Vec<u8> {
    let count = usize::from(font[5]);
    let growth = 32 + 4 * count as u32;
    let length = font.len() as u32;
    let mut file = [b"wOFF", &font[..4], &(length + growth).to_be_bytes(), &font[4..6], &[0; 2]].concat();
    file.extend(length.to_be_bytes().into_iter().chain([0; 24]));
    for [tag, sum, offset, length] in font[12..12 + 16 * count].as_chunks::<4>().0.as_chunks().0 {
        file.extend(
            [*tag, (u32::from_be_bytes(*offset) + growth).to_be_bytes(), *length, *length, *sum].as_flattened(),
        );
    }
    [&file, &font[12 + 16 * count..]].concat()
}

#[test]
fn each_kind_of_font_has_its_family_and_draws_the_same_letters() {
    let desk = desk();
    let draw = "convert -font ./subject -pointsize 30 label:Placard -depth 8 gray:-";
    for format in ["ttf", "woff", "woff2"] {
        let converted = desk.convert(&format!("font.{format}"));
        assert_eq!((converted.kind, converted.font_family.as_deref()), (MediaKind::Font, Some("Oswald")));
        assert_eq!(converted.mime_type, format!("font/{format}"));
        let playable = &converted.files[&Role::Playable];
        assert_eq!(desk.read(playable)[..4], [0, 1, 0, 0]);
        assert!(desk.inspect(playable, draw) == desk.inspect("font.ttf", draw), "{format}");
    }
}

#[test]
fn a_font_that_is_cut_off_is_refused() {
    let desk = desk();
    for name in ["font.ttf", "font.woff", "font.woff2"] {
        desk.assert_cuts_fail(name);
    }
}
