//! Presentations and text documents, made into a PDF by LibreOffice.

use std::{
    env, fs, io,
    path::{self, PathBuf},
    process::Command,
    thread,
};

use memchr::memmem;
use url::Url;

use super::{Failure, FailureKind, Job, Result, program, sandbox};
use crate::picture::field;

const ZIP: &[u8] = b"PK\x03\x04";
/// The container of Office's formats before 2007, and of newer files that have a password.
const COMPOUND: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";
const SPREADSHEET: &str = "a spreadsheet; export it as a PDF to show its pages";

/// A format that LibreOffice is asked to read.
pub struct Office {
    pub mime_type: &'static str,
    /// LibreOffice's name for it. Left to itself, it would print a file that it cannot read as pages of plain text.
    filter: &'static str,
}

const PPTX: Office = Office {
    mime_type: "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    filter: "Impress MS PowerPoint 2007 XML",
};
const DOCX: Office = Office {
    mime_type: "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    filter: "MS Word 2007 XML",
};
const PPT: Office = Office { mime_type: "application/vnd.ms-powerpoint", filter: "MS PowerPoint 97" };
const DOC: Office = Office { mime_type: "application/msword", filter: "MS Word 97" };
const OPEN_DOCUMENT: [Office; 3] = [
    Office { mime_type: "application/vnd.oasis.opendocument.presentation", filter: "impress8" },
    Office { mime_type: "application/vnd.oasis.opendocument.text", filter: "writer8" },
    Office { mime_type: "application/vnd.oasis.opendocument.graphics", filter: "draw8" },
];

impl Office {
    /// Refuses the files in the same containers that are no such document, or that cannot be opened.
    pub fn of(bytes: &[u8]) -> Result<Option<&'static Self>> {
        if bytes.starts_with(ZIP) {
            Self::of_zip(bytes).map(Some)
        } else if bytes.starts_with(COMPOUND) {
            Self::of_compound(bytes).map(Some)
        } else {
            Ok(None)
        }
    }

    fn of_zip(bytes: &[u8]) -> Result<&'static Self> {
        // The list of names comes last, and is not compressed.
        let tail = bytes.len().saturating_sub(66_000);
        let end = tail + memmem::rfind(&bytes[tail..], b"PK\x05\x06").ok_or_else(Failure::cut_off)?;
        let length = u32::from_le_bytes(field(bytes, end + 12).ok_or_else(Failure::cut_off)?) as usize;
        let lists = |name: &str| memmem::find(&bytes[end.saturating_sub(length)..end], name.as_bytes()).is_some();
        // OpenDocument's first entry is its MIME type, uncompressed.
        let states = |mime_type: &str| memmem::find(&bytes[..bytes.len().min(200)], mime_type.as_bytes()).is_some();
        if let Some(office) = OPEN_DOCUMENT.iter().find(|office| states(office.mime_type)) {
            return Ok(office);
        }
        if lists("ppt/presentation.xml") {
            Ok(&PPTX)
        } else if lists("word/document") {
            Ok(&DOCX)
        } else if lists("xl/workbook") || states("opendocument.spreadsheet") {
            Err(Failure::unknown(SPREADSHEET))
        } else if lists("Index/Document.iwa") {
            Err(Failure::unknown("from Keynote, Pages or Numbers; export it as a PDF"))
        } else {
            Err(Failure::unknown("a ZIP archive; unpack it and upload the files in it"))
        }
    }

    /// A document comes before those that are embedded in it, so the first name counts.
    fn of_compound(bytes: &[u8]) -> Result<&'static Self> {
        let position = |name: &str| {
            let name: Vec<u8> = name.encode_utf16().chain([0]).flat_map(u16::to_le_bytes).collect();
            // Entries of the directory are 128 bytes long and start with their name.
            memmem::find_iter(bytes, &name).find(|at| at % 128 == 0)
        };
        [
            ("EncryptedPackage", Err(locked())),
            ("PowerPoint Document", Ok(&PPT)),
            ("WordDocument", Ok(&DOC)),
            ("Workbook", Err(Failure::unknown(SPREADSHEET))),
        ]
        .into_iter()
        .filter_map(|(name, outcome)| Some((position(name)?, outcome)))
        .min_by_key(|(at, _)| *at)
        .map_or_else(|| Err(unreadable()), |(_, outcome)| outcome)
    }
}

/// Where LibreOffice is installed.
pub fn program() -> Result<PathBuf> {
    let remedy = "PowerPoint, Word and OpenDocument files need LibreOffice, which is not installed on the server; \
                  install it there, or export the file as a PDF and upload that";
    program::find(&["soffice", "libreoffice"], remedy)
}

pub fn to_pdf(job: Job, office: &Office) -> Result<PathBuf> {
    let program = program()?.canonicalize()?;
    // A profile of its own holds our settings, and keeps this run from being handed to one that is running already.
    let scratch = tempfile::tempdir_in(path::absolute(job.folder)?)?;
    let (home, profile) = (scratch.path(), scratch.path().join("profile"));
    fs::create_dir_all(profile.join("user"))?;
    fs::write(profile.join("user/registrymodifications.xcu"), include_str!("office.xcu"))?;
    fs::write(home.join("document"), job.bytes)?;
    let profile = Url::from_file_path(profile).map_err(|()| io::Error::from(io::ErrorKind::InvalidFilename))?;
    let mut command = Command::new(&program);
    // The server's environment holds its secrets, and a link in a document can name a variable.
    command.env_clear().envs(env::vars_os().filter(|(name, _)| name == "PATH" || name == "SYSTEMROOT"));
    command.envs([("HOME", home), ("TMPDIR", home)]).env("LC_ALL", "C.UTF-8");
    command.current_dir(home).arg(format!("-env:UserInstallation={profile}"));
    command.args(["--headless", "--norestore", "--nolockcheck", &format!("--infilter={}", office.filter)]);
    command.args(["--convert-to", "pdf", "document"]);
    let confined = || {
        // The program is `program/soffice` in its installation.
        let installation = program.parent().filter(|folder| folder.ends_with("program")).and_then(path::Path::parent);
        let log = tempfile::tempfile()?;
        sandbox::enter(home, installation.unwrap_or(&program))?;
        program::run_with_log(&mut command, log, "document", &mut |_| {})
    };
    thread::scope(|scope| scope.spawn(confined).join()).expect("running a program does not panic")?;
    // It ends as if all were well when it could not open the file.
    let playable = job.folder.join("playable.pdf");
    fs::rename(home.join("document.pdf"), &playable).map_err(|_| unreadable())?;
    Ok(playable)
}

fn locked() -> Failure {
    Failure::new(FailureKind::Damaged, "the document has a password; save it without one, or export it as a PDF")
}

fn unreadable() -> Failure {
    let message = "the document cannot be opened: it is damaged or has a password, or the server's LibreOffice \
                   lacks Impress or Writer; export it as a PDF and upload that";
    Failure::new(FailureKind::Damaged, message)
}
