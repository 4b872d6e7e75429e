//! Work that the server does by itself, over and over.

use std::time::Duration;

use crate::{error::Result, services::Services};

/// Runs a job now and then again after each pause, until the server stops. A failure has been logged where it arose,
/// and the next run tries again.
pub async fn repeat<F: Future<Output = Result<()>>>(services: &Services, pause: Duration, job: impl Fn() -> F) {
    let forever = async {
        loop {
            job().await.ok();
            tokio::time::sleep(pause).await;
        }
    };
    services.stopping.run_until_cancelled(forever).await;
}
