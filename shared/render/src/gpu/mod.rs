//! The wgpu renderer. It stays within GLES 3.0, and blends plain sRGB values as the CPU compositor does.

mod adapter;
mod binder;
mod pipeline;
mod plan;
mod screen;
mod textures;
mod video;

use std::sync::{Arc, OnceLock};

pub use adapter::{Search, Window};
use pipeline::Pipeline;
use placard_scene::{Rect, Size};
use plan::Plan;
pub use screen::Screen;
use textures::{Texture, Textures};
pub use wgpu::Backends;

use crate::{Bitmap, Frame, Pixel, bitmap::blank};

/// Why the GPU cannot draw.
#[derive(Debug, thiserror::Error)]
pub enum GpuError {
    /// No adapter fits the search.
    #[error("no Vulkan or OpenGL adapter was found; install a graphics driver such as Mesa, or use `--renderer cpu`")]
    NoAdapter,
    /// The device is lost, out of memory or refuses its work. Only a newly opened one can go on.
    #[error("the GPU failed: {0}")]
    Failed(String),
}

/// An open graphics device, with the textures of the bitmaps that it has drawn.
pub struct Gpu {
    adapter: wgpu::Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: Pipeline,
    textures: Textures,
    failure: Arc<OnceLock<String>>,
}

impl GpuError {
    fn failed(cause: impl ToString) -> Self {
        Self::Failed(cause.to_string())
    }
}

impl Gpu {
    /// Opens the best adapter that the search allows, for drawing offscreen.
    pub fn open(search: Search) -> Result<Self, GpuError> {
        search.find(None, |adapter, _| Self::on(adapter))
    }

    fn on(adapter: wgpu::Adapter) -> Result<Self, GpuError> {
        let descriptor = wgpu::DeviceDescriptor {
            required_limits: wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits()),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(GpuError::failed)?;
        // Left alone, wgpu panics on an error. A screen would rather open the device again.
        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| drop(on_error.set(error.to_string()))));
        device.set_device_lost_callback(move |_, cause| drop(on_loss.set(format!("the device is lost: {cause}"))));
        let textures = Textures::new(&device, &queue);
        let pipeline = Pipeline::new(&device, &textures, textures::FORMAT);
        let gpu = Self { adapter, device, queue, pipeline, textures, failure };
        gpu.check().map(|()| gpu)
    }

    /// The same GPU, acting as if no texture could be longer than `side`.
    pub fn with_texture_limit(mut self, side: u32) -> Self {
        self.textures.lower_limit(side);
        self
    }

    /// The adapter and its interface, such as `Intel(R) UHD Graphics 600 (vulkan)`.
    pub fn name(&self) -> String {
        let info = self.adapter.get_info();
        format!("{} ({})", info.name, info.backend)
    }

    /// How many bitmaps are held as textures. Drawing a frame lets go of those whose bitmap is gone.
    pub fn cached_bitmaps(&self) -> usize {
        self.textures.cached_bitmaps()
    }

    /// Draws a frame offscreen, in parts if it is larger than a texture.
    pub fn draw(&mut self, frame: &Frame) -> Result<Bitmap, GpuError> {
        let (size, limit) = (frame.size, self.textures.limit());
        let mut pixels = blank(size);
        for top in (0..size.height).step_by(limit as usize) {
            for left in (0..size.width).step_by(limit as usize) {
                let part = self.textures.target(Size::new(limit.min(size.width - left), limit.min(size.height - top)));
                let area = part.size.rect().translated(left as f32, top as f32);
                let commands = self.paint(frame, area, &part);
                self.queue.submit([commands.finish()]);
                let corner = top as usize * size.width as usize + left as usize;
                self.read(&part, &mut pixels[corner..], size.width as usize)?;
            }
        }
        Ok(Bitmap::new(size, pixels))
    }

    /// The commands that draw the part `area` of a frame into `target`.
    fn paint(&mut self, frame: &Frame, area: Rect, target: &Texture) -> wgpu::CommandEncoder {
        let plan = Plan::of_frame(frame, area, target, &mut self.textures);
        let mut commands = self.device.create_command_encoder(&Default::default());
        self.pipeline.record(&plan, &mut commands);
        commands
    }

    /// Copies a texture into rows of `pixels` that begin `stride` apart.
    fn read(&self, texture: &Texture, pixels: &mut [Pixel], stride: usize) -> Result<(), GpuError> {
        let row_bytes = (texture.size.width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let source = texture.view.texture();
        // A whole 8K picture would be past the limit on buffers.
        let band_rows = (16 << 20) / row_bytes;
        for top in (0..texture.size.height).step_by(band_rows as usize) {
            let height = band_rows.min(texture.size.height - top);
            let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("read-back"),
                size: u64::from(row_bytes * height),
                usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
                mapped_at_creation: false,
            });
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
            let mut commands = self.device.create_command_encoder(&Default::default());
            commands.copy_texture_to_buffer(
                wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y: top, z: 0 }, ..source.as_image_copy() },
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                wgpu::Extent3d { height, ..source.size() },
            );
            self.queue.submit([commands.finish()]);
            // A mapping that fails shows as an error of `get_mapped_range`.
            buffer.map_async(wgpu::MapMode::Read, .., drop);
            self.device.poll(wgpu::PollType::wait_indefinitely()).map_err(GpuError::failed)?;
            self.check()?;
            let band = buffer.get_mapped_range(..).map_err(GpuError::failed)?;
            let width = texture.size.width as usize;
            for (to, from) in pixels[top as usize * stride..].chunks_mut(stride).zip(band.chunks(row_bytes as usize)) {
                to[..width].as_flattened_mut().copy_from_slice(&from[..width * 4]);
            }
        }
        Ok(())
    }

    fn check(&self) -> Result<(), GpuError> {
        self.failure.get().map_or(Ok(()), |cause| Err(GpuError::failed(cause)))
    }
}
