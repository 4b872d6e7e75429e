//! Sound files become MP3 or AAC.

use placard_media::intake::Role;
use placard_scene::MediaKind;

use super::{Desk, QUARTERS};
use crate::inputs::assert_close;

/// Two seconds, of which the second is a tone.
const TONE: &str = "ffmpeg -v error -y -f lavfi -i \"aevalsrc='0.5*sin(2000*t)*gte(t,1)':d=2\"";

#[test]
fn each_kind_of_sound_plays_at_its_own_time() {
    let desk = Desk::new();
    for (options, mime_type, coding) in [
        ("-f mp3", "audio/mpeg", "mp3,44100,1"),
        ("-q:a 2 -write_xing 0 -id3v2_version 0 -f mp3", "audio/mpeg", "mp3,44100,1"),
        ("-ar 22050 -f ipod", "audio/mp4", "aac,22050,1"),
        ("-ar 32000 -f adts", "audio/aac", "aac,32000,1"),
        ("-c:a alac -f ipod", "audio/mp4", "aac,44100,1"),
        ("-ar 96000 -ac 6 -c:a pcm_s24le -f wav", "audio/wav", "aac,48000,2"),
        ("-f aiff", "audio/aiff", "aac,44100,1"),
        ("-f flac", "audio/flac", "aac,44100,1"),
        ("-c:a libopus -f ogg", "audio/ogg", "aac,48000,1"),
    ] {
        desk.run(&format!("{TONE} {options} sound"));
        let converted = desk.convert("sound");
        assert_eq!((converted.kind, &*converted.mime_type, converted.size), (MediaKind::Sound, mime_type, None));
        assert!(converted.duration_ms.unwrap().abs_diff(2000) < 80, "{options}: {converted:?}");
        let playable = &converted.files[&Role::Playable];
        assert_eq!(*playable == desk.path("sound"), options == "-f mp3", "{options}");
        assert_eq!(desk.probe(playable, "a", "stream=codec_name,sample_rate,channels"), [coding]);
        let onset = desk.loudness(playable).iter().position(|level| *level > 0.15).unwrap();
        assert!(onset.abs_diff(100) <= 4, "{options}: the tone comes after {onset} hundredths");
    }
}

#[test]
fn cover_art_is_a_thumbnail_and_does_not_make_a_video() {
    let desk = Desk::new();
    for name in ["song.mp3", "song.m4a", "song.flac"] {
        desk.run(&format!("{TONE} -i quarters.png -map 0 -map 1 -c:v copy -disposition:v attached_pic {name}"));
        let converted = desk.convert(name);
        assert_eq!(converted.kind, MediaKind::Sound, "{name}");
        assert_close(&desk.picture_cells(&converted.files[&Role::Thumbnail], "2x2"), &QUARTERS, 6, name);
    }
}

#[test]
fn a_sound_that_is_cut_off_is_refused() {
    let desk = Desk::new();
    for name in ["a.mp3", "a.m4a", "a.wav", "a.aiff", "a.flac", "a.ogg"] {
        desk.run(&format!("ffmpeg -v error -f lavfi -i anoisesrc=d=5:r=16000 {name}"));
        desk.assert_cuts_fail(name);
    }
}
