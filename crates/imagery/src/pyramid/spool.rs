//! Decoded pixels, kept in a temporary file.

use std::{
    collections::HashSet,
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
};

use geoloupe_core::Size;
use image::RgbaImage;
use parking_lot::Mutex;

use super::Layer;
use crate::ImageryError;

const BLOCK_SIDE: u32 = 256;

pub(super) struct Spool {
    size: Size,
    /// Raw RGBA rows.
    file: Mutex<File>,
}

impl Spool {
    pub(super) fn new(size: Size) -> Result<Self, ImageryError> {
        Ok(Self { size, file: Mutex::new(tempfile::tempfile().map_err(no_room)?) })
    }

    /// Writes pixels from this one on, running over into the next rows.
    pub(super) fn write(&self, x: u32, y: u32, bytes: &[u8]) -> Result<(), ImageryError> {
        self.at(x, y, |file| file.write_all(bytes))
    }

    fn at(
        &self,
        x: u32,
        y: u32,
        act: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> Result<(), ImageryError> {
        let mut file = self.file.lock();
        let offset = (u64::from(y) * u64::from(self.size.width) + u64::from(x)) * 4;
        file.seek(SeekFrom::Start(offset)).and_then(|_| act(&mut file)).map_err(no_room)
    }
}

#[expect(clippy::needless_pass_by_value, reason = "given to map_err")]
fn no_room(error: io::Error) -> ImageryError {
    ImageryError::processing(format!("cannot keep pixels in the temporary folder: {error}"))
}

impl Layer for Spool {
    fn size(&self) -> Size {
        self.size
    }

    fn block_size(&self) -> Size {
        (BLOCK_SIDE, BLOCK_SIDE).into()
    }

    fn decode(&self, column: u32, row: u32) -> Result<RgbaImage, ImageryError> {
        let left = column * BLOCK_SIDE;
        let top = row * BLOCK_SIDE;
        let width = BLOCK_SIDE.min(self.size.width - left);
        let mut image = RgbaImage::new(width, BLOCK_SIDE.min(self.size.height - top));
        for (y, line) in (top..).zip(image.chunks_exact_mut(width as usize * 4)) {
            self.at(left, y, |file| file.read_exact(line))?;
        }
        Ok(image)
    }
}

/// A layer whose blocks are too large to cache. Each is decoded once, and then read in small ones.
pub(crate) struct Spooled<L> {
    layer: L,
    /// Made when it is first needed, with the blocks that it holds so far.
    spool: Mutex<Option<(Spool, HashSet<[u32; 2]>)>>,
}

impl<L: Layer> Spooled<L> {
    pub(crate) fn new(layer: L) -> Self {
        Self { layer, spool: Mutex::default() }
    }
}

impl<L: Layer> Layer for Spooled<L> {
    fn size(&self) -> Size {
        self.layer.size()
    }

    fn block_size(&self) -> Size {
        (BLOCK_SIDE, BLOCK_SIDE).into()
    }

    fn decode(&self, column: u32, row: u32) -> Result<RgbaImage, ImageryError> {
        let (size, block) = (self.layer.size(), self.layer.block_size());
        let under = |index: u32, whole: u32, side: u32| {
            index * BLOCK_SIDE / side..whole.min((index + 1) * BLOCK_SIDE).div_ceil(side)
        };
        let mut slot = self.spool.lock();
        let (spool, held) = match &mut *slot {
            Some(made) => made,
            None => slot.insert((Spool::new(size)?, HashSet::new())),
        };
        for y in under(row, size.height, block.height) {
            for x in under(column, size.width, block.width) {
                if held.contains(&[x, y]) {
                    continue;
                }
                let image = self.layer.decode(x, y)?;
                let lines = image.chunks_exact(image.width() as usize * 4);
                for (top, line) in (y * block.height..).zip(lines) {
                    spool.write(x * block.width, top, line)?;
                }
                held.insert([x, y]);
            }
        }
        spool.decode(column, row)
    }
}
