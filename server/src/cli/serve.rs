//! `placard serve`.

use crate::{Clock, Server, settings::Settings};

#[tokio::main]
pub async fn run(settings: &Settings) -> anyhow::Result<()> {
    let stop = stop_signal()?;
    let server = Server::open(settings, Clock::default()).await?;
    let demo_link = if settings.demo { Some(server.demo().await?) } else { None };
    let key_file = std::path::absolute(server.owner_key_file())?.display().to_string();
    let mut lines = vec![format!("Listening on http://{}", server.address()), format!("Owner API key: in {key_file}")];
    lines.extend(demo_link.map(|link| format!("Connection URL: {link}")));
    lines.extend(server.setup_link().await?.map(|link| format!("Set-up link: {link}")));
    let mcp = server.url("mcp");
    lines.push(format!("Connect an assistant: give it {mcp}, and allow it in the browser"));
    lines.push(format!("Connect Claude Code: claude mcp add --transport http placard {mcp}"));
    lines.push(format!(
        "  To skip the browser and give it the owner's key, add: --header \"Authorization: Bearer $(cat '{}')\"",
        key_file.replace('\'', r"'\''"),
    ));
    // One write, as whoever waits for the first line may close the pipe after it.
    std::io::Write::write_all(&mut std::io::stdout(), (lines.join("\n") + "\n").as_bytes()).ok();
    server.run(stop).await
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { tokio::signal::ctrl_c().await.unwrap_or_default() })
}
