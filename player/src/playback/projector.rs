//! Keeps a reel running for each video of the turns that are on or about to be.

use std::{fs, sync::Arc, time::Instant};

use placard_media::{
    sound::{Repeat, Voice},
    video::{Clip, Planes, Reel, Timebase},
};
use placard_program::{BlobHash, LayerContent};
use placard_render::{Layer, Video};
use placard_scene::Size;

use super::turn::Turn;
use crate::show::Piece;

/// A reel follows a clock that moves by less than this. After a greater jump, a new one joins.
const RETIME_MS: f64 = 250.0;
/// How often a playing file's length is looked at. To a decoder, one that is cut between two frames merely ends there.
const MEASURE_MS: f64 = 1000.0;
/// A video that is cropped from more than this many screens is left for the compositor to stretch.
const STRETCHED_SCREENS: usize = 4;

/// Plays the videos of turns.
pub struct Projector {
    wake: Arc<dyn Fn() + Send + Sync>,
    /// Whether frames are to come at the size of their layer.
    stretches: bool,
    running: Vec<Running>,
    /// They outlast the reel, so that a fault is reported between a piece's turns too.
    faults: Vec<(Arc<Piece>, BlobHash, String)>,
    decoder: Option<&'static str>,
    /// The frames dropped by reels that have ended.
    dropped: u64,
}

struct Running {
    file: BlobHash,
    clip: Clip,
    origin_ms: f64,
    reel: Reel,
    /// The picture of the reel that this one took over from, until it has its own.
    stand_in: Option<Arc<Planes>>,
    /// Whether its file may have been mended.
    is_outdated: bool,
    /// Its file's length when it began, and the steady time at which that was last compared.
    measured: (Option<u64>, f64),
    is_cut_short: bool,
}

/// A turn's videos at one moment.
#[derive(Default)]
pub struct Projection {
    /// Their pictures, in the order of [`placard_render::Composition::videos`].
    pub pictures: Vec<Option<Arc<Planes>>>,
    /// Whether one has yet to get its first picture.
    pub is_starting: bool,
    /// The steady time of the next picture, if it is known. If not, the projector calls `wake`.
    pub wake_ms: Option<f64>,
    /// Whether one has just turned out to be damaged.
    pub has_new_fault: bool,
}

