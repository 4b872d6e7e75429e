//! PDFs serve as they are, and office files become PDFs.

use std::{io::ErrorKind, net::TcpListener, path::Path};

use placard_media::{
    intake::{FailureKind, Limits, Role},
    pdf::Pdf,
};
use placard_scene::{MediaKind, Size};

use super::{Desk, QUARTERS};
use crate::inputs::*;

/// A desk with `three.pdf`: a red, a green and a blue page.
fn desk_with_pdf() -> Desk {
    let desk = Desk::new();
    let page =
        |n| format!("{n} 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 200 100]/Contents {} 0 R>> endobj\n", n + 3);
    let paint = |(n, rgb)| format!("{n} 0 obj <</Length 25>> stream\n{rgb} rg 0 0 200 100 re f\nendstream endobj\n");
    let objects = [3, 4, 5].map(page).concat() + &[(6, "1 0 0"), (7, "0 1 0"), (8, "0 0 1")].map(paint).concat();
    desk.write(
        "rough.pdf",
        format!(
            "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n\
             2 0 obj <</Type/Pages/Count 3/Kids[3 0 R 4 0 R 5 0 R]>> endobj\n{objects}trailer <</Root 1 0 R/Size 9>>\n"
        ),
    );
    desk.run("qpdf --warning-exit-0 rough.pdf three.pdf");
    desk
}

/// Has LibreOffice save a flat OpenDocument file, with this body and these styles, in each of the formats.
fn save_as(desk: &Desk, kind: &str, styles: &str, body: &str, formats: &str) {
    let spaces = ["office", "style", "text", "drawing", "svg-compatible", "xsl-fo-compatible"];
    let spaces =
        spaces.map(|name| format!("xmlns:{name}='urn:oasis:names:tc:opendocument:xmlns:{name}:1.0'")).join(" ");
    let source = if kind == "text" { "file.fodt" } else { "file.fodp" };
    desk.write(
        source,
        format!(
            "<?xml version=\"1.0\"?><office:document {spaces} xmlns:xlink='http://www.w3.org/1999/xlink' \
             office:version=\"1.2\" office:mimetype=\"application/vnd.oasis.opendocument.{kind}\">\
             <office:automatic-styles>{styles}</office:automatic-styles>\
             <office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"
        ),
    );
    let home = tempfile::tempdir().unwrap();
    let office = format!("soffice -env:UserInstallation=file://{} --headless", home.path().display());
    desk.run(&format!("for format in {formats}; do {office} --convert-to $format {source}; done"));
}

fn page(desk: &Desk, pdf: &Path, index: usize) -> placard_media::picture::Raster {
    Pdf::open(desk.read(pdf).into()).unwrap().picture(index, 200).unwrap()
}

#[test]
fn a_pdf_serves_as_it_is_with_its_first_page_as_thumbnail() {
    let desk = desk_with_pdf();
    // A password that only forbids editing does not keep a reader out.
    desk.run("qpdf --encrypt '' owner 256 --modify=none -- three.pdf guarded.pdf");
    for name in ["three.pdf", "guarded.pdf"] {
        let converted = desk.convert(name);
        assert_eq!((converted.kind, converted.pages), (MediaKind::Document, Some(3)));
        assert_eq!(converted.size, Some(Size::new(200, 100)));
        assert_eq!(converted.files[&Role::Playable], desk.path(name));
        assert_close(&desk.picture_cells(&converted.files[&Role::Thumbnail], "1x1"), &[RED], 4, name);
    }
}

#[test]
fn a_pdf_that_is_locked_cut_off_or_too_long_is_refused() {
    let desk = desk_with_pdf();
    desk.run("qpdf --encrypt secret owner 256 -- three.pdf locked.pdf");
    desk.assert_fails("locked.pdf", FailureKind::Damaged, "password");
    desk.assert_cuts_fail("three.pdf");
    assert!(desk.attempt("three.pdf", Limits { max_pages: 3, ..Limits::default() }).is_ok());
    desk.assert_too_large("three.pdf", Limits { max_pages: 2, ..Limits::default() }, "3 pages, past the limit of 2");
}

#[test]
fn a_presentation_becomes_a_pdf_of_its_slides() {
    let desk = Desk::new();
    let style = |color| {
        format!(
            "<style:style style:name='c{color}' style:family='graphic'>\
             <style:graphic-properties drawing:fill='solid' drawing:fill-color='#{color}'/></style:style>"
        )
    };
    let slide = |color| {
        format!(
            "<drawing:page><drawing:rect drawing:style-name='c{color}' svg-compatible:width='25cm' \
             svg-compatible:height='15cm'/></drawing:page>"
        )
    };
    let colors = ["ff0000", "0000ff"];
    save_as(&desk, "presentation", &colors.map(style).concat(), &colors.map(slide).concat(), "pptx ppt odp");
    for (name, mime_type) in [("file.pptx", "presentationml"), ("file.ppt", "powerpoint"), ("file.odp", "opendocument")]
    {
        let converted = desk.convert(name);
        assert!(converted.mime_type.contains(mime_type) && converted.pages == Some(2), "{converted:?}");
        assert_close(&desk.picture_cells(&converted.files[&Role::Thumbnail], "1x1"), &[RED], 4, name);
        assert_eq!(cells(&page(&desk, &converted.files[&Role::Playable], 1), 1, 1), [BLUE], "{name}");
    }
    desk.assert_cuts_fail("file.pptx");
}

#[test]
fn a_text_document_shows_its_own_pictures_and_reads_none_that_it_links_to() {
    let (desk, outside) = (Desk::new(), tempfile::tempdir().unwrap());
    let frame = |target: &str| {
        format!(
            "<text:p><drawing:frame text:anchor-type='as-char' svg-compatible:width='16cm' svg-compatible:height='6cm'>\
             {target}</drawing:frame></text:p>"
        )
    };
    let link = |url: &str| frame(&format!("<drawing:image xlink:href='{url}' xlink:type='simple'/>"));
    let data = String::from_utf8(desk.run("base64 quarters.png")).unwrap();
    let own = frame(&format!("<drawing:image><office:binary-data>{data}</office:binary-data></drawing:image>"));
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, secret) = (listener.local_addr().unwrap(), outside.path().join("secret.png"));
    let body = own + &link(&format!("file://{}", secret.display())) + &link(&format!("http://{address}/a.png"));
    let text = outside.path().join("secret.txt");
    let section = format!(
        "<text:section text:name='s'><text:section-source xlink:href='file://{}' text:filter-name='Text'/><text:p/>\
         </text:section>",
        text.display()
    );
    let body = body + &section;
    // The links lead nowhere while the files are made, so that they stay links.
    listener.set_nonblocking(true).unwrap();
    std::thread::scope(|scope| {
        let saving = scope.spawn(|| save_as(&desk, "text", "", &body, "docx doc odt"));
        while !saving.is_finished() {
            drop(listener.accept());
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    });
    let magenta = [255, 0, 255, 255];
    std::fs::write(secret, convert(&[], "-size 8x8 xc:magenta png:-")).unwrap();
    std::fs::write(text, "secret\n".repeat(200)).unwrap();
    for name in ["file.docx", "file.doc", "file.odt"] {
        let converted = desk.convert(name);
        assert_eq!(converted.pages, Some(1), "{name}: the linked text would fill more");
        let pixels = page(&desk, &converted.files[&Role::Playable], 0).pixels;
        assert!(QUARTERS.iter().all(|color| pixels.contains(color)) && !pixels.contains(&magenta), "{name}");
        assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock, "{name}");
    }
}
