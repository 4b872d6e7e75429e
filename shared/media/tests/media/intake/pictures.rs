//! Pictures become upright sRGB of a size that a small player can decode.

use image::{GrayImage, ImageFormat, Luma};
use placard_media::intake::{Limits, Role};
use placard_scene::{MediaKind, Size};

use super::{Desk, QUARTERS};
use crate::inputs::*;

#[test]
fn an_upright_srgb_picture_serves_as_it_is_whatever_its_name() {
    let desk = Desk::new();
    for (format, name) in [("jpeg", "holiday.png"), ("png", "no extension"), ("webp", "ملف.mp4"), ("gif", "a.pdf")] {
        desk.run(&format!("convert quarters.png -sample 960x480 -quality 95 '{format}:{name}'"));
        let converted = desk.convert(name);
        assert_eq!((converted.kind, converted.size), (MediaKind::Image, Some(Size::new(960, 480))));
        assert_eq!(converted.mime_type, format!("image/{format}"));
        assert_eq!(converted.files[&Role::Playable], desk.path(name));
        let thumbnail = &converted.files[&Role::Thumbnail];
        assert_eq!(desk.inspect(thumbnail, "identify -format '%m %wx%h' subject"), b"JPEG 480x240");
        assert_close(&desk.picture_cells(thumbnail, "2x2"), &QUARTERS, 5, format);
    }
}

#[test]
fn a_camera_photo_is_turned_upright() {
    let desk = Desk::new();
    desk.run("convert quarters.png -rotate 270 -quality 95 photo.jpg; exiftool -n -Orientation=6 photo.jpg");
    let converted = desk.convert("photo.jpg");
    assert_eq!(converted.size, Some(Size::new(64, 32)));
    for file in converted.files.values() {
        assert_close(&desk.picture_cells(file, "2x2"), &QUARTERS, 5, "photo");
        assert_eq!(desk.inspect(file, "exiftool -Orientation subject"), b"");
    }
}

#[test]
fn print_and_wide_gamut_files_get_the_srgb_colours_of_a_second_decoder() {
    let desk = Desk::new();
    let (srgb, print, wide) = (profile("srgb"), profile("default_cmyk"), profile("a98"));
    desk.run("convert -size 32x32 xc:#c83c32 xc:#5aa050 xc:#3c5abe xc:#dcaa8c +append png24:tones.png");
    let inks = format!("-profile {srgb} -profile {print}");
    for (name, options) in [
        ("print.jpg", format!("{inks} -interlace Plane")),
        ("print.tiff", format!("{inks} -depth 8 -compress LZW")),
        ("deep.tiff", format!("{inks} -depth 16 -compress Zip")),
        ("wide.jpg", format!("-profile {wide}")),
        ("wide.tiff", format!("-profile {wide} -type TrueColor")),
    ] {
        desk.run(&format!("convert tones.png {options} {name}"));
        desk.run(&format!("convert {name} -intent Relative -black-point-compensation -profile {srgb} second.png"));
        assert_close(
            &desk.picture_cells(desk.playable(name), "4x1"),
            &desk.picture_cells("second.png", "4x1"),
            7,
            name,
        );
    }
}

#[test]
fn other_formats_become_jpeg_or_png() {
    let desk = Desk::new();
    desk.run("convert quarters.png -sample 322x242! png24:large.png");
    for (script, mime_type, made) in [
        ("heif-enc -q 90 large.png -o file", "image/heic", "JPEG"),
        ("heif-enc -q 90 --matrix_coefficients=1 large.png -o file", "image/heic", "JPEG"),
        ("heif-enc -q 90 large.png quarters.png -o file", "image/heic", "JPEG"),
        ("heif-enc -q 90 -A large.png -o file", "image/avif", "JPEG"),
        ("convert large.png bmp:file", "image/bmp", "PNG"),
        ("convert large.png -type TrueColor tiff:file", "image/tiff", "PNG"),
        ("convert large.png -type Palette tiff:file", "image/tiff", "PNG"),
    ] {
        desk.run(script);
        let converted = desk.convert("file");
        assert_eq!((&*converted.mime_type, converted.size), (mime_type, Some(Size::new(322, 242))), "{script}");
        let playable = &converted.files[&Role::Playable];
        assert_eq!(desk.inspect(playable, "identify -format %m subject"), made.as_bytes(), "{script}");
        assert_close(&desk.picture_cells(playable, "2x2"), &QUARTERS, 6, script);
    }
}

#[test]
fn a_heic_from_a_phone_is_turned_once_and_follows_its_profile() {
    let desk = Desk::new();
    desk.run(&format!(
        "convert quarters.png -fill '#c83c32' -opaque red -sample 256x128 -profile {} png24:upright.png
         convert upright.png -profile {} second.png
         convert upright.png -rotate 270 -quality 100 photo.jpg
         exiftool -n -Orientation=6 photo.jpg
         heif-enc -q 90 photo.jpg -o exif.heic",
        profile("a98"),
        profile("srgb")
    ));
    // A phone also notes the turn in the container. Where the encoder has not, a needless box makes room for that.
    let mut file = desk.read("exif.heic");
    let find = |kind: &[u8]| file.windows(4).position(|bytes| bytes == kind);
    if let (None, Some(at)) = (find(b"irot"), find(b"pixi")) {
        file[at..at + 5].copy_from_slice(b"irot\x03");
    }
    desk.write("both.heic", file);
    for name in ["exif.heic", "both.heic"] {
        let converted = desk.convert(name);
        assert_eq!(converted.size, Some(Size::new(256, 128)), "{name}");
        let found = desk.picture_cells(&converted.files[&Role::Playable], "2x2");
        assert_close(&found, &desk.picture_cells("second.png", "2x2"), 12, name);
    }
}

