//! Which renderer draws: the one rule for the server, the command line and the player.

use std::{str::FromStr, sync::Arc};

use crate::{
    Bitmap, Frame, cpu,
    gpu::{Gpu, GpuError, Screen, Search, Window},
};

/// The value of `--renderer`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RendererChoice {
    /// Hardware Vulkan, else hardware GL, else the CPU compositor, which is far quicker than a software adapter.
    #[default]
    Auto,
    /// wgpu, on a software adapter if there is no other.
    Gpu,
    /// The CPU compositor.
    Cpu,
}

impl RendererChoice {
    /// Draws one frame offscreen. Opening a GPU takes a while, so keep a [`Gpu`] for more than one.
    pub fn draw(self, frame: &Frame) -> Result<Bitmap, GpuError> {
        match self.open(Gpu::open)? {
            Some(mut gpu) => gpu.draw(frame),
            None => Ok(cpu::draw(frame)),
        }
    }

    /// The GPU that draws in this window, or `None` where the CPU compositor should.
    pub fn screen(self, window: Arc<dyn Window>) -> Result<Option<Screen>, GpuError> {
        self.open(|search| Screen::open(search, window))
    }

    fn open<T>(self, open: impl FnOnce(Search) -> Result<T, GpuError>) -> Result<Option<T>, GpuError> {
        match self {
            Self::Auto => Ok(open(Search { accepts_software: false, ..Search::default() })
                .inspect_err(|error| tracing::debug!("using the CPU compositor: {error}"))
                .ok()),
            Self::Gpu => open(Search::default()).map(Some),
            Self::Cpu => Ok(None),
        }
    }
}

impl FromStr for RendererChoice {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "auto" => Ok(Self::Auto),
            "gpu" => Ok(Self::Gpu),
            "cpu" => Ok(Self::Cpu),
            _ => Err("a renderer is auto, gpu or cpu"),
        }
    }
}
