//! Drawing a random sample of a result, for a person to check.

use geoloupe_core::{Feature, Finder, Pixel, Rect, Report, median, sample::Sample};
use geoloupe_search::Scope;

use crate::{Error, Result};

const FINDS: usize = 30;
const PATCHES: usize = 20;
/// A patch is this many times as wide as the usual find, within these metres, so that one can be seen in it.
const PATCH_LENGTHS: f64 = 10.0;
const PATCH_METRES: (f64, f64) = (40.0, 400.0);
const MOST_PATCHES: f64 = 4e6;
/// Patches without imagery are passed over, up to this many.
const MOST_TRIES: usize = 200;

/// Each find of the result is as likely to be drawn as any other, and so is each patch.
pub async fn draw_sample(scope: &Scope, report: &Report, features: &[Feature]) -> Result<Sample> {
    let mut finds: Vec<_> = features
        .iter()
        .filter(|find| find.properties.counts() && find.properties.source != Finder::Osm)
        .collect();
    if finds.is_empty() {
        return Err(Error::refused("there are no finds to check"));
    }
    fastrand::shuffle(&mut finds);
    let (grid, scale, window) = (scope.source.grid(), scope.working_scale(), scope.window);
    let lengths = finds
        .iter()
        .filter_map(|find| grid.bounds_of(find))
        .map(|bounds| (bounds.width * scale.x).max(bounds.height * scale.y));
    let metres =
        (median(lengths).unwrap_or(0.0) * PATCH_LENGTHS).clamp(PATCH_METRES.0, PATCH_METRES.1);
    let metres = metres.max((window.area() * scale.x * scale.y / MOST_PATCHES).sqrt());
    let [columns, rows] = [window.width * scale.x, window.height * scale.y]
        .map(|side| (side / metres).round().max(1.0));
    let (width, height) = (window.width / columns, window.height / rows);
    let patch = |index: u32| {
        let [column, row] = [index % columns as u32, index / columns as u32].map(f64::from);
        Rect::<Pixel>::new(window.x + column * width, window.y + row * height, width, height)
    };
    let mut inside: Vec<_> =
        (0..(columns * rows) as u32).filter(|index| scope.holds(patch(*index).centre())).collect();
    fastrand::shuffle(&mut inside);
    let mut patches = Vec::new();
    for window in inside.iter().take(MOST_TRIES).map(|index| patch(*index)) {
        let middle = Rect::around(window.centre(), width / 8.0, height / 8.0);
        if patches.len() < PATCHES && !scope.source.read(middle, (4, 4).into()).await?.is_blank() {
            patches.push(window.to_array());
        }
    }
    if patches.is_empty() {
        return Err(Error::refused("the searched ground is too scattered to draw patches from"));
    }
    let with_imagery = (inside.len() as f64 * report.coverage.share).round();
    Ok(Sample {
        finds: finds.iter().take(FINDS).map(|find| find.id.clone()).collect(),
        all_finds: finds.len(),
        all_patches: if patches.len() < PATCHES {
            patches.len()
        } else {
            (with_imagery as usize).max(PATCHES)
        },
        patches,
    })
}
