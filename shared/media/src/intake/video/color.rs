//! What a video's samples mean, and the filters that bring them to BT.709 in limited range.

use placard_scene::Size;

use crate::{
    intake::probe::Stream,
    tones::{self, Curve, Gamut},
};

/// The file, in FFmpeg's working folder, in which the filters expect [`Colors::table`].
pub const TABLE: &str = "tones.cube";

/// How a picture's colours are coded.
pub struct Colors {
    matrix: Matrix,
    pub is_full_range: bool,
    curve: Curve,
    gamut: Gamut,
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

impl Colors {
    /// What every converted video has.
    pub const STANDARD: Self = Self {
        matrix: Matrix::Bt709,
        is_full_range: false,
        curve: Curve::Ordinary,
        gamut: Gamut::Bt709,
        has_alpha: false,
    };

    pub fn of(picture: &Stream) -> Self {
        let curve = match &*picture.color_transfer {
            "smpte2084" => Curve::Pq,
            "arib-std-b67" => Curve::Hlg,
            _ => Curve::Ordinary,
        };
        let matrix = match &*picture.color_space {
            "bt709" | "smpte240m" => Matrix::Bt709,
            "smpte170m" | "bt470bg" | "fcc" => Matrix::Bt601,
            "bt2020nc" | "bt2020c" => Matrix::Bt2020,
            _ if curve != Curve::Ordinary => Matrix::Bt2020,
            // Where the file does not say, desktop players go by its size.
            _ if picture.width >= 1280 || picture.height > 576 => Matrix::Bt709,
            _ => Matrix::Bt601,
        };
        let gamut = match &*picture.color_primaries {
            "bt709" => Gamut::Bt709,
            "bt2020" => Gamut::Bt2020,
            "smpte431" | "smpte432" => Gamut::DisplayP3,
            _ if curve != Curve::Ordinary => Gamut::Bt2020,
            _ => Gamut::Bt709,
        };
        let format = &picture.pix_fmt;
        Self {
            matrix,
            is_full_range: picture.color_range == "pc" || format.starts_with("yuvj"),
            curve,
            gamut,
            has_alpha: ["yuva", "gbrap", "rgba", "bgra", "argb", "abgr"].iter().any(|name| format.starts_with(name)),
        }
    }

    /// Whether a player shows it right knowing only the matrix and the range.
    pub fn is_ordinary(&self) -> bool {
        !self.needs_table() && self.matrix != Matrix::Bt2020
    }

    fn needs_table(&self) -> bool {
        self.curve != Curve::Ordinary || self.gamut != Gamut::Bt709
    }

    /// What the filters look colours up in, if they have to.
    pub fn table(&self) -> Option<String> {
        self.needs_table().then(|| tones::cube(self.curve, self.gamut))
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
            "h264_metadata=colour_primaries=1:transfer_characteristics=1:\
             matrix_coefficients={}:video_full_range_flag={}",
            self.matrix.names().2,
            u8::from(self.is_full_range)
        )
    }

    /// The filters that make a picture of these colours into a [`Self::STANDARD`] one of `size`.
    pub fn filters(&self, Size { width, height }: Size) -> String {
        let (matrix, range) = (self.matrix.names().1, self.range());
        let scale = format!("scale={width}:{height}:in_color_matrix={matrix}:in_range={range}");
        let standard = "out_color_matrix=bt709:out_range=tv,format=yuv420p";
        if self.needs_table() {
            // The look-up is vectorised for 16 bits, and not for 10.
            format!("{scale},format=gbrp16le,lut3d={TABLE},scale=flags=bilinear:{standard}")
        } else if self.has_alpha {
            // On black. Dropping the alpha would show the colours that it hides.
            format!("{scale},format=gbrap,premultiply=inplace=1,scale={standard}")
        } else {
            // Without these flags, a change of matrix darkens and tints the picture by a few levels.
            format!("{scale}:flags=bicubic+accurate_rnd+full_chroma_int:{standard}")
        }
    }

    fn range(&self) -> &'static str {
        if self.is_full_range { "pc" } else { "tv" }
    }
}
