//! The web widget: snapshots that stand still or scroll.

use placard_media::Media;
use placard_program::WebLink;
use placard_render::{Bitmap, Composer, Composition, Fonts, Frame, cpu, encode};
use placard_scene::{Document, MediaKind, Size};

use crate::inputs::{BLACK, BLUE, LIME, RED};

/// A snapshot 400 wide, in a red, a lime and a blue third, on a screen of 200 by 100.
fn compose(height: u32, scroll_ms: Option<u64>) -> Composition {
    let (page, screen) = (Size::new(400, height), Size::new(200, 100));
    let pixels = (0..page.area()).map(|index| [RED, LIME, BLUE][index * 3 / page.area()]).collect();
    let (kind, link) = (MediaKind::Web, Some(WebLink { scroll_ms, live: None }));
    let media = [("page".into(), Media { kind, link, ..Media::picture(encode::png(&Bitmap::new(page, pixels))) })];
    let document = Document::of_media("page", kind, screen, None, None).unwrap();
    Composer::new(0).compose(&document, &Fonts::new(Vec::new()), &media.into(), screen, 0).composition
}

#[test]
fn a_long_page_passes_in_tiles_without_a_seam_and_its_top_follows_its_end() {
    let composition = compose(6000, Some(30_000));
    assert!(composition.bitmaps().iter().all(|tile| tile.size().width == 200 && tile.size().height <= 512));
    // 100 pixels a second. At 4.6 seconds two tiles meet on the screen.
    for (at_ms, top, bottom) in [
        (0, RED, RED),
        (4600, RED, RED),
        (9500, RED, LIME),
        (19_500, LIME, BLUE),
        (29_500, BLUE, RED),
        (39_500, RED, LIME),
    ] {
        let picture = cpu::draw(&Frame::at(&composition, at_ms.into()));
        let is_right = |y: usize| picture.row(y).iter().all(|pixel| *pixel == if y < 50 { top } else { bottom });
        assert!((0..100).filter(|y| top == bottom || !(47..53).contains(y)).all(is_right), "at {at_ms} ms");
    }
}

#[test]
fn a_page_that_fits_or_is_not_to_scroll_stands_still() {
    for composition in [compose(150, Some(30_000)), compose(600, None)] {
        let frame = Frame::at(&composition, 5000.0);
        let picture = cpu::draw(&frame);
        assert_eq!((frame.next_change_ms, picture.row(50)[100], picture.row(0)[0]), (None, LIME, BLACK));
    }
}
