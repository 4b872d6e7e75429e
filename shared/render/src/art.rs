//! What a layer's bitmap is in the renderer: pixels at hand, or a flipbook's frame that is painted when it is due.

use std::{
    collections::BTreeMap,
    fmt,
    sync::{Arc, OnceLock},
    thread,
};

use parking_lot::Mutex;
use placard_scene::Size;

use crate::Bitmap;

/// A flipbook of at most this many pixels in all keeps every frame, so that a small GIF is decoded only once.
const KEPT_WHOLE: usize = 2 << 20;
/// Any other keeps the frame that is due, the next, and the first, with which it may have to start again at any time.
const KEPT_FRAMES: usize = 3;

/// A bitmap, or the means to paint one.
#[derive(Clone)]
pub struct Art(Source);

#[derive(Clone)]
enum Source {
    Painted(Arc<Bitmap>),
    Frame(Arc<Book>, usize),
}

/// Whoever needs a frame first paints it, and anyone else waits for that.
type Slot = OnceLock<Option<Arc<Bitmap>>>;

struct Book {
    size: Size,
    count: usize,
    is_kept_whole: bool,
    paint: Box<dyn Fn(usize) -> Option<Arc<Bitmap>> + Send + Sync>,
    kept: Mutex<BTreeMap<usize, Arc<Slot>>>,
}

impl Art {
    /// The frames of a flipbook, none of which is painted yet.
    pub(crate) fn frames(
        count: usize,
        size: Size,
        paint: impl Fn(usize) -> Option<Arc<Bitmap>> + Send + Sync + 'static,
    ) -> Vec<Self> {
        let is_kept_whole = count.saturating_mul(size.area()) <= KEPT_WHOLE;
        Book { size, count, is_kept_whole, paint: Box::new(paint), kept: Mutex::default() }.frames()
    }

    /// The same for frames that come round so seldom that they are not worth keeping, however small they are.
    pub(crate) fn passing_frames(
        count: usize,
        size: Size,
        paint: impl Fn(usize) -> Option<Arc<Bitmap>> + Send + Sync + 'static,
    ) -> Vec<Self> {
        Book { size, count, is_kept_whole: count <= KEPT_FRAMES, paint: Box::new(paint), kept: Mutex::default() }
            .frames()
    }

    /// Width and height.
    pub fn size(&self) -> Size {
        match &self.0 {
            Source::Painted(bitmap) => bitmap.size(),
            Source::Frame(book, _) => book.size,
        }
    }

    /// The pixels, painted now if need be. `None` for a frame that turns out to be damaged.
    pub fn bitmap(&self) -> Option<Arc<Bitmap>> {
        match &self.0 {
            Source::Painted(bitmap) => Some(bitmap.clone()),
            Source::Frame(book, index) => book.slot(*index).0.get_or_init(|| (book.paint)(*index)).clone(),
        }
    }

    /// Whether its pixels are in memory, or are being painted.
    pub fn is_held(&self) -> bool {
        match &self.0 {
            Source::Painted(_) => true,
            Source::Frame(book, index) => book.kept.lock().contains_key(index),
        }
    }

    /// Has a frame painted in the background, unless it is held already.
    pub(crate) fn paint_ahead(&self) {
        let Source::Frame(book, index) = self.0.clone() else { return };
        let (slot, true) = book.slot(index) else { return };
        // A frame that was skipped before the thread got going is not painted.
        let slot = Arc::downgrade(&slot);
        let paint = move || drop(slot.upgrade().map(|slot| slot.get_or_init(|| (book.paint)(index)).clone()));
        // Failing a thread, the frame is painted when it is due.
        drop(thread::Builder::new().name("flipbook".into()).spawn(paint));
    }

    /// Lets go of the other frames of its flipbook, but for `next`.
    pub(crate) fn keep_with(&self, next: Option<&Self>) {
        let Source::Frame(book, index) = &self.0 else { return };
        let is_next = |other: usize| matches!(next, Some(Self(Source::Frame(_, next))) if *next == other);
        if !book.is_kept_whole {
            book.kept.lock().retain(|other, _| [0, *index].contains(other) || is_next(*other));
        }
    }

    /// The most pixels that it holds, together with the other frames of its flipbook.
    pub(crate) fn held_pixels(&self) -> usize {
        let frames = match &self.0 {
            Source::Painted(_) => 1,
            Source::Frame(book, _) if book.is_kept_whole => book.count,
            Source::Frame(..) => KEPT_FRAMES,
        };
        frames * self.size().area()
    }
}

impl Book {
    /// A frame's slot, and whether it is new.
    fn slot(&self, index: usize) -> (Arc<Slot>, bool) {
        let mut kept = self.kept.lock();
        let is_new = !kept.contains_key(&index);
        (kept.entry(index).or_default().clone(), is_new)
    }

    fn frames(self) -> Vec<Art> {
        let book = Arc::new(self);
        (0..book.count).map(|index| Art(Source::Frame(book.clone(), index))).collect()
    }
}

impl From<Arc<Bitmap>> for Art {
    fn from(bitmap: Arc<Bitmap>) -> Self {
        Self(Source::Painted(bitmap))
    }
}

impl From<Bitmap> for Art {
    fn from(bitmap: Bitmap) -> Self {
        Arc::new(bitmap).into()
    }
}

impl PartialEq for Art {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Source::Painted(a), Source::Painted(b)) => a == b,
            (Source::Frame(a, i), Source::Frame(b, j)) => Arc::ptr_eq(a, b) && i == j,
            _ => false,
        }
    }
}

impl fmt::Debug for Art {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Source::Painted(bitmap) => bitmap.fmt(f),
            Source::Frame(book, index) => write!(f, "Frame {index} of {}", book.count),
        }
    }
}
