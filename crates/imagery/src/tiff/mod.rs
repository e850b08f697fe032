//! GeoTIFF and cloud-optimised GeoTIFF.
//!
//! The `tiff` crate undoes the compression. Colour, masks and position are read here.

mod bytes;
mod colour;
mod directory;
mod geokeys;
mod page;

use std::sync::Arc;

pub(crate) use bytes::{LocalFile, RemoteFile};
use colour::Colouring;
use geoloupe_core::Size;
use image::RgbaImage;
use page::Page;
use tiff::tags::Tag;

use crate::{
    About, ImageryError,
    placing::Placing,
    pyramid::{Layer, Pyramid},
};

/// Bits of the `NewSubfileType` tag.
const OVERVIEW: u32 = 1;
const MASK: u32 = 4;

/// Opens the first image of a file with its overviews, and adds its credit to `about`.
pub(crate) fn open(
    file: Arc<dyn bytes::Bytes>,
    about: &mut About,
) -> Result<(Pyramid, Placing), ImageryError> {
    let directories = directory::list(file.as_ref(), &about.name)?;
    let mut pages = directories.into_iter().map(move |entry| (file.clone(), entry));
    let open = |(file, entry)| Page::open(file, entry, &about.name);
    let full = pages
        .next()
        .map(open)
        .ok_or_else(|| ImageryError::Empty { name: about.name.clone() })??;
    let mut rest = pages.map(open).collect::<Result<Vec<_>, _>>()?;
    // What follows a second full image belongs to that one.
    rest.truncate(
        rest.iter().position(|page| page.kind & (OVERVIEW | MASK) == 0).unwrap_or(rest.len()),
    );
    let (mut masks, mut overviews): (Vec<_>, Vec<_>) =
        rest.into_iter().partition(|page| page.kind & MASK != 0);
    // A camera's thumbnail is marked as an overview too.
    let aspect = |size: Size| f64::from(size.width) / f64::from(size.height);
    overviews.retain(|page| {
        page.bands == full.bands && (aspect(page.size) / aspect(full.size) - 1.0).abs() < 0.02
    });

    let colouring = Arc::new(Colouring::of(&full, overviews.last().unwrap_or(&full))?);
    let placing = geokeys::placing(&full, about);
    about.attribution = full.text(Tag::Copyright).unwrap_or_default();
    let mut layer = |page: Page| -> Box<dyn Layer> {
        let mask = masks.iter().position(|mask| (mask.size, mask.block) == (page.size, page.block));
        Box::new(Picture {
            mask: mask.map(|index| masks.remove(index)),
            page,
            colouring: colouring.clone(),
        })
    };
    let full = layer(full);
    Ok((Pyramid::new(full, overviews.into_iter().map(layer).collect()), placing))
}

/// A page as colours.
struct Picture {
    page: Page,
    mask: Option<Page>,
    colouring: Arc<Colouring>,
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
            self.colouring.paint(&self.page, &samples, &mut image);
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
