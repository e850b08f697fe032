//! Runs a net on parts of its input.

use geoloupe_core::{Pixel, Rect};

use crate::{
    DetectorError,
    input::{ALIGNMENT, Input},
    maps::Maps,
};

/// The least that the net is shown around a place. In pixels, as are the other lengths.
const CONTEXT: f64 = 10.0;
/// How far a place first grows when the net's mask reaches its edge. It doubles each time.
const GROWTH: f64 = 24.0;
/// Bounds the memory of one run.
const CROPS_AT_ONCE: usize = 12;
/// Crops overlap and grow, so past this share of the input it is faster to run on all of it.
const LARGEST_SHARE_IN_CROPS: f64 = 0.6;
/// Bounds the memory of a run over a large area. A screen misses more in shorter bands.
const TALLEST_BAND: f64 = 384.0;

/// The mask that `net` gives in `area` and a little around it, and zero elsewhere.
pub(crate) fn mask_in_bands(
    input: &Input,
    area: Rect<Pixel>,
    net: impl Fn(Maps) -> Result<Maps, DetectorError>,
) -> Result<Maps, DetectorError> {
    let whole = input.bounds();
    let mut mask = Maps::zeros(whole.width as usize, whole.height as usize);
    let bands = (area.height / (TALLEST_BAND - 2.0 * CONTEXT)).ceil();
    let edge = |band: u32| area.y + area.height * f64::from(band) / bands;
    for band in 0..bands as u32 {
        let [left, top] = [area.x, edge(band)].map(f64::floor);
        let wanted = Rect::between(left, top, area.right().ceil(), edge(band + 1).ceil());
        let crop = crop_around(wanted, whole);
        let (place, part) = without_context(crop, &net(input.cropped(crop))?, whole);
        mask.paste(&part, place.x as usize, place.y as usize);
    }
    Ok(mask)
}

/// The mask that `net` gives at these places, and zero elsewhere.
///
/// A place grows while `spreads` is true of any x, y and value on its edge.
pub(crate) fn mask_at_places(
    input: &Input,
    places: &[Rect<Pixel>],
    spreads: impl Fn(usize, usize, f32) -> bool,
    net: impl Fn(Maps) -> Result<Maps, DetectorError>,
) -> Result<Maps, DetectorError> {
    let whole = input.bounds();
    let mut mask = Maps::zeros(whole.width as usize, whole.height as usize);
    let (mut pending, mut growth) = (places.to_vec(), GROWTH);
    let (mut area_in_crops, mut whole_output) = (0.0, None);
    while !pending.is_empty() {
        let crops: Vec<_> = pending.drain(..).map(|place| crop_around(place, whole)).collect();
        area_in_crops += crops.iter().map(|crop| crop.area()).sum::<f64>();
        if whole_output.is_none() && area_in_crops > LARGEST_SHARE_IN_CROPS * whole.area() {
            whole_output = Some(net(input.whole())?);
        }
        let outputs = match &whole_output {
            Some(output) => crops.into_iter().map(|crop| (crop, output.cropped(crop))).collect(),
            None => run_side_by_side(input, crops, &net)?,
        };
        for (crop, output) in outputs {
            let (place, part) = without_context(crop, &output, whole);
            let (x, y) = (place.x as usize, place.y as usize);
            let spreads = |column, row| spreads(x + column, y + row, part.at(0, column, row));
            let [left, top, right, bottom] =
                reached_sides(&part, spreads).map(|reached| f64::from(reached) * growth);
            let wider = Rect::between(
                (place.x - left).max(0.0),
                (place.y - top).max(0.0),
                (place.right() + right).min(whole.width),
                (place.bottom() + bottom).min(whole.height),
            );
            if wider == place {
                mask.paste(&part, x, y);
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
    input: &Input,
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

/// Boxes that overlap become one.
pub(crate) fn merged(boxes: impl IntoIterator<Item = Rect<Pixel>>) -> Vec<Rect<Pixel>> {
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

/// The inner part of a crop, and of its output. Along the edges of `whole`, nothing is left out.
fn without_context(crop: Rect<Pixel>, output: &Maps, whole: Rect<Pixel>) -> (Rect<Pixel>, Maps) {
    let margin = |is_inside: bool| f64::from(is_inside) * CONTEXT;
    let place = Rect::between(
        crop.x + margin(crop.x > 0.0),
        crop.y + margin(crop.y > 0.0),
        crop.right() - margin(crop.right() < whole.width),
        crop.bottom() - margin(crop.bottom() < whole.height),
    );
    let inner = Rect::new(place.x - crop.x, place.y - crop.y, place.width, place.height);
    (place, output.cropped(inner))
}

/// Whether `spreads` is true anywhere on the mask's left, top, right and bottom.
fn reached_sides(mask: &Maps, spreads: impl Fn(usize, usize) -> bool) -> [bool; 4] {
    let column = |x: usize| (0..mask.height).any(|y| spreads(x, y));
    let row = |y: usize| (0..mask.width).any(|x| spreads(x, y));
    [column(0), row(0), column(mask.width - 1), row(mask.height - 1)]
}

#[cfg(test)]
mod tests {
    use image::{Rgba, RgbaImage};
    use proptest::prelude::*;

    use super::*;
    use crate::input::tests::red;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(24))]

        #[test]
        fn bands_cover_their_area_and_show_little_else(
            [x, y] in [0.0..90.0, 0.0..90.0],
            [width, height] in [1.0..60.0, 1.0..900.0],
        ) {
            let image = RgbaImage::from_pixel(150, 990, Rgba([255; 4]));
            let area = Rect::new(x, y, width, height);
            let net = |band: Maps| {
                assert!(band.height <= 416 && (band.width as f64) < width + 54.0);
                Ok(red(band))
            };
            let mask = mask_in_bands(&Input::new(&image, false), area, net).unwrap();
            for row in y as usize..area.bottom().ceil() as usize {
                for column in x as usize..area.right().ceil() as usize {
                    prop_assert!(mask.at(0, column, row) > 0.99);
                }
            }
        }
    }
}
