//! Something that is going wrong, with the kind that the server diagnoses by.

use std::io::{self, ErrorKind};

use placard_program::checkin::Trouble;

use crate::store::Mismatch;

/// One thing that is going wrong.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// What it concerns.
    pub kind: Trouble,
    /// In plain words.
    pub message: String,
    /// Whether it keeps something off the screen.
    pub withholds: bool,
}

impl Fault {
    /// One that keeps something off the screen.
    pub fn new(kind: Trouble, message: String) -> Self {
        Self { kind, message, withholds: true }
    }

    /// What failed and why. It is of the `usual` kind, unless its cause is a full disk or a damaged file.
    pub fn caused(usual: Trouble, what: &str, cause: impl Into<anyhow::Error>) -> Self {
        let cause = cause.into();
        let kind = match cause.downcast_ref::<io::Error>().map(|error| (error.kind(), error.get_ref())) {
            Some((ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge, _)) => Trouble::DiskFull,
            Some((_, Some(inner))) if inner.is::<Mismatch>() => Trouble::DamagedFile,
            _ => usual,
        };
        Self::new(kind, format!("{what}: {cause:#}"))
    }

    /// The same, for one that leaves the picture as it should be.
    pub fn unseen(self) -> Self {
        Self { withholds: false, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_disk_and_a_damaged_file_are_told_from_other_failures() {
        let causes = [ErrorKind::StorageFull.into(), io::Error::other(Mismatch), ErrorKind::TimedOut.into()];
        let kinds = causes.map(|cause| Fault::caused(Trouble::Download, "It cannot be fetched", cause).kind);
        assert_eq!(kinds, [Trouble::DiskFull, Trouble::DamagedFile, Trouble::Download]);
    }
}
