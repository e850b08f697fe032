//! The places where one net sees something, so that a slower one need run nowhere else.

use geoloupe_core::{Pixel, Point, Rect};

use crate::{crops::merged, flood::Flood, maps::Maps};

/// Fewer passing pixels than this are noise.
const LEAST_PIXELS: usize = 12;
/// How many pixels past a patch the slower net may draw at once.
const SLACK: f64 = 5.0;

/// Boxes around where the mask reaches `threshold`, of which no two overlap. Each reaches into `focus`.
pub(crate) fn places(mask: &Maps, threshold: f32, focus: Rect<Pixel>) -> Vec<Rect<Pixel>> {
    let Maps { width, height, .. } = *mask;
    let open = mask.values[..width * height].iter().map(|value| *value >= threshold).collect();
    let parts = Flood { open, width }.parts();
    let boxes = parts.iter().filter(|part| part.len() >= LEAST_PIXELS).filter_map(|part| {
        let points = part.iter().map(|at| Point::new((at % width) as f64, (at / width) as f64));
        Rect::enclosing(points)?.grown(SLACK, SLACK).intersection(mask.bounds())
    });
    merged(boxes.filter(|place| place.shared_area(focus) > 0.0))
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use proptest::prelude::*;

    use super::*;
    use crate::{
        crops::mask_at_places,
        input::{
            Input,
            tests::{SIDE, image_of, mask_of, red},
        },
    };

    /// The mask from a net that repeats its input, and the pixels that it was shown.
    fn screened(objects: &[[usize; 4]], seen: &[[usize; 4]]) -> (Vec<f32>, usize) {
        let shown = Cell::new(0);
        let net = |crop: Maps| {
            shown.set(shown.get() + crop.width * crop.height);
            Ok(red(crop))
        };
        let image = image_of(objects);
        let input = Input::new(&image, false);
        let places = places(&mask_of(seen), 0.5, input.bounds());
        let mask = mask_at_places(&input, &places, |_, _, value| value >= 0.5, net).unwrap();
        (mask.values, shown.get())
    }

    #[test]
    fn the_net_is_shown_only_what_the_screen_passes_and_no_speck() {
        let [passed, missed, speck] = [[40, 50, 20, 20], [200, 200, 20, 20], [205, 205, 2, 2]];
        let (mask, shown) = screened(&[passed, missed], &[passed, speck]);
        assert!(mask == mask_of(&[passed]).values);
        assert_eq!(shown, 64 * 64);
        assert_eq!(screened(&[missed], &[]), (vec![0.0; SIDE * SIDE], 0));
    }

    #[test]
    fn a_crowded_input_is_shown_once_and_still_screened() {
        let passed: Vec<_> = (0..36).map(|n| [10 + n % 6 * 45, 10 + n / 6 * 45, 25, 25]).collect();
        let missed = [300, 300, 15, 15];
        let (mask, shown) = screened(&[&passed[..], &[missed]].concat(), &passed);
        assert!(mask == mask_of(&passed).values);
        assert_eq!(shown, SIDE * SIDE);
    }

    #[test]
    fn what_lies_outside_the_focus_is_left_to_another_window() {
        let seen = mask_of(&[[10, 10, 9, 9], [95, 200, 9, 9]]);
        let places = places(&seen, 0.5, Rect::new(100.0, 100.0, 200.0, 200.0));
        assert_eq!(places, [Rect::new(90.0, 195.0, 18.0, 18.0)]);
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(48))]

        #[test]
        fn an_object_comes_out_whole_if_any_corner_passes(
            object in [0..SIDE - 4, 0..SIDE - 4, 4..SIDE, 4..SIDE],
            other in [0..SIDE - 4, 0..SIDE - 4, 4..40, 4..40],
        ) {
            let (mask, _) = screened(&[object, other], &[[object[0], object[1], 4, 4], other]);
            prop_assert!(mask == mask_of(&[object, other]).values);
        }
    }
}
