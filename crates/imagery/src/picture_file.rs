//! A PNG, JPEG or WebP file, decoded when needed, so that a folder of them fits in memory.

use std::{
    collections::VecDeque,
    io::Read,
    sync::{Arc, Weak},
};

use geoloupe_core::Size;
use image::{RgbaImage, metadata::Orientation};
use parking_lot::Mutex;

use crate::{
    ImageryError,
    picture::{self, BLOCK_SIZE},
    placing::camera::Camera,
    pyramid::Layer,
    stamp::StampedFile,
};

/// Of all the pictures that are held decoded. The latest is held whatever its size.
const HELD_BYTES: usize = 400 << 20;

static HELD: Mutex<VecDeque<Arc<RgbaImage>>> = Mutex::new(VecDeque::new());

pub(crate) struct PictureFile {
    file: StampedFile,
    name: String,
    size: Size,
    turn: Orientation,
    /// Alive for as long as [`HELD`] keeps it.
    decoded: Mutex<Weak<RgbaImage>>,
}

impl PictureFile {
    /// Checks it, and decodes no pixels.
    pub(crate) fn open(file: StampedFile, name: &str) -> Result<(Self, Camera), ImageryError> {
        let bytes = read(&file, name)?;
        let (size, turn) = picture::measure(name, &bytes)?;
        let picture = Self { file, name: name.to_owned(), size, turn, decoded: Mutex::default() };
        Ok((picture, picture::camera(&bytes)))
    }

    /// Sidecars describe the pixels as they are stored, whatever the EXIF says.
    pub(crate) fn upright(&self, stored: [f64; 6]) -> [f64; 6] {
        picture::upright_transform(stored, self.size, self.turn)
    }

    fn image(&self) -> Result<Arc<RgbaImage>, ImageryError> {
        let mut decoded = self.decoded.lock();
        if let Some(image) = decoded.upgrade() {
            return Ok(image);
        }
        let image = Arc::new(picture::decode_picture(&self.name, &read(&self.file, &self.name)?)?);
        if image.size() != self.size {
            let cause = "it changed while it was open".to_owned();
            return Err(ImageryError::Damaged { name: self.name.clone(), cause });
        }
        *decoded = Arc::downgrade(&image);
        let mut held = HELD.lock();
        // One that no open file points to any more can go at once.
        held.retain(|other| Arc::weak_count(other) > 0);
        held.push_front(image.clone());
        while held.len() > 1 && held.iter().map(|image| image.len()).sum::<usize>() > HELD_BYTES {
            held.pop_back();
        }
        Ok(image)
    }
}

fn read(file: &StampedFile, name: &str) -> Result<Vec<u8>, ImageryError> {
    let mut bytes = Vec::new();
    let read = file.open().and_then(|mut file| file.read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|cause| ImageryError::Open { name: name.to_owned(), cause })
}

impl Layer for PictureFile {
    fn size(&self) -> Size {
        self.size
    }

    fn block_size(&self) -> Size {
        BLOCK_SIZE
    }

    fn decode(&self, column: u32, row: u32) -> Result<RgbaImage, ImageryError> {
        self.image()?.decode(column, row)
    }
}
