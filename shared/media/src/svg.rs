//! SVG drawings, parsed so that they can reach nothing outside their own bytes.

mod fonts;

use std::{
    borrow::Cow,
    sync::{Arc, OnceLock},
};

use encoding_rs::{Encoding, UTF_8};
use image::ImageFormat;
use resvg::usvg::{FontResolver, ImageHrefResolver, ImageKind, Options, Resolvers, Tree, WriteOptions};

use crate::picture::{self, MAX_PIXELS, PictureError};

/// How much of a file is looked at to tell whether it is XML, and in which encoding.
const HEAD: usize = 1024;
/// How deeply elements may nest. Parsing and painting recurse, and must fit the stack of an ordinary thread.
const MAX_DEPTH: u32 = 256;

/// Parses an SVG. Files and URLs that it names are never read.
pub fn parse(bytes: &[u8]) -> Result<Tree, PictureError> {
    parse_within(bytes, MAX_PIXELS)
}

/// The limit applies to each picture embedded in the drawing. The drawing's own size is only a scale.
pub(crate) fn parse_within(bytes: &[u8], max_pixels: u64) -> Result<Tree, PictureError> {
    parse_with(bytes, max_pixels, &fonts::Bundled)
}

/// Parses a drawing with the help of this machine's fonts. If its text needs them, as Chinese does, this also gives the
/// drawing with its text as outlines, which a player can show without those fonts.
pub(crate) fn parse_and_outline(bytes: &[u8], max_pixels: u64) -> Result<(Tree, Option<String>), PictureError> {
    let fonts = fonts::WithSystem::default();
    let tree = parse_with(bytes, max_pixels, &fonts)?;
    let outlined = fonts.was_needed().then(|| tree.to_string(&WriteOptions::default()));
    Ok((tree, outlined))
}

fn parse_with(bytes: &[u8], max_pixels: u64, font: &dyn FontResolver) -> Result<Tree, PictureError> {
    let text = text(bytes).filter(|text| is_svg(text)).ok_or(PictureError::UnknownFormat)?;
    let text = text.trim();
    let refusal = OnceLock::new();
    let resolvers = Resolvers {
        image_href: ImageHrefResolver {
            resolve_string: Box::new(|_, _, _| None),
            resolve_data: Box::new(|_, data, options, resolvers| {
                embedded(data, max_pixels, options, resolvers).map_err(|error| refusal.set(error)).ok()?
            }),
        },
        font,
    };
    // Browsers, in which people check their drawings, default to 16 pixels.
    let options =
        Options { font_family: "sans-serif".into(), font_size: 16.0, max_depth: MAX_DEPTH, ..Options::default() };
    let tree = Tree::from_str(text, &options, &resolvers)
        .map_err(|error| if text.ends_with("svg>") { PictureError::corrupt(error) } else { PictureError::cut_off() })?;
    drop(resolvers);
    refusal.into_inner().map_or(Ok(tree), Err)
}

/// An XML file's text, by its byte-order mark or else its declared encoding.
fn text(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (head, ..) = UTF_8.decode(&bytes[..bytes.len().min(HEAD)]);
    let first_tag = head.trim_start().strip_prefix('<')?.split('>').next()?;
    let declared = first_tag.split_once("encoding").and_then(|(_, rest)| rest.split(['"', '\'']).nth(1));
    // A declaration that could be read as ASCII is wrong if it says UTF-16, which `output_encoding` turns to UTF-8.
    let encoding = declared.and_then(|label| Encoding::for_label(label.as_bytes())).unwrap_or(UTF_8).output_encoding();
    Some(encoding.decode(bytes).0)
}

/// A web page saved in place of the picture often has icons of its own.
fn is_svg(text: &str) -> bool {
    let start = text.find("<svg").or_else(|| text.find(":svg"));
    start.is_some_and(|start| !text[..start].to_ascii_lowercase().contains("<html"))
}

/// A `data:` picture, by its bytes, since exporters often label them wrongly.
fn embedded(
    data: Arc<Vec<u8>>,
    max_pixels: u64,
    options: &Options,
    resolvers: &Resolvers,
) -> Result<Option<ImageKind>, PictureError> {
    let kind = match picture::raster_format(&data) {
        Some(ImageFormat::Jpeg) => ImageKind::JPEG,
        Some(ImageFormat::Png) => ImageKind::PNG,
        Some(ImageFormat::WebP) => ImageKind::WEBP,
        Some(ImageFormat::Gif) => ImageKind::GIF,
        _ => return Ok(Tree::from_data_nested(&data, options, resolvers).ok().map(ImageKind::SVG)),
    };
    picture::probe(&data, max_pixels)?;
    Ok(Some(kind(data)))
}
