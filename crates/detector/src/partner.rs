//! Asks a partner only about what the main net doubts.

use geoloupe_core::{Pixel, Rect};

use crate::{
    DetectorError,
    crops::mask_at_places,
    input::Input,
    maps::Maps,
    screen::{patches, places},
};

/// The range for a net that gives none. No patch is sure.
pub(crate) const ALL_THAT_IS_SEEN: [f32; 2] = [0.2, 1.0];

/// The mean of `main` and the partner's mask, except on the patches that `main` is sure of.
///
/// A patch is where `main` reaches `least`. It is sure if its mean is over `most`.
pub(crate) fn mean_where_doubtful(
    input: &Input,
    main: &Maps,
    [least, most]: [f32; 2],
    mask_threshold: f32,
    focus: Rect<Pixel>,
    partner: impl Fn(Maps) -> Result<Maps, DetectorError>,
) -> Result<Maps, DetectorError> {
    let (sure, doubtful): (Vec<_>, Vec<_>) = patches(main, least).into_iter().partition(|patch| {
        patch.iter().map(|at| f64::from(main.values[*at])).sum::<f64>()
            > f64::from(most) * patch.len() as f64
    });
    // A neighbouring patch is sure or has its own place, so only new ground makes a place grow.
    let spreads = |x, y, value: f32| {
        let main = main.at(0, x, y);
        main < least && main.midpoint(value) >= mask_threshold
    };
    let mut mask =
        mask_at_places(input, &places(&doubtful, main.bounds(), focus), spreads, partner)?;
    // With no place to run at, the mask has only one channel.
    mask.channels = main.channels;
    mask.values.resize(main.values.len(), 0.0);
    mask.average_with(main);
    for first in (0..main.values.len()).step_by(main.width * main.height) {
        for at in sure.iter().flatten() {
            mask.values[first + at] = main.values[first + at];
        }
    }
    Ok(mask)
}

#[cfg(test)]
#[expect(clippy::float_cmp, reason = "halves and quarters are exact")]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::input::tests::{image_of, mask_of, red};

    /// The result for a partner that sees `objects`, and the pixels that it was shown.
    fn asked(
        sure: &[[usize; 4]],
        doubtful: &[[usize; 4]],
        objects: &[[usize; 4]],
    ) -> (Maps, usize) {
        let mut main = mask_of(sure);
        main.average_with(&mask_of(&[sure, doubtful].concat()));
        let (image, shown) = (image_of(objects), Cell::new(0));
        let partner = |crop: Maps| {
            shown.set(shown.get() + crop.width * crop.height);
            Ok(red(crop))
        };
        let input = Input::new(&image, false);
        let mask = mean_where_doubtful(&input, &main, [0.2, 0.9], 0.5, main.bounds(), partner);
        (mask.unwrap(), shown.get())
    }

    #[test]
    fn the_partner_settles_what_is_doubtful_and_leaves_what_is_sure() {
        let [sure, real, mistaken] = [[20, 20, 20, 20], [120, 120, 20, 20], [220, 220, 20, 20]];
        let (mask, shown) = asked(&[sure], &[real, mistaken], &[real]);
        assert_eq!([30, 130, 230].map(|at| mask.at(0, at, at)), [1.0, 0.75, 0.25]);
        assert_eq!(shown, 2 * 64 * 64);
    }

    #[test]
    fn a_sure_neighbour_is_neither_followed_nor_changed() {
        let [large, small] = [[125, 20, 180, 280], [100, 100, 20, 20]];
        let (mask, shown) = asked(&[large], &[small], &[large, small]);
        assert_eq!(shown, 64 * 64);
        assert_eq!([110, 126, 300].map(|x| mask.at(0, x, 110)), [0.75, 1.0, 1.0]);
    }

    #[test]
    fn the_partner_completes_an_object_that_was_seen_in_part() {
        let (mask, _) = asked(&[], &[[50, 100, 20, 20]], &[[50, 100, 150, 20]]);
        assert_eq!([199, 200].map(|x| mask.at(0, x, 110)), [0.5, 0.0]);
    }
}
