//! Switches an X server's outputs off and on.

use x11rb::protocol::{
    dpms::{ConnectionExt as _, DPMSMode},
    xproto::{ConnectionExt as _, ScreenSaver},
};

/// Does so where X has DPMS. Switching on also ends X's own screen saver.
pub fn switch(is_on: bool) -> anyhow::Result<()> {
    if std::env::var_os("WAYLAND_DISPLAY").is_some_and(|name| !name.is_empty()) {
        return Ok(());
    }
    let (x, _) = x11rb::connect(None)?;
    if is_on {
        x.force_screen_saver(ScreenSaver::RESET)?.check()?;
    }
    if !x.dpms_info()?.reply()?.state {
        if is_on {
            return Ok(());
        }
        // Enabled with its time-outs, it would blank the screen some minutes after it is next switched on.
        x.dpms_set_timeouts(0, 0, 0)?.check()?;
        x.dpms_enable()?.check()?;
    }
    Ok(x.dpms_force_level(if is_on { DPMSMode::ON } else { DPMSMode::OFF })?.check()?)
}
