//! Frames of video on the CPU compositor, in a window's buffer, and on wgpu.

use std::sync::Arc;

use placard_media::video::{self, Planes};
use placard_program::Rotation;
use placard_render::{Bitmap, Fill, Frame, Pixel, Quad, cpu, cpu::panel};
use placard_scene::{Color, Rect, Size};

use crate::{
    gpu::{on_each_backend, quad},
    inputs::Folder,
};

/// Bars at three quarters, which clipping cannot make right by chance, between white and black.
const BARS: [[u8; 3]; 8] =
    [[255; 3], [191, 191, 0], [0, 191, 191], [0, 191, 0], [191, 0, 191], [191, 0, 0], [0, 0, 191], [0; 3]];
const H264: &str = "-c:v libx264 -qp 0 -preset ultrafast";

/// The first frame of a clip whose pixels have these colours, encoded with these options.
fn clip(size: Size, color: impl Fn(u32, u32) -> [u8; 3], options: &str) -> Arc<Planes> {
    let (folder, Size { width, height }) = (Folder::new(), size);
    folder.write("raw", (0..width * height).flat_map(|at| color(at % width, at / width)).collect::<Vec<_>>());
    folder.run(&format!("ffmpeg -v error -f rawvideo -pix_fmt rgb24 -s {width}x{height} -i raw {options} clip.mkv"));
    Arc::new(video::still(&folder.path("clip.mkv"), 0).unwrap())
}

/// The bars run the other way in the lower half, so that a picture that is upside down shows.
fn bar(size: Size, x: u32, y: u32) -> [u8; 3] {
    let index = (x * 8 / size.width) as usize;
    BARS[if y < size.height / 2 { index } else { (index + 3) % 8 }]
}

fn bars(size: Size, options: &str) -> Arc<Planes> {
    clip(size, |x, y| bar(size, x, y), options)
}

fn tagged(matrix: &str, tag: &str, range: &str, format: &str) -> String {
    let scale = format!("scale=out_color_matrix={matrix}:out_range={range}:flags=area+accurate_rnd+full_chroma_inp");
    format!("-vf {scale} -pix_fmt {format} -colorspace {tag} -color_range {range}")
}

fn alone(planes: &Arc<Planes>, size: Size) -> Frame {
    Frame { size, quads: vec![quad(size.rect(), Fill::Video(planes.clone()))], next_change_ms: None }
}

fn on_panel(frame: &Frame) -> Bitmap {
    let mut buffer = vec![0; frame.size.area()];
    panel::draw(frame, frame.size.rect(), Rotation::None, &mut buffer);
    panel::read(&buffer, frame.size, Rotation::None)
}

fn distance(a: &Pixel, b: &Pixel) -> u8 {
    a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

/// Every pixel, to the very edges, but for those where two bars meet.
#[track_caller]
fn assert_bars(drawn: &Bitmap, case: &str) {
    let size @ Size { width, height } = drawn.size();
    for (at, found) in (0..).zip(drawn.pixels()) {
        let (x, y) = (at % width, at / width);
        let near = |dx: i32, dy: i32| {
            bar(size, x.saturating_add_signed(dx).min(width - 1), y.saturating_add_signed(dy).min(height - 1))
        };
        let own @ [red, green, blue] = near(0, 0);
        let is_inside = [(-6, 0), (6, 0), (0, -6), (0, 6)].into_iter().all(|(dx, dy)| near(dx, dy) == own);
        assert!(
            !is_inside || distance(found, &[red, green, blue, 255]) <= 4,
            "{case}: {found:?} at {x}, {y}, not {own:?}"
        );
    }
}

#[track_caller]
fn assert_bars_everywhere(cases: &[(String, Frame)]) {
    for (case, frame) in cases {
        assert_bars(&cpu::draw(frame), &format!("{case} on the CPU"));
        assert_bars(&on_panel(frame), &format!("{case} in a window's buffer"));
    }
    // One device for all, so that its textures are written again.
    on_each_backend(|mut gpu| {
        cases
            .iter()
            .for_each(|(case, frame)| assert_bars(&gpu.draw(frame).unwrap(), &format!("{case} on {}", gpu.name())));
    });
}

#[test]
fn colour_bars_are_right_in_each_matrix_and_range() {
    let (size, mut cases) = (Size::new(256, 64), Vec::new());
    for (matrix, tag) in [("bt601", "smpte170m"), ("bt709", "bt709"), ("bt2020", "bt2020nc")] {
        for range in ["tv", "pc"] {
            let planes = bars(size, &format!("{} {H264}", tagged(matrix, tag, range, "yuv420p")));
            cases.push((format!("{matrix} {range}"), alone(&planes, size)));
        }
    }
    assert_bars_everywhere(&cases);
}

#[test]
fn a_file_that_names_no_matrix_is_judged_by_its_size() {
    let cases = [(Size::new(720, 576), "bt601"), (Size::new(1280, 64), "bt709")].map(|(size, matrix)| {
        (matrix.to_owned(), alone(&bars(size, &format!("{} {H264}", tagged(matrix, "unknown", "tv", "yuv420p"))), size))
    });
    assert_bars_everywhere(&cases);
}

#[test]
fn awkward_sizes_have_no_skew_and_no_green_edge() {
    let mut cases = Vec::new();
    for (size, codec) in [(Size::new(854, 480), H264), (Size::new(321, 241), "-c:v libvpx-vp9 -lossless 1 -speed 8")] {
        let planes = bars(size, &format!("{} {codec}", tagged("bt709", "bt709", "tv", "yuv420p")));
        cases.extend([size, Size::new(400, 300)].map(|on| (format!("{size:?} on {on:?}"), alone(&planes, on))));
    }
    assert_bars_everywhere(&cases);
}

#[test]
fn other_pixel_formats_keep_their_colours() {
    let options = [
        format!("{} {H264}", tagged("bt709", "bt709", "tv", "yuv422p10le")),
        format!("{} {H264}", tagged("bt709", "bt709", "pc", "yuv444p")),
        format!("{} -c:v ffv1", tagged("bt709", "bt709", "pc", "yuv444p")),
        "-pix_fmt yuvj422p -c:v mjpeg -q:v 1".into(),
        "-c:v png".into(),
    ];
    let size = Size::new(256, 64);
    for options in options {
        assert_bars(&cpu::draw(&alone(&bars(size, &options), size)), &options);
    }
}

#[test]
fn hdr_is_tone_mapped_and_not_pale() {
    // Light below half of paper white is left as it is.
    let size = Size::new(128, 16);
    let colors = [[0; 3], [100; 3], [180, 60, 50], [60, 160, 80], [60, 90, 180], [150; 3], [170, 130, 110], [40; 3]];
    for curve in ["smpte2084", "arib-std-b67"] {
        // From the standard's formulas: 203 nits for white, the primaries of BT.2020, then the curve.
        let signal = |x: u32, _| {
            let [r, g, b] = colors[x as usize / 16].map(|level: u8| 203.0 * (f64::from(level) / 255.0).powf(2.4));
            let nits = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]]
                .map(|row| row[0] * r + row[1] * g + row[2] * b);
            let scene =
                ((0.2627 * nits[0] + 0.678 * nits[1] + 0.0593 * nits[2]).max(1e-9) / 1e3).powf(-1.0 / 6.0) / 1e3;
            let level = |nits: f64| match (curve, (nits / 1e4).powf(0.1593), nits * scene) {
                ("smpte2084", power, _) => ((0.8359 + 18.8516 * power) / (1.0 + 18.6875 * power)).powf(78.84),
                (.., light) if light <= 1.0 / 12.0 => (3.0 * light).sqrt(),
                (.., light) => 0.1788 * (12.0 * light - 0.2847).ln() + 0.5599,
            };
            nits.map(|nits| (level(nits) * 255.0).round() as u8)
        };
        let tags = format!("-color_primaries bt2020 -color_trc {curve}");
        let planes =
            clip(size, signal, &format!("{} {tags} {H264}", tagged("bt2020", "bt2020nc", "tv", "yuv420p10le")));
        let drawn = cpu::draw(&alone(&planes, size));
        for (found, [red, green, blue]) in drawn.row(8)[8..].iter().step_by(16).zip(colors) {
            assert!(distance(found, &[red, green, blue, 255]) <= 10, "{curve}: {found:?}, not {red}, {green}, {blue}");
        }
    }
}

