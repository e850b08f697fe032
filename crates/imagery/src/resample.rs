use fast_image_resize::{
    FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer,
    images::{Image, ImageRef},
};
use geoloupe_core::{Pixel, Rect, Size};
use image::RgbaImage;

use crate::{ImageryError, pixels::paste};

/// Scales a window of `image` to `size`, antialiased. What lies off the image is transparent.
pub fn resample(
    image: &RgbaImage,
    window: Rect<Pixel>,
    size: Size,
) -> Result<RgbaImage, ImageryError> {
    let whole = Rect::of(image.dimensions().into());
    let blank = || RgbaImage::new(size.width, size.height);
    let Some(visible) = window.intersection(whole) else { return Ok(blank()) };
    // Rounded, so that adjoining images share their edge's pixels out without a gap.
    let target = Rect::of(size).stitch(window.relative(visible));
    let [left, top, right, bottom] =
        [target.x, target.y, target.right(), target.bottom()].map(f64::round);
    let target = Rect::<Pixel>::between(left, top, right, bottom);
    let crop = window.stitch(Rect::of(size).relative(target)).intersection(whole);
    let Some(crop) = crop.filter(|_| target.area() > 0.0) else { return Ok(blank()) };
    let scaled = scale(image, crop, Size::nearest(target.width, target.height))?;
    if Size::from(scaled.dimensions()) == size {
        return Ok(scaled);
    }
    let mut result = blank();
    paste(&mut result, &scaled, left as i64, top as i64);
    Ok(result)
}

fn scale(image: &RgbaImage, crop: Rect<Pixel>, size: Size) -> Result<RgbaImage, ImageryError> {
    let source = ImageRef::new(image.width(), image.height(), image, PixelType::U8x4)
        .map_err(ImageryError::processing)?;
    let mut scaled = Image::new(size.width, size.height, PixelType::U8x4);
    // Rounding can put the far edge a hair outside, which the resizer refuses.
    let fit = |start: f64, span: f64, limit: u32| {
        if start + span > limit.into() { span - 1e-6 } else { span }
    };
    let width = fit(crop.x, crop.width, image.width());
    let height = fit(crop.y, crop.height, image.height());
    let options = ResizeOptions::new()
        .resize_alg(ResizeAlg::Convolution(FilterType::Bilinear))
        .use_alpha(image.pixels().any(|pixel| pixel[3] < 255))
        .crop(crop.x, crop.y, width, height);
    Resizer::new().resize(&source, &mut scaled, &options).map_err(ImageryError::processing)?;
    RgbaImage::from_raw(size.width, size.height, scaled.into_vec())
        .ok_or_else(|| ImageryError::processing("the resizer gave too few pixels"))
}

#[cfg(test)]
mod tests {
    use image::Rgba;

    use super::*;

    #[test]
    fn a_window_over_the_edge_is_transparent_there_and_in_place_elsewhere() {
        let image = RgbaImage::from_fn(10, 10, |x, _| Rgba([x as u8 * 20, 0, 0, 255]));
        let read = resample(&image, Rect::new(-5.0, 0.0, 10.0, 10.0), (10, 10).into()).unwrap();
        assert_eq!(read[(4, 3)], Rgba([0; 4]));
        assert_eq!(read[(7, 3)], Rgba([40, 0, 0, 255]));
    }
}