#[test]
fn an_avif_that_names_display_p3_by_number_is_converted() {
    let desk = Desk::new();
    desk.run("convert -size 64x64 xc:#c83c32 png24:a.png; heif-enc -A -q 95 a.png -o a.avif");
    let mut file = desk.read("a.avif");
    let at = file.windows(4).position(|kind| kind == b"nclx").unwrap();
    file[at + 5] = 12;
    desk.write("p3.avif", file);
    assert_close(&desk.picture_cells(desk.playable("p3.avif"), "1x1"), &[[217, 42, 39, 255]], 5, "P3");
}

#[test]
fn transparency_is_kept() {
    let desk = Desk::new();
    desk.run("convert -size 64x64 'xc:rgba(200,100,0,0.5)' -depth 8 png32:a.png");
    for script in [
        "convert a.png -type TrueColorAlpha tiff:file",
        "heif-enc -q 95 a.png -o file",
        "heif-enc -A -q 95 a.png -o file",
    ] {
        desk.run(script);
        for file in desk.convert("file").files.values() {
            assert_close(&desk.picture_cells(file, "1x1"), &[[200, 100, 0, 128]], 5, script);
        }
    }
}

#[test]
fn a_huge_photo_gets_a_smaller_copy_that_is_sharp_on_a_4k_screen() {
    let desk = Desk::new();
    // On a 4K screen each of these lines is two pixels wide.
    let lines = GrayImage::from_fn(6000, 4000, |x, _| Luma([if x / 3 % 2 == 0 { 0 } else { 255 }]));
    desk.write("huge.png", encode(lines, ImageFormat::Png));
    let converted = desk.convert("huge.png");
    assert_eq!(converted.size, Some(Size::new(6000, 4000)));
    let playable = &converted.files[&Role::Playable];
    assert_eq!(desk.probe(playable, "v", "stream=width,height"), ["5017,3344"]);
    let row = desk.inspect(playable, "ffmpeg -v error -i subject -vf crop=600:2,format=gray -f rawvideo -");
    for period in row.chunks_exact(6) {
        assert!(period.iter().any(|level| *level < 25) && period.iter().any(|level| *level > 230), "{period:?}");
    }
}

#[test]
fn an_animated_gif_stays_as_it_is() {
    let desk = Desk::new();
    desk.run("convert -size 32x32 -delay 20 xc:red -delay 50 xc:blue -loop 0 moving.gif");
    let converted = desk.convert("moving.gif");
    assert_eq!(converted.kind, MediaKind::Image);
    assert_eq!(desk.inspect(&converted.files[&Role::Playable], "identify -format '%m %T ' subject"), b"GIF 20 GIF 50 ");
    assert_close(&desk.picture_cells(&converted.files[&Role::Thumbnail], "1x1"), &[RED], 4, "first frame");
}

#[test]
fn a_drawing_stays_a_drawing_and_its_thumbnail_shows_no_file_that_it_names() {
    let desk = Desk::new();
    let secret = tempfile::Builder::new().suffix(".png").tempfile().unwrap();
    std::fs::write(&secret, quarters()).unwrap();
    let content =
        format!("<rect width='10' height='10' fill='blue'/><image href={:?} width='20' height='10'/>", secret.path());
    desk.write("logo", format!("<svg xmlns='http://www.w3.org/2000/svg' width='20' height='10'>{content}</svg>"));
    let converted = desk.convert("logo");
    assert_eq!((&*converted.mime_type, converted.size), ("image/svg+xml", Some(Size::new(20, 10))));
    assert_eq!(converted.files[&Role::Playable], desk.path("logo"));
    let thumbnail = &converted.files[&Role::Thumbnail];
    assert_eq!(desk.inspect(thumbnail, "identify -format '%m %wx%h' subject"), b"PNG 480x240");
    assert_eq!(desk.picture_cells(thumbnail, "2x1"), [BLUE, CLEAR]);
}

#[test]
fn text_in_a_drawing_becomes_outlines_where_players_have_no_font_for_it() {
    let desk = Desk::new();
    let drawing = |text| {
        let content = format!("<text y='88' font-size='100'>{text}</text>");
        format!("<svg xmlns='http://www.w3.org/2000/svg' width='100' height='100'>{content}</svg>")
    };
    desk.write("latin", drawing("é"));
    assert_eq!(desk.playable("latin"), desk.path("latin"));
    // The character for "one" is a single level stroke. The box for a missing character is taller than wide.
    desk.write("han", drawing("一"));
    let tree = placard_media::svg::parse(&desk.read(desk.playable("han"))).unwrap();
    let ink = tree.root().abs_bounding_box().unwrap();
    assert!(ink.width() > 80.0 && ink.height() < 15.0, "{ink:?}; this test needs the package fonts-noto-cjk");
}

#[test]
fn a_picture_that_is_cut_off_or_past_the_limit_is_refused() {
    let desk = Desk::new();
    desk.run(
        "convert -seed 1 -size 160x120 plasma: -depth 8 a.png
         for format in jpg webp bmp tiff; do convert a.png a.$format; done
         convert a.png -type Palette palette.tiff
         convert a.png -flip a.png -flop a.png a.gif
         heif-enc a.png -o a.heic; heif-enc -A a.png -o a.avif",
    );
    for name in ["a.png", "a.jpg", "a.webp", "a.bmp", "a.tiff", "palette.tiff", "a.gif", "a.heic", "a.avif"] {
        desk.assert_cuts_fail(name);
        desk.assert_too_large(name, Limits { max_pixels: 19_199, ..Limits::default() }, "160 by 120 pixels");
    }
}
