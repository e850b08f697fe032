//! One image of a TIFF file, as raw samples.

use std::{io::BufReader, sync::Arc};

use geoloupe_core::Size;
use geoloupe_net::NetError;
use parking_lot::Mutex;
use tiff::{
    TiffError, TiffResult,
    decoder::{ChunkType, Decoder, DecodingResult, ifd::Value},
    tags::Tag,
};

use super::directory::{Directory, View};
use crate::{ImageryError, colour::Samples, file_bytes::Bytes};

/// A block is decoded whole, so this bounds the memory of a read.
const MAX_BLOCK_PIXELS: u64 = 40_000_000;
const MAX_SIDE: u32 = 2_000_000;
/// Of a file with a plane for each band, later bands are not read.
const MAX_PLANES: usize = 8;

type Reader = Decoder<BufReader<View>>;

pub(super) struct Page {
    pub(super) size: Size,
    pub(super) block: Size,
    /// Samples to a pixel, as [`Self::read`] gives them.
    pub(super) bands: usize,
    pub(super) bits: u32,
    pub(super) directory: Directory,
    pub(super) name: String,
    is_planar: bool,
    chunk_bytes: Vec<u64>,
    file: Arc<dyn Bytes>,
    /// Idle ones, so that threads decode side by side.
    readers: Mutex<Vec<Reader>>,
}

impl Page {
    pub(super) fn open(
        file: Arc<dyn Bytes>,
        directory: Directory,
        name: &str,
    ) -> Result<Self, ImageryError> {
        let (page, end) =
            Self::parse(file, directory, name).map_err(|error| explain(name, &error))?;
        let name = name.to_owned();
        let Size { width, height } = page.block;
        if end > page.file.length() {
            let cause = format!("it should have {end} bytes, and has {}", page.file.length());
            return Err(ImageryError::Damaged { name, cause });
        }
        if page.size.width.max(page.size.height) > MAX_SIDE {
            let cause = format!("it claims a side of more than {MAX_SIDE} pixels");
            return Err(ImageryError::Damaged { name, cause });
        }
        let cause = if u64::from(width) * u64::from(height) > MAX_BLOCK_PIXELS {
            format!(
                "it is stored in blocks of {width}×{height} pixels, too large to read by window"
            )
        } else if ![1, 2, 4, 8, 16, 32, 64].contains(&page.bits) {
            format!("its samples are packed in {} bits", page.bits)
        } else {
            return Ok(page);
        };
        Err(ImageryError::NeedsConverting { name, cause })
    }

    /// Also gives the offset at which the page's data ends.
    fn parse(file: Arc<dyn Bytes>, directory: Directory, name: &str) -> TiffResult<(Self, u64)> {
        let mut reader = reader(&file, &directory)?;
        let mut first = |tag, default| -> TiffResult<u32> {
            Ok(reader
                .find_tag_unsigned_vec(tag)?
                .and_then(|values| values.first().copied())
                .unwrap_or(default))
        };
        let bands = first(Tag::SamplesPerPixel, 1)? as usize;
        let bits = first(Tag::BitsPerSample, 1)?;
        let is_planar = first(Tag::PlanarConfiguration, 1)? == 2;
        let (offsets, counts) = match reader.get_chunk_type() {
            ChunkType::Strip => (Tag::StripOffsets, Tag::StripByteCounts),
            ChunkType::Tile => (Tag::TileOffsets, Tag::TileByteCounts),
        };
        let offsets = reader.get_tag_u64_vec(offsets)?;
        let chunk_bytes = reader.get_tag_u64_vec(counts)?;
        let end = offsets
            .iter()
            .zip(&chunk_bytes)
            .map(|(start, bytes)| start.saturating_add(*bytes))
            .max();
        let size = Size::from(reader.dimensions()?);
        let block = Size::from(reader.chunk_dimensions());
        let page = Self {
            size,
            block: (block.width.max(1), block.height.clamp(1, size.height.max(1))).into(),
            bands: if is_planar { bands.min(MAX_PLANES) } else { bands },
            bits,
            directory,
            name: name.to_owned(),
            is_planar,
            chunk_bytes,
            file,
            readers: Mutex::new(vec![reader]),
        };
        Ok((page, end.unwrap_or(0)))
    }

    pub(super) fn tag(&self, tag: Tag) -> Option<Value> {
        self.with_reader(|reader| reader.find_tag(tag)).ok()?
    }

    pub(super) fn text(&self, tag: Tag) -> Option<String> {
        Some(self.tag(tag)?.into_string().ok()?.trim().to_owned())
    }

    pub(super) fn integers(&self, tag: Tag) -> Vec<u32> {
        self.tag(tag).and_then(|value| value.into_u32_vec().ok()).unwrap_or_default()
    }

    pub(super) fn floats(&self, tag: Tag) -> Vec<f64> {
        self.tag(tag).and_then(|value| value.into_f64_vec().ok()).unwrap_or_default()
    }

    /// Old-style JPEG, which thumbnails still use, cannot.
    pub(super) fn can_be_decoded(&self) -> bool {
        self.integers(Tag::Compression) != [6]
    }

