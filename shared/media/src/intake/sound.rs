//! Sound, by itself or in a video: MP3 and AAC keep their coding, and the rest becomes AAC.

use std::{fs, process::Command};

use placard_scene::MediaKind;

use super::{
    Converted, Failure, Job, Result, Role,
    container::Container,
    ffmpeg,
    probe::{Probe, Stream},
    still,
};

pub fn convert(job: Job, probe: &Probe, progress: &mut dyn FnMut(f32)) -> Result<Converted> {
    let sound = probe.sound().ok_or_else(|| Failure::corrupt("sound"))?;
    let is_mp3 = sound.codec_name == "mp3";
    let (container, muxer, name) =
        if is_mp3 { (Container::Mp3, "mp3", "playable.mp3") } else { (Container::Mp4, "mp4", "playable.m4a") };
    let mut playable = job.folder.join(name);
    let mut command = probe.converting(&[])?;
    add(&mut command, sound, is_mp3 || plays_everywhere(sound));
    ffmpeg::output(&mut command, muxer, &playable);
    ffmpeg::run(&mut command, "sound", probe.seconds, progress)?;
    probe.check_length(&playable, container)?;
    // The copy has measured the MP3. It is worth keeping only where it adds the header that states the length.
    if is_mp3 && probe.container == Container::Mp3 && !probe.is_estimated {
        fs::remove_file(&playable)?;
        playable = job.original.into();
    }
    let duration_ms = crate::sound::duration_ms(&playable).map_err(|_| Failure::corrupt("sound"))?;
    let mut converted = Converted::new(MediaKind::Sound, probe.container.mime_type(false), playable);
    // Broken cover art is no reason to refuse the music.
    if let Some(cover) = probe.cover()
        && let Ok(cover) = ffmpeg::frame(probe.converting(&[])?, &cover.index.to_string(), "cover", job.folder)
    {
        converted = converted.with(Role::Thumbnail, still::thumbnail(&cover, job.folder)?);
    }
    Ok(Converted { duration_ms: Some(duration_ms), ..converted })
}

/// Whether it is AAC of a kind that every player and browser decodes.
pub fn plays_everywhere(sound: &Stream) -> bool {
    sound.codec_name == "aac"
        && matches!(&*sound.profile, "LC" | "HE-AAC" | "HE-AACv2")
        && sound.channels <= 2
        && sound.sample_rate() <= 48_000
}

/// Adds a sound to the command's next output, as it is or as AAC.
pub fn add(command: &mut Command, sound: &Stream, copy: bool) {
    command.args(["-map", &format!("0:{}", sound.index)]);
    if copy {
        command.args(["-c:a", "copy"]);
        return;
    }
    let rate = if sound.sample_rate() == 44_100 { "44100" } else { "48000" };
    let (channels, bit_rate) = if sound.channels == 1 { ("1", "128k") } else { ("2", "192k") };
    command.args(["-c:a", "aac", "-ar", rate, "-ac", channels, "-b:a", bit_rate]);
    // A late start and any gap become silence, since players count samples and would run ahead of the picture.
    command.args(["-af", "aresample=async=1:first_pts=0"]);
}
