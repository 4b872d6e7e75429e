//! The window, and whichever renderer draws in it. A renderer that fails is opened again.

mod software;
mod window;

use std::sync::Arc;

use anyhow::{Context, anyhow};
use placard_program::Rotation;
use placard_render::{Bitmap, Frame, RendererChoice, cpu, gpu::Screen};
use placard_scene::{Rect, Size};
use software::Software;
use winit::{event_loop::ActiveEventLoop, window::Window};

/// How soon a window that took no frame is offered one again.
const BUSY_MS: f64 = 50.0;
/// The pause before each attempt to reopen a renderer, except the first.
const REOPEN_MS: f64 = 1000.0;
/// After this many failures in a row, `auto` gives up on the GPU.
const GPU_ATTEMPTS: u32 = 3;

/// Puts frames on the screen.
pub struct Output {
    renderer: Option<Renderer>,
    window: Arc<Window>,
    choice: RendererChoice,
    size: Size,
    refresh_ms: f64,
    /// What the window shows, unless that has been lost.
    presented: Option<(Frame, Rotation)>,
    frames: u64,
    shows_pointer: bool,
    failures: u32,
    fault: Option<String>,
}

enum Renderer {
    Gpu(Box<Screen>),
    Cpu(Software),
}

/// What became of a frame.
pub enum Outcome {
    /// It is on screen.
    Shown,
    /// It is not. Offer the frame of the moment again after this many milliseconds.
    Retry(f64),
}

impl Output {
    /// Opens the window, with no renderer yet.
    pub fn new(events: &ActiveEventLoop, windowed: Option<Size>, choice: RendererChoice) -> anyhow::Result<Self> {
        let window = Arc::new(window::open(events, windowed).context("cannot open a window")?);
        let size = Size::default();
        let mut output = Self {
            renderer: None,
            window,
            choice,
            size,
            refresh_ms: 0.0,
            presented: None,
            frames: 0,
            shows_pointer: windowed.is_some(),
            failures: 0,
            fault: None,
        };
        output.measure();
        Ok(output)
    }

    /// Opens the renderer, unless it is open.
    pub fn open_renderer(&mut self) -> anyhow::Result<()> {
        if self.renderer.is_none() {
            let has_given_up = self.choice == RendererChoice::Auto && self.failures >= GPU_ATTEMPTS;
            let choice = if has_given_up { RendererChoice::Cpu } else { self.choice };
            self.renderer = Some(match choice.screen(self.window.clone())? {
                Some(screen) => Renderer::Gpu(screen.into()),
                None => Renderer::Cpu(Software::open(self.window.clone()).map_err(window_error)?),
            });
            tracing::info!("drawing with {}", self.adapter().as_deref().unwrap_or("the CPU compositor"));
        }
        Ok(())
    }

    /// Reads the window's size and its monitor's rate.
    pub fn measure(&mut self) {
        let size = self.window.inner_size();
        // A minimised window has no size, and keeps the one that it will come back with.
        if size.width * size.height > 0 || self.size.area() == 0 {
            self.size = Size::new(size.width.max(1), size.height.max(1));
        }
        self.refresh_ms = window::refresh_ms(&self.window);
    }

    /// The window's size, before rotation.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The least time from one frame to the next.
    pub fn frame_ms(&self) -> f64 {
        // A GPU waits for the refresh itself. Asking a little early means that a late timer never misses one.
        if matches!(self.renderer, Some(Renderer::Gpu(_))) { self.refresh_ms * 0.8 } else { self.refresh_ms }
    }

    /// The graphics adapter that draws, if one does.
    pub fn adapter(&self) -> Option<String> {
        match &self.renderer {
            Some(Renderer::Gpu(screen)) => Some(screen.gpu().name()),
            _ => None,
        }
    }

    /// `gpu` or `cpu`.
    pub fn renderer_name(&self) -> &'static str {
        if self.is_software() { "cpu" } else { "gpu" }
    }

    /// Whether the CPU compositor draws.
    pub fn is_software(&self) -> bool {
        matches!(self.renderer, Some(Renderer::Cpu(_)))
    }

    /// How many frames have been presented.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// Why nothing can be drawn at present.
    pub fn fault(&self) -> Option<String> {
        self.fault.clone()
    }

    /// Shows or hides the mouse pointer.
    pub fn show_pointer(&mut self, is_shown: bool) {
        if std::mem::replace(&mut self.shows_pointer, is_shown) != is_shown {
            self.window.set_cursor_visible(is_shown);
        }
    }

    /// Has the next frame drawn in full, even if it is the same as the last.
    pub fn invalidate(&mut self) {
        self.presented = None;
    }

    /// Shows a frame, which costs nothing if the window shows it already.
    pub fn present(&mut self, frame: Frame, rotation: Rotation) -> Outcome {
        // The old frame ends here, so that the GPU sees its bitmaps gone and frees their textures.
        let before = self.presented.take().filter(|(_, turned)| *turned == rotation);
        let damage = before.map_or(frame.size.rect(), |(before, _)| cpu::damage(&before, &frame));
        match if damage.is_empty() { Ok(true) } else { self.draw(&frame, rotation, damage) } {
            Ok(true) => {
                (self.presented, self.failures, self.fault) = (Some((frame, rotation)), 0, None);
                Outcome::Shown
            }
            Ok(false) => Outcome::Retry(BUSY_MS),
            Err(cause) => {
                self.fail(&cause);
                Outcome::Retry(if self.failures == 1 { 0.0 } else { REOPEN_MS })
            }
        }
    }

    /// The upright picture that was last presented, read back from the renderer.
    pub fn capture(&mut self) -> anyhow::Result<Bitmap> {
        let picture = match (&mut self.renderer, &self.presented) {
            (Some(Renderer::Gpu(screen)), Some(_)) => screen.capture().map_err(Into::into),
            (Some(Renderer::Cpu(software)), Some((frame, turned))) => {
                software.capture(frame, *turned).map_err(window_error)
            }
            _ => return Err(anyhow!(self.fault().unwrap_or_else(|| "nothing is on screen yet".into()))),
        };
        picture.inspect_err(|cause| self.fail(cause))
    }

    fn draw(&mut self, frame: &Frame, rotation: Rotation, damage: Rect) -> anyhow::Result<bool> {
        self.open_renderer()?;
        let is_shown = match self.renderer.as_mut().expect("it has just been opened") {
            Renderer::Gpu(screen) => screen.present(frame, rotation)?,
            Renderer::Cpu(software) => {
                software.present(frame, rotation, damage).map(|()| true).map_err(window_error)?
            }
        };
        if is_shown {
            self.frames += 1;
            let Rect { x, y, w, h } = damage;
            tracing::trace!(target: "placard_player::frames", "presented {w}x{h} at {x},{y}");
        }
        Ok(is_shown)
    }

    fn fail(&mut self, cause: &anyhow::Error) {
        let fault = format!("The screen cannot be drawn: {cause:#}");
        if self.fault.as_ref() != Some(&fault) {
            tracing::warn!("{fault}");
        }
        (self.renderer, self.presented, self.fault) = (None, None, Some(fault));
        self.failures = self.failures.saturating_add(1);
        // A still scene would otherwise give no reason to draw again.
        self.window.request_redraw();
    }
}

/// softbuffer's errors cannot cross threads, as `anyhow` requires.
fn window_error(error: softbuffer::SoftBufferError) -> anyhow::Error {
    anyhow!("the window takes no picture: {error}")
}
