//! Noticing that a file has changed since it was opened.

use std::{
    fs::{File, Metadata},
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

/// What tells one version of a file from the next, without reading it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    /// A file that is moved into place may bring an old time of change with it.
    created: Option<SystemTime>,
}

impl From<Metadata> for Stamp {
    fn from(metadata: Metadata) -> Self {
        Self {
            length: metadata.len(),
            modified: metadata.modified().ok(),
            created: metadata.created().ok(),
        }
    }
}

/// A path, and what was there when it was noted: a file, or none.
#[derive(Clone)]
pub(crate) struct StampedFile {
    path: PathBuf,
    stamp: Option<Stamp>,
}

impl StampedFile {
    pub(crate) fn at(path: &Path) -> Self {
        Self { path: path.to_owned(), stamp: path.metadata().ok().map(Stamp::from) }
    }

    pub(crate) fn is_unchanged(&self) -> bool {
        Self::at(&self.path).stamp == self.stamp
    }

    /// Fails if it has changed, since new bytes must not be read by an old header.
    pub(crate) fn open(&self) -> io::Result<File> {
        let file = File::open(&self.path)?;
        if Some(Stamp::from(file.metadata()?)) == self.stamp {
            Ok(file)
        } else {
            Err(changed_while_open())
        }
    }
}

pub(crate) fn changed_while_open() -> io::Error {
    io::Error::other("it was replaced while it was being read. Search again")
}
