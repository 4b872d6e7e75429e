//! wgpu against the reference pictures and the CPU compositor, on Vulkan and on GL.

use std::sync::Arc;

use parking_lot::Mutex;
use placard_render::{
    Bitmap, Fill, Frame, Quad, cpu,
    gpu::{Backends, Gpu, Search},
};
use placard_scene::{Color, Rect, Size};

use crate::pictures::assert_matches_references;

pub fn on_each_backend(test: impl Fn(Gpu)) {
    // GL instances share one EGL display, which the first to be dropped would end under the others.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    for backends in [Backends::VULKAN, Backends::GL] {
        test(Gpu::open(Search { backends, accepts_software: true }).expect("Mesa's drivers are installed"));
    }
}

/// Translucent, with sharp steps between neighbours, so that a seam or a pixel drawn twice shows.
fn pattern(width: u32, height: u32) -> Arc<Bitmap> {
    let pixel = |i: u32| Color([(i % width * 37) as u8, (i / width * 59) as u8, (i * 11) as u8, 200]).premultiplied();
    Arc::new(Bitmap::new(Size::new(width, height), (0..width * height).map(pixel).collect()))
}

pub fn quad(rect: Rect, fill: Fill) -> Quad {
    Quad { rect, radius: 0.0, visible: rect, rotation: 0.0, opacity: 1.0, fill }
}

fn frame(mut quads: Vec<Quad>) -> Frame {
    let size = Size::new(150, 110);
    quads.insert(0, quad(size.rect(), Fill::Solid(Color([20, 60, 90, 255]))));
    Frame { size, quads, next_change_ms: None }
}

/// Copied, stretched, turned, rounded and cut.
fn bitmaps() -> Vec<Quad> {
    let fill = Fill::Bitmap(pattern(70, 45));
    let turned = quad(Rect::new(50.5, 20.25, 91.0, 63.5), fill.clone());
    let cut = quad(Rect::new(-10.0, 60.0, 60.0, 40.0), fill.clone());
    vec![
        quad(Rect::new(3.0, 2.0, 70.0, 45.0), fill),
        Quad { rotation: 27.0, radius: 12.0, opacity: 0.8, ..turned },
        Quad { visible: Rect::new(5.0, 60.0, 30.0, 33.0), ..cut },
    ]
}

fn groups() -> Vec<Quad> {
    let red = quad(Rect::new(20.0, 20.0, 60.0, 60.0), Fill::Solid(Color([255, 0, 0, 180])));
    let inner = Quad { radius: 25.0, opacity: 0.7, ..quad(Rect::new(30.0, 10.0, 90.0, 70.0), Fill::Group(bitmaps())) };
    let outer = quad(Rect::new(10.0, 15.0, 120.0, 80.0), Fill::Group(vec![red.clone(), inner, red.clone()]));
    let sibling = quad(Rect::new(60.0, 60.0, 80.0, 45.0), Fill::Group(vec![red]));
    vec![Quad { rotation: 345.0, opacity: 0.9, ..outer }, Quad { opacity: 0.5, ..sibling }]
}

#[track_caller]
fn assert_draws(gpu: &mut Gpu, frame: &Frame, expected: &Bitmap, tolerance: u8) {
    let drawn = gpu.draw(frame).unwrap();
    assert_eq!(drawn.size(), expected.size());
    let channels = drawn.pixels().as_flattened().iter().zip(expected.pixels().as_flattened());
    let (worst, at) = channels.map(|(a, b)| a.abs_diff(*b)).zip(0..).max().unwrap();
    let (x, y) = (at / 4 % frame.size.width, at / 4 / frame.size.width);
    assert!(worst <= tolerance, "{} is off by {worst} at {x}, {y}", gpu.name());
}

fn assert_gpu_matches_references(mut gpu: Gpu, variant: &str) {
    let name = gpu.name();
    let interface = name.rsplit(['(', ')']).nth(1).unwrap();
    assert_matches_references(&format!("{interface}-{variant}"), |frame| gpu.draw(frame).unwrap());
}

#[test]
fn wgpu_matches_the_references() {
    on_each_backend(|gpu| assert_gpu_matches_references(gpu, "whole"));
}

#[test]
fn wgpu_matches_the_references_in_tiles() {
    on_each_backend(|gpu| assert_gpu_matches_references(gpu.with_texture_limit(64), "tiled"));
}

#[test]
fn bitmaps_and_nested_groups_match_the_cpu_compositor() {
    on_each_backend(|mut gpu| {
        for frame in [frame(bitmaps()), frame(groups())] {
            assert_draws(&mut gpu, &frame, &cpu::draw(&frame), 4);
        }
    });
}

#[test]
fn a_bitmap_at_its_own_size_is_copied_exactly() {
    let bitmap = pattern(150, 110);
    let frame = Frame { quads: vec![quad(bitmap.size().rect(), Fill::Bitmap(bitmap.clone()))], ..frame(Vec::new()) };
    on_each_backend(|mut gpu| {
        assert_draws(&mut gpu, &frame, &bitmap, 0);
        assert_draws(&mut gpu.with_texture_limit(32), &frame, &bitmap, 0);
    });
}

#[test]
fn bitmaps_and_frames_past_the_texture_limit_have_no_seams() {
    on_each_backend(|mut gpu| {
        let frames = [frame(bitmaps()), frame(groups())].map(|frame| (gpu.draw(&frame).unwrap(), frame));
        let mut gpu = gpu.with_texture_limit(32);
        for (whole, frame) in &frames {
            assert_draws(&mut gpu, frame, whole, 2);
        }
    });
}

#[test]
fn a_texture_lives_as_long_as_its_bitmap() {
    on_each_backend(|mut gpu| {
        let (with_bitmap, without) = (frame(bitmaps()), frame(Vec::new()));
        gpu.draw(&with_bitmap).unwrap();
        gpu.draw(&without).unwrap();
        assert_eq!(gpu.cached_bitmaps(), 1);
        drop(with_bitmap);
        gpu.draw(&without).unwrap();
        assert_eq!(gpu.cached_bitmaps(), 0);
    });
}

#[test]
fn a_frame_with_no_quads_is_transparent() {
    let frame = Frame { quads: Vec::new(), ..frame(Vec::new()) };
    on_each_backend(|mut gpu| assert_draws(&mut gpu, &frame, &cpu::draw(&frame), 0));
}
