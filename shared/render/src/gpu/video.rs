//! Video on the GPU: three 8-bit textures for each frame on screen, which are written again for the frame after it.

use placard_media::video::{Colors, Planes};
use placard_scene::Size;

use super::binder::{Binder, Kind};

/// The textures of the videos that are being drawn.
#[derive(Default)]
pub struct Videos {
    /// Those of the last picture that the one being planned has not taken up.
    spare: Vec<Slot>,
    taken: Vec<Slot>,
}

/// The textures of one frame.
struct Slot {
    frame_id: Option<u64>,
    size: Size,
    views: [wgpu::TextureView; 3],
    binding: wgpu::BindGroup,
}

impl Videos {
    /// Uploads a frame, unless it is there.
    pub fn bind(&mut self, planes: &Planes, binder: &Binder, queue: &wgpu::Queue) -> wgpu::BindGroup {
        let holds_it = |slot: &Slot| slot.frame_id == Some(planes.id());
        if let Some(slot) = self.taken.iter().find(|slot| holds_it(slot)) {
            return slot.binding.clone();
        }
        let spare = self.spare.iter().position(holds_it);
        let spare = spare.or_else(|| self.spare.iter().position(|slot| slot.size == planes.size()));
        let mut slot = spare.map_or_else(|| Slot::new(planes, binder), |index| self.spare.remove(index));
        if slot.frame_id.replace(planes.id()) != Some(planes.id()) {
            for (view, plane) in slot.views.iter().zip(planes.planes()) {
                let layout =
                    wgpu::TexelCopyBufferLayout { bytes_per_row: Some(plane.stride as u32), ..Default::default() };
                queue.write_texture(view.texture().as_image_copy(), plane.bytes, layout, view.texture().size());
            }
        }
        let binding = slot.binding.clone();
        self.taken.push(slot);
        binding
    }

    /// Ends a picture, and lets go of the textures that it did not use.
    pub fn sweep(&mut self) {
        self.spare = std::mem::take(&mut self.taken);
    }
}

impl Slot {
    fn new(planes: &Planes, binder: &Binder) -> Self {
        let (format, usage) = (wgpu::TextureFormat::R8Unorm, wgpu::TextureUsages::COPY_DST);
        let views = planes.planes().map(|plane| binder.view(plane.size, format, usage));
        Self { frame_id: None, size: planes.size(), binding: binder.bind(Kind::Video, &views), views }
    }
}

/// What the shader turns samples into colours with: the `levels` and the `weights` of an instance.
pub fn conversion(colors: Colors) -> ([f32; 4], [f32; 4]) {
    let (black, luma_span, chroma_span) = colors.levels();
    ([black / 255.0, 128.0 / 255.0, 255.0 / luma_span, 255.0 / chroma_span], colors.matrix.chroma_weights())
}
