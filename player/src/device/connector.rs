//! Whether the graphics card sees a screen.

use std::{fs, path::Path};

use placard_program::checkin::Panel;

/// Where Linux lists its connectors.
pub const CONNECTORS: &str = "/sys/class/drm";

/// Connected if any connector in the folder is, and disconnected only if all say so.
pub fn state(folder: &Path) -> Option<Panel> {
    let entries = fs::read_dir(folder).ok()?.flatten();
    let sockets = entries.filter(|entry| !entry.file_name().to_string_lossy().contains("Writeback"));
    let states: Vec<_> = sockets.filter_map(|entry| fs::read_to_string(entry.path().join("status")).ok()).collect();
    if states.iter().any(|state| state.trim() == "connected") {
        return Some(Panel::Connected);
    }
    (!states.is_empty() && states.iter().all(|state| state.trim() == "disconnected")).then_some(Panel::Disconnected)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_real_connectors_that_know_their_state_count() {
        let folder = tempfile::tempdir().unwrap();
        let add = |name: &str, status: &str| {
            fs::create_dir(folder.path().join(name)).unwrap();
            fs::write(folder.path().join(name).join("status"), status).unwrap();
            state(folder.path())
        };
        assert_eq!(add("card0-Writeback-1", "connected\n"), None);
        assert_eq!(add("card0-HDMI-A-1", "disconnected\n"), Some(Panel::Disconnected));
        assert_eq!(add("card0-Composite-1", "unknown\n"), None);
        assert_eq!(add("card0-HDMI-A-2", "connected\n"), Some(Panel::Connected));
    }
}
