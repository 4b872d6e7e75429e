//! Starts the player again, or the whole device.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, bail};

/// The usual command for a reboot.
pub const SYSTEMD_REBOOT: &str = "systemctl reboot";

/// The means to replace this process with a new player.
pub struct Relaunch(PathBuf);

/// The command that reboots the device.
pub struct Reboot {
    program: PathBuf,
    arguments: Vec<String>,
}

impl Relaunch {
    /// Call it at the start: after an upgrade, the system names the old file, which is gone.
    pub fn find() -> Option<Self> {
        env::current_exe().ok().filter(|_| cfg!(unix)).map(Self)
    }

    /// Keeps the process id, so a service manager notices nothing. It needs no other thread, and returns only a failure.
    pub fn run(&self) -> io::Error {
        #[cfg(unix)]
        return std::os::unix::process::CommandExt::exec(Command::new(&self.0).args(env::args_os().skip(1)));
        #[cfg(not(unix))]
        io::ErrorKind::Unsupported.into()
    }
}

impl Reboot {
    /// The command in these words, unless they are `off`, its program is missing, or systemd would refuse it.
    pub fn find(command: &str) -> Option<Self> {
        let mut words = command.split_whitespace();
        let name = words.next().filter(|name| *name != "off")?;
        let (program, is_usual) = (locate(name), command == SYSTEMD_REBOOT);
        if program.is_none() && !is_usual {
            tracing::warn!("--reboot-command names {name}, which is no program, so this player cannot reboot");
        }
        let program = program.filter(|_| !is_usual || systemd_agrees())?;
        Some(Self { program, arguments: words.map(Into::into).collect() })
    }

    /// Runs it, and says why if it refuses.
    pub async fn run(&self) -> anyhow::Result<()> {
        let name = self.program.display();
        let mut command = tokio::process::Command::new(&self.program);
        let ran = command.args(&self.arguments).stdin(Stdio::null()).output().await;
        let output = ran.with_context(|| format!("{name} cannot be run"))?;
        // With no code it was ended by a signal, as everything is when the device goes down.
        if let Some(code @ 1..) = output.status.code() {
            let words: String = String::from_utf8_lossy(&output.stderr).trim().chars().take(300).collect();
            bail!("{name} ended with status {code}. {words}");
        }
        Ok(())
    }
}

fn locate(name: &str) -> Option<PathBuf> {
    let path = if name.contains('/') { ".".into() } else { env::var_os("PATH")? };
    env::split_paths(&path).map(|folder| folder.join(name)).find(|file| is_program(file))
}

fn is_program(path: &Path) -> bool {
    #[cfg(unix)]
    let may_run = rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok();
    #[cfg(not(unix))]
    let may_run = true;
    may_run && path.is_file()
}

/// Whether systemd runs the machine, and lets this user reboot it with no password.
fn systemd_agrees() -> bool {
    let is_root = || fs::read_to_string("/proc/self/status").is_ok_and(|status| status.contains("\nUid:\t0\t0\t"));
    let question =
        "--timeout=2 call org.freedesktop.login1 /org/freedesktop/login1 org.freedesktop.login1.Manager CanReboot";
    let answer = || Command::new("busctl").args(question.split(' ')).stdin(Stdio::null()).output();
    Path::new("/run/systemd/system").is_dir()
        && (is_root() || answer().is_ok_and(|answer| answer.stdout.trim_ascii() == b"s \"yes\""))
}
