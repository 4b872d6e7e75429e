//! Draws laid-out glyphs at the output's pixel size.

use std::{collections::HashMap, sync::Arc};

use cosmic_text::{CacheKey, Command, FontSystem, LayoutGlyph, SwashCache, SwashContent};
use placard_scene::{Color, Rect, Size};
use tiny_skia::{FillRule, FilterQuality, Paint, PathBuilder, PixmapMut, PixmapPaint, PixmapRef, Transform};

use super::{layout::Block, shaper::Shaper};
use crate::{Bitmap, Pixel, bitmap::blank, cpu::blend};

const CACHE_BYTES: usize = 4 << 20;
/// Up to this size glyphs are placed to a quarter of a pixel. Above it whole pixels do, and the cache is hit more often.
const LARGEST_FINELY_PLACED: f32 = 72.0;
/// Larger glyphs are drawn straight into their text, so that they cost only what is in view.
const LARGEST_CACHED: f32 = 512.0;

/// Glyph images, within a limit in bytes.
pub(super) struct GlyphCache {
    scaler: SwashCache,
    images: HashMap<CacheKey, Option<Arc<Image>>>,
    bytes: usize,
}

struct Image {
    /// From the pen position.
    rect: Rect,
    is_colored: bool,
    /// One byte of coverage a pixel, or premultiplied pixels when it is coloured.
    data: Vec<u8>,
}

enum Ink {
    Image(Arc<Image>),
    Enlarged(Arc<Image>),
    Outline(tiny_skia::Path),
}

impl Default for GlyphCache {
    fn default() -> Self {
        Self { scaler: SwashCache::new(), images: HashMap::new(), bytes: 0 }
    }
}

impl Shaper<'_> {
    /// Draws a block whose frame begins at `origin`. The bitmap covers just its ink within `clip`, if there is any.
    pub fn draw(
        &mut self,
        block: &Block,
        origin: (f32, f32),
        scale: f32,
        clip: Rect,
        color: Color,
    ) -> Option<(Rect, Bitmap)> {
        let (size, engine) = (block.font_size * scale, &mut self.engine);
        let near = clip.grown(size * 3.0);
        let inks: Vec<_> = (block.glyphs.iter())
            .filter_map(|glyph| {
                let x = origin.0 + (glyph.x + glyph.x_offset * block.font_size) * scale;
                let y = origin.1 + (glyph.y - glyph.y_offset * block.font_size) * scale;
                near.contains(Rect::new(x, y, 0.0, 0.0))
                    .then(|| engine.glyphs.ink(&mut engine.system, glyph, size, (x, y)))?
            })
            .collect();
        let area = inks.iter().map(|(rect, _)| rect.rounded_out().intersection(clip)).reduce(Rect::union)?;
        if area.is_empty() {
            return None;
        }
        let (size, mut pixels) = (area.size(), blank(area.size()));
        for (rect, ink) in inks {
            let rect = rect.translated(-area.x, -area.y);
            match ink {
                Ink::Image(image) => stamp(&mut pixels, size, &image, rect, color),
                Ink::Enlarged(_) | Ink::Outline(_) => {
                    let mut pixmap = PixmapMut::from_bytes(pixels.as_flattened_mut(), size.width, size.height)?;
                    draw_large(&mut pixmap, &ink, rect, color);
                }
            }
        }
        Some((area, Bitmap::new(size, pixels)))
    }
}

impl GlyphCache {
    /// What draws a glyph whose pen is at `(x, y)`, and the rectangle that it covers.
    fn ink(
        &mut self,
        system: &mut FontSystem,
        glyph: &LayoutGlyph,
        size: f32,
        (x, y): (f32, f32),
    ) -> Option<(Rect, Ink)> {
        let pen = (if size > LARGEST_FINELY_PLACED { x.round() } else { x }, y.round());
        let key =
            |size| CacheKey::new(glyph.font_id, glyph.glyph_id, size, pen, glyph.font_weight, glyph.cache_key_flags);
        let (full, x, y) = key(size);
        let (x, y) = (x as f32, y as f32);
        if size <= LARGEST_CACHED {
            return self.image(system, full).map(|image| (image.rect.translated(x, y), Ink::Image(image)));
        }
        if let Some(path) = self.outline(system, full) {
            let bounds = path.bounds();
            return Some((
                Rect::new(bounds.x() + x, bounds.y() + y, bounds.width(), bounds.height()),
                Ink::Outline(path),
            ));
        }
        let image = self.image(system, key(LARGEST_CACHED).0).filter(|image| image.is_colored)?;
        Some((image.rect.scaled(size / LARGEST_CACHED).translated(x, y), Ink::Enlarged(image)))
    }

