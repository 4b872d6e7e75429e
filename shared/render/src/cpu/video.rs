//! Video on the CPU. A frame that lies on the output pixel for pixel is converted just where and when it is drawn.

use std::{borrow::Cow, sync::Arc};

use placard_media::video::{Matrix, Plane, Planes};
use placard_scene::Rect;
use yuv::{YuvPlanarImage, YuvRange, YuvStandardMatrix};

use crate::{Bitmap, Fill, Pixel, Quad, bitmap::blank};

/// The order of a converted pixel's bytes.
#[derive(Clone, Copy)]
enum Order {
    Rgba,
    Bgra,
}

/// The frame in its true shape.
impl From<&Planes> for Bitmap {
    fn from(planes: &Planes) -> Self {
        let stored = stored(planes);
        if stored.size() == planes.true_size() { stored } else { stored.resized(planes.true_size()) }
    }
}

/// A pixel for each of the frame's samples.
pub(crate) fn stored(planes: &Planes) -> Bitmap {
    let (size, mut pixels) = (planes.size(), blank(planes.size()));
    convert(planes, size.rect(), Order::Rgba, pixels.as_flattened_mut(), size.width * 4);
    Bitmap::new(size, pixels)
}

/// The same quads, with a bitmap in place of each video that is stretched, turned or between pixels.
pub(super) fn aligned(quads: &[Quad]) -> Cow<'_, [Quad]> {
    let mut all = Cow::Borrowed(quads);
    for (index, quad) in quads.iter().enumerate() {
        let fill = match &quad.fill {
            Fill::Video(planes) if !is_aligned(quad, planes) => Fill::Bitmap(Arc::new(for_sampling(planes, quad.rect))),
            Fill::Group(inner) => match aligned(inner) {
                Cow::Owned(inner) => Fill::Group(inner),
                Cow::Borrowed(_) => continue,
            },
            _ => continue,
        };
        all.to_mut()[index].fill = fill;
    }
    all
}

fn is_aligned(quad: &Quad, planes: &Planes) -> bool {
    quad.rotation == 0.0 && quad.rect == quad.rect.snapped() && quad.rect.size() == planes.size()
}

/// Bilinear sampling would skip pixels of a frame that shrinks to less than half.
fn for_sampling(planes: &Planes, rect: Rect) -> Bitmap {
    let (bitmap, size) = (stored(planes), rect.rounded_out().size());
    if (1..bitmap.size().area() / 4).contains(&size.area()) { bitmap.resized(size) } else { bitmap }
}

/// `count` pixels of an aligned video over `rect`, from the pixel whose centre is `start`.
pub(super) fn row<'a>(
    planes: &Planes,
    rect: Rect,
    start: (f32, f32),
    count: usize,
    buffer: &'a mut Vec<Pixel>,
) -> &'a [Pixel] {
    let (x, y) = ((start.0 - rect.x) as usize, (start.1 - rect.y).floor());
    // Two pixels share their colour, so conversion begins at an even one.
    let (left, width) = (x - x % 2, count + x % 2);
    buffer.resize(width, [0; 4]);
    let part = Rect::new(left as f32, y, width as f32, 1.0).intersection(planes.size().rect());
    convert(planes, part, Order::Rgba, buffer.as_flattened_mut(), width as u32 * 4);
    &buffer[x % 2..]
}

/// Converts straight into a window's buffer, if an aligned video is all that shows in `band`, and says whether it was.
pub(super) fn draw_alone(quads: &[Quad], band: Rect, panel: &mut [u32], stride: u32) -> bool {
    let top = quads.iter().rfind(|quad| !quad.bounds().intersection(band).is_empty());
    let Some(quad @ Quad { fill: Fill::Video(planes), .. }) = top else { return false };
    let part = band.translated(-quad.rect.x, -quad.rect.y);
    let is_alone = quad.hides(band) && part.x % 2.0 == 0.0 && cfg!(target_endian = "little");
    if is_alone {
        let corner = band.y as usize * stride as usize + band.x as usize;
        convert(planes, part, Order::Bgra, bytemuck::cast_slice_mut(&mut panel[corner..]), stride * 4);
    }
    is_alone
}

/// Converts a part of a frame that begins at an even column, into rows that begin `stride` bytes apart.
fn convert(planes: &Planes, part: Rect, order: Order, target: &mut [u8], stride: u32) {
    if part.is_empty() {
        return;
    }
    if part.y % 2.0 == 1.0 && part.h > 1.0 {
        // The first row shares its colour with the one above, and the rest pair up.
        convert(planes, Rect { h: 1.0, ..part }, order, target, stride);
        let rest = Rect { y: part.y + 1.0, h: part.h - 1.0, ..part };
        return convert(planes, rest, order, &mut target[stride as usize..], stride);
    }
    let ([luma, blue, red], (x, y)) = (planes.planes(), (part.x as usize, part.y as usize));
    let image = YuvPlanarImage {
        y_plane: from(luma, x, y),
        y_stride: luma.stride as u32,
        u_plane: from(blue, x / 2, y / 2),
        u_stride: blue.stride as u32,
        v_plane: from(red, x / 2, y / 2),
        v_stride: red.stride as u32,
        width: part.w as u32,
        height: part.h as u32,
    };
    let range = if planes.colors().is_full_range { YuvRange::Full } else { YuvRange::Limited };
    let matrix = match planes.colors().matrix {
        Matrix::Bt601 => YuvStandardMatrix::Bt601,
        Matrix::Bt709 => YuvStandardMatrix::Bt709,
        Matrix::Bt2020 => YuvStandardMatrix::Bt2020,
    };
    let run = match order {
        Order::Rgba => yuv::yuv420_to_rgba,
        Order::Bgra => yuv::yuv420_to_bgra,
    };
    run(&image, target, stride, range, matrix).expect("the part lies within the frame and the target");
}

fn from(plane: Plane<'_>, x: usize, y: usize) -> &[u8] {
    &plane.bytes[y * plane.stride + x..]
}
