//! HEIC and AVIF, decoded by libheif's converter program.

use std::{fs, path, process::Command};

use image::{ImageFormat, metadata::Orientation};
use moxcms::ColorProfile;
use placard_scene::Size;

use super::{Converted, Failure, Job, Limits, Result, boxes, program};
use crate::picture::{self, field};

/// The MIME type, if the file is one of these by any of the brands that it claims.
pub fn mime_type(bytes: &[u8]) -> Option<&'static str> {
    let brands = boxes::of(bytes).next().filter(|first| first.kind == *b"ftyp")?.content?.as_chunks::<4>().0;
    let claims = |wanted: &[&[u8; 4]]| brands.iter().any(|brand| wanted.contains(&brand));
    if claims(&[b"avif", b"avis"]) {
        Some("image/avif")
    } else {
        claims(&[b"heic", b"heix", b"mif1"]).then_some("image/heic")
    }
}

/// What the properties of a file's pictures say, taken together.
#[derive(Default)]
pub struct Header {
    /// Whether the converter turns or mirrors the picture.
    is_turned: bool,
    /// Whether the samples are opaque and coded as a JPEG's are, so that the converter can write one without harm.
    suits_jpeg: bool,
    /// The colours that the file names by number. The converter passes on only a whole profile.
    profile: Option<ColorProfile>,
}

impl Header {
    /// Refuses a file that is cut off or past the limit.
    pub fn read(bytes: &[u8], limits: Limits) -> Result<Self> {
        if boxes::is_cut_off(bytes, b"meta") {
            return Err(Failure::cut_off());
        }
        let properties = boxes::find(bytes, b"meta")
            .and_then(|meta| boxes::find(boxes::find(meta.get(4..)?, b"iprp")?, b"ipco"))
            .ok_or_else(|| Failure::corrupt("picture"))?;
        let mut header = Self { suits_jpeg: true, ..Self::default() };
        for property in boxes::of(properties) {
            let content = property.content.unwrap_or_default();
            let number = |at| field(content, at).map_or(0, u32::from_be_bytes);
            match (&property.kind, content) {
                (b"ispe", _) => picture::hold_to_limit(Size::new(number(4), number(8)), limits.max_pixels)?,
                (b"irot" | b"imir", _) => header.is_turned = true,
                // Phones also store depth and brightness maps this way, under names of their own.
                (b"auxC", _) if content.ends_with(b"alpha\0") || content.windows(7).any(|name| name == b"auxid:1") => {
                    header.suits_jpeg = false;
                }
                (b"colr", [b'n', b'c', b'l', b'x', _, primaries, _, _, _, matrix, range]) => {
                    header.suits_jpeg &= matches!(matrix, 2 | 5 | 6) && range & 0x80 != 0;
                    header.profile = match primaries {
                        9 => Some(ColorProfile::new_bt2020()),
                        12 => Some(ColorProfile::new_display_p3()),
                        _ => header.profile,
                    };
                }
                _ => {}
            }
        }
        Ok(header)
    }
}

pub fn convert(job: Job, mime_type: &str) -> Result<Converted> {
    let header = Header::read(job.bytes, job.limits)?;
    let remedy = "HEIC and AVIF need libheif's converter, which is not installed on the server; \
                  install the package libheif-examples there, or export the picture as JPEG";
    let converter = program::find(&["heif-dec", "heif-convert"], remedy)?;
    let scratch = tempfile::tempdir_in(job.folder)?;
    // The converter takes several times as long to write a photo as a PNG.
    let (format, extension) = if header.suits_jpeg { (ImageFormat::Jpeg, "jpg") } else { (ImageFormat::Png, "png") };
    let named = |stem: &str| path::absolute(scratch.path().join(stem).with_extension(extension));
    let mut command = Command::new(converter);
    command.args(["-q", "100"]).arg(path::absolute(job.original)?).arg(named("out")?);
    program::run(&mut command, "picture", &mut |_| {})?;
    // The pictures of a burst are numbered.
    let file = fs::read(named("out")?).or(fs::read(named("out-1")?)).map_err(|_| Failure::corrupt("picture"))?;
    let raster = picture::read(&file, format, job.limits.max_pixels, |mut source| {
        // A phone notes its turn twice, and some versions of the converter keep the EXIF note after turning.
        if header.is_turned {
            source.orientation = Orientation::NoTransforms;
        }
        source.profile = source.profile.take().or_else(|| header.profile?.encode().ok());
        source.decode()
    })?;
    super::picture::copy(job, mime_type, &raster, true)
}
