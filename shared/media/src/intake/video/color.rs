//! What a video's samples mean, and the filters that bring them to BT.709 in limited range.

use placard_scene::Size;

use crate::intake::probe::Stream;

/// The brightness of white paper in HDR, in nits (ITU-R BT.2408).
const HDR_WHITE: f32 = 203.0;
/// The brightness that HDR is commonly graded to, in nits. What is brighter becomes white.
const HDR_PEAK: f32 = 1000.0;

/// How a picture's colours are coded.
pub struct Colors<'a> {
    matrix: Matrix,
    pub is_full_range: bool,
    /// The HDR curve, if it has one.
    hdr: Option<&'a str>,
    /// The primaries, if they are wider than BT.709's. Those of standard definition are too close to it to matter.
    wide: Option<&'a str>,
    has_alpha: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Matrix {
    Bt601,
    Bt709,
    Bt2020,
}

impl Matrix {
    /// Its name among FFmpeg's tags, its name in the `scale` filter, and its number in H.264.
    fn names(self) -> (&'static str, &'static str, u8) {
        match self {
            Self::Bt601 => ("smpte170m", "bt601", 6),
            Self::Bt709 => ("bt709", "bt709", 1),
            Self::Bt2020 => ("bt2020nc", "bt2020", 9),
        }
    }
}

impl<'a> Colors<'a> {
    /// What every converted video has.
    pub const STANDARD: Self =
        Self { matrix: Matrix::Bt709, is_full_range: false, hdr: None, wide: None, has_alpha: false };

    pub fn of(picture: &'a Stream) -> Self {
        let hdr = Some(&*picture.color_transfer).filter(|curve| matches!(*curve, "smpte2084" | "arib-std-b67"));
        let matrix = match &*picture.color_space {
            "bt709" | "smpte240m" => Matrix::Bt709,
            "smpte170m" | "bt470bg" | "fcc" => Matrix::Bt601,
            "bt2020nc" | "bt2020c" => Matrix::Bt2020,
            _ if hdr.is_some() => Matrix::Bt2020,
            // Where the file does not say, desktop players go by its size.
            _ if picture.width >= 1280 || picture.height > 576 => Matrix::Bt709,
            _ => Matrix::Bt601,
        };
        let wide = match &*picture.color_primaries {
            primaries @ ("bt2020" | "smpte431" | "smpte432") => Some(primaries),
            "bt709" => None,
            _ => hdr.map(|_| "bt2020"),
        };
        let format = &picture.pix_fmt;
        Self {
            matrix,
            is_full_range: picture.color_range == "pc" || format.starts_with("yuvj"),
            hdr,
            wide,
            has_alpha: ["yuva", "gbrap", "rgba", "bgra", "argb", "abgr"].iter().any(|name| format.starts_with(name)),
        }
    }

    /// Whether a player shows it right knowing only the matrix and the range.
    pub fn is_ordinary(&self) -> bool {
        self.hdr.is_none() && self.wide.is_none() && self.matrix != Matrix::Bt2020
    }

    /// The options that tag an output with these colours. The primaries and the curve are always BT.709's, since a
    /// browser would correct for any others and so differ from a native player.
    pub fn tags(&self) -> [&'static str; 8] {
        let (matrix, range) = (self.matrix.names().0, self.range());
        ["-colorspace", matrix, "-color_range", range, "-color_primaries", "bt709", "-color_trc", "bt709"]
    }

    /// The bitstream filter that writes the same tags inside H.264, where decoders look first.
    pub fn h264_tags(&self) -> String {
        format!(
            "h264_metadata=colour_primaries=1:transfer_characteristics=1:matrix_coefficients={}:video_full_range_flag={}",
            self.matrix.names().2,
            u8::from(self.is_full_range)
        )
    }

    /// The filters that make a picture of these colours into a [`Self::STANDARD`] one of `size`.
    pub fn filters(&self, Size { width, height }: Size) -> String {
        let (tag, name, _) = self.matrix.names();
        let range = self.range();
        let scale = format!("scale={width}:{height}:in_color_matrix={name}:in_range={range}");
        let standard = "out_color_matrix=bt709:out_range=tv,format=yuv420p";
        if self.has_alpha {
            // On black. Dropping the alpha would show the colours that it hides.
            return format!("{scale},format=gbrap,premultiply=inplace=1,scale={standard}");
        }
        if self.hdr.is_none() && self.wide.is_none() {
            return format!("{scale}:flags=bicubic+accurate_rnd:{standard}");
        }
        let (curve, primaries) = (self.hdr.unwrap_or("bt709"), self.wide.unwrap_or("bt709"));
        // Tones up to half of white stay as they are, so faces and brand colours do; only highlights are compressed.
        let tones = self.hdr.map(|_| format!("tonemap=mobius:param=0.5:desat=0:peak={},", HDR_PEAK / HDR_WHITE));
        format!(
            "setparams=colorspace={tag}:range={range}:color_trc={curve}:color_primaries={primaries},\
             zscale={width}:{height}:transfer=linear:primaries=bt709:npl={HDR_WHITE},format=gbrpf32le,{}\
             zscale=transfer=bt709:matrix=bt709:range=tv,format=yuv420p",
            tones.unwrap_or_default()
        )
    }

    fn range(&self) -> &'static str {
        if self.is_full_range { "pc" } else { "tv" }
    }
}
