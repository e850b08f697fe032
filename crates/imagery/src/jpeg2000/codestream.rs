//! Finding the tiles of a codestream (ITU-T T.800, annex A), and giving each as an image of its own,
//! since the decoder reads only whole images.

use std::{collections::HashMap, ops::Range, sync::Arc};

use geoloupe_core::Size;

use crate::{ImageryError, file_bytes::Bytes};

/// The start of a codestream, and the marker of its sizes, which always comes next.
pub(super) const MAGIC: &[u8] = b"\xff\x4f\xff\x51";
const CODING_STYLE: u64 = 0xff52;
const TILE_LENGTHS: u64 = 0xff55;
const PACKET_LENGTHS: u64 = 0xff57;
const PACKED_HEADERS: u64 = 0xff60;
const START_OF_TILE: u64 = 0xff90;
const END: [u8; 2] = [0xff, 0xd9];
/// Where the image's far corner, its near corner, the tiles' size and their origin are.
const SIZES: Range<usize> = 8..40;
const MAX_HEADER_BYTES: usize = 16 << 20;
const MAX_TILE_BYTES: u64 = 400 << 20;
const MAX_SIDE: u32 = 2_000_000;
const MAX_BANDS: usize = 16;
const MOST_HALVINGS: u32 = 5;

pub(super) struct Codestream {
    pub(super) name: String,
    pub(super) size: Size,
    pub(super) bands: usize,
    pub(super) bits: u8,
    pub(super) has_subsampled_colour: bool,
    /// How often the resolution can be halved with tiles that stay equal.
    pub(super) halvings: u32,
    file: Arc<dyn Bytes>,
    header: Vec<u8>,
    tile: Size,
    origin: [u32; 2],
    parts: HashMap<u32, Vec<Range<u64>>>,
}

/// Big-endian.
pub(super) fn number(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, byte| number << 8 | u64::from(*byte))
}

impl Codestream {
    pub(super) fn index(
        file: &Arc<dyn Bytes>,
        data: Range<u64>,
        name: &str,
    ) -> Result<Self, ImageryError> {
        let read =
            |offset, length| file.read_exactly(offset, length).map_err(ImageryError::damaged(name));
        let damaged = ImageryError::damaged::<&str>(name);
        let mut header = read(data.start, 2)?;
        let mut offset = data.start + 2;
        let (mut levels, mut has_packed_headers) = (0, false);
        loop {
            let head = read(offset, 4)?;
            let (marker, length) = (number(&head[..2]), number(&head[2..]) + 2);
            if marker == START_OF_TILE {
                break;
            }
            if length < 4 || header.len() > MAX_HEADER_BYTES {
                return Err(damaged("its header does not end"));
            }
            let segment = read(offset, length as usize)?;
            has_packed_headers |= marker == PACKED_HEADERS;
            if marker == CODING_STYLE {
                levels = segment.get(9).copied().unwrap_or(0);
            }
            if ![TILE_LENGTHS, PACKET_LENGTHS].contains(&marker) {
                header.extend(segment);
            }
            offset += length;
        }
        let bands = number(header.get(40..42).unwrap_or_default()) as usize;
        let components =
            header.get(42..42 + 3 * bands).filter(|_| header.starts_with(MAGIC) && bands > 0);
        let components = components.ok_or_else(|| damaged("it gives no sizes"))?.to_vec();
        let [right, bottom, left, top, across, down, first_x, first_y] =
            std::array::from_fn(|index| number(&header[SIZES][4 * index..][..4]) as u32);
        let size = Size::from((right.saturating_sub(left), bottom.saturating_sub(top)));
        let tile = Size::from((across.min(size.width), down.min(size.height)));
        if tile.width.min(tile.height) == 0 || size.width.max(size.height) > MAX_SIDE {
            return Err(damaged("its sizes are impossible"));
        }
        let is_one_tile =
            right.saturating_sub(first_x) <= across && bottom.saturating_sub(first_y) <= down;
        if bands > MAX_BANDS
            || (!is_one_tile && (has_packed_headers || [left, top] != [first_x, first_y]))
        {
            return Err(ImageryError::needs_converting(name, "its layout is an unusual one"));
        }
        let mut parts: HashMap<u32, Vec<Range<u64>>> = HashMap::new();
        while offset + 12 <= data.end {
            let head = read(offset, 12)?;
            let end = match number(&head[6..10]) {
                _ if head[..2] == END => break,
                0 => data.end,
                length => offset + length,
            };
            if number(&head[..2]) != START_OF_TILE || end > data.end || end < offset + 12 {
                return Err(damaged("it ends in the middle of a tile"));
            }
            parts.entry(number(&head[4..6]) as u32).or_default().push(offset..end);
            offset = end;
        }
        let inner = |side: u32, whole: u32| if side < whole { side } else { 0 };
        let edges = [inner(tile.width, size.width), inner(tile.height, size.height), left, top];
        let even = edges.map(u32::trailing_zeros).into_iter().min().unwrap_or(0);
        let stream = Self {
            name: name.to_owned(),
            size,
            bands,
            bits: (components[0] & 0x7f) + 1,
            has_subsampled_colour: bands == 3 && components[1..3] != components[4..6],
            halvings: even.min(levels.into()).min(MOST_HALVINGS),
            file: file.clone(),
            header,
            tile,
            origin: [left, top],
            parts,
        };
        if stream.parts.len() < stream.tile_count() as usize {
            return Err(damaged("some of its tiles are missing"));
        }
        Ok(stream)
    }

    /// The size of a tile, after the resolution has been halved so often.
    pub(super) fn tile_at(&self, halvings: u32) -> Size {
        (self.tile.width.div_ceil(1 << halvings), self.tile.height.div_ceil(1 << halvings)).into()
    }

    pub(super) fn tile_count(&self) -> u32 {
        self.size
            .width
            .div_ceil(self.tile.width)
            .saturating_mul(self.size.height.div_ceil(self.tile.height))
    }

    /// A codestream that holds only this tile, and its size. It keeps its place on the grid, by
    /// which it was coded.
    pub(super) fn alone(&self, tile: u32) -> Result<(Vec<u8>, Size), ImageryError> {
        let parts = self.parts.get(&tile).map(Vec::as_slice).unwrap_or_default();
        if parts.iter().map(|part| part.end - part.start).sum::<u64>() > MAX_TILE_BYTES {
            return Err(ImageryError::needs_converting(
                &self.name,
                "a tile of it is past the limit of 400 MB",
            ));
        }
        let across = self.size.width.div_ceil(self.tile.width);
        let (x, y) = (tile % across * self.tile.width, tile / across * self.tile.height);
        let width = self.tile.width.min(self.size.width - x);
        let height = self.tile.height.min(self.size.height - y);
        let [left, top] = [self.origin[0] + x, self.origin[1] + y];
        let sizes = [left + width, top + height, left, top, width, height, left, top];
        let mut bytes = self.header.clone();
        bytes[SIZES].copy_from_slice(sizes.map(u32::to_be_bytes).as_flattened());
        for part in parts {
            let read = self.file.read_exactly(part.start, (part.end - part.start) as usize);
            let mut part = read.map_err(ImageryError::damaged(&self.name))?;
            part[4..6].fill(0);
            bytes.extend(part);
        }
        if !bytes.ends_with(&END) {
            bytes.extend(END);
        }
        Ok((bytes, (width, height).into()))
    }
}
