//! The colours of a card. Whatever the brand's are, the words read on every part of the panel.

use placard_scene::{Brand, Color};
use serde_json::{Value, json};

use crate::content::{CardStyle, Tone};

const READABLE: f32 = 4.5;
const AMBER: Color = Color([0xf5, 0xb0, 0x14, 255]);

pub struct Palette<'a> {
    /// Flat, so that a screen of a slightly different shape shows no bars.
    pub background: Color,
    /// A `fill` for the panel. With none, the panel is an outline.
    pub panel: Option<Value>,
    pub badge: Color,
    pub graphic: (&'a str, Color),
    pub headline: Color,
    pub body: Color,
}

impl<'a> Palette<'a> {
    pub fn of(style: &'a CardStyle, kit: &Brand) -> Self {
        let tone = match style {
            CardStyle::Emergency { graphic_id, color } => {
                let background = color.over(Color::BLACK);
                let (ink, graphic) = (background.readable_ink(), (graphic_id.as_str(), background));
                return Self { background, panel: None, badge: ink, graphic, headline: ink, body: ink };
            }
            CardStyle::Post(tone) => tone,
        };
        let [primary, secondary, accent, dark, light] = kit.standard_colors();
        match tone {
            Tone::Announcement => {
                let ink = primary.readable_ink();
                let to = primary.towards(ink.readable_ink(), 0.42);
                Self::post("megaphone", dark, [primary, to], ink, [ink, ink])
            }
            Tone::Celebrate => {
                let ink = secondary.readable_ink();
                let from = secondary.towards(ink.readable_ink(), 0.42);
                Self::post("party-popper", dark, [from, secondary], accent, [ink, ink])
            }
            Tone::Info => {
                let ink = kit.ink_on(light);
                Self::post("info", primary, [light, light.towards(primary, 0.08)], primary, [ink, ink])
            }
            // Amber on black is what makes it a warning.
            Tone::Alert => {
                let panel = [Color([0x26, 0x21, 0x1a, 255]), Color([0x13, 0x11, 0x10, 255])];
                Self::post("bell-ring", AMBER, panel, AMBER, [Color([0xff, 0xc9, 0x3d, 255]), Color::WHITE])
            }
        }
    }

    fn post(
        graphic: &'a str,
        background: Color,
        panel: [Color; 2],
        badge: Color,
        [headline, body]: [Color; 2],
    ) -> Self {
        let [from, to] = panel.map(|end| end.reading_on(headline, READABLE));
        let badge = badge.reading_on(from, 3.0);
        let panel = Some(json!({ "from": from, "to": to, "angle": 160 }));
        Self { background, panel, badge, graphic: (graphic, from.reading_on(badge, READABLE)), headline, body }
    }
}
