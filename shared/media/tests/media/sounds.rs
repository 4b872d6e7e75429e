//! The mixer, whose samples depend only on its voices and the time.

use std::{fs, path::Path};

use placard_media::sound::{self, Mixer, Repeat, Stereo, Voice};
use tempfile::TempDir;

use crate::videos::{COUNTING, H264, ffmpeg};

const RATE: u32 = 48_000;

fn voice(path: &Path, origin_ms: f64, repeat: Repeat) -> Voice {
    Voice { path: path.into(), origin_ms, until_ms: None, repeat }
}

/// The mix between two times, asked for in uneven pieces.
fn mix(voices: &[Voice], volume: f32, from_ms: i64, to_ms: i64) -> Vec<Stereo> {
    let (mut mixer, mut samples) = (Mixer::new(RATE), vec![[9.0; 2]; (to_ms - from_ms) as usize * 48]);
    mixer.set(voices);
    for (piece, first) in samples.chunks_mut(1777).zip((from_ms * 48..).step_by(1777)) {
        mixer.fill(first, volume, piece);
    }
    assert_eq!(mixer.faults().count(), 0);
    samples
}

/// The times at which a sound begins after a silence.
fn onsets_ms(samples: &[Stereo], from_ms: i64) -> Vec<i64> {
    let loud: Vec<_> = (0..).zip(samples).filter(|(_, [left, _])| left.abs() > 0.2).map(|(at, _)| at / 48).collect();
    let before = [-1000].into_iter().chain(loud.iter().copied());
    before.zip(&loud).filter(|(before, at)| *at - before > 100).map(|(_, at)| at + from_ms).collect()
}

#[test]
fn sound_is_in_step_with_its_video_in_every_lap_and_when_joined_in_the_middle() {
    let folder = TempDir::new().unwrap();
    let beeps = "-f lavfi -i aevalsrc=0.5*cos(2*PI*1000*t)*(between(t\\,0.5\\,0.6)+between(t\\,3\\,3.1)):d=4.3:s=44100";
    for ending in [
        "-c:a aac clip.mp4",
        "-c:a aac -ac 6 -af pan=5.1|FL=3*c0 clip.mp4",
        "-c:a libopus clip.mkv",
        "-c:a mp2 clip.ts",
    ] {
        let path = ffmpeg(&folder, &format!("{COUNTING} {beeps} {H264} {ending}"));
        for (origin_ms, from_ms, expected) in [(1000.0, 0, [1500, 4000, 5500]), (-4e9, 2000, [3000, 4500, 7000])] {
            let voices = [voice(&path, origin_ms, Repeat::Every(4000.0))];
            let found = onsets_ms(&mix(&voices, 1.0, from_ms, from_ms + 6000), from_ms);
            let is_close = found.len() == 3 && found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 12);
            assert!(is_close, "{ending}: {found:?}, not {expected:?}");
        }
    }
}

#[test]
fn voices_add_up_at_the_volume_between_their_start_and_their_end() {
    let folder = TempDir::new().unwrap();
    let stereo = ffmpeg(&folder, "-f lavfi -i aevalsrc=0.5|-0.25:d=1:s=48000 stereo.wav");
    let mono = ffmpeg(&folder, "-f lavfi -i aevalsrc=0.75:d=0.2:s=22050 mono.flac");
    let voices =
        [Voice { until_ms: Some(600.0), ..voice(&stereo, 100.0, Repeat::Never) }, voice(&mono, 300.0, Repeat::Never)];
    let at = |volume, ms: usize| mix(&voices, volume, 0, 800)[ms * 48].map(|side| (side * 1000.0).round() as i32);
    assert_eq!([50, 200, 400, 550, 650].map(|ms| at(0.4, ms)), [[0, 0], [200, -100], [500, 200], [200, -100], [0, 0]]);
    assert_eq!(at(1.0, 400), [1000, 500]);
    assert_eq!([101, 599].map(|ms| at(1.0, ms)), [[100, -50]; 2], "it comes in and goes without a click");
}

#[test]
fn a_background_sound_repeats_at_its_own_length_without_a_gap() {
    let folder = TempDir::new().unwrap();
    for name in ["tone.mp3", "tone.m4a", "tone.ogg", "tone.wav"] {
        let path = ffmpeg(&folder, &format!("-f lavfi -i aevalsrc=0.5*sin(2*PI*1000*t):d=1:s=44100 {name}"));
        let duration_ms = sound::duration_ms(&path).unwrap();
        assert!(duration_ms.abs_diff(1000) <= 1, "{name} lasts {duration_ms} ms");
        let samples = mix(&[voice(&path, -60_300.0, Repeat::AtItsEnd)], 1.0, 0, 3000);
        let quiet_ms = samples.chunks(48).filter(|ms| ms.iter().all(|[left, _]| left.abs() < 0.1)).count();
        assert!(quiet_ms <= 9, "{name} is silent for {quiet_ms} ms in three laps");
    }
}

#[test]
fn a_file_that_cannot_be_played_is_silent_until_it_can() {
    let folder = TempDir::new().unwrap();
    let (mute, path) = (ffmpeg(&folder, &format!("{COUNTING} mute.mp4")), folder.path().join("tone.wav"));
    fs::write(&path, "no sound").unwrap();
    let (voices, mut mixer) = ([&mute, &path].map(|path| voice(path, 0.0, Repeat::Never)), Mixer::new(RATE));
    let mut listen = || {
        let mut samples = [[9.0; 2]];
        mixer.set(&voices);
        mixer.fill(4800, 1.0, &mut samples);
        (samples[0], mixer.faults().count())
    };
    assert_eq!(listen(), ([0.0; 2], 1));
    ffmpeg(&folder, "-f lavfi -i aevalsrc=0.5|0.5:d=1:s=48000 tone.wav");
    assert_eq!(listen(), ([0.5; 2], 0));
}
