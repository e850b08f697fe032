//! Finding a file's image directories, and showing the decoder one of them as plain samples.
//!
//! The decoder refuses palettes and masks, and drops a fourth band that is not alpha. So it is
//! given a view whose header points at the wanted directory, and whose colour model is "grey".

use std::{
    io::{self, Read, Seek, SeekFrom},
    sync::Arc,
};

use crate::{ImageryError, file_bytes::Bytes};

const SUBFILE_TYPE_TAG: u64 = 254;
const COMPRESSION_TAG: u64 = 259;
const PHOTOMETRIC_TAG: u64 = 262;
const PLANAR_TAG: u64 = 284;
const PREDICTOR_TAG: u64 = 317;
/// The compressions that use a predictor: LZW, Deflate, LZMA and Zstandard.
const PREDICTED: [u64; 5] = [5, 8, 32946, 34925, 50000];
const BLACK_IS_ZERO: u64 = 1;
const MAX_DIRECTORIES: usize = 48;

#[derive(Clone)]
pub(super) struct Directory {
    /// The colour model that the file really gives.
    pub(super) photometric: u64,
    /// The `NewSubfileType` tag.
    pub(super) kind: u64,
    /// Offsets, and the bytes to show there.
    patches: Vec<(u64, Vec<u8>)>,
}

pub(super) fn list(file: &dyn Bytes, name: &str) -> Result<Vec<Directory>, ImageryError> {
    let damaged = |error: io::Error| ImageryError::Damaged {
        name: name.to_owned(),
        cause: error.to_string(),
    };
    let (big_endian, big) = match file.read_exactly(0, 4).as_deref() {
        Ok(b"II*\0") => (false, false),
        Ok(b"II+\0") => (false, true),
        Ok(b"MM\0*") => (true, false),
        Ok(b"MM\0+") => (true, true),
        _ => return Err(ImageryError::UnknownFormat { name: name.to_owned() }),
    };
    let layout =
        Layout { big_endian, pointer: if big { 8 } else { 4 }, count: if big { 8 } else { 2 } };
    layout.walk(file).map_err(damaged)
}

/// The byte order, and the widths of offsets and of a directory's count of entries.
struct Layout {
    big_endian: bool,
    pointer: usize,
    count: usize,
}

impl Layout {
    fn walk(&self, file: &dyn Bytes) -> io::Result<Vec<Directory>> {
        // The header's pointer lies at an offset equal to its own width.
        let first_pointer = self.pointer as u64;
        let entry_bytes = 4 + 2 * self.pointer;
        let mut directories = Vec::new();
        let mut visited = vec![0];
        let mut offset = self.number(&file.read_exactly(first_pointer, self.pointer)?);
        while !visited.contains(&offset) && directories.len() < MAX_DIRECTORIES {
            visited.push(offset);
            let count =
                self.number(&file.read_exactly(offset, self.count)?).min(u16::MAX.into()) as usize;
            let start = offset + self.count as u64;
            let table = file.read_exactly(start, count * entry_bytes + self.pointer)?;
            let (entries, next) = table.split_at(count * entry_bytes);
            // A tag's offset in the file, and its value if it has one that is short or long.
            let tag = |tag: u64| {
                let mut entries = entries.chunks(entry_bytes).enumerate();
                let (index, entry) = entries.find(|(_, entry)| self.number(&entry[..2]) == tag)?;
                let width = if self.number(&entry[2..4]) == 3 { 2 } else { 4 };
                let at = start + (index * entry_bytes + 4 + self.pointer) as u64;
                Some((at, width, self.number(&entry[4 + self.pointer..][..width])))
            };
            let value = |name: u64, usual: u64| tag(name).map_or(usual, |(.., value)| value);
            // Some writers leave nonsense in tags that mean nothing for their file.
            let stray = [
                Some(PHOTOMETRIC_TAG),
                (!PREDICTED.contains(&value(COMPRESSION_TAG, 1))).then_some(PREDICTOR_TAG),
                (value(PREDICTOR_TAG, 1) == 0).then_some(PREDICTOR_TAG),
                (value(PLANAR_TAG, 1) != 2).then_some(PLANAR_TAG),
            ];
            let reset = stray.into_iter().flatten().filter_map(&tag);
            let reset = reset.map(|(at, width, _)| (at, self.bytes(1, width)));
            directories.push(Directory {
                photometric: value(PHOTOMETRIC_TAG, BLACK_IS_ZERO),
                kind: value(SUBFILE_TYPE_TAG, 0),
                patches: reset.chain([(first_pointer, self.bytes(offset, self.pointer))]).collect(),
            });
            offset = self.number(next);
        }
        Ok(directories)
    }

    fn number(&self, bytes: &[u8]) -> u64 {
        let push = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        if self.big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rfold(0, push) }
    }

    fn bytes(&self, number: u64, width: usize) -> Vec<u8> {
        if self.big_endian {
            number.to_be_bytes()[8 - width..].to_vec()
        } else {
            number.to_le_bytes()[..width].to_vec()
        }
    }
}

/// The file as the decoder sees it.
pub(super) struct View {
    file: Arc<dyn Bytes>,
    directory: Directory,
    position: u64,
}

impl View {
    pub(super) fn new(file: Arc<dyn Bytes>, directory: Directory) -> Self {
        Self { file, directory, position: 0 }
    }
}

impl Read for View {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read_at(self.position, buffer)?;
        for (start, patch) in &self.directory.patches {
            for (offset, byte) in (*start..).zip(patch) {
                if (self.position..self.position + count as u64).contains(&offset) {
                    buffer[(offset - self.position) as usize] = *byte;
                }
            }
        }
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for View {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(offset) => offset,
            SeekFrom::Current(by) => self.position.saturating_add_signed(by),
            SeekFrom::End(by) => self.file.length().saturating_add_signed(by),
        };
        Ok(self.position)
    }
}
