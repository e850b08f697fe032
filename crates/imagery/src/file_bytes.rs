//! Ranges of a file, here or on a web server.

use std::{
    io::{self, Read, Seek, SeekFrom},
    num::NonZeroUsize,
    sync::Arc,
    time::Duration,
};

use geoloupe_net::NetError;
use lru::LruCache;
use parking_lot::Mutex;
use tokio::runtime::Handle;

use crate::{
    digest,
    fingerprint::Content,
    signed_address::SignedAddress,
    stamp::{StampedFile, changed_while_open},
};

const RANGE_BYTES: u64 = 128 << 10;
const RANGES_KEPT: NonZeroUsize = NonZeroUsize::MIN.saturating_add(255);
/// How long to wait to learn whether a remote file has changed.
const RECHECK_TIME: Duration = Duration::from_secs(2);

pub(crate) trait Bytes: Send + Sync {
    fn length(&self) -> u64;

    /// Reads some bytes from `offset`; none at the end. Blocks.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;

    /// Fails if the file ends sooner.
    fn read_exactly(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let cut_short = || io::Error::other("it ends before its table of contents does");
        if offset.saturating_add(length as u64) > self.length() {
            return Err(cut_short());
        }
        let mut bytes = vec![0; length];
        let mut filled = 0;
        while filled < length {
            match self.read_at(offset + filled as u64, &mut bytes[filled..])? {
                0 => return Err(cut_short()),
                count => filled += count,
            }
        }
        Ok(bytes)
    }
}

impl Bytes for Vec<u8> {
    fn length(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.get(offset as usize..).unwrap_or_default().read(buffer)
    }
}

/// Opened for each read, so that a mosaic of thousands of files holds no handles.
pub(crate) struct LocalFile {
    pub(crate) file: StampedFile,
    pub(crate) length: u64,
}

impl Bytes for LocalFile {
    fn length(&self) -> u64 {
        self.length
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.open()?;
        file.seek(SeekFrom::Start(offset))?;
        file.read(buffer)
    }
}

pub(crate) struct RemoteFile {
    address: SignedAddress,
    length: u64,
    runtime: Handle,
    /// By their first offset.
    ranges: Mutex<LruCache<u64, bytes::Bytes>>,
    failure: Mutex<Option<NetError>>,
}

impl RemoteFile {
    pub(crate) async fn open(address: SignedAddress) -> Result<Self, NetError> {
        let (first, length) = address.get_range(0..RANGE_BYTES).await?;
        let mut ranges = LruCache::new(RANGES_KEPT);
        ranges.put(0, first);
        let runtime = Handle::current();
        let failure = Mutex::default();
        Ok(Self { address, length, runtime, ranges: Mutex::new(ranges), failure })
    }

    /// Why the latest read that failed did.
    pub(crate) fn take_failure(&self) -> Option<NetError> {
        self.failure.lock().take()
    }

    pub(crate) fn content(self: &Arc<Self>) -> Content {
        let digest = self.digest(self.length, &self.range(0).unwrap_or_default());
        Content::Remote { file: self.clone(), digest, length: self.length }
    }

    /// Whether the server's file still has this digest. One that does not answer is taken to.
    pub(crate) async fn still_has(&self, digest: &str) -> bool {
        let start = self.address.get_range(0..RANGE_BYTES);
        let Ok(Ok((header, length))) = tokio::time::timeout(RECHECK_TIME, start).await else {
            return true;
        };
        self.digest(length, &header) == digest
    }

    /// The header lists where every block lies, so other pixels all but surely change it.
    fn digest(&self, length: u64, header: &[u8]) -> String {
        digest([self.address.path().as_bytes(), &length.to_le_bytes(), header])
    }

    fn range(&self, start: u64) -> io::Result<bytes::Bytes> {
        if let Some(range) = self.ranges.lock().get(&start) {
            return Ok(range.clone());
        }
        let wanted = start..self.length.min(start + RANGE_BYTES);
        let fetched = self.runtime.block_on(self.address.get_range(wanted));
        let (range, length) = fetched.map_err(|error| {
            *self.failure.lock() = Some(error.clone());
            io::Error::other(error)
        })?;
        if length != self.length {
            return Err(changed_while_open());
        }
        self.ranges.lock().put(start, range.clone());
        Ok(range)
    }
}

impl Bytes for RemoteFile {
    fn length(&self) -> u64 {
        self.length
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        if offset >= self.length {
            return Ok(0);
        }
        let range = self.range(offset - offset % RANGE_BYTES)?;
        range.get((offset % RANGE_BYTES) as usize..).unwrap_or_default().read(buffer)
    }
}
