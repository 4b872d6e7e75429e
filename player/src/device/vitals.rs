//! The machine's measurements.

use std::{fs, path::Path};

use sysinfo::{Components, MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

/// Those that can be slow to take, since a sensor may have to be woken.
#[derive(Clone, Copy, Debug, Default)]
pub struct Vitals {
    /// What this process holds in memory.
    pub memory_bytes: Option<u64>,
    /// What the machine has left.
    pub free_memory_bytes: Option<u64>,
    /// The hottest sensor, in degrees Celsius.
    pub temperature: Option<i32>,
}

impl Vitals {
    /// Takes them.
    pub fn measure() -> Self {
        let sensors = Components::new_with_refreshed_list().ok();
        let readings = sensors.iter().flatten().filter_map(|sensor| sensor.temperature());
        // A sensor that is not wired up reads one end of its range.
        let temperature =
            readings.filter(|degrees| (-50.0..125.0).contains(degrees)).map(|degrees| degrees as i32).max();
        let (Ok(mut system), Ok(own)) = (System::new(), sysinfo::get_current_pid()) else {
            return Self { temperature, ..Self::default() };
        };
        system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
        let memory_only = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, memory_only);
        let memory_bytes = system.process(own).map(|process| process.memory());
        Self { memory_bytes, free_memory_bytes: Some(system.available_memory()), temperature }
    }
}

/// How much more this user can write to a folder.
pub fn free_disk_bytes(folder: &Path) -> Option<u64> {
    #[cfg(unix)]
    return rustix::fs::statvfs(folder).ok().map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize));
    #[cfg(not(unix))]
    None
}

/// Names this start of the machine, on Linux.
pub fn boot_id() -> Option<String> {
    fs::read_to_string("/proc/sys/kernel/random/boot_id").ok().map(|id| id.trim().into())
}

/// How long the machine has been up.
pub fn device_age_ms() -> Option<u64> {
    System::uptime().ok().map(|seconds| seconds * 1000)
}
