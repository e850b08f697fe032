//! From a map of object centres to boxes.

use geoloupe_core::{Finder, Finding, Pixel, Point, Rect};
use geoloupe_imagery::Patch;
use image::RgbaImage;

use crate::{manifest::Head, net::Maps};

const SAME_IOU: f64 = 0.5;

/// The peaks from the head's threshold, most confident first, in the image's pixels.
pub(crate) fn objects(maps: &Maps, image: &RgbaImage, head: &Head) -> Vec<Finding<Pixel>> {
    let cells = (0..maps.height).flat_map(|y| (0..maps.width).map(move |x| (x, y)));
    let is_peak = |&(x, y): &(usize, usize)| {
        let around = |at: usize, limit: usize| at.saturating_sub(1)..(at + 2).min(limit);
        let own = maps.at(0, x, y);
        own >= head.threshold
            && around(y, maps.height)
                .all(|y| around(x, maps.width).all(|x| maps.at(0, x, y) <= own))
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
                ..Finding::new(Finder::Builtin, &head.category, bounds)
            });
        }
    }
    kept
}
