//! From a map of probabilities to outlines.

use contour::ContourBuilder;
use geo::{BoundingRect, MultiPolygon, Simplify};
use geoloupe_core::{Finder, Finding, Pixel};
use geoloupe_imagery::Patch;
use image::RgbaImage;

use crate::{flood::Flood, manifest::Head, maps::Maps};

/// In pixels. Enough to drop the steps of the pixel grid. More would shrink small objects.
const SIMPLIFY: f64 = 0.4;

/// The objects in a mask, whatever their confidence, in the image's pixels.
///
/// With a second channel, objects grow from its cores, so that touching roofs stay apart.
/// A head that splits takes its cores from the surest pixels, and keeps objects that have none.
pub(crate) fn objects(
    maps: &Maps,
    image: &RgbaImage,
    head: &Head,
    gsd_m: f64,
) -> Vec<Finding<Pixel>> {
    let width = image.width() as usize;
    let above = |channel: usize, threshold: f32| {
        let pixels = image.enumerate_pixels().map(|(x, y, pixel)| {
            let value = |channel| maps.at(channel, x as usize, y as usize);
            value(0) >= head.mask_threshold
                && value(channel) >= threshold
                && pixel[3] >= Patch::VALID
        });
        Flood { open: pixels.collect(), width }
    };
    let at_least = |mut parts: Vec<Vec<usize>>, area_m2: f64| {
        parts.retain(|part| part.len() as f64 >= area_m2 / gsd_m.powi(2));
        parts
    };
    let last = maps.channels - 1;
    let mut free = above(0, head.mask_threshold);
    let parts = match head.split {
        Some(split) => {
            let mut parts = at_least(above(last, split.threshold).parts(), split.min_area_m2);
            free.grow(&mut parts);
            parts.extend(free.parts());
            parts
        }
        None if last > 0 => {
            let mut parts = above(last, head.mask_threshold).parts();
            free.grow(&mut parts);
            parts
        }
        None => free.parts(),
    };
    let parts = at_least(parts, head.min_area_m2);
    parts.iter().filter_map(|part| trace(part, width, maps, head)).collect()
}

fn trace(part: &[usize], width: usize, maps: &Maps, head: &Head) -> Option<Finding<Pixel>> {
    let cells = || part.iter().map(|pixel| (pixel % width, pixel / width));
    let left = cells().map(|(x, _)| x).min()?;
    let top = cells().map(|(_, y)| y).min()?;
    let across = cells().map(|(x, _)| x).max()? - left + 1;
    let down = cells().map(|(_, y)| y).max()? - top + 1;
    let mut inside = vec![0.0; across * down];
    for (x, y) in cells() {
        inside[(y - top) * across + x - left] = 1.0;
    }
    let builder =
        ContourBuilder::new(across, down, false).x_origin(left as f64).y_origin(top as f64);
    let outline: MultiPolygon = builder.contours(&inside, &[0.5]).ok()?.pop()?.into_inner().0;
    let bounds = outline.bounding_rect()?.into();
    let simple = outline.simplify(SIMPLIFY);
    let confidence =
        cells().map(|(x, y)| f64::from(maps.at(0, x, y))).sum::<f64>() / part.len() as f64;
    Some(Finding {
        confidence: Some(confidence.min(1.0)),
        // Simplifying can make a ragged outline cross itself.
        outline: Some(if geo::Validation::is_valid(&simple) { simple } else { outline }),
        ..Finding::new(Finder::Builtin, &head.category, bounds)
    })
}

#[cfg(test)]
mod tests {
    use geoloupe_core::Rect;
    use image::Rgba;

    use super::*;
    use crate::manifest::Split;

    /// `#` is mask and core, `+` is mask only, and `o` is core only.
    fn found(rows: &[&str], channels: usize, split_from: Option<f64>) -> Vec<Finding<Pixel>> {
        let width = rows[0].len();
        let height = rows.len();
        let plane = |marks: &'static str| {
            rows.concat().chars().map(|c| f32::from(marks.contains(c)) * 0.9).collect::<Vec<_>>()
        };
        let values = [plane("#+"), plane("#o")][..channels].concat();
        let image = RgbaImage::from_pixel(width as u32, height as u32, Rgba([255; 4]));
        let head = serde_json::from_str(r#"{"category": "roof", "kind": "mask"}"#).unwrap();
        let split = split_from.map(|min_area_m2| Split { threshold: 0.8, min_area_m2 });
        let head = Head { split, min_area_m2: 2.0, ..head };
        objects(&Maps { channels, width, height, stride: 1, values }, &image, &head, 1.0)
    }

    #[test]
    fn an_outline_lies_on_its_pixels_edges_and_specks_are_dropped() {
        let objects = found(&["#.......", "..#####.", "..#####.", "..#####.", "........"], 1, None);
        assert_eq!(objects.len(), 1);
        assert_eq!(objects[0].bounds, Rect::new(2.0, 1.0, 5.0, 3.0));
        assert!((13.0..=15.0).contains(&objects[0].area()), "{}", objects[0].area());
    }

    /// Training chooses thresholds with its own decoder, whose test reads the same cases.
    #[test]
    fn decodes_as_training_does() {
        #[derive(serde::Deserialize)]
        struct Case {
            rows: Vec<String>,
            split_from: Option<f64>,
            boxes: Vec<[f64; 4]>,
        }
        let cases = include_str!("../../../training/tests/masks.json");
        for Case { rows, split_from, boxes } in serde_json::from_str::<Vec<Case>>(cases).unwrap() {
            let objects =
                found(&rows.iter().map(String::as_str).collect::<Vec<_>>(), 2, split_from);
            let found: Vec<_> = objects.iter().map(|object| object.bounds.to_array()).collect();
            assert_eq!(found, boxes, "{rows:?}");
        }
    }

    #[test]
    fn touching_roofs_are_split_between_their_cores() {
        let rows = ["++++++++", "+##++##+", "++++++++"];
        let boxes: Vec<_> =
            found(&rows, 2, None).iter().map(|roof| roof.bounds.to_array()).collect();
        assert_eq!(boxes, [[0.0, 0.0, 4.0, 3.0], [4.0, 0.0, 4.0, 3.0]]);
        assert_eq!(found(&rows, 1, None).len(), 1);
    }
}
