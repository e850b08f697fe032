//! Telling a tile that a server has enlarged from one with detail of its own.

use geoloupe_core::{Rect, Size};
use image::RgbaImage;

use crate::{Patch, resample};

/// Real imagery has about as much detail at its finest scale as at the next. In 150 training
/// images the ratio was above 0.63, and for most of them below 0.6 once enlarged.
const LEAST_RATIO: f64 = 0.6;
/// Less than this many levels of detail are the noise of compression.
const LEAST_DETAIL: f64 = 0.8;
/// Enlarging without smoothing repeats at least half of the pixels.
const MOST_REPEATED: f64 = 0.48;

pub(super) fn is_enlarged(tile: &RgbaImage) -> bool {
    let pixels = tile.as_chunks::<4>().0;
    let repeated = pixels.windows(2).filter(|pair| pair[0] == pair[1]).count();
    let smooth = || {
        let (finest, half) = detail(tile)?;
        Some(finest < LEAST_DETAIL || finest < LEAST_RATIO * detail(&half)?.0)
    };
    repeated as f64 > MOST_REPEATED * pixels.len() as f64 || smooth() == Some(true)
}

/// The mean of what halving an image loses, and the halved image.
fn detail(image: &RgbaImage) -> Option<(f64, RgbaImage)> {
    let size = Size::from(image.dimensions());
    let small = Size::from((size.width.div_ceil(2), size.height.div_ceil(2)));
    let half = resample(image, Rect::of(size), small).ok()?;
    let restored = resample(&half, Rect::of(small), size).ok()?;
    let seen = image.pixels().zip(restored.pixels()).filter(|(pixel, _)| pixel[3] >= Patch::VALID);
    let lost: Vec<f64> =
        seen.map(|(pixel, blurred)| pixel[1].abs_diff(blurred[1]).into()).collect();
    Some((lost.iter().sum::<f64>() / lost.len().max(1) as f64, half))
}

#[cfg(test)]
mod tests {
    use image::imageops::{FilterType, resize};

    use super::*;

    #[test]
    fn an_enlarged_tile_is_told_from_a_sharp_one() {
        let mut random = fastrand::Rng::with_seed(1);
        let sharp = RgbaImage::from_fn(64, 64, |_, _| [90, random.u8(60..160), 70, 255].into());
        assert!(!is_enlarged(&sharp));
        for filter in [FilterType::Nearest, FilterType::Triangle] {
            assert!(is_enlarged(&resize(&sharp, 256, 256, filter)));
        }
    }
}
