//! Telling whether imagery is still the same, or the same on another machine.

use std::{fs::File, io, path::PathBuf, time::SystemTime};

use parking_lot::Mutex;
use sha2::{Digest, Sha256};

/// A hash of these parts, in hexadecimal.
pub fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.as_ref().len() as u64).to_le_bytes());
        hash.update(part);
    }
    format!("{:x}", hash.finalize())
}

/// A file's length and time of change.
type Stamp = (u64, SystemTime);

/// Where an image's bytes are.
pub(crate) enum Content {
    /// With its last digest, which holds until the file changes.
    File(PathBuf, Mutex<Option<(Stamp, String)>>),
    Remote {
        digest: String,
        length: u64,
    },
    Memory {
        digest: String,
    },
}

impl Content {
    pub(crate) fn file(path: PathBuf) -> Self {
        Self::File(path, Mutex::default())
    }

    /// Blocks while a file is read through.
    pub(crate) fn digest(&self) -> io::Result<String> {
        let (path, last) = match self {
            Self::File(path, last) => (path, last),
            Self::Remote { digest, .. } | Self::Memory { digest } => return Ok(digest.clone()),
        };
        let mut last = last.lock();
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        let stamp = (metadata.len(), metadata.modified()?);
        if let Some((_, digest)) = last.as_ref().filter(|(then, _)| *then == stamp) {
            return Ok(digest.clone());
        }
        let mut hash = Sha256::new();
        io::copy(&mut io::BufReader::with_capacity(1 << 20, &mut file), &mut hash)?;
        Ok(last.insert((stamp, format!("{:x}", hash.finalize()))).1.clone())
    }
}
