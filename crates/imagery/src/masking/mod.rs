//! Hiding the parts of an image that hold no imagery, and putting its colours in order.

mod collar;

pub(crate) use collar::WithoutCollar;
use geoloupe_core::{Pixel, Rect, Size};
use image::RgbaImage;

use crate::{ImageryError, Patch, pyramid::Pixels};

/// An image with a mask from another file, in which black hides.
pub(crate) struct Masked {
    pub(crate) image: Box<dyn Pixels>,
    pub(crate) mask: Box<dyn Pixels>,
}

impl Pixels for Masked {
    fn size(&self) -> Size {
        self.image.size()
    }

    fn read(&self, window: Rect<Pixel>, size: Size) -> Result<RgbaImage, ImageryError> {
        let mut image = self.image.read(window, size)?;
        for (pixel, mask) in image.pixels_mut().zip(self.mask.read(window, size)?.pixels()) {
            if mask[0] < Patch::VALID {
                pixel[3] = 0;
            }
        }
        Ok(image)
    }
}

/// For formats that are decoded straight to colours: another order of them, and one that hides.
pub(crate) struct Recoloured {
    pub(crate) image: Box<dyn Pixels>,
    pub(crate) bands: [usize; 3],
    pub(crate) nodata: Option<u8>,
}

impl Pixels for Recoloured {
    fn size(&self) -> Size {
        self.image.size()
    }

    fn read(&self, window: Rect<Pixel>, size: Size) -> Result<RgbaImage, ImageryError> {
        let mut image = self.image.read(window, size)?;
        for pixel in image.pixels_mut() {
            let [red, green, blue] = self.bands.map(|band| pixel[band]);
            let is_hidden = self.nodata.is_some_and(|value| [red, green, blue] == [value; 3]);
            pixel.0 = [red, green, blue, if is_hidden { 0 } else { pixel[3] }];
        }
        Ok(image)
    }
}
