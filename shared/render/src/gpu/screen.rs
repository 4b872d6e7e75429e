//! Presenting frames in a window.

use std::sync::Arc;

use placard_program::Rotation;
use placard_scene::Size;
use wgpu::{CurrentSurfaceTexture as Acquired, TextureFormat};

use super::{Gpu, GpuError, Search, Window, pipeline::Pipeline, plan::Plan, textures::Texture};
use crate::{Bitmap, Frame, bitmap::blank};

/// A GPU and the window that it draws in.
///
/// A frame is drawn upright into a texture, which is then copied to the window, turned. Captures read that texture,
/// because GL cannot read a window and no interface can read one after it has been presented.
pub struct Screen {
    // Declared before the device, because a swap chain must go first.
    surface: wgpu::Surface<'static>,
    gpu: Gpu,
    format: TextureFormat,
    to_window: Pipeline,
    /// The size for which the surface is configured.
    panel: Option<Size>,
    picture: Option<Texture>,
}

impl Screen {
    /// Opens the best adapter that the search allows and that can draw in the window.
    pub fn open(search: Search, window: Arc<dyn Window>) -> Result<Self, GpuError> {
        search.find(Some(window), |adapter, surface| {
            let surface = surface.ok_or(GpuError::NoAdapter)?;
            let offered = surface.get_capabilities(&adapter).formats;
            let format = [TextureFormat::Bgra8Unorm, TextureFormat::Rgba8Unorm, TextureFormat::Rgb10a2Unorm]
                .into_iter()
                .find(|plain| offered.contains(plain))
                .ok_or_else(|| GpuError::failed(format!("the window takes no plain format, only {offered:?}")))?;
            let gpu = Gpu::on(adapter)?;
            let to_window = Pipeline::new(&gpu.device, &gpu.textures, format);
            Ok(Self { surface, gpu, format, to_window, panel: None, picture: None })
        })
    }

    /// The GPU that draws.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Shows a frame, turned, in a window of just that size. `false` means that the window took no frame this time.
    pub fn present(&mut self, frame: &Frame, rotation: Rotation) -> Result<bool, GpuError> {
        let Some(window) = self.acquire(rotation.apply(frame.size))? else { return Ok(false) };
        let kept = self.picture.take().filter(|picture| picture.size == frame.size);
        let picture = self.picture.insert(kept.unwrap_or_else(|| self.gpu.textures.target(frame.size)));
        let mut commands = self.gpu.paint(frame, frame.size.rect(), picture);
        let turning = Plan::of_turning(picture, rotation, window.texture.create_view(&Default::default()));
        self.to_window.record(&turning, &mut commands);
        self.gpu.queue.submit([commands.finish()]);
        self.gpu.check()?;
        self.gpu.queue.present(window);
        Ok(true)
    }

    /// Reads back the last frame that was presented, upright.
    pub fn capture(&self) -> Result<Bitmap, GpuError> {
        let picture = self.picture.as_ref().ok_or_else(|| GpuError::failed("nothing has been presented"))?;
        let mut pixels = blank(picture.size);
        self.gpu.read(picture, &mut pixels, picture.size.width as usize)?;
        Ok(Bitmap::new(picture.size, pixels))
    }

    fn acquire(&mut self, panel: Size) -> Result<Option<wgpu::SurfaceTexture>, GpuError> {
        if self.panel.replace(panel) != Some(panel) {
            let usual = self.surface.get_default_config(&self.gpu.adapter, panel.width, panel.height);
            let usual = usual.ok_or_else(|| GpuError::failed("the adapter can no longer draw in the window"))?;
            let config =
                wgpu::SurfaceConfiguration { format: self.format, present_mode: wgpu::PresentMode::Fifo, ..usual };
            self.surface.configure(&self.gpu.device, &config);
            self.gpu.check()?;
        }
        match self.surface.get_current_texture() {
            Acquired::Success(texture) => Ok(Some(texture)),
            Acquired::Suboptimal(texture) => {
                self.panel = None;
                Ok(Some(texture))
            }
            Acquired::Outdated => {
                self.panel = None;
                Ok(None)
            }
            Acquired::Timeout | Acquired::Occluded => Ok(None),
            Acquired::Lost | Acquired::Validation => {
                self.gpu.check().and(Err(GpuError::failed("the window's surface is lost")))
            }
        }
    }
}
