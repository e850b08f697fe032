//! Telling whether imagery is still the same, or the same on another machine.

use std::{io, sync::Arc};

use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use crate::{file_bytes::RemoteFile, stamp::StampedFile};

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
        /// The files that make its pixels.
        images: Vec<StampedFile>,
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
    /// Blocks while the files are read through.
    pub(crate) fn digest(&self) -> io::Result<String> {
        let (images, digest) = match self {
            Self::File { images, digest, .. } => (images, digest),
            Self::Remote { digest, .. } | Self::Memory { digest } => return Ok(digest.clone()),
        };
        let mut digest = digest.lock();
        images.iter().try_for_each(|image| image.open().map(drop))?;
        if let Some(digest) = &*digest {
            return Ok(digest.clone());
        }
        let mut hash = Sha256::new();
        for image in images {
            io::copy(&mut io::BufReader::with_capacity(1 << 20, image.open()?), &mut hash)?;
        }
        Ok(digest.insert(format!("{:x}", hash.finalize())).clone())
    }

    pub(crate) async fn is_unchanged(&self) -> bool {
        match self {
            Self::File { images, sidecars, .. } => {
                images.iter().chain(sidecars).all(StampedFile::is_unchanged)
            }
            Self::Remote { file, digest, .. } => file.still_has(digest).await,
            Self::Memory { .. } => true,
        }
    }
}
