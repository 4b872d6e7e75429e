//! The colours of converted videos, by their tags and in their posters.

use placard_media::intake::Role;

use super::Desk;
use crate::inputs::*;

const TAGS: &str = "stream=color_range,color_space,color_transfer,color_primaries";
/// The 75% bars, and two greys that show a wrong range.
const BARS: [[u8; 3]; 8] =
    [[191, 191, 0], [0, 191, 191], [0, 191, 0], [191, 0, 191], [191, 0, 0], [0, 0, 191], [20; 3], [235; 3]];

/// Makes `clip` from a row of patches, given as raw samples in `pixel_format`.
fn clip(desk: &Desk, pixel_format: &str, samples: &[u8], count: usize, options: &str) {
    desk.write("patches", samples);
    desk.run(&format!("ffmpeg -v error -y -f rawvideo -pix_fmt {pixel_format} -s {count}x1 -i patches {options} clip"));
}

fn bars(desk: &Desk, size: &str, matrix: &str, range: &str, options: &str) {
    let coded = format!("scale=out_color_matrix={matrix}:out_range={range}:flags=accurate_rnd,format=yuv420p");
    clip(
        desk,
        "rgb24",
        BARS.as_flattened(),
        8,
        &format!("-vf scale={size}:flags=neighbor,format=rgb24,{coded},setsar=1 {options}"),
    );
}

#[track_caller]
fn assert_shows(desk: &Desk, expected: &[[u8; 3]], tolerance: u8, case: &str) -> [String; 2] {
    let (files, grid) = (desk.convert("clip").files, format!("{}x1", expected.len()));
    let expected: Vec<_> = expected.iter().map(|&[r, g, b]| [r, g, b, 255]).collect();
    assert_close(&desk.picture_cells(&files[&Role::Poster], &grid), &expected, tolerance, case);
    [Role::Playable, Role::Web].map(|role| {
        assert_close(&desk.video_cells(&files[&role], &grid), &expected, tolerance, case);
        desk.probe(&files[&role], "v", TAGS).remove(0)
    })
}

#[test]
fn colour_bars_are_right_in_both_matrices_and_both_ranges() {
    let desk = Desk::new();
    for (matrix, range) in [("smpte170m", "tv"), ("smpte170m", "pc"), ("bt709", "tv"), ("bt709", "pc")] {
        for codec in ["libx264", "libvpx-vp9"] {
            let tags =
                format!("-colorspace {matrix} -color_primaries {matrix} -color_trc {matrix} -color_range {range}");
            bars(&desk, "256:32", matrix, range, &format!("{tags} -c:v {codec} -crf 10 -f mp4"));
            let [playable, web] = assert_shows(&desk, &BARS, 5, &format!("{codec} {matrix} {range}"));
            let kept = if codec == "libx264" { format!("{range},{matrix}") } else { "tv,bt709".into() };
            assert_eq!(playable, format!("{kept},bt709,bt709"));
            assert!(web.starts_with("tv,") && web.ends_with(",bt709,bt709"), "{web}");
        }
    }
}

#[test]
fn a_video_with_no_tags_is_read_by_its_size_and_then_has_them() {
    let desk = Desk::new();
    let untagged = "-bsf:v h264_metadata=matrix_coefficients=2 -f h264 - | ffmpeg -v error -y -i - -c copy -f mp4";
    for (size, matrix) in [("640:480", "smpte170m"), ("1280:720", "bt709")] {
        bars(&desk, size, matrix, "tv", untagged);
        assert_eq!(desk.probe("clip", "v", "stream=color_space"), ["unknown"]);
        assert_eq!(assert_shows(&desk, &BARS, 4, size)[0], format!("tv,{matrix},bt709,bt709"));
    }
}

