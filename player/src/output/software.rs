//! Presents the CPU compositor's frames, repainting only what has changed.

use std::{num::NonZeroU32, sync::Arc};

use placard_program::Rotation;
use placard_render::{Bitmap, Frame, cpu::panel};
use placard_scene::Rect;
use softbuffer::{Buffer, Context, SoftBufferError, Surface};
use winit::window::Window;

/// A window's pixel buffers.
pub struct Software {
    surface: Surface<Arc<Window>, Arc<Window>>,
    /// The damage of the last frames, newest first. Wayland takes turns with its buffers, so one may have missed some.
    history: [Rect; 2],
}

impl Software {
    /// Attaches to a window.
    pub fn open(window: Arc<Window>) -> Result<Self, SoftBufferError> {
        Ok(Self { surface: Surface::new(&Context::new(window.clone())?, window)?, history: Default::default() })
    }

    /// Shows a frame that differs from the last within `damage`.
    pub fn present(&mut self, frame: &Frame, rotation: Rotation, damage: Rect) -> Result<(), SoftBufferError> {
        let place = panel::turned(damage, frame.size, rotation);
        let (width, height) = (side(place.w as u32), side(place.h as u32));
        let changed = softbuffer::Rect { x: place.x as u32, y: place.y as u32, width, height };
        self.paint(frame, rotation, damage)?.present_with_damage(&[changed])?;
        self.history = [damage, self.history[0]];
        Ok(())
    }

    /// Reads the window's buffer, upright. `frame` is the last one presented.
    pub fn capture(&mut self, frame: &Frame, rotation: Rotation) -> Result<Bitmap, SoftBufferError> {
        Ok(panel::read(&self.paint(frame, rotation, Rect::default())?, frame.size, rotation))
    }

    /// The next buffer, brought up to date.
    fn paint(
        &mut self,
        frame: &Frame,
        rotation: Rotation,
        damage: Rect,
    ) -> Result<Buffer<'_, Arc<Window>, Arc<Window>>, SoftBufferError> {
        let size = rotation.apply(frame.size);
        self.surface.resize(side(size.width), side(size.height))?;
        let mut buffer = self.surface.buffer_mut()?;
        let missed = usize::from(buffer.age()).checked_sub(1).and_then(|frames| self.history.get(..frames));
        let stale = missed.map_or(frame.size.rect(), |missed| missed.iter().copied().fold(damage, Rect::union));
        panel::draw(frame, stale, rotation, &mut buffer);
        Ok(buffer)
    }
}

fn side(pixels: u32) -> NonZeroU32 {
    NonZeroU32::new(pixels).unwrap_or(NonZeroU32::MIN)
}
