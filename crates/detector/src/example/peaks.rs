//! From a learned scorer to the places where its score peaks.

use std::sync::Arc;

use nalgebra::DVectorView;
use rstar::RTree;
use serde::{Deserialize, Serialize};

use super::{
    Patches,
    tile::{DIMENSIONS, GRID, Tile},
};

/// As shares of an object's side: the smoothing, and the least distance between two objects.
const SMOOTH_SIGMA: f64 = 0.23;
const LEAST_SIGMA: f64 = 0.4;
const LEAST_DISTANCE: f64 = 0.7;
/// How fast the confidence rises with the score.
const SLOPE: f64 = 5.0;

/// Scores the background 0, and the threshold 1.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Scorer {
    pub(super) weights: Vec<f32>,
    pub(super) bias: f32,
    /// An object's side, in patches.
    pub(super) size: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Peak {
    pub(super) at: Patches,
    pub(super) score: f64,
}

impl Peak {
    pub(super) fn confidence(self) -> f64 {
        1.0 / (1.0 + (-SLOPE * (self.score - 1.0)).exp())
    }
}

/// The inverse of [`Peak::confidence`].
pub(super) fn score_for(confidence: f64) -> f64 {
    1.0 + (confidence / (1.0 - confidence)).ln() / SLOPE
}

impl Scorer {
    pub(super) fn is_sound(&self) -> bool {
        self.weights.len() == DIMENSIONS && self.size > 0.0
    }

    /// The peaks from `floor` up, highest first, none too near a higher one.
    pub(super) fn sweep(&self, tiles: &[Arc<Tile>], floor: f64) -> Vec<Peak> {
        let mut peaks: Vec<_> = tiles.iter().flat_map(|tile| self.peaks(tile, floor)).collect();
        peaks.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut taken = RTree::new();
        let apart = (LEAST_DISTANCE * self.size).max(1.0);
        peaks.retain(|peak| {
            let at = [peak.at.x, peak.at.y];
            let is_alone = taken.locate_within_distance(at, apart * apart).next().is_none();
            if is_alone {
                taken.insert(at);
            }
            is_alone
        });
        peaks
    }

    /// Peaks in the margin count too, so that none falls between two tiles.
    fn peaks(&self, tile: &Tile, floor: f64) -> Vec<Peak> {
        let scores = self.smoothed(tile);
        let peak = |index: usize| {
            let top = scores[index];
            let mut around = [index - GRID, index, index + GRID]
                .into_iter()
                .flat_map(|row| &scores[row - 1..=row + 1]);
            // The top of a parabola through it and its two neighbours.
            let shift = |step: usize| {
                let before = scores[index - step];
                let after = scores[index + step];
                if before.min(after).is_finite() {
                    (after - before) / 2.0 / (2.0 * top - before - after).max(1e-9)
                } else {
                    0.0
                }
            };
            (top >= floor && around.all(|other| *other <= top)).then(|| Peak {
                at: tile.place(index) + Patches::new(shift(1), shift(GRID)),
                score: top,
            })
        };
        (1..GRID - 1)
            .flat_map(|y| (1..GRID - 1).map(move |x| y * GRID + x))
            .filter_map(peak)
            .collect()
    }

    /// Minus infinity where there is no imagery.
    fn smoothed(&self, tile: &Tile) -> Vec<f64> {
        let raw = tile.features.tr_mul(&DVectorView::from_slice(&self.weights, DIMENSIONS));
        let sigma = (SMOOTH_SIGMA * self.size).max(LEAST_SIGMA);
        let bell = [0.0, 1.0, 2.0].map(|apart: f64| (-(apart / sigma).powi(2) / 2.0).exp());
        let near = |along: usize| {
            (along.saturating_sub(2)..GRID.min(along + 3))
                .map(move |other| (other, bell[other.abs_diff(along)]))
        };
        let score = |index: usize| {
            let mut sum = 0.0;
            let mut total = 0.0;
            for (y, down) in near(index / GRID) {
                for (x, across) in near(index % GRID).filter(|(x, _)| tile.valid[y * GRID + x]) {
                    sum += down * across * f64::from(raw[y * GRID + x] + self.bias);
                    total += down * across;
                }
            }
            if tile.valid[index] { sum / total } else { f64::NEG_INFINITY }
        };
        (0..GRID * GRID).map(score).collect()
    }
}
