//! The system's default sound output, playing from a [`Tape`].

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, bail};
use cpal::{
    BufferSize, ErrorKind, FromSample, OutputCallbackInfo, SampleFormat, SizedSample, Stream, StreamConfig,
    traits::{DeviceTrait, HostTrait, StreamTrait},
};
use parking_lot::Mutex;
use placard_media::sound::Stereo;

use super::tape::Tape;

/// An open output.
pub struct Device {
    _stream: Stream,
    shared: Arc<Shared>,
}

struct Shared {
    tape: Mutex<Tape>,
    rate: u32,
    epoch: Instant,
    is_lost: AtomicBool,
}

impl Device {
    /// Opens the output, for a timeline that began at `epoch`.
    pub fn open(epoch: Instant) -> anyhow::Result<Self> {
        // ALSA would print a dozen lines each time that it finds no device.
        #[cfg(target_os = "linux")]
        drop(alsa::Output::local_error_handler());
        let device = cpal::default_host().default_output_device().context("there is no sound device")?;
        let usual = device.default_output_config().context("there is no sound device")?;
        let (config, rate) = (usual.config(), usual.sample_rate());
        let shared = Arc::new(Shared { tape: Mutex::new(Tape::new(rate)), rate, epoch, is_lost: false.into() });
        let build = match usual.sample_format() {
            SampleFormat::F32 => build::<f32>,
            SampleFormat::F64 => build::<f64>,
            SampleFormat::I16 => build::<i16>,
            SampleFormat::I24 => build::<cpal::I24>,
            SampleFormat::I32 => build::<i32>,
            other => bail!("the sound device takes only {other} samples"),
        };
        // Nobody waits for this sound, so it goes in large pieces, which a busy machine is less likely to miss.
        let roomy = StreamConfig { buffer_size: BufferSize::Fixed(2048), ..config };
        let stream = build(&device, roomy, &shared).or_else(|_| build(&device, config, &shared))?;
        stream.play()?;
        Ok(Self { _stream: stream, shared })
    }

    /// Samples a second.
    pub fn rate(&self) -> u32 {
        self.shared.rate
    }

    /// Whether it has been unplugged, or has failed.
    pub fn is_lost(&self) -> bool {
        self.shared.is_lost.load(Ordering::Relaxed)
    }

    /// Has `mix` write the samples that will soon be needed, from their place on the timeline.
    pub fn feed(&self, mix: impl FnOnce(i64, &mut [Stereo])) {
        let wanted = self.shared.tape.lock().wanted(self.shared.place(Duration::ZERO));
        let mut samples = vec![[0.0; 2]; wanted.clone().count()];
        mix(wanted.start, &mut samples);
        self.shared.tape.lock().record(wanted.start, &samples);
    }

    /// Forgets what has been mixed and not yet played.
    pub fn discard(&self) {
        self.shared.tape.lock().erase();
    }
}

impl Shared {
    /// The place on the timeline that is due after a delay.
    fn place(&self, delay: Duration) -> i64 {
        ((self.epoch.elapsed() + delay).as_secs_f64() * f64::from(self.rate)) as i64
    }
}

fn build<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: StreamConfig,
    shared: &Arc<Shared>,
) -> Result<Stream, cpal::Error> {
    let (channels, on_data, on_error) = (usize::from(config.channels), shared.clone(), shared.clone());
    let mut samples = Vec::new();
    let play = move |out: &mut [T], info: &OutputCallbackInfo| {
        let delay = info.timestamp().playback.saturating_duration_since(info.timestamp().callback);
        samples.resize(out.len() / channels, [0.0; 2]);
        let pause = on_data.tape.lock().play(on_data.place(delay), &mut samples);
        for (frame, &[left, right]) in out.chunks_exact_mut(channels).zip(&samples) {
            let sides = if channels == 1 { [(left + right) / 2.0; 2] } else { [left, right] };
            for (channel, sample) in frame.iter_mut().enumerate() {
                *sample = T::from_sample(sides.get(channel).copied().unwrap_or(0.0));
            }
        }
        thread::sleep(pause);
    };
    let fail = move |error: cpal::Error| {
        if !matches!(error.kind(), ErrorKind::Xrun | ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied) {
            on_error.is_lost.store(true, Ordering::Relaxed);
        }
    };
    device.build_output_stream(config, play, fail, None)
}