#[test]
fn an_rgb_video_keeps_its_colours_and_what_is_transparent_is_black() {
    let desk = Desk::new();
    let wide = "-vf scale=256:32:flags=neighbor,setsar=1";
    clip(&desk, "rgb24", BARS.as_flattened(), 8, &format!("{wide} -c:v png -f mov"));
    assert_shows(&desk, &BARS, 4, "RGB");
    let patches = [[200, 100, 0, 255], [200, 100, 0, 128], [200, 100, 0, 0]];
    for codec in ["qtrle", "prores_ks -pix_fmt yuva444p10le"] {
        clip(&desk, "rgba", patches.as_flattened(), 3, &format!("{wide} -c:v {codec} -f mov"));
        assert_shows(&desk, &[[200, 100, 0], [100, 50, 0], [0; 3]], 5, codec);
    }
}

/// The signal from 0 to 1 for a light in nits, by ITU-R BT.2100.
fn pq(nits: [f64; 3]) -> [f64; 3] {
    nits.map(|nits| {
        let y = (nits / 10_000.0).powf(0.159_301_757_812_5);
        ((0.835_937_5 + 18.851_562_5 * y) / (1.0 + 18.687_5 * y)).powf(78.843_75)
    })
}

/// The same for a screen of 1,000 nits.
fn hlg(nits: [f64; 3]) -> [f64; 3] {
    let luminance = (0.2627 * nits[0] + 0.678 * nits[1] + 0.0593 * nits[2]) / 1000.0;
    nits.map(|nits| match nits / 1000.0 / luminance.max(1e-9).powf(0.2 / 1.2) {
        light if light <= 1.0 / 12.0 => (3.0 * light).sqrt(),
        light => 0.178_832_77 * (12.0 * light - 0.284_668_92).ln() + 0.559_910_73,
    })
}

#[test]
fn hdr_is_tone_mapped_so_that_ordinary_colours_stay_and_highlights_are_not_clipped() {
    let desk = Desk::new();
    let ordinary: [[u8; 3]; 5] = [[0; 3], [100; 3], [180, 60, 50], [60, 160, 80], [60, 90, 180]];
    // Each as light on an HDR screen whose paper white is 203 nits, in the primaries of BT.2020. Then three whites.
    let lights = ordinary.map(|color| {
        let [r, g, b] = color.map(|level| 203.0 * (f64::from(level) / 255.0).powf(2.4));
        [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]]
            .map(|m| m[0] * r + m[1] * g + m[2] * b)
    });
    let lights = [&lights[..], &[[203.0; 3], [400.0; 3], [1000.0; 3]]].concat();
    let expected = [&ordinary[..], &[[229; 3], [246; 3], [255; 3]]].concat();
    for (curve, signal) in [("smpte2084", pq as fn(_) -> _), ("arib-std-b67", hlg)] {
        let levels = lights.iter().flat_map(|light| signal(*light)).map(|level| (level * 65_535.0) as u16);
        let options = format!(
            "-vf scale=256:32:flags=neighbor,format=gbrp16le,zscale=matrix=2020_ncl:range=tv,\
             format=yuv420p10le,setsar=1 -colorspace bt2020nc -color_primaries bt2020 -color_trc {curve} \
             -c:v libx265 -crf 5 -f mp4"
        );
        clip(&desk, "rgb48le", &levels.flat_map(u16::to_le_bytes).collect::<Vec<_>>(), 8, &options);
        assert_eq!(assert_shows(&desk, &expected, 7, curve), ["tv,bt709,bt709,bt709"; 2]);
    }
}

#[test]
fn a_display_p3_clip_is_converted_to_the_primaries_of_bt709() {
    let desk = Desk::new();
    let options =
        "-vf scale=64:32:out_color_matrix=bt709,format=yuv420p,setsar=1 -colorspace bt709 -color_primaries smpte432";
    clip(&desk, "rgb24", &[200, 60, 50], 1, &format!("{options} -color_trc bt709 -crf 5 -f mp4"));
    assert_shows(&desk, &[[216, 36, 38]], 6, "P3");
}
