//! Ends the player in good order when the system asks it to.

use std::{io, process, thread, time::Duration};

use crate::app::{Event, Remote};

/// How long the main thread has for ending. It may be stuck in a driver.
const PATIENCE: Duration = Duration::from_secs(5);

/// Turns SIGTERM and Ctrl-C into [`Event::Quit`].
pub fn watch(remote: Remote) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let terminated = {
        let _within = runtime.enter();
        termination()?
    };
    thread::Builder::new().name("signals".into()).spawn(move || {
        runtime.block_on(async {
            tokio::select! {
                () = terminated => {}
                Ok(()) = tokio::signal::ctrl_c() => {}
            }
        });
        remote.send(Event::Quit);
        thread::sleep(PATIENCE);
        process::exit(1);
    })?;
    Ok(())
}

#[cfg(unix)]
fn termination() -> io::Result<impl Future<Output = ()>> {
    let mut signal = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    Ok(async move { signal.recv().await.unwrap_or_default() })
}

#[cfg(not(unix))]
fn termination() -> io::Result<impl Future<Output = ()>> {
    Ok(std::future::pending())
}
