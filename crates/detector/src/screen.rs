//! Runs a slow net only where a fast one sees something.

use geoloupe_core::{Pixel, Point, Rect};

use crate::{
    DetectorError,
    flood::Flood,
    maps::{ALIGNMENT, Maps},
};

/// In pixels, as are the other lengths. Fewer passing pixels than this are noise.
const LEAST_PIXELS: usize = 12;
/// How far past the screen's mask the net may draw at once.
const SLACK: f64 = 5.0;
/// The least that the net is shown around a place.
const CONTEXT: f64 = 10.0;
/// How far a place first grows when the net's mask reaches its edge. It doubles each time.
const GROWTH: f64 = 24.0;
/// Bounds the memory of one run.
const CROPS_AT_ONCE: usize = 12;
/// Crops overlap and grow, so past this share of the input it is faster to run on all of it.
const LARGEST_SHARE_IN_CROPS: f64 = 0.6;

/// The mask that `net` gives at these places, and zero elsewhere.
///
/// A place grows until it holds all of each object that starts in it.
pub(crate) fn mask_at_places(
    input: &Maps,
    places: &[Rect<Pixel>],
    mask_threshold: f32,
    net: impl Fn(Maps) -> Result<Maps, DetectorError>,
) -> Result<Maps, DetectorError> {
    let whole = input.bounds();
    let mut mask = Maps::zeros(input.width, input.height);
    let (mut pending, mut growth) = (places.to_vec(), GROWTH);
    let (mut area_in_crops, mut whole_output) = (0.0, None);
    while !pending.is_empty() {
        let crops: Vec<_> = pending.drain(..).map(|place| crop_around(place, whole)).collect();
        area_in_crops += crops.iter().map(|crop| crop.area()).sum::<f64>();
        if whole_output.is_none() && area_in_crops > LARGEST_SHARE_IN_CROPS * whole.area() {
            whole_output = Some(net(input.clone())?);
        }
        let outputs = match &whole_output {
            Some(output) => crops.into_iter().map(|crop| (crop, output.cropped(crop))).collect(),
            None => run_side_by_side(input, crops, &net)?,
        };
        for (crop, output) in outputs {
            // Rounding the crop up may have left room to spare.
            let place = without_context(crop, whole);
            let part = output.cropped(Rect::new(
                place.x - crop.x,
                place.y - crop.y,
                place.width,
                place.height,
            ));
            let [left, top, right, bottom] =
                reached_sides(&part, mask_threshold).map(|reached| f64::from(reached) * growth);
            let wider = Rect::between(
                (place.x - left).max(0.0),
                (place.y - top).max(0.0),
                (place.right() + right).min(whole.width),
                (place.bottom() + bottom).min(whole.height),
            );
            if wider == place {
                mask.paste(&part, place.x as usize, place.y as usize);
            } else {
                pending.push(wider);
            }
        }
        (pending, growth) = (merged(pending), 2.0 * growth);
    }
    Ok(mask)
}

/// Each crop with the net's output. Those of one height go in together, since small runs are slow.
fn run_side_by_side(
    input: &Maps,
    mut crops: Vec<Rect<Pixel>>,
    net: impl Fn(Maps) -> Result<Maps, DetectorError>,
) -> Result<Vec<(Rect<Pixel>, Maps)>, DetectorError> {
    crops.sort_by(|a, b| a.height.total_cmp(&b.height));
    let mut outputs = Vec::new();
    let alike = crops.chunk_by(|a, b| a.height as usize == b.height as usize);
    for row in alike.flat_map(|alike| alike.chunks(CROPS_AT_ONCE)) {
        let mut width = 0.0;
        let next_slot = |crop: &Rect<Pixel>| {
            width += crop.width;
            Rect::new(width - crop.width, 0.0, crop.width, crop.height)
        };
        let slots: Vec<_> = row.iter().map(next_slot).collect();
        let mut strip = Maps::zeros(width as usize, row[0].height as usize);
        for (crop, slot) in row.iter().zip(&slots) {
            strip.paste(&input.cropped(*crop), slot.x as usize, 0);
        }
        let output = net(strip)?;
        outputs.extend(row.iter().zip(slots).map(|(crop, slot)| (*crop, output.cropped(slot))));
    }
    Ok(outputs)
}

