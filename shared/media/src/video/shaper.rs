//! From a decoder's frame, in whatever format and however it lies, to [`Planes`]. The usual frame is not even copied.

use std::sync::Arc;

use ffmpeg_next::{
    Stream,
    color::{Range, Space},
    format::Pixel,
    frame,
    packet::side_data,
    software::scaling,
};
use placard_scene::Size;

use super::{
    Colors, Matrix, Plane, Planes, VideoError,
    container::Container,
    grader::{self, Grader},
    hardware,
};

/// Shapes the frames of one track.
pub struct Shaper {
    turn: Turn,
    true_size: Size,
    wanted: Option<Size>,
    scaler: Option<scaling::Context>,
    grader: Option<Grader>,
    pool: Pool,
}

/// How a stored picture is set upright: first mirrored about its diagonal, then across, then down.
#[derive(Clone, Copy, Default, PartialEq)]
struct Turn {
    swaps: bool,
    mirrors_across: bool,
    mirrors_down: bool,
}

/// Frames to write into. Fresh memory for each would cost more in page faults than the writing does.
#[derive(Default)]
struct Pool(Vec<Arc<frame::Video>>);

impl Shaper {
    /// A shaper that also stretches frames to the upright size `wanted`, if there is one.
    pub fn new(container: &Container, wanted: Option<Size>) -> Result<Self, VideoError> {
        container.codec()?;
        let (turn, (width, height, shape)) = (Turn::of(&container.track()), hardware::geometry(&container.track()));
        if width <= 0 || height <= 0 {
            return Err(VideoError::NoFrame);
        }
        let stretch = Some(f64::from(shape)).filter(|stretch| (0.1..=10.0).contains(stretch)).unwrap_or(1.0);
        let true_size = turn.apply(Size::new(((f64::from(width) * stretch).round() as u32).max(1), height as u32));
        Ok(Self { turn, true_size, wanted, scaler: None, grader: None, pool: Pool::default() })
    }

    /// The video's size, upright and in square pixels.
    pub fn true_size(&self) -> Size {
        self.true_size
    }

    pub fn shape(&mut self, frame: frame::Video) -> Result<Planes, VideoError> {
        let (mut colors, tones) = (colors(&frame), grader::need(&frame));
        let stored = Size::new(frame.width(), frame.height());
        let size = self.wanted.map_or(stored, |wanted| self.turn.apply(wanted));
        // The scaler keeps a JPEG's full range only between formats that are named for it.
        let format = if name(&frame).starts_with("yuvj") { Pixel::YUVJ420P } else { Pixel::YUV420P };
        let mut frame = Arc::new(frame);
        if (frame.format(), stored) != (format, size) {
            let from =
                scaling::context::Definition { format: frame.format(), width: stored.width, height: stored.height };
            let scaler = match self.scaler.take().filter(|scaler| *scaler.input() == from) {
                Some(scaler) => scaler,
                None => {
                    let (Size { width, height }, filter) = (size, scaling::Flags::BILINEAR);
                    scaling::Context::get(from.format, from.width, from.height, format, width, height, filter)?
                }
            };
            let scaler = self.scaler.insert(scaler);
            frame = self.pool.write(format, size, |scaled| Ok(scaler.run(&frame, scaled)?))?;
        }
        if let Some((curve, gamut)) = tones {
            let grader = Grader::of(&mut self.grader, (std::mem::replace(&mut colors, grader::GRADED), curve, gamut));
            frame = self.pool.write(format, size, |graded| {
                grader.grade(&frame, graded);
                Ok(())
            })?;
        }
        if self.turn != Turn::default() {
            frame = self.pool.write(format, self.turn.apply(size), |upright| {
                (0..3).for_each(|index| self.turn.copy(Plane::of(&frame, index), upright, index));
                Ok(())
            })?;
        }
        Ok(Planes::new(frame, colors, self.true_size))
    }
}

