//! GeoTIFF and cloud-optimised GeoTIFF.
//!
//! The `tiff` crate undoes the compression. Colour, masks and position are read here.

mod colour;
mod directory;
mod geokeys;
mod page;

use std::sync::Arc;

use colour::Colours;
use geoloupe_core::{Size, counted};
use image::RgbaImage;
use page::Page;
use tiff::tags::Tag;

use crate::{
    About, ImageryError,
    colour::Hints,
    file_bytes::Bytes,
    placing::Placing,
    pyramid::{Layer, Pyramid},
};

/// Bits of the `NewSubfileType` tag.
const OVERVIEW: u64 = 1;
const MASK: u64 = 4;
/// An image no wider than this, after the first, is a thumbnail.
const THUMBNAIL: u32 = 256;

/// Opens the first image of a file with its overviews, which may be in a file `beside` it, and
/// adds its credit to `about`.
pub(crate) fn open(
    file: &Arc<dyn Bytes>,
    beside: Option<&Arc<dyn Bytes>>,
    hints: &Hints,
    about: &mut About,
) -> Result<(Pyramid, Placing), ImageryError> {
    let name = about.name.clone();
    let open = |file: &Arc<dyn Bytes>, entry| Page::open(file.clone(), entry, &name);
    let mut directories = directory::list(file.as_ref(), &name)?.into_iter();
    let full = directories.next().ok_or_else(|| ImageryError::Empty { name: name.clone() })?;
    let full = open(file, full)?;
    let (mut masks, mut overviews, mut others) = (Vec::new(), Vec::new(), 0);
    for entry in directories {
        let kind = entry.kind;
        match open(file, entry) {
            Ok(page) if kind & (OVERVIEW | MASK) == 0 && page.size.width > THUMBNAIL => others += 1,
            // What follows a second full image belongs to that one.
            _ if others > 0 => {}
            page if kind & MASK != 0 => masks.push(page?),
            Ok(page) if kind & OVERVIEW != 0 => overviews.push(page),
            Err(error @ ImageryError::Net(_)) => return Err(error),
            // A thumbnail, perhaps in a compression that is long out of use.
            _ => {}
        }
    }
    if others > 0 {
        let others = counted(others, "further page");
        about
            .warnings
            .push(format!("Only the first page of {name} was searched, not its {others}."));
    }
    if let Some(beside) = beside.filter(|_| overviews.is_empty()) {
        let pages = directory::list(beside.as_ref(), &name).and_then(|entries| {
            let entries = entries.into_iter().filter(|entry| entry.kind & MASK == 0);
            entries.map(|entry| open(beside, entry)).collect::<Result<Vec<_>, _>>()
        });
        match pages {
            // Overviews without the image's mask would show what it hides.
            Ok(pages) => overviews.extend(pages.into_iter().filter(|_| masks.is_empty())),
            Err(_) => about
                .warnings
                .push(format!("The .ovr file of {name} cannot be read, and was not used.")),
        }
    }
    // A camera's thumbnail is marked as an overview too.
    let aspect = |size: Size| f64::from(size.width) / f64::from(size.height);
    overviews.retain(|page| {
        let is_alike = (page.bands, page.bits, page.directory.photometric)
            == (full.bands, full.bits, full.directory.photometric);
        is_alike
            && (aspect(page.size) / aspect(full.size) - 1.0).abs() < 0.02
            && page.can_be_decoded()
    });

    let colours = Arc::new(Colours::of(&full, overviews.last().unwrap_or(&full), hints, about)?);
    let placing = geokeys::placing(&full);
    about.attribution = full.text(Tag::Copyright).unwrap_or_default();
    let mut layer = |page: Page| -> Box<dyn Layer> {
        let mask = masks.iter().position(|mask| (mask.size, mask.block) == (page.size, page.block));
        Box::new(Picture {
            mask: mask.map(|index| masks.remove(index)),
            page,
            colours: colours.clone(),
        })
    };
    let full = layer(full);
    Ok((Pyramid::new(full, overviews.into_iter().map(layer).collect()), placing))
}

/// The position in a TIFF that stands for another image, as JPEG 2000 files hold one.
pub(crate) fn placing_in(file: Vec<u8>) -> Option<Placing> {
    let entry = directory::list(&file, "").ok()?.into_iter().next()?;
    Some(geokeys::placing(&Page::open(Arc::new(file), entry, "").ok()?))
}

/// A page as colours.
struct Picture {
    page: Page,
    mask: Option<Page>,
    colours: Arc<Colours>,
}

impl Layer for Picture {
    fn size(&self) -> Size {
        self.page.size
    }

    fn block_size(&self) -> Size {
        self.page.block
    }

    fn decode(&self, column: u32, row: u32) -> Result<RgbaImage, ImageryError> {
        let size = self.page.size_of(column, row);
        let mut image = RgbaImage::new(size.width, size.height);
        if let Some(samples) = self.page.read(column, row)? {
            self.colours.paint(&samples, &mut image);
        }
        if let Some(mask) = &self.mask {
            let samples = mask.read(column, row)?;
            for (index, pixel) in image.pixels_mut().enumerate() {
                if samples.as_ref().is_none_or(|samples| samples.get(index) == 0.0) {
                    pixel[3] = 0;
                }
            }
        }
        Ok(image)
    }
}