/// Boxes around what passes the screen, of which no two overlap. Each reaches into `focus`.
pub(crate) fn places(screened: &Maps, threshold: f32, focus: Rect<Pixel>) -> Vec<Rect<Pixel>> {
    let Maps { width, height, .. } = *screened;
    let open = screened.values[..width * height].iter().map(|value| *value >= threshold).collect();
    let parts = Flood { open, width }.parts();
    let boxes = parts.iter().filter(|part| part.len() >= LEAST_PIXELS).filter_map(|part| {
        let points = part.iter().map(|at| Point::new((at % width) as f64, (at / width) as f64));
        Rect::enclosing(points)?.grown(SLACK, SLACK).intersection(screened.bounds())
    });
    merged(boxes.filter(|place| place.shared_area(focus) > 0.0))
}

fn merged(boxes: impl IntoIterator<Item = Rect<Pixel>>) -> Vec<Rect<Pixel>> {
    let mut places: Vec<Rect<Pixel>> = Vec::new();
    for mut place in boxes {
        while let Some(index) = places.iter().position(|other| other.shared_area(place) > 0.0) {
            place = place.union(places.swap_remove(index));
        }
        places.push(place);
    }
    places
}

/// A part of `whole` that holds the place and its context, in a size that a net takes.
fn crop_around(place: Rect<Pixel>, whole: Rect<Pixel>) -> Rect<Pixel> {
    let wanted = place.grown(CONTEXT, CONTEXT).intersection(whole).unwrap_or(whole);
    let span = |start: f64, length: f64| {
        let aligned = (length as usize).next_multiple_of(ALIGNMENT) as f64;
        (start - ((aligned - length) / 2.0).floor(), aligned)
    };
    let [(x, width), (y, height)] = [span(wanted.x, wanted.width), span(wanted.y, wanted.height)];
    Rect::new(x, y, width, height).clamped(whole)
}

/// There is no context to leave out along the edges of `whole`.
fn without_context(crop: Rect<Pixel>, whole: Rect<Pixel>) -> Rect<Pixel> {
    let margin = |is_inside: bool| f64::from(is_inside) * CONTEXT;
    Rect::between(
        crop.x + margin(crop.x > 0.0),
        crop.y + margin(crop.y > 0.0),
        crop.right() - margin(crop.right() < whole.width),
        crop.bottom() - margin(crop.bottom() < whole.height),
    )
}

/// Whether the mask reaches its left, top, right and bottom.
fn reached_sides(mask: &Maps, threshold: f32) -> [bool; 4] {
    let column = |x: usize| (0..mask.height).any(|y| mask.at(0, x, y) >= threshold);
    let row = |y: usize| (0..mask.width).any(|x| mask.at(0, x, y) >= threshold);
    [column(0), row(0), column(mask.width - 1), row(mask.height - 1)]
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use proptest::prelude::*;

    use super::*;

    const SIDE: usize = 320;

    fn mask_of(boxes: &[[usize; 4]]) -> Maps {
        let holds = |at: usize| {
            boxes.iter().any(|&[x, y, width, height]| {
                (x..x + width).contains(&(at % SIDE)) && (y..y + height).contains(&(at / SIDE))
            })
        };
        let values = (0..SIDE * SIDE).map(|at| f32::from(holds(at))).collect();
        Maps { channels: 1, width: SIDE, height: SIDE, stride: 1, values }
    }

    /// The mask from a net that repeats its input, and the pixels that it was shown.
    fn screened(objects: &[[usize; 4]], seen: &[[usize; 4]]) -> (Vec<f32>, usize) {
        let shown = Cell::new(0);
        let net = |crop: Maps| {
            assert_eq!([crop.width % ALIGNMENT, crop.height % ALIGNMENT], [0, 0]);
            shown.set(shown.get() + crop.values.len());
            Ok(crop)
        };
        let input = mask_of(objects);
        let places = places(&mask_of(seen), 0.5, input.bounds());
        let mask = mask_at_places(&input, &places, 0.5, net).unwrap();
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
