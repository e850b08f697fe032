use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
    time::{Duration, SystemTime},
};

use parking_lot::Mutex;
use sha2::{Digest, Sha256};

/// A folder of answers that stays under a size limit by dropping the oldest.
///
/// Files are named by a hash of the key, so tokens in URLs do not reach the disk.
#[derive(Debug)]
pub struct DiskCache {
    folder: PathBuf,
    limit_bytes: u64,
    /// Counted at the first write, so that start-up does not wait for it.
    used_bytes: Mutex<Option<u64>>,
}

impl DiskCache {
    /// A cache in `folder`, which is made when first needed.
    pub fn new(folder: PathBuf, limit_bytes: u64) -> Self {
        Self { folder, limit_bytes, used_bytes: Mutex::new(None) }
    }

    /// What was stored under `key`, unless that is older than `max_age`.
    pub fn get(&self, key: &str, max_age: Duration) -> Option<Vec<u8>> {
        let path = self.path(key);
        let age = fs::metadata(&path).ok()?.modified().ok()?.elapsed().unwrap_or_default();
        if age <= max_age { fs::read(path).ok() } else { None }
    }

    /// Stores `bytes`. A cache that cannot be written only makes things slower.
    pub fn put(&self, key: &str, bytes: &[u8]) {
        if let Err(error) = self.try_put(key, bytes) {
            tracing::debug!(%error, "cannot write to the cache");
        }
    }

    fn try_put(&self, key: &str, bytes: &[u8]) -> io::Result<()> {
        let mut used = self.used_bytes.lock();
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(bytes)?;
        file.persist(self.path(key))?;
        *used = match used.map(|before| before + bytes.len() as u64) {
            Some(now) if now <= self.limit_bytes => Some(now),
            _ => Some(self.trim()?),
        };
        Ok(())
    }

    /// Drops the oldest files, leaving room so that the next write need not trim again.
    fn trim(&self) -> io::Result<u64> {
        let mut files: Vec<(SystemTime, u64, PathBuf)> = fs::read_dir(&self.folder)?
            .filter_map(|entry| {
                let entry = entry.ok()?;
                let metadata = entry.metadata().ok()?;
                Some((metadata.modified().ok()?, metadata.len(), entry.path()))
            })
            .collect();
        files.sort();
        let mut used: u64 = files.iter().map(|(_, bytes, _)| bytes).sum();
        for (_, bytes, path) in files {
            if used > self.limit_bytes / 10 * 9 && fs::remove_file(path).is_ok() {
                used -= bytes;
            }
        }
        Ok(used)
    }

    fn path(&self, key: &str) -> PathBuf {
        self.folder.join(format!("{:x}", Sha256::digest(key)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stays_under_its_limit() {
        let folder = tempfile::tempdir().unwrap();
        let cache = DiskCache::new(folder.path().to_owned(), 1000);
        let keys: Vec<_> = (0..30).map(|number| format!("tile {number}")).collect();
        for key in &keys {
            cache.put(key, &[7; 100]);
        }
        let kept: Vec<_> = keys.iter().filter_map(|key| cache.get(key, Duration::MAX)).collect();
        assert!((9..=10).contains(&kept.len()), "{} kept", kept.len());
        assert!(kept.iter().all(|bytes| bytes == &[7; 100]));
    }
}
