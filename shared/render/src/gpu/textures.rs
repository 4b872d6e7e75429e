//! Textures: the tiles of bitmaps, kept while their bitmap lives, and the surfaces that groups are drawn on.

use std::{
    collections::HashMap,
    ops::Range,
    sync::{Arc, Weak},
};

use placard_media::video::Planes;
use placard_scene::{Rect, Size};
use wgpu::TextureUsages;

use super::{
    binder::{Binder, Kind},
    video::Videos,
};
use crate::{Bitmap, Pixel};

/// Not the sRGB format, with which a GPU would blend in linear light and so differ from browsers.
pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// A texture, ready to be drawn or drawn into.
#[derive(Clone)]
pub struct Texture {
    pub size: Size,
    pub view: wgpu::TextureView,
    pub binding: wgpu::BindGroup,
}

/// One part of a bitmap. Both rectangles are in the bitmap's pixels.
#[derive(Clone)]
pub struct Tile {
    pub texture: Texture,
    /// What the texture holds: the tile's own part, and one pixel of each neighbour for the filter to reach into.
    pub held: Rect,
    /// The part that this tile draws, and no other does.
    pub own: Rect,
}

/// Makes and keeps textures.
pub struct Textures {
    binder: Binder,
    queue: wgpu::Queue,
    limit: u32,
    white: Arc<Bitmap>,
    bitmaps: HashMap<u64, (Weak<Bitmap>, Arc<[Tile]>)>,
    videos: Videos,
    /// One for each depth of nesting.
    group_surfaces: Vec<Texture>,
}

impl Textures {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            binder: Binder::new(device),
            queue: queue.clone(),
            limit: device.limits().max_texture_dimension_2d,
            white: Arc::new(Bitmap::new(Size::new(1, 1), vec![[255; 4]])),
            bitmaps: HashMap::new(),
            videos: Videos::default(),
            group_surfaces: Vec::new(),
        }
    }

    pub fn layout(&self, kind: Kind) -> &wgpu::BindGroupLayout {
        self.binder.layout(kind)
    }

    /// The longest side of a texture.
    pub fn limit(&self) -> u32 {
        self.limit
    }

    pub fn lower_limit(&mut self, side: u32) {
        // A tile needs one pixel of its own between its neighbours'.
        self.limit = side.clamp(3, self.limit);
        self.bitmaps.clear();
    }

    pub fn cached_bitmaps(&self) -> usize {
        self.bitmaps.keys().filter(|id| **id != self.white.id()).count()
    }

    /// One white pixel, which a tint turns into any colour.
    pub fn white(&self) -> Arc<Bitmap> {
        self.white.clone()
    }

    /// The tiles of a bitmap, uploaded when it is first drawn.
    pub fn tiles(&mut self, bitmap: &Arc<Bitmap>) -> Arc<[Tile]> {
        if let Some((_, tiles)) = self.bitmaps.get(&bitmap.id()) {
            return tiles.clone();
        }
        let Size { width, height } = bitmap.size();
        let tiles: Arc<[Tile]> = spans(height, self.limit)
            .flat_map(|rows| spans(width, self.limit).map(move |columns| (columns, rows.clone())))
            .map(|(columns, rows)| self.upload(bitmap, columns, rows))
            .collect();
        self.bitmaps.insert(bitmap.id(), (Arc::downgrade(bitmap), tiles.clone()));
        tiles
    }

    /// The planes of a frame of video, unless it is larger than a texture.
    pub fn video(&mut self, planes: &Planes) -> Option<wgpu::BindGroup> {
        let Size { width, height } = planes.size();
        (width.max(height) <= self.limit).then(|| self.videos.bind(planes, &self.binder, &self.queue))
    }

    /// A new texture to draw into.
    pub fn target(&self, size: Size) -> Texture {
        self.create(size, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC)
    }

    /// The surface for groups at this depth. Those of lesser depths have been asked for already.
    pub fn group_surface(&mut self, depth: usize, size: Size) -> Texture {
        if self.group_surfaces.get(depth).is_none_or(|surface| surface.size != size) {
            self.group_surfaces.truncate(depth);
            self.group_surfaces.push(self.target(size));
        }
        self.group_surfaces[depth].clone()
    }

    /// Lets go of the tiles of bitmaps that are gone, of videos not drawn, and of all but `depths` group surfaces.
    pub fn sweep(&mut self, depths: usize) {
        self.bitmaps.retain(|_, (bitmap, _)| bitmap.strong_count() > 0);
        self.videos.sweep();
        self.group_surfaces.truncate(depths);
    }

    fn upload(&self, bitmap: &Bitmap, columns: Range<u32>, rows: Range<u32>) -> Tile {
        let own = Rect::from_edges(columns.start as f32, rows.start as f32, columns.end as f32, rows.end as f32);
        let held = own.grown(1.0).intersection(bitmap.size().rect());
        let texture = self.create(held.size(), TextureUsages::COPY_DST);
        let width = bitmap.size().width;
        let pixels: &[Pixel] = &bitmap.pixels()[held.y as usize * width as usize + held.x as usize..];
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(width * 4), ..Default::default() };
        let target = texture.view.texture();
        self.queue.write_texture(target.as_image_copy(), pixels.as_flattened(), layout, target.size());
        Tile { texture, held, own }
    }

    fn create(&self, size: Size, usage: TextureUsages) -> Texture {
        let view = self.binder.view(size, FORMAT, usage);
        Texture { size, binding: self.binder.bind(Kind::Bitmap, std::slice::from_ref(&view)), view }
    }
}

/// Divides one side of a bitmap among tiles, leaving each room for a pixel of both neighbours.
fn spans(length: u32, limit: u32) -> impl Iterator<Item = Range<u32>> {
    let step = if length <= limit { limit } else { limit - 2 };
    (0..length).step_by(step as usize).map(move |start| start..length.min(start + step))
}
