//! Finding an adapter, without loading drivers that cannot be of use.

use std::{fmt::Debug, sync::Arc};

use wgpu::{
    Backends,
    rwh::{HasDisplayHandle, HasWindowHandle},
};

use super::GpuError;

/// A window that a GPU can draw in.
pub trait Window: HasWindowHandle + HasDisplayHandle + Debug + Send + Sync + 'static {}

impl<T: HasWindowHandle + HasDisplayHandle + Debug + Send + Sync + 'static> Window for T {}

/// Which adapters will do. Hardware comes before software, and Vulkan before GL.
#[derive(Clone, Copy, Debug)]
pub struct Search {
    /// The interfaces to try. The default is all, or those that the variable `WGPU_BACKEND` names.
    pub backends: Backends,
    /// Whether an adapter that runs on the CPU will do, as it does by default.
    pub accepts_software: bool,
}

impl Default for Search {
    fn default() -> Self {
        Self { backends: Backends::all().with_env(), accepts_software: true }
    }
}

impl Search {
    /// Offers adapters to `open`, best first and each with its surface for the window, until one works.
    pub(super) fn find<T>(
        self,
        window: Option<Arc<dyn Window>>,
        mut open: impl FnMut(wgpu::Adapter, Option<wgpu::Surface<'static>>) -> Result<T, GpuError>,
    ) -> Result<T, GpuError> {
        let mut failure = GpuError::NoAdapter;
        let rounds = [may_have_hardware().then_some(false), self.accepts_software.then_some(true)];
        for accepts_software in rounds.into_iter().flatten() {
            // One instance for each interface, so that GL's driver is never loaded where Vulkan's works.
            for backends in [Backends::PRIMARY, Backends::GL].map(|group| group & self.backends) {
                let Some((adapter, surface)) = best_adapter(backends, window.clone()) else { continue };
                if accepts_software || adapter.get_info().device_type != wgpu::DeviceType::Cpu {
                    match open(adapter, surface) {
                        Ok(opened) => return Ok(opened),
                        Err(error) => failure = error,
                    }
                }
            }
        }
        Err(failure)
    }
}

fn best_adapter(
    backends: Backends,
    window: Option<Arc<dyn Window>>,
) -> Option<(wgpu::Adapter, Option<wgpu::Surface<'static>>)> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends,
        flags: wgpu::InstanceFlags::empty().with_env(),
        display: window.clone().map(|window| Box::new(window) as _),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let surface = window.map(|window| instance.create_surface(window)).transpose().ok()?;
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::LowPower,
        compatible_surface: surface.as_ref(),
        ..Default::default()
    };
    let adapter = pollster::block_on(instance.request_adapter(&options)).ok()?;
    Some((adapter, surface))
}

/// Asking Mesa for its adapters loads LLVM, which takes longer and costs more memory than the rest of a player.
/// On Linux a GPU has a device node, so a machine with none need not ask.
fn may_have_hardware() -> bool {
    let holds = |folder: &str, prefixes: &[&str]| {
        let mut entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        entries.any(|entry| prefixes.iter().any(|prefix| entry.file_name().to_string_lossy().starts_with(prefix)))
    };
    !cfg!(target_os = "linux") || holds("/dev/dri", &["renderD"]) || holds("/dev", &["nvidia", "mali", "dxg"])
}