impl Projector {
    /// A projector that calls `wake`, from any thread, when a picture that is waited for has come.
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            wake: Arc::new(wake),
            stretches: false,
            running: Vec::new(),
            faults: Vec::new(),
            decoder: None,
            dropped: 0,
        }
    }

    /// Says whether the compositor is slow at stretching, so that the reels' threads should.
    pub fn stretch(&mut self, stretches: bool) {
        self.stretches = stretches;
    }

    /// Runs the videos of these turns and no others, and gives each turn's pictures.
    pub(super) fn project(&mut self, turns: &[Option<&Turn>], steady_ms: f64) -> Vec<Projection> {
        let mut spare = std::mem::take(&mut self.running);
        let projections = turns.iter().map(|&turn| {
            let mut projection = Projection::default();
            for (turn, (video, size)) in turn
                .into_iter()
                .flat_map(|turn| videos(&turn.composition.layers).into_iter().map(move |video| (turn, video)))
            {
                match self.reel(turn, video, size, steady_ms, &mut spare) {
                    Some(index) => self.show(index, turn, video, steady_ms, &mut projection),
                    None => projection.pictures.push(None),
                }
            }
            projection
        });
        let projections = projections.collect();
        self.dropped += spare.iter().map(|running| running.reel.dropped()).sum::<u64>();
        projections
    }

    /// Starts the reels of damaged files again, since those may have been fetched anew.
    pub(super) fn retry(&mut self) {
        self.faults.clear();
        self.running.iter_mut().for_each(|running| running.is_outdated |= running.fault().is_some());
    }

    /// What is wrong with the videos of the pieces that still matter. The faults of all others are forgotten.
    pub(super) fn faults(&mut self, matters: impl Fn(&Arc<Piece>) -> bool) -> Vec<String> {
        self.faults.retain(|(piece, ..)| matters(piece));
        self.faults.iter().map(|(.., fault)| fault.clone()).collect()
    }

    /// What has decoded the latest video.
    pub fn decoder(&self) -> Option<&'static str> {
        self.decoder
    }

    /// How many frames of video were due and never shown.
    pub fn dropped(&self) -> u64 {
        self.dropped + self.running.iter().map(|running| running.reel.dropped()).sum::<u64>()
    }

    /// The index of a video's reel, which is shared with an equal video, taken from `spare`, or started.
    fn reel(
        &mut self,
        turn: &Turn,
        video: &Video,
        size: Size,
        steady_ms: f64,
        spare: &mut Vec<Running>,
    ) -> Option<usize> {
        let stretches = self.stretches && (1..=turn.composition.size.area() * STRETCHED_SCREENS).contains(&size.area());
        let (duration_ms, size) = (video.duration_ms.max(1) as f64, stretches.then_some(size));
        let clip = Clip { path: video.path.clone()?, duration_ms, repeats: video.r#loop, size };
        let (file, origin_ms) = (video.file.hash, turn.origin_ms());
        let fits = |running: &Running, within_ms: f64| {
            let is_same = running.file == file && running.clip == clip && !running.is_outdated;
            is_same && (running.origin_ms - origin_ms).abs() <= within_ms
        };
        if let Some(index) = self.running.iter().position(|running| fits(running, 0.0)) {
            return Some(index);
        }
        let clock = Timebase { at: Instant::now(), elapsed_ms: steady_ms - origin_ms };
        let near = [0.0, RETIME_MS].into_iter().find_map(|ms| spare.iter().position(|running| fits(running, ms)));
        let running = match near.map(|index| spare.swap_remove(index)) {
            Some(running) => {
                running.reel.retime(clock);
                Running { origin_ms, ..running }
            }
            None => {
                let stand_in = spare.iter().filter(|old| old.file == file).find_map(Running::picture);
                let wake = self.wake.clone();
                let reel = Reel::start(clip.clone(), clock, move || wake());
                let measured = (length(&clip), steady_ms);
                Running { file, clip, origin_ms, reel, stand_in, is_outdated: false, measured, is_cut_short: false }
            }
        };
        self.running.push(running);
        Some(self.running.len() - 1)
    }

    fn show(&mut self, index: usize, turn: &Turn, video: &Video, steady_ms: f64, projection: &mut Projection) {
        let (running, hold_ms) = (&mut self.running[index], turn.hold_ms(video));
        running.measure(steady_ms);
        // Asked first, because a reel may add its only frame and end at any moment.
        let has_ended = running.reel.has_ended();
        running.reel.advance((steady_ms - running.origin_ms).min(hold_ms).max(0.0));
        match running.reel.picture() {
            Some(_) => running.stand_in = None,
            None => projection.is_starting |= !has_ended || running.reel.next_ms().is_some(),
        }
        projection.pictures.push(running.picture());
        // A hair later, so that rounding cannot leave the frame still to come.
        let next_ms = running.reel.next_ms().filter(|ms| *ms <= hold_ms).map(|ms| running.origin_ms + ms + 0.01);
        projection.wake_ms = projection.wake_ms.into_iter().chain(next_ms).reduce(f64::min);

        if let Some(decoder) = running.reel.decoder().filter(|_| index == 0)
            && self.decoder.replace(decoder) != Some(decoder)
        {
            tracing::info!("decoding video with {decoder}");
        }
        let is_own = |piece: &Arc<Piece>| Arc::ptr_eq(piece, &turn.piece);
        let has_file = |file: BlobHash| turn.composition.videos().iter().any(|video| video.file.hash == file);
        self.faults.retain(|(piece, file, _)| !is_own(piece) || has_file(*file));
        let is_known = self.faults.iter().any(|(piece, file, _)| is_own(piece) && *file == running.file);
        if let Some(cause) = running.fault().filter(|_| !is_known) {
            let fault = format!("{}: A video does not play in full: {cause}", turn.piece.id);
            tracing::warn!("{fault}");
            self.faults.push((turn.piece.clone(), running.file, fault));
            projection.has_new_fault = true;
        }
    }
}

impl Running {
    fn measure(&mut self, steady_ms: f64) {
        if steady_ms - self.measured.1 >= MEASURE_MS {
            self.measured.1 = steady_ms;
            self.is_cut_short |= length(&self.clip).is_some_and(|length| Some(length) < self.measured.0);
        }
    }

    fn fault(&self) -> Option<String> {
        self.reel.fault().or_else(|| self.is_cut_short.then(|| "the file has been cut short".into()))
    }

    fn picture(&self) -> Option<Arc<Planes>> {
        self.reel.picture().or_else(|| self.stand_in.clone())
    }
}

fn length(clip: &Clip) -> Option<u64> {
    fs::metadata(&clip.path).ok().map(|file| file.len())
}

/// The sound of a turn's videos.
pub(super) fn voices(turn: &Turn) -> impl Iterator<Item = Voice> {
    turn.composition.videos().into_iter().filter(|video| !video.muted).filter_map(|video| {
        let (origin_ms, length_ms) = (turn.origin_ms(), video.duration_ms as f64);
        let (repeat, over_ms) =
            if video.r#loop { (Repeat::Every(length_ms), None) } else { (Repeat::Never, Some(origin_ms + length_ms)) };
        let until_ms = turn.ends_ms.into_iter().chain(over_ms).reduce(f64::min);
        Some(Voice { path: video.path.clone()?, origin_ms, until_ms, repeat })
    })
}

/// Every video from bottom to top, with the size of its layer.
fn videos(layers: &[Layer]) -> Vec<(&Video, Size)> {
    let within = layers.iter().flat_map(|layer| match &layer.content {
        LayerContent::Video(video) => vec![(video, layer.rect.size())],
        LayerContent::Group(children) => videos(children),
        _ => Vec::new(),
    });
    within.collect()
}
