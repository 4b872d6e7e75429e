//! HDR and wide-gamut frames as BT.709, for files that are played as they are and have not been converted on upload.

use ffmpeg_next::{
    color::{Primaries, TransferCharacteristic as Transfer},
    frame,
};

use super::{Colors, Matrix, Plane};
use crate::tones::{self, Curve, Gamut};

/// What comes out.
pub const GRADED: Colors = Colors { matrix: Matrix::Bt709, is_full_range: true };

/// For one pair of chroma samples, the luma and chroma that come out at every eighth luma.
type Ramp = [[u8; 3]; 33];

/// Converts frames of one kind, through a table that is filled in as colours occur.
pub struct Grader {
    kind: (Colors, Curve, Gamut),
    ramps: Vec<Option<Box<Ramp>>>,
}

/// A frame's curve and primaries, unless they are the ordinary ones.
pub fn need(frame: &frame::Video) -> Option<(Curve, Gamut)> {
    let curve = match frame.color_transfer_characteristic() {
        Transfer::SMPTE2084 => Curve::Pq,
        Transfer::ARIB_STD_B67 => Curve::Hlg,
        _ => Curve::Ordinary,
    };
    let gamut = match frame.color_primaries() {
        Primaries::BT2020 => Gamut::Bt2020,
        Primaries::SMPTE432 => Gamut::DisplayP3,
        Primaries::Unspecified if curve != Curve::Ordinary => Gamut::Bt2020,
        _ => Gamut::Bt709,
    };
    Some((curve, gamut)).filter(|kind| *kind != (Curve::Ordinary, Gamut::Bt709))
}

impl Grader {
    /// The grader that is `kept`, or in its place a new one if that was for another kind of frame.
    pub fn of(kept: &mut Option<Self>, kind: (Colors, Curve, Gamut)) -> &mut Self {
        kept.take_if(|grader| grader.kind != kind);
        kept.get_or_insert_with(|| Self { kind, ramps: vec![None; 1 << 16] })
    }

    /// Writes a frame of three planes into another of its size.
    pub fn grade(&mut self, from: &frame::Video, to: &mut frame::Video) {
        let [luma, blue, red] = [0, 1, 2].map(|index| Plane::of(from, index));
        let (width, height) = (luma.size.width as usize, luma.size.height as usize);
        let mut rows = [(); 4].map(|()| vec![0; width + 1]);
        for y in 0..blue.size.height as usize {
            let lines = [2 * y, (2 * y + 1).min(height - 1)];
            let [upper, lower] = lines.map(|line| &luma.bytes[line * luma.stride..][..width]);
            let chroma = blue.bytes[y * blue.stride..].iter().zip(&red.bytes[y * red.stride..]);
            for (x, (&blue, &red)) in chroma.take(width.div_ceil(2)).enumerate() {
                let ramp = self.ramps[usize::from(blue) << 8 | usize::from(red)].get_or_insert_with(|| {
                    Box::new(std::array::from_fn(|step| graded(self.kind, step as f32 * 8.0, blue, red)))
                });
                let (left, right) = (2 * x, (2 * x + 1).min(width - 1));
                let block = [upper[left], upper[right], lower[left], lower[right]];
                [rows[0][left], rows[0][left + 1], rows[1][left], rows[1][left + 1]] =
                    block.map(|luma| along(ramp, luma, 0));
                let mean = (block.into_iter().map(u16::from).sum::<u16>() / 4) as u8;
                [rows[2][x], rows[3][x]] = [along(ramp, mean, 1), along(ramp, mean, 2)];
            }
            for (row, (index, line)) in rows.iter().zip([(0, lines[0]), (0, lines[1]), (1, y), (2, y)]) {
                let (start, length) = (line * to.stride(index), to.plane_width(index) as usize);
                to.data_mut(index)[start..][..length].copy_from_slice(&row[..length]);
            }
        }
    }
}

fn along(ramp: &Ramp, luma: u8, plane: usize) -> u8 {
    let (step, share) = (usize::from(luma / 8), u16::from(luma % 8));
    ((u16::from(ramp[step][plane]) * (8 - share) + u16::from(ramp[step + 1][plane]) * share + 4) / 8) as u8
}

fn graded((colors, curve, gamut): (Colors, Curve, Gamut), luma: f32, blue: u8, red: u8) -> [u8; 3] {
    let (black, luma_span, chroma_span) = colors.levels();
    let (luma, [blue, red]) =
        ((luma - black) / luma_span, [blue, red].map(|chroma| (f32::from(chroma) - 128.0) / chroma_span));
    let [to_red, blue_to_green, red_to_green, to_blue] = colors.matrix.chroma_weights();
    let signal = [luma + to_red * red, luma + blue_to_green * blue + red_to_green * red, luma + to_blue * blue];
    let [red, green, blue] = tones::shown(curve, gamut, signal.map(|channel| curve.light(channel.clamp(0.0, 1.0))));

    let ((red_share, blue_share), [to_red, .., to_blue]) =
        (GRADED.matrix.luma_shares(), GRADED.matrix.chroma_weights());
    let luma = green + red_share * (red - green) + blue_share * (blue - green);
    [luma * 255.0, (blue - luma) / to_blue * 255.0 + 128.0, (red - luma) / to_red * 255.0 + 128.0]
        .map(|level| level.round() as u8)
}
