//! From a map of object centres to boxes.

use geoloupe_core::{Finder, Finding, Pixel, Point, Rect};
use geoloupe_imagery::Patch;
use image::RgbaImage;

use crate::maps::Maps;

const SAME_IOU: f64 = 0.5;
const TWIN_IOU: f64 = 0.3;

/// The peaks from `floor` up, most confident first, in the image's pixels.
pub(crate) fn objects(
    maps: &Maps,
    image: &RgbaImage,
    category: &str,
    floor: f32,
) -> Vec<Finding<Pixel>> {
    let cells = (0..maps.height).flat_map(|y| (0..maps.width).map(move |x| (x, y)));
    let is_peak = |&(x, y): &(usize, usize)| {
        let around = |at: usize, limit: usize| at.saturating_sub(1)..(at + 2).min(limit);
        let heat = maps.at(0, x, y);
        heat >= floor
            && around(y, maps.height)
                .all(|y| around(x, maps.width).all(|x| maps.at(0, x, y) <= heat))
    };
    let mut peaks: Vec<_> = cells
        .filter(is_peak)
        .map(|(x, y)| (x, y, [0, 1, 2, 3, 4].map(|channel| f64::from(maps.at(channel, x, y)))))
        .collect();
    peaks.sort_by(|a, b| b.2[0].total_cmp(&a.2[0]));
    let whole = Rect::of(image.dimensions().into());
    let mut kept: Vec<Finding<Pixel>> = Vec::new();
    for (x, y, [confidence, dx, dy, width, height]) in peaks {
        let centre =
            Point::new((x as f64 + dx) * maps.stride as f64, (y as f64 + dy) * maps.stride as f64);
        let on_imagery = image
            .get_pixel_checked(centre.x as u32, centre.y as u32)
            .is_some_and(|pixel| pixel[3] >= Patch::VALID);
        let bounds = Rect::around(centre, width.max(1.0), height.max(1.0)).intersection(whole);
        if let Some(bounds) = bounds.filter(|bounds| {
            on_imagery && kept.iter().all(|other| other.bounds.iou(*bounds) < SAME_IOU)
        }) {
            kept.push(Finding {
                confidence: Some(confidence.min(1.0)),
                ..Finding::new(Finder::Builtin, category, bounds)
            });
        }
    }
    kept
}

/// The maps of an input that was turned half round, as they lie on the upright one.
pub(crate) fn turned_back(mut maps: Maps) -> Maps {
    maps.turn_half_round();
    let plane = maps.width * maps.height;
    for offset in &mut maps.values[plane..3 * plane] {
        *offset = 1.0 - *offset;
    }
    maps
}

/// Each object becomes the mean of itself and its twin. One with no twin loses half its confidence.
pub(crate) fn average(objects: &mut [Finding<Pixel>], twins: &[Finding<Pixel>]) {
    for object in objects {
        let overlap = |twin: &Finding<Pixel>| twin.bounds.iou(object.bounds);
        let twin = twins
            .iter()
            .filter(|twin| overlap(twin) >= TWIN_IOU)
            .max_by(|a, b| overlap(a).total_cmp(&overlap(b)));
        let first = object.bounds.to_array();
        let other = twin.map_or(object.bounds, |twin| twin.bounds).to_array();
        object.bounds = std::array::from_fn(|index| first[index].midpoint(other[index])).into();
        object.confidence = object.confidence.map(|confidence| {
            confidence.midpoint(twin.and_then(|twin| twin.confidence).unwrap_or(0.0))
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_peak_gives_its_box_also_from_a_turned_input() {
        let image = RgbaImage::from_pixel(32, 32, [255; 4].into());
        let peak = |cell: usize, channels: [f32; 5]| {
            let mut values = vec![0.0; 5 * 64];
            (0..5).for_each(|channel| values[channel * 64 + cell] = channels[channel]);
            Maps { channels: 5, width: 8, height: 8, stride: 4, values }
        };
        let mut found = objects(&peak(2 * 8 + 1, [0.75, 0.25, 0.5, 6.0, 10.0]), &image, "car", 0.3);
        assert_eq!(found[0].bounds, Rect::new(2.0, 5.0, 6.0, 10.0));
        average(
            &mut found,
            &objects(
                &turned_back(peak(5 * 8 + 6, [0.5, 0.75, 0.5, 6.0, 10.0])),
                &image,
                "car",
                0.3,
            ),
        );
        assert_eq!(
            (found[0].bounds, found[0].confidence),
            (Rect::new(2.0, 5.0, 6.0, 10.0), Some(0.625))
        );
    }
}
