//! From a map of probabilities to outlines.

use std::collections::VecDeque;

use contour::ContourBuilder;
use geo::{BoundingRect, MultiPolygon, Simplify};
use geoloupe_core::{Finder, Finding, Pixel};
use geoloupe_imagery::Patch;
use image::RgbaImage;

use crate::{manifest::Head, net::Maps};

/// In pixels. Enough to drop the steps of the pixel grid. More would shrink small objects.
const SIMPLIFY: f64 = 0.4;

/// The objects in a mask, whatever their confidence, in the image's pixels.
///
/// With a second channel, objects grow from its cores, so that touching roofs stay apart.
pub(crate) fn objects(
    maps: &Maps,
    image: &RgbaImage,
    head: &Head,
    min_pixels: f64,
) -> Vec<Finding<Pixel>> {
    let width = image.width() as usize;
    let height = image.height() as usize;
    let valid = image.as_chunks::<4>().0;
    let above = |channel: usize| -> Vec<bool> {
        let cells = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        cells
            .map(|(x, y)| {
                maps.at(channel, x, y) >= head.mask_threshold
                    && valid[y * width + x][3] >= Patch::VALID
            })
            .collect()
    };
    let mut free = Flood { open: above(0), width };
    let mut cores = Flood {
        open: above(maps.channels - 1).iter().zip(&free.open).map(|(a, b)| *a && *b).collect(),
        width,
    };
    let mut parts = Vec::new();
    for start in 0..width * height {
        if cores.open[start] {
            let mut part = [vec![start]];
            cores.grow(&mut part);
            parts.extend(part);
        }
    }
    if maps.channels > 1 {
        free.grow(&mut parts);
    }
    parts.retain(|part| part.len() as f64 >= min_pixels);
    parts.iter().filter_map(|part| trace(part, width, maps, head)).collect()
}

/// Pixels that no part has taken yet.
struct Flood {
    open: Vec<bool>,
    width: usize,
}

impl Flood {
    /// Grows all the parts at the same pace, through their four neighbours.
    fn grow(&mut self, parts: &mut [Vec<usize>]) {
        let seeds = parts
            .iter()
            .enumerate()
            .flat_map(|(part, pixels)| pixels.iter().map(move |pixel| (part, *pixel)));
        let mut queue: VecDeque<_> = seeds.collect();
        for (_, pixel) in &queue {
            self.open[*pixel] = false;
        }
        while let Some((part, pixel)) = queue.pop_front() {
            let x = pixel % self.width;
            let sideways = [(x > 0).then(|| pixel - 1), (x + 1 < self.width).then_some(pixel + 1)];
            for next in sideways
                .into_iter()
                .chain([pixel.checked_sub(self.width), Some(pixel + self.width)])
                .flatten()
            {
                if self.open.get_mut(next).is_some_and(std::mem::take) {
                    parts[part].push(next);
                    queue.push_back((part, next));
                }
            }
        }
    }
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

    /// `#` is mask and core, `+` is mask only, and `o` is core only.
    fn found(rows: &[&str], channels: usize) -> Vec<Finding<Pixel>> {
        let width = rows[0].len();
        let height = rows.len();
        let plane = |marks: &'static str| {
            rows.concat().chars().map(|c| f32::from(marks.contains(c)) * 0.9).collect::<Vec<_>>()
        };
        let values = [plane("#+"), plane("#o")][..channels].concat();
        let image = RgbaImage::from_pixel(width as u32, height as u32, Rgba([255; 4]));
        let head = serde_json::from_str(r#"{"category": "roof", "kind": "mask"}"#).unwrap();
        objects(&Maps { channels, width, height, stride: 1, values }, &image, &head, 2.0)
    }

    #[test]
    fn an_outline_lies_on_its_pixels_edges_and_specks_are_dropped() {
        let objects = found(&["#.......", "..#####.", "..#####.", "..#####.", "........"], 1);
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
            boxes: Vec<[f64; 4]>,
        }
        let cases = include_str!("../../../training/tests/masks.json");
        for Case { rows, boxes } in serde_json::from_str::<Vec<Case>>(cases).unwrap() {
            let objects = found(&rows.iter().map(String::as_str).collect::<Vec<_>>(), 2);
            let found: Vec<_> = objects.iter().map(|object| object.bounds.to_array()).collect();
            assert_eq!(found, boxes, "{rows:?}");
        }
    }

    #[test]
    fn touching_roofs_are_split_between_their_cores() {
        let rows = ["++++++++", "+##++##+", "++++++++"];
        let boxes: Vec<_> = found(&rows, 2).iter().map(|roof| roof.bounds.to_array()).collect();
        assert_eq!(boxes, [[0.0, 0.0, 4.0, 3.0], [4.0, 0.0, 4.0, 3.0]]);
        assert_eq!(found(&rows, 1).len(), 1);
    }
}