fn name(frame: &frame::Video) -> &'static str {
    frame.format().descriptor().map_or("", |format| format.name())
}

/// What a frame's samples mean once they are in three planes.
fn colors(frame: &frame::Video) -> Colors {
    if ["rgb", "bgr", "gbr", "pal", "gray", "mono", "ya"].iter().any(|part| name(frame).contains(part)) {
        // This is what the scaler makes of them.
        return Colors { matrix: Matrix::Bt601, is_full_range: false };
    }
    let matrix = match frame.color_space() {
        Space::BT709 | Space::SMPTE240M => Matrix::Bt709,
        Space::BT470BG | Space::SMPTE170M | Space::FCC => Matrix::Bt601,
        Space::BT2020NCL | Space::BT2020CL => Matrix::Bt2020,
        // A file that does not say is judged by its size, as other players do.
        _ if frame.width() >= 1280 || frame.height() > 576 => Matrix::Bt709,
        _ => Matrix::Bt601,
    };
    Colors { matrix, is_full_range: frame.color_range() == Range::JPEG || name(frame).starts_with("yuvj") }
}

impl Turn {
    fn of(track: &Stream<'_>) -> Self {
        let matrix = track.side_data().find(|data| data.kind() == side_data::Type::DisplayMatrix);
        let matrix = matrix.and_then(|data| bytemuck::try_pod_read_unaligned::<[i32; 9]>(data.data()).ok());
        // A stored point (x, y) is shown at (ax + cy, bx + dy).
        match matrix {
            Some([a, b, _, c, ..]) if b.unsigned_abs() > a.unsigned_abs() => {
                Self { swaps: true, mirrors_across: c < 0, mirrors_down: b < 0 }
            }
            Some([a, _, _, _, d, ..]) => Self { swaps: false, mirrors_across: a < 0, mirrors_down: d < 0 },
            None => Self::default(),
        }
    }

    fn apply(self, size: Size) -> Size {
        if self.swaps { size.turned() } else { size }
    }

    fn copy(self, from: Plane<'_>, to: &mut frame::Video, index: usize) {
        /// So many columns at a time keep the rows that they are read from in the processor's cache.
        const STRIP: usize = 64;
        let (size, stride) = (self.apply(from.size), to.stride(index));
        let (width, height) = (size.width as usize, size.height as usize);
        let (across, down) = if self.swaps { (from.stride, 1) } else { (1, from.stride) };
        let place = |at: usize, length: usize, mirrors: bool| if mirrors { length - 1 - at } else { at };
        for left in (0..width).step_by(STRIP) {
            for (y, row) in to.data_mut(index).chunks_mut(stride).enumerate() {
                let start = place(y, height, self.mirrors_down) * down;
                for (sample, x) in row[left..width.min(left + STRIP)].iter_mut().zip(left..) {
                    *sample = from.bytes[start + place(x, width, self.mirrors_across) * across];
                }
            }
        }
    }
}

impl Pool {
    fn write(
        &mut self,
        format: Pixel,
        size: Size,
        fill: impl FnOnce(&mut frame::Video) -> Result<(), VideoError>,
    ) -> Result<Arc<frame::Video>, VideoError> {
        let fits =
            |frame: &frame::Video| (frame.format(), frame.width(), frame.height()) == (format, size.width, size.height);
        let free = self.0.iter().position(|frame| Arc::strong_count(frame) == 1 && fits(frame));
        let mut frame = match free {
            Some(index) => self.0.swap_remove(index),
            None => {
                // Those that are free have the wrong size, which a stream may change at any key frame.
                self.0.retain(|frame| Arc::strong_count(frame) > 1);
                Arc::new(frame::Video::new(format, size.width, size.height))
            }
        };
        fill(Arc::get_mut(&mut frame).expect("nobody else holds it"))?;
        self.0.push(frame.clone());
        Ok(frame)
    }
}
