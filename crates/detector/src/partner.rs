//! Behind a screen, asks a partner only about what the main net has seen.

use geoloupe_core::{Pixel, Rect};

use crate::{DetectorError, crops::mask_at_places, input::Input, maps::Maps, screen::places};

/// The partner runs where the main net's mask reaches this. Training scores with the same value.
const LEAST_SEEN: f32 = 0.2;

/// The mean of `main` and the partner's mask, which is zero away from the patches of `main`.
pub(crate) fn mean_where_seen(
    input: &Input,
    main: &Maps,
    mask_threshold: f32,
    focus: Rect<Pixel>,
    partner: impl Fn(Maps) -> Result<Maps, DetectorError>,
) -> Result<Maps, DetectorError> {
    let places = places(main, LEAST_SEEN, focus);
    // A neighbouring patch has its own place, so only new ground makes a place grow.
    let spreads = |x, y, value: f32| {
        let main = main.at(0, x, y);
        main < LEAST_SEEN && main.midpoint(value) >= mask_threshold
    };
    let mut mask = mask_at_places(input, &places, spreads, partner)?;
    // With no place to run at, the mask has only one channel.
    mask.channels = main.channels;
    mask.values.resize(main.values.len(), 0.0);
    mask.average_with(main);
    Ok(mask)
}

#[cfg(test)]
#[expect(clippy::float_cmp, reason = "halves are exact")]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::input::tests::{image_of, mask_of, red};

    /// The result for a partner that sees `objects`, and the pixels that it was shown.
    fn asked(seen: &[[usize; 4]], objects: &[[usize; 4]]) -> (Maps, usize) {
        let (main, image, shown) = (mask_of(seen), image_of(objects), Cell::new(0));
        let partner = |crop: Maps| {
            shown.set(shown.get() + crop.width * crop.height);
            Ok(red(crop))
        };
        let mask = mean_where_seen(&Input::new(&image, false), &main, 0.5, main.bounds(), partner);
        (mask.unwrap(), shown.get())
    }

    #[test]
    fn the_partner_is_asked_only_about_what_the_main_net_saw() {
        let [unseen, real, mistaken] = [[20, 20, 20, 20], [120, 120, 20, 20], [220, 220, 20, 20]];
        let (mask, shown) = asked(&[real, mistaken], &[unseen, real]);
        assert_eq!([30, 130, 230].map(|at| mask.at(0, at, at)), [0.0, 1.0, 0.5]);
        assert_eq!(shown, 2 * 64 * 64);
    }

    #[test]
    fn a_neighbour_that_a_crop_cuts_is_not_run_twice() {
        let both = [[100, 100, 20, 20], [131, 100, 20, 20]];
        let (mask, shown) = asked(&both, &both);
        assert_eq!([110, 140].map(|x| mask.at(0, x, 110)), [1.0, 1.0]);
        assert_eq!(shown, 2 * 64 * 64);
    }

    #[test]
    fn the_partner_completes_an_object_that_was_seen_in_part() {
        let (mask, _) = asked(&[[50, 100, 20, 20]], &[[50, 100, 150, 20]]);
        assert_eq!([199, 200].map(|x| mask.at(0, x, 110)), [0.5, 0.0]);
    }
}
