//! Runs decoders in a child process with limits on time and memory, so that a bad file costs one upload and no more.
//!
//! The child is `placard intake ORDER`. It writes reports to standard output, one JSON line each.

use std::{io::Read, path::PathBuf, process::Stdio, time::Duration};

use placard_media::intake::{self, Converted, Failure, FailureKind};
use placard_program::Rotation;
use placard_scene::MediaKind;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Command,
    sync::{Semaphore, watch},
};

use crate::{
    error::{Error, Kind, Result},
    settings::Limits,
};

/// How many uploads are looked at at once. Conversions have their queues.
const SCREENINGS: usize = 4;
const SCREENING_TIME: Duration = Duration::from_secs(30);
/// Conversions yield the processor to check-ins and previews.
const NICENESS: i32 = 10;

pub struct Converter {
    program: PathBuf,
    limits: Limits,
    screenings: Semaphore,
}

#[derive(Serialize, Deserialize)]
struct Order {
    file: PathBuf,
    task: Task,
    limits: intake::Limits,
    memory_bytes: u64,
}

#[derive(Serialize, Deserialize)]
enum Task {
    Screen,
    Convert { folder: PathBuf },
    Turn { rotation: Rotation, out: PathBuf },
}

#[derive(Serialize, Deserialize)]
enum Report<T> {
    Progress(f32),
    Done(Result<T, Failure>),
}

/// The outer error is a fault of the server's, and the inner one a fault of the file's.
pub type Outcome<T> = Result<Result<T, Failure>>;

impl Converter {
    pub fn new(program: PathBuf, limits: Limits) -> Self {
        Self { program, limits, screenings: Semaphore::new(SCREENINGS) }
    }

    /// Tells a file's kind from its headers.
    pub async fn screen(&self, file: PathBuf) -> Outcome<MediaKind> {
        let _place = self.screenings.acquire().await.map_err(Error::internal)?;
        self.run(file, Task::Screen, SCREENING_TIME, None).await
    }

    /// Makes the files that screens play, in `folder`.
    pub async fn convert(
        &self,
        file: PathBuf,
        kind: Option<MediaKind>,
        folder: PathBuf,
        progress: watch::Sender<f32>,
    ) -> Outcome<Converted> {
        self.run(file, Task::Convert { folder }, self.limits.conversion_time(kind), Some(progress)).await
    }

    /// Turns a video.
    pub async fn turn(&self, file: PathBuf, rotation: Rotation, out: PathBuf) -> Outcome<()> {
        self.run(file, Task::Turn { rotation, out }, self.limits.conversion_time(Some(MediaKind::Video)), None).await
    }

    async fn run<T: DeserializeOwned>(
        &self,
        file: PathBuf,
        task: Task,
        time: Duration,
        progress: Option<watch::Sender<f32>>,
    ) -> Outcome<T> {
        let limits = intake::Limits { max_pixels: self.limits.max_pixels(), max_pages: self.limits.max_pages };
        let memory_bytes = self.limits.max_conversion_bytes;
        let mut command = Command::new(&self.program);
        command.arg("intake").arg(serde_json::to_string(&Order { file, task, limits, memory_bytes })?);
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"PLACARD_")) {
            command.env_remove(name);
        }
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).process_group(0).spawn()?;
        let _group = Group(child.id().expect("the child has not been waited for").cast_signed());
        let mut lines = BufReader::new(child.stdout.take().expect("it is piped")).lines();

        let listen = async {
            while let Ok(Some(line)) = lines.next_line().await {
                match (serde_json::from_str(&line), &progress) {
                    (Ok(Report::Done(outcome)), _) => return Some(outcome),
                    (Ok(Report::Progress(share)), Some(progress)) => drop(progress.send_replace(share)),
                    _ => {}
                }
            }
            None
        };
        Ok(match tokio::time::timeout(time, listen).await {
            Ok(Some(Err(Failure { kind: FailureKind::Server, message }))) => {
                tracing::error!("{message}");
                return Err(Kind::Unavailable.because(message, "Try again later."));
            }
            Ok(Some(outcome)) => outcome,
            Ok(None) => Err(Failure {
                kind: FailureKind::Damaged,
                message: format!(
                    "the file is damaged, or takes more than the limit of {} MB of memory to read; export it again",
                    memory_bytes >> 20
                ),
            }),
            Err(_) => Err(Failure {
                kind: FailureKind::TooLarge,
                message: format!("the file takes more than the limit of {} s to convert", time.as_secs()),
            }),
        })
    }
}

/// A child with the programs that it has started, all of which end when this is dropped.
struct Group(i32);

impl Drop for Group {
    fn drop(&mut self) {
        #[expect(unsafe_code, reason = "the standard library can kill a process, but not its group")]
        // SAFETY: the call takes two numbers and touches no memory.
        unsafe {
            libc::killpg(self.0, libc::SIGKILL)
        };
    }
}

/// The child's side.
pub fn obey(order: &str) -> anyhow::Result<()> {
    let Order { file, task, limits, memory_bytes } = serde_json::from_str(order)?;
    confine(memory_bytes, if matches!(task, Task::Screen) { 0 } else { NICENESS })?;
    // The server holds the other end of standard input, so this ends the work of a server that was killed.
    std::thread::spawn(|| {
        let _group = Group(std::process::id().cast_signed());
        std::io::stdin().read_to_end(&mut Vec::new())
    });
    match task {
        Task::Screen => report(&Report::Done(intake::screen(&file, limits))),
        Task::Convert { folder } => {
            let mut progress = |share| report(&Report::<()>::Progress(share));
            report(&Report::Done(intake::convert(&file, &folder, limits, &mut progress)));
        }
        Task::Turn { rotation, out } => report(&Report::Done(intake::turn(&file, rotation, &out))),
    }
    Ok(())
}

fn report<T: Serialize>(report: &Report<T>) {
    println!("{}", serde_json::json!(report));
}

/// Limits this process, and each that it starts.
#[expect(unsafe_code, reason = "the standard library sets no limits")]
fn confine(memory_bytes: u64, niceness: i32) -> std::io::Result<()> {
    for (resource, limit) in [(libc::RLIMIT_DATA, memory_bytes as libc::rlim_t), (libc::RLIMIT_CORE, 0)] {
        let mut limits = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: both calls take a pointer to a live `rlimit`.
        let status = unsafe {
            libc::getrlimit(resource, &raw mut limits);
            let limit = limit.min(limits.rlim_max);
            libc::setrlimit(resource, &libc::rlimit { rlim_cur: limit, rlim_max: limit })
        };
        if status != 0 {
            return Err(std::io::Error::last_os_error());
        }
    }
    // SAFETY: the call takes a number and touches no memory.
    unsafe { libc::nice(niceness) };
    Ok(())
}
