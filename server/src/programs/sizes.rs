//! The few sizes at which scenes are composed for browsers, so that many share one result.

use placard_program::checkin::{Capabilities, ScreenKind};
use placard_scene::Size;

const LONG_SIDES: [u32; 7] = [640, 960, 1280, 1920, 2560, 3840, 7680];
const DEFAULT_LINES: u32 = 1080;

/// The size of what fills a screen.
pub fn for_screen(kind: ScreenKind, screen: &Capabilities, max_side: u32) -> Size {
    match kind {
        ScreenKind::Native => screen.size.within(max_side),
        ScreenKind::Web => for_browser(screen.size, screen),
    }
}

/// A browser's whole screen, in the pixels of the composition that it fits into it.
pub fn around(canvas: Size, screen: &Capabilities) -> Size {
    let composed = for_browser(canvas, screen);
    let whole = screen.size.scaled(1.0 / fit(composed, screen.size));
    // A canvas is stretched over one spare pixel, and would then round its edges another way.
    let side = |whole: u32, composed: u32| if whole.abs_diff(composed) < 2 { composed } else { whole };
    Size::new(side(whole.width, composed.width), side(whole.height, composed.height))
}

/// By how much a picture is scaled to fit into a room.
fn fit(picture: Size, room: Size) -> f64 {
    let ratio = |room: u32, length: u32| f64::from(room) / f64::from(length);
    ratio(room.width, picture.width).min(ratio(room.height, picture.height))
}

/// The canvas's shape at the smallest step that the screen need not enlarge, within the pixels that it asks for.
pub fn for_browser(canvas: Size, screen: &Capabilities) -> Size {
    let long_side = f64::from(canvas.width.max(canvas.height));
    let shown = long_side * fit(canvas, screen.size);
    let lines = screen.max_lines.unwrap_or(DEFAULT_LINES).clamp(360, 4320) as usize;
    let max_area = lines * lines * 16 / 9;
    let step = LONG_SIDES.into_iter().find(|step| f64::from(*step) >= shown - 1.0).unwrap_or(7680);
    let size = canvas.scaled(f64::from(step) / long_side);
    if size.area() > max_area { size.scaled((max_area as f64 / size.area() as f64).sqrt()) } else { size }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn browsers_of_many_sizes_share_a_few_compositions() {
        let size = |canvas: (u32, u32), screen: (u32, u32), max_lines| {
            let screen = Capabilities { size: Size::new(screen.0, screen.1), max_lines, ..Capabilities::default() };
            let size = for_browser(Size::new(canvas.0, canvas.1), &screen);
            (size.width, size.height)
        };
        assert_eq!(size((1920, 1080), (1280, 720), None), (1280, 720));
        assert_eq!(size((1920, 1080), (1366, 768), None), (1920, 1080));
        assert_eq!(size((1920, 1080), (1920, 947), None), (1920, 1080));
        assert_eq!(size((1920, 1080), (3840, 2160), None), (1920, 1080));
        assert_eq!(size((1920, 1080), (3840, 2160), Some(2160)), (3840, 2160));
        assert_eq!(size((1080, 1920), (1920, 1080), None), (720, 1280));
        assert_eq!(size((3840, 360), (3840, 360), None), (3840, 360));
        assert_eq!(size((1000, 1000), (3840, 2160), None), (1440, 1440));
    }
}