    /// Blocks across and down.
    fn blocks(&self) -> (u32, u32) {
        (self.size.width.div_ceil(self.block.width), self.size.height.div_ceil(self.block.height))
    }

    /// The columns and rows of the blocks that a sparse file does not leave out.
    pub(super) fn stored_blocks(&self) -> Vec<(u32, u32)> {
        let (across, down) = self.blocks();
        let of_first_plane = (0..across.saturating_mul(down)).zip(&self.chunk_bytes);
        let stored = of_first_plane.filter(|(_, bytes)| **bytes > 0);
        stored.map(|(index, _)| (index % across, index / across)).collect()
    }

    pub(super) fn size_of(&self, column: u32, row: u32) -> Size {
        let side = |block: u32, whole: u32, index: u32| block.min(whole - index * block);
        (
            side(self.block.width, self.size.width, column),
            side(self.block.height, self.size.height, row),
        )
            .into()
    }

    /// None for a block that a sparse file leaves out.
    pub(super) fn read(&self, column: u32, row: u32) -> Result<Option<Samples>, ImageryError> {
        let (across, down) = self.blocks();
        let index = row * across + column;
        if self.chunk_bytes.get(index as usize) == Some(&0) {
            return Ok(None);
        }
        let (count, per_plane) = if self.is_planar { (self.bands, 1) } else { (1, self.bands) };
        let row_samples = self.size_of(column, row).width as usize * per_plane;
        let mut bytes = Vec::new();
        let mut floats = Vec::new();
        for plane in 0..count as u32 {
            let chunk = self.with_reader(|reader| reader.read_chunk(index + plane * across * down));
            match self.widen(chunk.map_err(|error| explain(&self.name, &error))?, row_samples) {
                Samples::Bytes(plane) => bytes.push(plane),
                Samples::Floats(plane) => floats.push(plane),
            }
        }
        Ok(Some(if floats.is_empty() {
            Samples::Bytes(interleave(bytes))
        } else {
            Samples::Floats(interleave(floats))
        }))
    }

    fn widen(&self, chunk: DecodingResult, row_samples: usize) -> Samples {
        fn floats<T>(values: Vec<T>, convert: impl Fn(T) -> f32) -> Samples {
            Samples::Floats(values.into_iter().map(convert).collect())
        }
        match chunk {
            DecodingResult::U8(packed) if self.bits < 8 => {
                Samples::Bytes(unpack(&packed, self.bits as usize, row_samples))
            }
            DecodingResult::U8(values) => Samples::Bytes(values),
            DecodingResult::F32(values) => Samples::Floats(values),
            DecodingResult::I8(values) => floats(values, f32::from),
            DecodingResult::U16(values) => floats(values, f32::from),
            DecodingResult::I16(values) => floats(values, f32::from),
            DecodingResult::F16(values) => floats(values, f32::from),
            DecodingResult::U32(values) => floats(values, |value| value as f32),
            DecodingResult::I32(values) => floats(values, |value| value as f32),
            DecodingResult::U64(values) => floats(values, |value| value as f32),
            DecodingResult::I64(values) => floats(values, |value| value as f32),
            DecodingResult::F64(values) => floats(values, |value| value as f32),
        }
    }

    fn with_reader<T>(&self, act: impl FnOnce(&mut Reader) -> TiffResult<T>) -> TiffResult<T> {
        let idle = self.readers.lock().pop();
        let mut reader = idle.map_or_else(|| reader(&self.file, &self.directory), Ok)?;
        let result = act(&mut reader);
        self.readers.lock().push(reader);
        result
    }
}

fn reader(file: &Arc<dyn Bytes>, directory: &Directory) -> TiffResult<Reader> {
    let view = BufReader::with_capacity(32 << 10, View::new(file.clone(), directory.clone()));
    Decoder::new(view)
}

fn explain(name: &str, error: &TiffError) -> ImageryError {
    if let TiffError::IoError(error) = error
        && let Some(failure) = error.get_ref().and_then(|inner| inner.downcast_ref::<NetError>())
    {
        return failure.clone().into();
    }
    let name = name.to_owned();
    let cause = error.to_string();
    match error {
        TiffError::UnsupportedError(_) | TiffError::LimitsExceeded => {
            ImageryError::NeedsConverting { name, cause }
        }
        _ => ImageryError::Damaged { name, cause },
    }
}

fn interleave<T: Copy>(mut planes: Vec<Vec<T>>) -> Vec<T> {
    if planes.len() == 1 {
        return planes.swap_remove(0);
    }
    let pixels = planes.iter().map(Vec::len).min().unwrap_or(0);
    let mut samples = Vec::with_capacity(pixels * planes.len());
    for pixel in 0..pixels {
        samples.extend(planes.iter().map(|plane| plane[pixel]));
    }
    samples
}

/// Each row starts on a new byte, high bits first.
fn unpack(packed: &[u8], bits: usize, row_samples: usize) -> Vec<u8> {
    let rows = packed.chunks_exact((row_samples * bits).div_ceil(8));
    rows.flat_map(|row| {
        (0..row_samples).map(move |index| row[index * bits / 8] << (index * bits % 8) >> (8 - bits))
    })
    .collect()
}
