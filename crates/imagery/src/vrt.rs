//! GDAL's virtual mosaics, as `gdalbuildvrt` and `gdal_translate` write them.

use std::path::{Path, PathBuf};

use geoloupe_core::{Pixel, Rect, Size, sidecar::split};
use geoloupe_geodata::decode_text;
use image::RgbaImage;
use roxmltree::Node;

use crate::{
    About, Bands, ImageryError,
    colour::Hints,
    digest,
    file_bytes::Bytes,
    formats::{Decoded, Opening},
    pixels::{fill_from, paste},
    placing::Placing,
    pyramid::Pixels,
    sidecar,
    xml::{self, child, children, measures, numbers, text},
};

const MAX_BYTES: u64 = 64 << 20;
const MAX_DEPTH: usize = 3;
const MAX_FILES: usize = 50_000;

/// What a file that is uploaded with a VRT is called on disk. Its own name never becomes a path.
pub fn member_name(name: &str) -> String {
    let name = name.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    let (stem, ending) = split(&name);
    let ending: String =
        ending.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '.').take(20).collect();
    format!("member-{}{ending}", &digest([stem])[..24])
}

pub(crate) fn is_one(start: &[u8]) -> bool {
    decode_text(start).contains("<VRTDataset")
}

struct Virtual {
    size: Size,
    /// Later ones cover earlier ones.
    parts: Vec<Part>,
}

struct Part {
    pixels: Box<dyn Pixels>,
    from: Rect<Pixel>,
    to: Rect<Pixel>,
}

pub(crate) fn open(
    opening: &mut Opening,
    path: &Path,
    file: &dyn Bytes,
    given: &Hints,
    about: &mut About,
) -> Result<Decoded, ImageryError> {
    let name = about.name.clone();
    let convert = |cause: &str| ImageryError::needs_converting(&name, cause);
    if file.length() > MAX_BYTES || opening.depth == MAX_DEPTH {
        return Err(convert("it is past the limits of a VRT: 64 MB, and three within each other"));
    }
    let content =
        file.read_exactly(0, file.length() as usize).map_err(ImageryError::damaged(&name))?;
    let content = decode_text(&content);
    let document = xml::parse(&content).map_err(ImageryError::damaged(&name))?;
    let root = document.root_element();
    let bands: Vec<_> = children(root, "VRTRasterBand").collect();
    if bands.is_empty() || bands.iter().chain([&root]).any(|node| node.has_attribute("subClass")) {
        return Err(convert("it warps or computes its pixels, and only a plain mosaic is read"));
    }
    let size = measures(root, ["rasterXSize", "rasterYSize"])
        .filter(|size| size.iter().all(|side| *side >= 1.0));
    let [width, height] = size.ok_or_else(|| ImageryError::damaged(&name)("it gives no size"))?;
    let hints = Hints { bands: given.bands, ..sidecar::hints(root, "VRTRasterBand") };
    let [red, green, blue] = hints.choose(bands.len(), bands.len() <= 4, about)?.map(|band| {
        let sources =
            bands[band].children().filter(|node| node.tag_name().name().ends_with("Source"));
        sources.collect::<Vec<_>>()
    });
    let files = |sources: &[Node]| -> Vec<_> {
        sources.iter().map(|source| text(*source, "SourceFilename").map(str::to_owned)).collect()
    };
    if files(&red) != files(&green) || files(&red) != files(&blue) {
        return Err(convert("its bands come from different files"));
    }
    let mut parts = Vec::new();
    opening.depth += 1;
    for (index, source) in red.iter().enumerate() {
        if opening.images.len() > MAX_FILES {
            return Err(convert("it is past the limit of 50,000 files"));
        }
        let number =
            |source: Node| text(source, "SourceBand").map_or(Some(1), |text| text.parse().ok());
        let numbers =
            [*source, green[index], blue[index]].map(|source| number(source).unwrap_or(0));
        let nodata = text(*source, "NODATA").and_then(|text| text.parse().ok());
        // One band may be an index into the file's own palette.
        let bands = Bands::try_from(numbers).ok().filter(|_| bands.len() > 1);
        let hints = Hints { bands, names: Vec::new(), nodata: nodata.or(hints.nodata) };
        parts.push(part(opening, path, *source, &hints, about)?);
    }
    opening.depth -= 1;
    let placing = Placing {
        transform: text(root, "GeoTransform").and_then(numbers),
        crs: text(root, "SRS").map(str::parse),
        control_points: Vec::new(),
    };
    Ok(Decoded { pixels: Box::new(Virtual { size: Size::nearest(width, height), parts }), placing })
}

fn part(
    opening: &mut Opening,
    vrt: &Path,
    source: Node,
    hints: &Hints,
    about: &mut About,
) -> Result<Part, ImageryError> {
    let named = text(source, "SourceFilename").unwrap_or_default();
    let short = named.rsplit(['/', '\\']).next().unwrap_or_default();
    let path = locate(vrt, named, opening.options.is_upload).ok_or_else(|| {
        let remedy = if opening.options.is_upload {
            "was not uploaded with it. Drop the VRT and all of its files together"
        } else {
            "is not a file on this machine"
        };
        ImageryError::unusable(&about.name, format!("its part {short} {remedy}"))
    })?;
    let mut of_part = About::image(short);
    let pixels = opening.decode(&path, hints, &mut of_part)?.pixels;
    about.adopt_warnings(&of_part);
    let rect = |name| {
        let given =
            child(source, name).and_then(|node| measures(node, ["xOff", "yOff", "xSize", "ySize"]));
        given.map_or(Rect::of(pixels.size()), Rect::from)
    };
    Ok(Part { from: rect("SrcRect"), to: rect("DstRect"), pixels })
}

fn locate(vrt: &Path, named: &str, is_upload: bool) -> Option<PathBuf> {
    let folder = vrt.parent()?;
    let candidates = if is_upload {
        vec![folder.join(member_name(named))]
    } else {
        // A VRT that was written on another machine may name folders that only that one has.
        let named = named.replace('\\', "/");
        vec![folder.join(&named), PathBuf::from(&named), folder.join(named.rsplit('/').next()?)]
    };
    candidates.into_iter().find(|path| path.is_file())
}

impl Pixels for Virtual {
    fn size(&self) -> Size {
        self.size
    }

    fn read(&self, window: Rect<Pixel>, size: Size) -> Result<RgbaImage, ImageryError> {
        let mut image = RgbaImage::new(size.width, size.height);
        let Some(visible) = window.intersection(Rect::of(self.size)) else { return Ok(image) };
        for part in self.parts.iter().rev() {
            let Some(shared) = visible.intersection(part.to) else { continue };
            // Rounded, so that adjoining parts share their edge's pixels out without a gap.
            let target = Rect::of(size).stitch(window.relative(shared));
            let [left, top, right, bottom] =
                [target.x, target.y, target.right(), target.bottom()].map(f64::round);
            let target = Rect::between(left, top, right, bottom);
            if target.area() <= 0.0 {
                continue;
            }
            let wanted = window.stitch(Rect::of(size).relative(target));
            let from = part.from.stitch(part.to.relative(wanted));
            let piece = part.pixels.read(from, Size::nearest(target.width, target.height))?;
            let mut beneath = RgbaImage::new(size.width, size.height);
            paste(&mut beneath, &piece, left as i64, top as i64);
            if fill_from(&mut image, &beneath) {
                break;
            }
        }
        Ok(image)
    }
}
