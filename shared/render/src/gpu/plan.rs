//! From a frame's quads to render passes of shader instances.

use std::sync::Arc;

use placard_media::video::Planes;
use placard_program::Rotation;
use placard_scene::{Color, Rect};

use super::{
    binder::Kind,
    pipeline::Instance,
    textures::{Texture, Textures},
    video,
};
use crate::{Bitmap, Fill, Frame, Quad, cpu};

/// Farther out than any pixel.
const FAR: f32 = 1e9;

/// What to draw, in order.
#[derive(Default)]
pub struct Plan {
    pub instances: Vec<Instance>,
    pub passes: Vec<Pass>,
}

/// A run of instances that go into one target.
pub struct Pass {
    pub target: wgpu::TextureView,
    /// False where a target is taken up again after a group.
    pub clears: bool,
    /// The texture of each instance. The instances follow those of the pass before.
    pub sources: Vec<(Kind, wgpu::BindGroup)>,
}

impl Plan {
    /// Draws the part `area` of a frame into a target of that size.
    pub fn of_frame(frame: &Frame, area: Rect, target: &Texture, textures: &mut Textures) -> Self {
        let mut planner = Planner { plan: Self::default(), area, textures, depths: 0 };
        planner.surface(&frame.quads, &target.view, 0);
        planner.textures.sweep(planner.depths);
        planner.plan
    }

    /// Copies an upright picture onto a panel, turned.
    pub fn of_turning(picture: &Texture, rotation: Rotation, panel: wgpu::TextureView) -> Self {
        let (area, upright) = (rotation.apply(picture.size).rect(), picture.size.rect());
        let rect = Rect::around(area.center(), upright.w, upright.h);
        let rotation = f32::from(u16::from(rotation));
        let quad = Quad { rect, radius: 0.0, visible: rect, rotation, opacity: 1.0, fill: Fill::Solid(Color::WHITE) };
        let instance = Instance { held: corner_and_size(upright), ..stretched(&quad, area, area, upright) };
        let pass = Pass { target: panel, clears: true, sources: vec![(Kind::Bitmap, picture.binding.clone())] };
        Self { instances: vec![instance], passes: vec![pass] }
    }
}

struct Planner<'a> {
    plan: Plan,
    area: Rect,
    textures: &'a mut Textures,
    /// How many group surfaces are in use.
    depths: usize,
}

impl Planner<'_> {
    /// Draws quads on a cleared target, which lies within `depth` groups.
    fn surface(&mut self, quads: &[Quad], target: &wgpu::TextureView, depth: usize) {
        self.plan.passes.push(Pass { target: target.clone(), clears: true, sources: Vec::new() });
        let base = quads.iter().rposition(|quad| quad.hides(self.area)).unwrap_or(0);
        for quad in &quads[base..] {
            let bounds = quad.bounds().intersection(self.area);
            if bounds.is_empty() || quad.rect.is_empty() {
                continue;
            }
            match &quad.fill {
                Fill::Solid(color) => self.bitmap(quad, bounds, &self.textures.white(), *color),
                Fill::Bitmap(bitmap) => self.bitmap(quad, bounds, bitmap, Color::WHITE),
                Fill::Video(planes) => self.video(quad, bounds, planes),
                Fill::Group(inner) => {
                    let surface = self.textures.group_surface(depth, self.area.size());
                    self.depths = self.depths.max(depth + 1);
                    self.surface(inner, &surface.view, depth + 1);
                    self.plan.passes.push(Pass { target: target.clone(), clears: false, sources: Vec::new() });
                    let held = corner_and_size(surface.size.rect());
                    self.push(Instance { held, ..masked(quad, bounds, self.area) }, Kind::Bitmap, surface.binding);
                }
            }
        }
    }

    fn bitmap(&mut self, quad: &Quad, bounds: Rect, bitmap: &Arc<Bitmap>, tint: Color) {
        let whole = bitmap.size().rect();
        let tint = tint.premultiplied().map(|channel| f32::from(channel) / 255.0 * quad.opacity);
        for tile in self.textures.tiles(bitmap).iter() {
            let bounds = bounds.intersection(reach(quad, whole, tile.own));
            if bounds.is_empty() {
                continue;
            }
            // The soft rim of a quad lies just outside its bitmap, and belongs to the outer tiles.
            let (own, outer) = (edges(tile.own), edges(whole));
            let own = std::array::from_fn(|side| match side {
                _ if own[side] != outer[side] => own[side],
                0 | 1 => -FAR,
                _ => FAR,
            });
            let held = corner_and_size(tile.held);
            self.push(
                Instance { tint, held, own, ..stretched(quad, bounds, self.area, whole) },
                Kind::Bitmap,
                tile.texture.binding.clone(),
            );
        }
    }

    fn video(&mut self, quad: &Quad, bounds: Rect, planes: &Planes) {
        let Some(binding) = self.textures.video(planes) else {
            return self.bitmap(quad, bounds, &Arc::new(cpu::video::stored(planes)), Color::WHITE);
        };
        let (whole, (levels, weights)) = (planes.size().rect(), video::conversion(planes.colors()));
        let held = corner_and_size(whole);
        self.push(
            Instance { held, levels, weights, ..stretched(quad, bounds, self.area, whole) },
            Kind::Video,
            binding,
        );
    }

    fn push(&mut self, instance: Instance, kind: Kind, source: wgpu::BindGroup) {
        self.plan.instances.push(instance);
        self.plan.passes.last_mut().expect("a surface begins with a pass").sources.push((kind, source));
    }
}

