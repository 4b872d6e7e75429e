//! Animated GIFs, timed and built up frame by frame as browsers do it.

use std::io::Cursor;

use bytes::Bytes;
use gif::{ColorOutput, DecodeOptions, Decoder, DisposalMethod, Repeat};
use placard_scene::Size;

use crate::picture::Raster;

/// A larger GIF shows only its first frame, as playing one takes a few copies of its canvas.
const MAX_PIXELS: usize = 4096 * 4096;

/// A GIF of more than one frame. It holds one canvas, however many frames there are.
pub struct Animation {
    bytes: Bytes,
    /// Width and height.
    pub size: Size,
    /// How long each frame shows.
    pub delays_ms: Vec<u64>,
    /// How often it plays through before its last frame stays, or `None` for without end.
    pub plays: Option<u32>,
    playhead: Option<Playhead>,
}

/// The canvas as it is before the frame `next` is drawn on it.
struct Playhead {
    decoder: Decoder<Cursor<Bytes>>,
    next: usize,
    canvas: Vec<[u8; 4]>,
}

impl Animation {
    /// Reads the timing without decoding any pixels. `None` for a file that is no GIF, or does not move.
    pub fn open(bytes: Bytes) -> Option<Self> {
        let mut options = DecodeOptions::new();
        options.skip_frame_decoding(true);
        let mut decoder = options.read_info(&bytes[..]).ok()?;
        let mut delays_ms = Vec::new();
        while let Ok(Some(frame)) = decoder.read_next_frame() {
            // Many files ask for no delay at all, and were made to look right at the 100 ms that browsers then take.
            delays_ms.push(if frame.delay <= 1 { 100 } else { u64::from(frame.delay) * 10 });
        }
        let plays = match decoder.repeat() {
            Repeat::Infinite => None,
            Repeat::Finite(repeats) => Some(u32::from(repeats) + 1),
        };
        let size = Size::new(decoder.width().into(), decoder.height().into());
        drop(decoder);
        let moves = delays_ms.len() > 1 && (1..=MAX_PIXELS).contains(&size.area());
        moves.then_some(Self { bytes, size, delays_ms, plays, playhead: None })
    }

    /// How long it takes to play through once.
    pub fn duration_ms(&self) -> u64 {
        self.delays_ms.iter().sum()
    }

    /// One whole frame, unless the file is damaged before it. Going back starts again from the first.
    pub fn frame(&mut self, index: usize) -> Option<Raster> {
        let mut playhead = self.playhead.take().filter(|playhead| playhead.next <= index).or_else(|| self.start())?;
        while playhead.next < index {
            playhead.advance(self.size, |_| ())?;
        }
        let pixels = playhead.advance(self.size, <[_]>::to_vec)?;
        self.playhead = Some(playhead);
        Some(Raster { size: self.size, pixels })
    }

    fn start(&self) -> Option<Playhead> {
        let mut options = DecodeOptions::new();
        options.set_color_output(ColorOutput::RGBA);
        options.set_memory_limit(gif::MemoryLimit::Bytes((MAX_PIXELS as u64 * 4).try_into().ok()?));
        let decoder = options.read_info(Cursor::new(self.bytes.clone())).ok()?;
        Some(Playhead { decoder, next: 0, canvas: vec![[0; 4]; self.size.area()] })
    }
}

impl Playhead {
    /// Draws the next frame, shows the canvas to `look`, and disposes of the frame as the file asks.
    fn advance<T>(&mut self, size: Size, look: impl FnOnce(&[[u8; 4]]) -> T) -> Option<T> {
        let frame = self.decoder.read_next_frame().ok()??;
        let before = (frame.dispose == DisposalMethod::Previous).then(|| self.canvas.clone());
        let (left, top, width) = (usize::from(frame.left), usize::from(frame.top), usize::from(frame.width));
        // A frame may reach past the canvas.
        let each_pixel = |canvas: &mut [[u8; 4]], change: fn(&mut [u8; 4], [u8; 4])| {
            let rows = canvas.chunks_exact_mut(size.width as usize).skip(top);
            for (row, own) in rows.zip(frame.buffer.as_chunks().0.chunks_exact(width.max(1))) {
                row.iter_mut().skip(left).zip(own).for_each(|(pixel, own)| change(pixel, *own));
            }
        };
        each_pixel(&mut self.canvas, |pixel, own| *pixel = if own[3] == 0 { *pixel } else { own });
        let seen = look(&self.canvas);
        if let Some(before) = before {
            self.canvas = before;
        } else if frame.dispose == DisposalMethod::Background {
            // Browsers clear to transparent, whatever background colour the file names.
            each_pixel(&mut self.canvas, |pixel, _| *pixel = [0; 4]);
        }
        self.next += 1;
        Some(seen)
    }
}
