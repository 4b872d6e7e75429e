//! What touches the machine: the panel's power, the machine's measurements, and starting again.

#[cfg(target_os = "linux")]
mod cec;
mod connector;
#[cfg(target_os = "linux")]
mod dpms;
mod panel;
mod restart;
mod tv;
mod vitals;

pub use panel::{Cec, PanelReport, PanelSwitch};
pub use restart::{Reboot, Relaunch, SYSTEMD_REBOOT};
pub use tv::Wish;
pub use vitals::{Vitals, boot_id, device_age_ms, free_disk_bytes};