    fn image(&mut self, system: &mut FontSystem, key: CacheKey) -> Option<Arc<Image>> {
        if let Some(image) = self.images.get(&key) {
            return image.clone();
        }
        let image =
            self.scaler.get_image_uncached(system, key).filter(|image| !image.data.is_empty()).map(|mut image| {
                let is_colored = image.content == SwashContent::Color;
                if is_colored {
                    image.data.as_chunks_mut().0.iter_mut().for_each(|pixel| *pixel = Color(*pixel).premultiplied());
                }
                let place = image.placement;
                let rect = Rect::new(place.left as f32, -place.top as f32, place.width as f32, place.height as f32);
                Arc::new(Image { rect, is_colored, data: image.data })
            });
        let bytes = 128 + image.as_ref().map_or(0, |image| image.data.len());
        if self.bytes + bytes > CACHE_BYTES {
            self.images.clear();
            self.bytes = 0;
        }
        self.bytes += bytes;
        self.images.insert(key, image.clone());
        image
    }

    fn outline(&mut self, system: &mut FontSystem, key: CacheKey) -> Option<tiny_skia::Path> {
        let mut path = PathBuilder::new();
        for command in self.scaler.get_outline_commands_uncached(system, key)? {
            match command {
                Command::MoveTo(p) => path.move_to(p.x, -p.y),
                Command::LineTo(p) => path.line_to(p.x, -p.y),
                Command::QuadTo(c, p) => path.quad_to(c.x, -c.y, p.x, -p.y),
                Command::CurveTo(c, d, p) => path.cubic_to(c.x, -c.y, d.x, -d.y, p.x, -p.y),
                Command::Close => path.close(),
            }
        }
        path.finish()
    }
}

fn stamp(pixels: &mut [Pixel], size: Size, image: &Image, rect: Rect, color: Color) {
    let part = rect.intersection(size.rect());
    let (ink, width) = (color.premultiplied(), part.w as usize);
    for y in (part.y as usize..part.bottom() as usize).filter(|_| width > 0) {
        let target = &mut pixels[y * size.width as usize + part.x as usize..][..width];
        let from = (y as f32 - rect.y) as usize * rect.w as usize + (part.x - rect.x) as usize;
        if image.is_colored {
            blend::pixels(target, &image.data.as_chunks().0[from..][..width], color.0[3]);
        } else {
            blend::masked(target, ink, &image.data[from..][..width]);
        }
    }
}

fn draw_large(
    pixmap: &mut PixmapMut<'_>,
    ink: &Ink,
    rect: Rect,
    Color([red, green, blue, alpha]): Color,
) -> Option<()> {
    match ink {
        Ink::Outline(path) => {
            let mut paint = Paint::default();
            paint.set_color_rgba8(red, green, blue, alpha);
            let shift = Transform::from_translate(rect.x - path.bounds().x(), rect.y - path.bounds().y());
            pixmap.fill_path(path, &paint, FillRule::Winding, shift, None);
        }
        Ink::Image(image) | Ink::Enlarged(image) => {
            let source = PixmapRef::from_bytes(&image.data, image.rect.w as u32, image.rect.h as u32)?;
            let paint = PixmapPaint {
                opacity: f32::from(alpha) / 255.0,
                quality: FilterQuality::Bilinear,
                ..PixmapPaint::default()
            };
            let stretch = Transform::from_row(rect.w / image.rect.w, 0.0, 0.0, rect.h / image.rect.h, rect.x, rect.y);
            pixmap.draw_pixmap(0, 0, source, &paint, stretch, None);
        }
    }
    Some(())
}
