//! Why a file cannot be taken in, in words for the person who brought it.

use std::{fmt::Display, io};

use serde::{Deserialize, Serialize};

use crate::{pdf::PdfError, picture::PictureError};

/// Why a file cannot be taken in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    /// The kind of cause.
    pub kind: FailureKind,
    /// The cause and its remedy, in plain words. It names no path.
    pub message: String,
}

/// The kinds of [`Failure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    /// Not a format that is read.
    UnknownFormat,
    /// Past a limit.
    TooLarge,
    /// Cut off, corrupt or locked.
    Damaged,
    /// The program that reads the format is not installed.
    MissingProgram,
    /// The server is at fault and not the file, as with a full disk.
    Server,
}

impl Failure {
    pub(super) fn new(kind: FailureKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    /// `what` completes "the file is …".
    pub(super) fn unknown(what: &str) -> Self {
        Self::new(FailureKind::UnknownFormat, format!("the file is {what}"))
    }

    pub(super) fn cut_off() -> Self {
        Self::new(FailureKind::Damaged, "the file is cut off before its end; copy or download it again")
    }

    /// `what` is a noun, such as "video".
    pub(super) fn corrupt(what: &str) -> Self {
        Self::new(FailureKind::Damaged, format!("the {what} is damaged and cannot be read; save or export it again"))
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        // Only the kind is told, since some errors carry a path.
        let cause = match error.kind() {
            io::ErrorKind::StorageFull => "its disk is full".into(),
            kind => kind.to_string(),
        };
        Self::new(FailureKind::Server, format!("the server could not convert the file ({cause}); try again later"))
    }
}

impl From<PdfError> for Failure {
    fn from(error: PdfError) -> Self {
        Self::new(FailureKind::Damaged, error)
    }
}

impl From<PictureError> for Failure {
    fn from(error: PictureError) -> Self {
        match error {
            PictureError::UnknownFormat => Self::unknown(
                "not a picture, video, sound, document, font or captions in a format that can be read; \
                 export it as JPEG, PNG, MP4, MP3 or PDF",
            ),
            PictureError::TooLarge { .. } => Self::new(FailureKind::TooLarge, format!("{error}; export it smaller")),
            PictureError::Damaged(_) => Self::new(FailureKind::Damaged, error),
        }
    }
}