/// The instance that covers `bounds` of a target showing `area`, and reads its source pixel for pixel.
fn masked(quad: &Quad, bounds: Rect, area: Rect) -> Instance {
    let (x, y) = quad.rect.center();
    let (sin, cos) = quad.rotation.to_radians().sin_cos();
    let [left, top, right, bottom] = edges(bounds.translated(-area.x, -area.y));
    let (across, down) = (|x: f32| x / area.w * 2.0 - 1.0, |y: f32| 1.0 - y / area.h * 2.0);
    Instance {
        corners: [across(left), down(top), across(right), down(bottom)],
        rect: [x - area.x, y - area.y, quad.rect.w / 2.0, quad.rect.h / 2.0],
        visible: edges(quad.visible.translated(-x, -y)),
        shape: [cos, sin, quad.radius.min(quad.rect.w.min(quad.rect.h) / 2.0), 0.0],
        tint: [quad.opacity; 4],
        stretch: [0.0; 4],
        held: [0.0; 4],
        own: [-FAR, -FAR, FAR, FAR],
        levels: [0.0; 4],
        weights: [0.0; 4],
    }
}

/// As [`masked`], but with a source of the size `whole` stretched over the quad.
fn stretched(quad: &Quad, bounds: Rect, area: Rect, whole: Rect) -> Instance {
    let mut instance = masked(quad, bounds, area);
    instance.shape[3] = 1.0;
    instance.stretch = [whole.w / quad.rect.w, whole.h / quad.rect.h, whole.w / 2.0, whole.h / 2.0];
    instance
}

/// The output pixels that one part of a quad's bitmap can touch.
fn reach(quad: &Quad, whole: Rect, part: Rect) -> Rect {
    let (scale_x, scale_y) = (quad.rect.w / whole.w, quad.rect.h / whole.h);
    let (x, y) = ((part.center().0 - whole.w / 2.0) * scale_x, (part.center().1 - whole.h / 2.0) * scale_y);
    let (sin, cos) = quad.rotation.to_radians().sin_cos();
    let turned = Rect::around(quad.rect.center(), part.w * scale_x, part.h * scale_y).turned_bounds(quad.rotation);
    turned.translated(x * cos - y * sin, x * sin + y * cos).grown(1.0).rounded_out()
}

fn edges(rect: Rect) -> [f32; 4] {
    [rect.x, rect.y, rect.right(), rect.bottom()]
}

fn corner_and_size(rect: Rect) -> [f32; 4] {
    [rect.x, rect.y, rect.w, rect.h]
}
