//! The boxes of a JP2 file: where its codestream lies, and where the image lies on Earth.

use std::ops::Range;

use geoloupe_geodata::Crs;

use super::codestream::{MAGIC, number};
use crate::{
    ImageryError,
    file_bytes::Bytes,
    placing::Placing,
    tiff,
    xml::{self, children, find, numbers},
};

/// Marks the box that holds a GeoTIFF's tags.
const GEOJP2: [u8; 16] = *b"\xb1\x4b\xf8\xbd\x08\x3d\x4b\x43\xa5\xae\x8c\xd7\xd5\xa6\xce\x03";
const SYCC: [u8; 4] = [0, 0, 0, 18];
const MAX_BOXES: usize = 1000;
const MAX_METADATA_BYTES: u64 = 4 << 20;

pub(super) struct Boxes {
    /// The codestream's bytes.
    pub(super) data: Range<u64>,
    pub(super) placing: Placing,
    pub(super) is_ycbcr: bool,
}

impl Boxes {
    pub(super) fn read(file: &dyn Bytes, name: &str) -> Result<Self, ImageryError> {
        let read =
            |offset, length| file.read_exactly(offset, length).map_err(ImageryError::damaged(name));
        let mut boxes =
            Self { data: 0..file.length(), placing: Placing::default(), is_ycbcr: false };
        if read(0, MAGIC.len())? == MAGIC {
            return Ok(boxes);
        }
        let (mut data, mut by_tags, mut by_gml) = (None, None, None);
        let mut offset = 0;
        for _ in 0..MAX_BOXES {
            if offset + 8 > file.length() {
                break;
            }
            let head = read(offset, 8)?;
            let (start, end) = match number(&head[..4]) {
                0 => (offset + 8, file.length()),
                1 => (offset + 16, offset.saturating_add(number(&read(offset + 8, 8)?))),
                length => (offset + 8, offset + length),
            };
            if end < start || end > file.length() {
                return Err(ImageryError::damaged(name)(
                    "it ends in the middle of one of its parts",
                ));
            }
            let content = || read(start, (end - start).min(MAX_METADATA_BYTES) as usize);
            offset = end;
            match &head[4..] {
                // These hold further boxes.
                b"jp2h" | b"asoc" => offset = start,
                b"jp2c" => data = data.or(Some(start..end)),
                b"colr" => boxes.is_ycbcr |= content()?.get(3..) == Some(&SYCC),
                b"pclr" => {
                    return Err(ImageryError::needs_converting(name, "its colours are a palette"));
                }
                b"uuid" => {
                    let tags = content()?.strip_prefix(&GEOJP2).map(<[u8]>::to_vec);
                    by_tags = by_tags.or(tags.and_then(tiff::placing_in));
                }
                b"xml " => by_gml = by_gml.or(from_gml(&String::from_utf8_lossy(&content()?))),
                _ => {}
            }
        }
        let is_whole =
            |placing: &Placing| placing.transform.is_some() && matches!(placing.crs, Some(Ok(_)));
        let placings = by_tags.into_iter().chain(by_gml);
        boxes.placing = placings.min_by_key(|placing| !is_whole(placing)).unwrap_or_default();
        boxes.data = data.ok_or_else(|| ImageryError::damaged(name)("it holds no image"))?;
        Ok(boxes)
    }
}

fn from_gml(text: &str) -> Option<Placing> {
    let document = xml::parse(text.trim_end_matches('\0')).ok()?;
    let grid = find(document.root(), "RectifiedGrid")?;
    let origin = find(grid, "pos").or(find(grid, "coordinates"))?;
    let mut steps = children(grid, "offsetVector").map(|node| numbers::<2>(node.text()?));
    let mut pairs = [numbers::<2>(origin.text()?)?, steps.next()??, steps.next()??];
    // Some systems count north first. Along a row, it is east that changes.
    if pairs[1][0].abs() < pairs[1][1].abs() {
        pairs = pairs.map(|[north, east]| [east, north]);
    }
    let [[x, y], [a, d], [b, e]] = pairs;
    let system =
        grid.descendants().chain(document.descendants()).find_map(|node| node.attribute("srsName"));
    Some(Placing {
        // The origin is the middle of the first pixel.
        transform: Some([x - a.midpoint(b), a, b, y - d.midpoint(e), d, e]),
        crs: system.map(str::parse::<Crs>),
        control_points: Vec::new(),
    })
}
