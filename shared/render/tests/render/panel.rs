//! The CPU compositor in a window's buffer, turned.

use placard_program::Rotation;
use placard_render::{Frame, cpu, cpu::panel};
use placard_scene::Rect;
use serde_json::json;

use crate::scenes::*;

const ROTATIONS: [Rotation; 4] = [Rotation::None, Rotation::Quarter, Rotation::Half, Rotation::ThreeQuarters];

fn photo() -> Frame {
    let photo = widget("image", [0, 0, 300, 200], json!({ "mediaId": "photo", "fit": "fill" }));
    Frame::settled(&compose(&scene("white", &[photo])))
}

#[test]
fn a_picture_is_turned_clockwise_and_reads_back_upright() {
    let (frame, [red, green, blue, yellow]) = (photo(), [0xdc2828, 0x28b450, 0x2850dc, 0xf0c828]);
    for (rotation, top_left) in ROTATIONS.into_iter().zip([red, blue, yellow, green]) {
        let mut buffer = vec![0; frame.size.area()];
        panel::draw(&frame, frame.size.rect(), rotation, &mut buffer);
        assert_eq!(buffer[0], top_left, "{rotation:?}");
        assert!(panel::read(&buffer, frame.size, rotation).pixels() == cpu::draw(&frame).pixels(), "{rotation:?}");
    }
}

#[test]
fn drawing_a_part_touches_only_its_place_on_the_panel() {
    let (frame, part) = (photo(), Rect::new(20.0, 30.0, 170.0, 90.0));
    for rotation in ROTATIONS {
        let mut buffer = vec![0; frame.size.area()];
        panel::draw(&frame, part, rotation, &mut buffer);
        assert_eq!(ink(&panel::read(&buffer, frame.size, rotation)), part);
        let as_it_lies = panel::read(&buffer, rotation.apply(frame.size), Rotation::None);
        assert_eq!(ink(&as_it_lies), panel::turned(part, frame.size, rotation));
    }
}
