//! Conversion of uploads. Other programs make the inputs, and other decoders judge the results.

mod captions;
mod documents;
mod fonts;
mod pictures;
mod refusals;
mod sounds;
mod video_colors;
mod videos;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use placard_media::intake::{self, Converted, Failure, FailureKind, Limits, Role};
use tempfile::TempDir;

use crate::inputs::{BLUE, GREEN, RED, WHITE, quarters};

const QUARTERS: [[u8; 4]; 4] = [RED, GREEN, BLUE, WHITE];
/// The start of a command that makes a second of video from `quarters.png`.
const CLIP: &str = "ffmpeg -v error -y -loop 1 -framerate 10 -t 1 -i quarters.png";

/// A folder to make files in, which starts with `quarters.png`. Its name would trip a careless command line.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::Builder::new().prefix("l'été: \"写真\" 100%d #").tempdir().unwrap());
        desk.write("quarters.png", quarters());
        desk
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Runs a shell command in the folder, and gives what it prints.
    #[track_caller]
    fn run(&self, script: &str) -> Vec<u8> {
        let output = Command::new("sh").args(["-ec", script]).current_dir(self.0.path()).output().unwrap();
        assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    /// Runs a shell command that names `file` as `subject`.
    #[track_caller]
    fn inspect(&self, file: impl AsRef<Path>, script: &str) -> Vec<u8> {
        self.write("subject", self.read(file));
        self.run(script)
    }

    /// What `ffprobe` says of some entries, such as `stream=width,height`: a line for each stream, packet or file.
    #[track_caller]
    fn probe(&self, file: impl AsRef<Path>, streams: &str, entries: &str) -> Vec<String> {
        let script = format!("ffprobe -v error -select_streams {streams} -show_entries {entries} -of csv=p=0 subject");
        let text = String::from_utf8(self.inspect(file, &script)).unwrap();
        text.lines().map(|line| line.trim_end_matches(',').to_owned()).filter(|line| !line.is_empty()).collect()
    }

    /// The colours that ImageMagick finds in a grid such as `2x2`, taking the file as upright sRGB.
    #[track_caller]
    fn picture_cells(&self, file: impl AsRef<Path>, grid: &str) -> Vec<[u8; 4]> {
        let script = format!("convert 'subject[0]' -sample {grid}! -depth 8 rgba:-");
        self.inspect(file, &script).as_chunks().0.to_vec()
    }

    /// The colours that FFmpeg finds in a grid over the first frame, as it is stored and by its tags.
    #[track_caller]
    fn video_cells(&self, file: impl AsRef<Path>, grid: &str) -> Vec<[u8; 4]> {
        let exact = "scale=flags=accurate_rnd+full_chroma_int,format=rgb24";
        self.inspect(file, &format!("ffmpeg -v error -y -noautorotate -i subject -frames:v 1 -vf {exact} frame.png"));
        self.picture_cells("frame.png", grid)
    }

    /// The loudness from 0 to 1 of each hundredth of a second, as a player that counts samples hears it.
    fn loudness(&self, file: impl AsRef<Path>) -> Vec<f32> {
        let samples = self.inspect(file, "ffmpeg -v error -i subject -vn -ac 1 -ar 8000 -f f32le -");
        let levels: Vec<_> = samples.as_chunks().0.iter().map(|sample| f32::from_le_bytes(*sample).abs()).collect();
        levels.chunks(80).map(|chunk| chunk.iter().copied().fold(0.0, f32::max)).collect()
    }

    fn attempt(&self, name: &str, limits: Limits) -> Result<Converted, Failure> {
        let (folder, mut steps) = (tempfile::tempdir_in(self.0.path()).unwrap().keep(), Vec::new());
        let converted = intake::convert(&self.path(name), &folder, limits, &mut |done| steps.push(done))?;
        assert!(steps.is_sorted() && steps[0] >= 0.0 && steps.last() == Some(&1.0), "{name}: {steps:?}");
        Ok(converted)
    }

    #[track_caller]
    fn convert(&self, name: &str) -> Converted {
        let converted = self.attempt(name, Limits::default()).expect(name);
        assert_eq!(intake::screen(&self.path(name), Limits::default()), Ok(converted.kind), "{name}");
        converted
    }

    #[track_caller]
    fn playable(&self, name: &str) -> PathBuf {
        self.convert(name).files.remove(&Role::Playable).unwrap()
    }

    /// Asserts that converting fails, with a message that has `words` and names no path.
    #[track_caller]
    fn assert_fails(&self, name: &str, kind: FailureKind, words: &str) {
        let failure = self.attempt(name, Limits::default()).expect_err(name);
        let is_plain = failure.message.contains(words) && !failure.message.contains('/');
        assert!(failure.kind == kind && is_plain, "{name}: {failure:?}");
    }

    /// Asserts that the file is refused as cut off at several lengths.
    #[track_caller]
    fn assert_cuts_fail(&self, name: &str) {
        let whole = self.read(name);
        for percent in [45, 85] {
            let cut = format!("{percent}-percent-of-{name}");
            self.write(&cut, &whole[..whole.len() * percent / 100]);
            self.assert_fails(&cut, FailureKind::Damaged, "cut off");
        }
    }

    /// Asserts that screening and converting both refuse the file as past a limit.
    #[track_caller]
    fn assert_too_large(&self, name: &str, limits: Limits, words: &str) {
        let failure = intake::screen(&self.path(name), limits).expect_err(name);
        assert!(failure.kind == FailureKind::TooLarge && failure.message.contains(words), "{name}: {failure:?}");
        assert_eq!(self.attempt(name, limits), Err(failure));
    }
}
