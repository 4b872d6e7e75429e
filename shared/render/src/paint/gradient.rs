//! Linear gradients as CSS draws them. They blend premultiplied colours, so a fade to `transparent` has no grey fringe.

use placard_scene::{Rect, widgets::Gradient};

use crate::Pixel;

const STEPS: usize = 1024;

/// The pixels within `part` of a gradient that spans `whole`.
pub(super) fn pixels(gradient: Gradient, whole: Rect, part: Rect) -> Vec<Pixel> {
    let (from, to) = (gradient.from.premultiplied().map(f32::from), gradient.to.premultiplied().map(f32::from));
    let colors: [Pixel; STEPS] = std::array::from_fn(|step| {
        std::array::from_fn(|i| (from[i] + (to[i] - from[i]) * step as f32 / (STEPS - 1) as f32 + 0.5) as u8)
    });
    // CSS makes the gradient line just long enough for two opposite corners to get the end colours.
    let (sin, cos) = gradient.angle.to_radians().sin_cos();
    let steps_per_pixel = (STEPS - 1) as f32 / (whole.w * sin.abs() + whole.h * cos.abs());
    let fixed = |steps: f32| (steps * 65536.0) as i32;
    let (center_x, center_y) = whole.center();
    let (size, across) = (part.size(), fixed(sin * steps_per_pixel));
    let color = |position: i32| colors[(position >> 16).clamp(0, STEPS as i32 - 1) as usize];

    let mut pixels = Vec::with_capacity(size.area());
    for row in 0..size.height {
        let (x, y) = (part.x + 0.5 - center_x, part.y + row as f32 + 0.5 - center_y);
        let start = fixed((x * sin - y * cos) * steps_per_pixel + STEPS as f32 / 2.0);
        match across {
            0 => pixels.extend(std::iter::repeat_n(color(start), size.width as usize)),
            _ => pixels.extend((0..size.width as i32).map(|column| color(start + column * across))),
        }
    }
    pixels
}
