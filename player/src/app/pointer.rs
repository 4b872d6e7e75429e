//! Makes touches of the window's events, and says when the mouse pointer shows.

use winit::{
    dpi::PhysicalPosition,
    event::{ElementState, MouseButton, Touch, TouchPhase, WindowEvent},
};

/// How long the pointer stays after the mouse last moved.
const LINGER_MS: f64 = 2000.0;
/// Fingers that come down this soon after another are part of the same hand, and no further taps.
const SAME_HAND_MS: f64 = 150.0;

/// A sign that somebody is using the screen.
pub enum Contact {
    /// A finger or the main button has come down on this point of the window.
    Down((f32, f32)),
    /// Anything else that a finger or a button does.
    Other,
}

/// The mouse and the fingers. Times are steady.
#[derive(Default)]
pub struct Pointer {
    position: Option<PhysicalPosition<f64>>,
    moved_ms: Option<f64>,
    landed_ms: Option<f64>,
}

impl Pointer {
    /// Takes any of the window's events.
    pub fn follow(&mut self, event: &WindowEvent, steady_ms: f64) -> Option<Contact> {
        // The middle of the pixel, which is the same pixel however the screen is turned.
        let down = |at: PhysicalPosition<f64>| Contact::Down((at.x.floor() as f32 + 0.5, at.y.floor() as f32 + 0.5));
        match *event {
            WindowEvent::CursorMoved { position, .. } => {
                // A window that opens under a mouse at rest is told of it too.
                if self.position.replace(position).is_some_and(|before| before != position) {
                    self.moved_ms = Some(steady_ms);
                }
                None
            }
            WindowEvent::MouseInput { state: ElementState::Pressed, button: MouseButton::Left, .. } => {
                self.position.map(down)
            }
            WindowEvent::MouseInput { .. } | WindowEvent::MouseWheel { .. } => Some(Contact::Other),
            WindowEvent::Touch(Touch { phase, location, .. }) => {
                // X11 moves the pointer along with a finger.
                self.moved_ms = None;
                let is_new = phase == TouchPhase::Started
                    && self.landed_ms.replace(steady_ms).is_none_or(|ms| steady_ms - ms > SAME_HAND_MS);
                Some(if is_new { down(location) } else { Contact::Other })
            }
            _ => None,
        }
    }

    /// Until when the mouse counts as moving, if it does.
    pub fn moves_until_ms(&self, steady_ms: f64) -> Option<f64> {
        self.moved_ms.map(|ms| ms + LINGER_MS).filter(|until_ms| steady_ms < *until_ms)
    }
}

#[cfg(test)]
mod tests {
    use winit::event::DeviceId;

    use super::*;

    #[test]
    fn a_hand_is_one_tap_and_shows_no_pointer() {
        let (mut pointer, device_id) = (Pointer::default(), DeviceId::dummy());
        let mut finger = |phase, x: f64, ms| {
            let location = PhysicalPosition::new(x, 7.0);
            pointer.follow(&WindowEvent::CursorMoved { device_id, position: location }, ms);
            let touch = WindowEvent::Touch(Touch { device_id, phase, location, force: None, id: 0 });
            let contact = pointer.follow(&touch, ms).unwrap();
            assert_eq!(pointer.moves_until_ms(ms), None);
            if let Contact::Down(point) = contact { Some(point) } else { None }
        };
        assert_eq!(finger(TouchPhase::Started, 3.0, 0.0), Some((3.5, 7.5)));
        assert_eq!(finger(TouchPhase::Started, 9.0, 40.0), None);
        assert_eq!(finger(TouchPhase::Moved, 20.0, 600.0), None);
        assert_eq!(finger(TouchPhase::Started, 5.0, 700.0), Some((5.5, 7.5)));
    }
}
