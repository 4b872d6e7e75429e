//! Opens the window.

use placard_scene::Size;
use winit::{
    dpi::PhysicalSize,
    error::OsError,
    event_loop::ActiveEventLoop,
    window::{Fullscreen, Window},
};

/// Opens a window of this size, or one that fills the screen and has no cursor.
pub fn open(events: &ActiveEventLoop, size: Option<Size>) -> Result<Window, OsError> {
    let mut attributes = Window::default_attributes().with_title("Placard");
    if let Some(size) = size {
        return events.create_window(attributes.with_inner_size(PhysicalSize::new(size.width, size.height)));
    }
    let monitor = events.primary_monitor().or_else(|| events.available_monitors().next());
    // Full screen is only a request to the window manager, and there may be none.
    if let Some(monitor) = monitor.as_ref().filter(|monitor| monitor.size().width > 1) {
        attributes = attributes.with_position(monitor.position()).with_inner_size(monitor.size());
    }
    let attributes = attributes.with_decorations(false).with_fullscreen(Some(Fullscreen::Borderless(monitor)));
    let window = events.create_window(attributes)?;
    window.set_cursor_visible(false);
    Ok(window)
}

/// The time from one refresh of the window's monitor to the next. Virtual screens report none, and count as 60 Hz.
pub fn refresh_ms(window: &Window) -> f64 {
    let millihertz = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
    1e6 / f64::from(millihertz.filter(|rate| *rate >= 10_000).unwrap_or(60_000))
}
