//! Telling whether imagery is still the same, or the same on another machine.

use std::{io, path::Path, sync::Arc};

use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use crate::{sidecar, stamp::StampedFile, tiff::RemoteFile};

/// A hash of these parts, in hexadecimal.
pub fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.as_ref().len() as u64).to_le_bytes());
        hash.update(part);
    }
    format!("{:x}", hash.finalize())
}

/// Where an image's bytes are.
pub(crate) enum Content {
    File {
        image: StampedFile,
        sidecars: Vec<StampedFile>,
        /// Worked out when it is first needed.
        digest: Mutex<Option<String>>,
    },
    Remote {
        file: Arc<RemoteFile>,
        digest: String,
        length: u64,
    },
    Memory {
        digest: String,
    },
}

impl Content {
    /// Call it before the file is read, so that a change in between is noticed.
    pub(crate) fn file(image: StampedFile, path: &Path) -> Self {
        let sidecars = sidecar::paths(path).iter().map(|path| StampedFile::at(path)).collect();
        Self::File { image, sidecars, digest: Mutex::default() }
    }

    /// Blocks while a file is read through.
    pub(crate) fn digest(&self) -> io::Result<String> {
        let (image, digest) = match self {
            Self::File { image, digest, .. } => (image, digest),
            Self::Remote { digest, .. } | Self::Memory { digest } => return Ok(digest.clone()),
        };
        let mut digest = digest.lock();
        let file = image.open()?;
        if let Some(digest) = &*digest {
            return Ok(digest.clone());
        }
        let mut hash = Sha256::new();
        io::copy(&mut io::BufReader::with_capacity(1 << 20, file), &mut hash)?;
        Ok(digest.insert(format!("{:x}", hash.finalize())).clone())
    }

    pub(crate) async fn is_unchanged(&self) -> bool {
        match self {
            Self::File { image, sidecars, .. } => {
                image.is_unchanged() && sidecars.iter().all(StampedFile::is_unchanged)
            }
            Self::Remote { file, digest, .. } => file.still_has(digest).await,
            Self::Memory { .. } => true,
        }
    }
}
