//! SVG as editors write it, with text, and with nothing read from outside the file.

use std::{io::ErrorKind, net::TcpListener};

use placard_media::picture::{MAX_PIXELS, Picture, PictureError, PictureInfo, Raster, decode, probe};
use placard_scene::Size;
use resvg::tiny_skia::{Pixmap, Transform};

use crate::inputs::*;

const RECT: &str = r#"<rect width="100%" height="100%" fill="red"/>"#;

fn svg(content: &str) -> String {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="200" height="100">{content}</svg>"#)
}

fn image(href: &str) -> String {
    svg(&format!(r#"<image href="{href}" width="200" height="100"/>"#))
}

fn data_url(mime_type: &str, bytes: &[u8]) -> String {
    bytes.iter().fold(format!("data:{mime_type},"), |url, byte| url + &format!("%{byte:02x}"))
}

#[track_caller]
fn draw(file: impl AsRef<[u8]>) -> Raster {
    let picture = decode(file.as_ref(), MAX_PIXELS).unwrap();
    let size = picture.size();
    let Picture::Vector(tree) = picture else { panic!("a drawing was taken for pixels") };
    let mut pixmap = Pixmap::new(size.width, size.height).unwrap();
    resvg::render(&tree, Transform::identity(), &mut pixmap.as_mut());
    Raster { size, pixels: pixmap.data().as_chunks().0.to_vec() }
}

fn text(attributes: &str, content: &str) -> Vec<[u8; 4]> {
    draw(svg(&format!(r#"<text x="10" y="60" font-size="40" {attributes}>{content}</text>"#))).pixels
}

fn ink(pixels: &[[u8; 4]]) -> usize {
    pixels.iter().filter(|pixel| pixel[3] > 128).count()
}

#[test]
fn whatever_an_editor_puts_first_is_accepted() {
    let plain = svg(RECT);
    let doctype = r#"<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd" [<!ENTITY ink "red">]>"#;
    let utf16 = format!("\u{feff}<?xml version=\"1.0\" encoding=\"UTF-16\"?>{plain}");
    for file in [
        format!("\u{feff}{plain}").into_bytes(),
        format!("\n  <?xml version='1.0' encoding='utf-16'?>\n<!-- {} -->{plain}\n", "long ".repeat(999)).into_bytes(),
        format!("<?xml version=\"1.0\"?>{doctype}{}", plain.replace("red", "&ink;")).into_bytes(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!(r#"<svg width="200" height="100">{RECT}</svg>"#).into_bytes(),
    ] {
        let info = PictureInfo { mime_type: "image/svg+xml", size: Size::new(200, 100) };
        assert_eq!(probe(&file, MAX_PIXELS).unwrap(), info);
        assert_eq!(cells(&draw(file), 1, 1), [RED]);
    }
}

#[test]
fn the_size_comes_from_the_view_box_where_none_is_given() {
    for (attributes, width, height) in [
        (r#"viewBox="0 0 300 150""#, 300, 150),
        (r#"viewBox="0 0 300 150" width="100%" height="100%""#, 300, 150),
        (r#"viewBox="0 0 300 150" width="600""#, 600, 300),
        (r#"viewBox="0 0 300 150" width="2in" height="1in""#, 192, 96),
        // A drawing has no pixels, so no scale is past the limit.
        (r#"viewBox="0 0 90000 45000""#, 90_000, 45_000),
    ] {
        let file = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" {attributes}>{RECT}</svg>"#);
        assert_eq!(probe(file.as_bytes(), MAX_PIXELS).unwrap().size, Size::new(width, height), "{attributes}");
    }
}

#[test]
fn a_named_file_or_url_is_never_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("private.png");
    std::fs::write(&path, quarters()).unwrap();
    let path = path.to_str().unwrap();
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    for file in [
        image(path),
        image(&format!("file://{path}")),
        image(&format!("http://{}/logo.png", server.local_addr().unwrap())),
        image(&data_url("image/svg+xml", image(path).as_bytes())),
        svg(&format!(
            r#"<filter id="f"><feImage href="{path}"/></filter><rect width="200" height="100" filter="url(#f)"/>"#
        )),
    ] {
        assert_eq!(ink(&draw(&file).pixels), 0, "{file}");
    }
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn an_embedded_picture_is_drawn_whatever_its_label_and_is_held_to_the_limit() {
    let file = image(&data_url("image/jpeg", &quarters()));
    assert_eq!(cells(&draw(&file), 2, 2), [RED, GREEN, BLUE, WHITE]);
    assert_eq!(cells(&draw(image(&data_url("image/svg+xml", svg(RECT).as_bytes()))), 1, 1), [RED]);
    assert!(matches!(probe(file.as_bytes(), 1000), Err(PictureError::TooLarge { .. })));
}

#[test]
fn text_in_a_font_that_is_not_bundled_gets_the_nearest_that_is() {
    let set_in = |family: &str| text(&format!(r#"font-family="{family}""#), "Menu");
    let sans = set_in("Inter");
    assert!(ink(&sans) > 500);
    assert!(text("", "Menu") == sans);
    for (wanted, given) in [
        ("Helvetica Neue", "Inter"),
        ("Arial, sans-serif", "Inter"),
        ("Times New Roman", "'Source Serif 4'"),
        ("Unheard Of, serif", "'Source Serif 4'"),
        ("monospace", "JetBrains Mono"),
        ("Oswald-Regular, oswald, sans-serif", "Oswald"),
    ] {
        assert!(set_in(wanted) == set_in(given), "{wanted}");
        assert_eq!(set_in(given) == sans, given == "Inter", "{given}");
    }
}

#[test]
fn text_can_be_bold_and_italic() {
    let regular = text("", "Menu");
    assert!(ink(&text(r#"font-weight="bold""#, "Menu")) > ink(&regular) * 13 / 10);
    assert!(text(r#"font-style="italic""#, "Menu") != regular);
}

#[test]
fn other_scripts_and_emoji_fall_back_to_their_own_fonts() {
    for (family, word) in [("Arabic", "السلام"), ("Hebrew", "שלום"), ("Devanagari", "स्वागत"), ("Thai", "ยินดี")]
    {
        assert!(text("", word) == text(&format!(r#"font-family="Noto Sans {family}""#), word), "{family}");
    }
    assert!(text("", "Hi 🍊").iter().any(|&[r, _, b, _]| r > 200 && b < 80));
}

#[test]
fn a_declared_encoding_is_followed() {
    let file = svg(r#"<text y="60" font-size="40">Café</text>"#);
    let declared = format!(r#"<?xml version="1.0" encoding="iso-8859-1"?>{file}"#);
    let latin1: Vec<u8> = declared.chars().map(|letter| letter as u8).collect();
    assert!(draw(latin1).pixels == draw(file).pixels);
}

#[test]
fn a_broken_drawing_says_what_is_wrong() {
    let message = |file: &str| decode(file.as_bytes(), MAX_PIXELS).unwrap_err().to_string();
    let file = svg(RECT);
    assert!(message(&file[..file.len() - 12]).contains("cut off"));
    let unclosed = message(&svg("\n<g>\n"));
    assert!(unclosed.contains("cannot be read") && unclosed.contains("3:1"), "{unclosed}");
}

#[test]
fn endless_nesting_is_refused_without_overflowing_the_stack() {
    let nested = |depth: usize| svg(&format!("{}{RECT}{}", "<g>".repeat(depth), "</g>".repeat(depth)));
    assert_eq!(cells(&draw(nested(100)), 1, 1), [RED]);
    for depth in [1000, 100_000] {
        assert!(matches!(decode(nested(depth).as_bytes(), MAX_PIXELS), Err(PictureError::Damaged(_))), "{depth}");
    }
}
