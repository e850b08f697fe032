//! An image's edges, in a form that light, season and sensor change little.

use geoloupe_core::{Pixel, Rect, Size};
use geoloupe_imagery::{Patch, Source};

/// Gradients weaker than this many levels to a pixel are mostly grain, and count for less.
const GRAIN: f32 = 4.0;

pub(super) struct Edges {
    pub(super) width: usize,
    pub(super) height: usize,
    /// Each pixel's edge, with its angle doubled, so that it does not matter which side is the
    /// brighter. None where there is no imagery.
    values: Vec<Option<[f32; 2]>>,
}

impl Edges {
    /// None if the window cannot be read.
    pub(super) async fn read(source: &dyn Source, window: Rect<Pixel>, size: Size) -> Option<Self> {
        let image = source.read(window, size).await.ok()?.image;
        let [width, height] = [size.width, size.height].map(|side| side as usize);
        let pixels = image.as_chunks::<4>().0;
        let edge = |index: usize| {
            let (x, y) = (index % width, index / width);
            let is_inside = (1..width - 1).contains(&x) && (1..height - 1).contains(&y);
            let around = is_inside.then(|| {
                [index - 1, index + 1, index - width, index + width].map(|at| pixels[at])
            })?;
            let [left, right, above, below] =
                around.iter().all(|pixel| pixel[3] >= Patch::VALID).then_some(around)?;
            let mut doubled = [0.0_f32; 2];
            for band in 0..3 {
                let across = (f32::from(right[band]) - f32::from(left[band])) / 2.0;
                let down = (f32::from(below[band]) - f32::from(above[band])) / 2.0;
                doubled = [
                    doubled[0] + (across * across - down * down) / 3.0,
                    doubled[1] + 2.0 * across * down / 3.0,
                ];
            }
            // Its length grows as the root of the gradient, so that one glint does not outweigh a wall.
            let energy = doubled[0].hypot(doubled[1]);
            Some(doubled.map(|part| part / (energy + GRAIN * GRAIN).powf(0.75)))
        };
        Some(Self { width, height, values: (0..pixels.len()).map(edge).collect() })
    }

    pub(super) fn has(&self, index: usize) -> bool {
        self.values[index].is_some()
    }

    /// The correlation at these pixels with `other`, which is of the same size, moved by `shift`.
    pub(super) fn correlation(&self, other: &Self, at: &[usize], [x, y]: [isize; 2]) -> f64 {
        let step = y * self.width as isize + x;
        let (mut both, mut ours, mut theirs) = (0.0_f32, 0.0_f32, 0.0_f32);
        for index in at {
            let moved =
                index.checked_add_signed(step).and_then(|moved| *other.values.get(moved)?);
            let (Some(a), Some(b)) = (self.values[*index], moved) else { continue };
            both += a[0] * b[0] + a[1] * b[1];
            ours += a[0] * a[0] + a[1] * a[1];
            theirs += b[0] * b[0] + b[1] * b[1];
        }
        (both / (ours * theirs).sqrt().max(1e-6)).into()
    }
}

/// Every shift of up to `reach` pixels each way, row by row.
pub(super) fn shifts(reach: usize) -> impl Iterator<Item = [isize; 2]> {
    let reach = reach as isize;
    (-reach..=reach).flat_map(move |y| (-reach..=reach).map(move |x| [x, y]))
}
