//! Running the other programs that conversion needs.

use std::{
    env,
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek},
    path::PathBuf,
    process::{Command, Stdio},
};

use super::{Failure, FailureKind, Result};

/// How much of a program's complaints is kept. A damaged video causes some for every frame.
const MAX_LOG: u64 = 64 << 10;

/// Where the first of `names` is on the `PATH`. `remedy` is for the user, if none is.
pub fn find(names: &[&str], remedy: &str) -> Result<PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_default();
    names
        .iter()
        .flat_map(|name| env::split_paths(&folders).map(move |folder| folder.join(name)))
        .map(|path| path.with_extension(env::consts::EXE_EXTENSION))
        .find(|path| path.is_file())
        .ok_or_else(|| Failure::new(FailureKind::MissingProgram, remedy))
}

/// Runs a program to its end, passing on what it prints line by line, and gives the last of its complaints. If it
/// fails for no cause that is known here, the `what` (such as "video") is damaged.
pub fn run(command: &mut Command, what: &str, line: &mut dyn FnMut(&[u8])) -> Result<String> {
    run_with_log(command, tempfile::tempfile()?, what, line)
}

/// The same, with the complaints going to an empty file of the caller's.
pub fn run_with_log(command: &mut Command, mut log: File, what: &str, line: &mut dyn FnMut(&[u8])) -> Result<String> {
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log.try_clone()?).spawn()?;
    let printed = BufReader::new(child.stdout.take().expect("it is piped")).split(b'\n');
    printed.map_while(io::Result::ok).for_each(|text| line(&text));
    let status = child.wait()?;
    let (length, mut complaints) = (log.stream_position()?, Vec::new());
    log.seek(io::SeekFrom::Start(length.saturating_sub(MAX_LOG)))?;
    log.read_to_end(&mut complaints)?;
    let complaints = String::from_utf8_lossy(&complaints).into_owned();
    // FFmpeg can report a full disk and still end as if all were well.
    if complaints.contains("No space left on device") {
        return Err(io::Error::from(io::ErrorKind::StorageFull).into());
    }
    if status.success() {
        return Ok(complaints);
    }
    tracing::debug!(program = ?command.get_program(), %status, complaints, "a converter failed");
    Err(explain(&complaints, what))
}

/// The complaints themselves are not passed on: they name paths, and mean little to the user.
fn explain(complaints: &str, what: &str) -> Failure {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| complaints.contains(phrase));
    if says(&["Cannot allocate memory", "bad_alloc", "malloc of size"]) {
        Failure::new(FailureKind::TooLarge, format!("the {what} needs too much memory to convert; export it smaller"))
    } else if says(&["Unknown encoder", "No such filter", "Unrecognized option"]) {
        let message = "the server's FFmpeg cannot convert it; install FFmpeg 5.1 or later, with libx264";
        Failure::new(FailureKind::MissingProgram, message)
    } else if says(&["Decoder (codec", "no decoder found", "Unsupported codec", "No decoding plugin"]) {
        let message = format!("the {what} is coded in a way that the server cannot read; export it in another format");
        Failure::new(FailureKind::UnknownFormat, message)
    } else {
        Failure::corrupt(what)
    }
}
