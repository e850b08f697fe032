//! All of the TIFF reader's I/O: ranges of a file, here or on a web server.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    num::NonZeroUsize,
    path::PathBuf,
};

use geoloupe_net::{Net, NetError};
use lru::LruCache;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use url::Url;

use crate::{digest, fingerprint::Content};

const RANGE_BYTES: u64 = 128 << 10;
const RANGES_KEPT: NonZeroUsize = NonZeroUsize::MIN.saturating_add(255);

pub(crate) trait Bytes: Send + Sync {
    fn length(&self) -> u64;

    /// Reads some bytes from `offset`; none at the end. Blocks.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;
}

/// Opened for each read, so that a mosaic of thousands of files holds no handles.
pub(crate) struct LocalFile {
    pub(crate) path: PathBuf,
    pub(crate) length: u64,
}

impl Bytes for LocalFile {
    fn length(&self) -> u64 {
        self.length
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(offset))?;
        file.read(buffer)
    }
}

pub(crate) struct RemoteFile {
    net: Net,
    url: Url,
    length: u64,
    runtime: Handle,
    /// By their first offset.
    ranges: Mutex<LruCache<u64, bytes::Bytes>>,
    failure: Mutex<Option<NetError>>,
}

impl RemoteFile {
    pub(crate) async fn open(net: Net, url: Url) -> Result<Self, NetError> {
        let (first, length) = net.get_range(&url, 0..RANGE_BYTES).await?;
        let mut ranges = LruCache::new(RANGES_KEPT);
        ranges.put(0, first);
        let (runtime, failure) = (Handle::current(), Mutex::default());
        Ok(Self { net, url, length, runtime, ranges: Mutex::new(ranges), failure })
    }

    /// Why the latest read that failed did.
    pub(crate) fn take_failure(&self) -> Option<NetError> {
        self.failure.lock().take()
    }

    /// The header lists where every block lies, so other pixels all but surely change it.
    pub(crate) fn content(&self) -> Content {
        let header = self.range(0).unwrap_or_default();
        let digest = digest([self.url.path().as_bytes(), &self.length.to_le_bytes(), &header]);
        Content::Remote { digest, length: self.length }
    }

    fn range(&self, start: u64) -> Result<bytes::Bytes, NetError> {
        if let Some(range) = self.ranges.lock().get(&start) {
            return Ok(range.clone());
        }
        let wanted = start..self.length.min(start + RANGE_BYTES);
        let (range, _) = self.runtime.block_on(self.net.get_range(&self.url, wanted))?;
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
        let range = self.range(offset - offset % RANGE_BYTES).map_err(|error| {
            *self.failure.lock() = Some(error.clone());
            io::Error::other(error)
        })?;
        range.get((offset % RANGE_BYTES) as usize..).unwrap_or_default().read(buffer)
    }
}