#[test]
fn a_video_is_drawn_as_its_bitmap_would_be_wherever_it_lies() {
    let (size, screen) = (Size::new(90, 60), Size::new(150, 110));
    let planes = clip(size, |x, y| [x as u8 * 2, y as u8 * 3 + 40, 200 - x as u8], &format!("-pix_fmt yuv420p {H264}"));
    let other = bars(size, &format!("-pix_fmt yuv420p {H264}"));
    let frame = |fill: &Fill| {
        let at = |x, y| quad(size.rect().translated(x, y), fill.clone());
        let quads = vec![
            quad(screen.rect(), Fill::Solid(Color([20, 60, 90, 255]))),
            // Hidden by the next, but on the GPU it takes textures of the same size.
            quad(size.rect().translated(-31.0, -13.0), Fill::Video(other.clone())),
            at(-31.0, -13.0),
            Quad { visible: Rect::new(75.0, 8.0, 50.0, 31.0), radius: 20.0, ..at(70.0, 5.0) },
            Quad { rotation: 20.0, opacity: 0.6, ..quad(Rect::new(10.5, 50.0, 100.0, 50.0), fill.clone()) },
            Quad { opacity: 0.5, ..quad(screen.rect(), Fill::Group(vec![at(101.0, 71.0)])) },
        ];
        Frame { size: screen, quads, next_change_ms: None }
    };
    let expected = cpu::draw(&frame(&Fill::Bitmap(Arc::new(Bitmap::from(&*planes)))));
    let frame = frame(&Fill::Video(planes));
    let worst =
        |drawn: Bitmap| drawn.pixels().iter().zip(expected.pixels()).map(|(a, b)| distance(a, b)).max().unwrap();
    assert_eq!([worst(cpu::draw(&frame)), worst(on_panel(&frame))], [0; 2]);
    on_each_backend(|mut gpu| {
        assert!(worst(gpu.draw(&frame).unwrap()) <= 6, "{}", gpu.name());
        assert!(worst(gpu.with_texture_limit(64).draw(&frame).unwrap()) <= 4, "in tiles");
    });
}

#[test]
fn a_cropped_video_under_a_widget_is_the_same_in_a_window_s_buffer() {
    let (size, screen) = (Size::new(700, 400), Size::new(640, 360));
    let planes = clip(size, |x, y| [(x * 7) as u8, (y * 13) as u8, (x + y) as u8], &format!("-pix_fmt yuv420p {H264}"));
    for (x, y) in [(0.0, 0.0), (-30.0, -21.0), (-31.0, -20.0)] {
        let video = Quad { visible: screen.rect(), ..quad(size.rect().translated(x, y), Fill::Video(planes.clone())) };
        let widget = quad(Rect::new(100.0, 150.0, 200.0, 20.0), Fill::Solid(Color([255, 0, 0, 128])));
        let frame = Frame { size: screen, quads: vec![video, widget], next_change_ms: None };
        assert!(on_panel(&frame).pixels() == cpu::draw(&frame).pixels(), "at {x}, {y}");
    }
}
