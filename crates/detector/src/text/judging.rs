//! The last word on each candidate: a close crop of it, and its likeness to the surest others.

use futures::{StreamExt, TryStreamExt, stream};
use geoloupe_core::{Point, median};
use nalgebra::DMatrix;

use super::{
    candidate::{Candidate, probability},
    objects::Hunt,
    siglip::PATCH,
};
use crate::{DetectorError, lattice::square_around, window_cache::Window};

/// A crop's side in patches, and as a multiple of the outline's long side.
const CROP_PATCHES: u32 = 10;
const CROP_CONTEXT: f64 = 1.7;
/// In one window. The rest of a crowd is taken to fit as the middle one of these does.
const MOST_CROPS: usize = 30;
const LEAST_CROPPED_LOG_ODDS: f64 = -1.5;
/// The likeliest candidates that the others are compared with.
const TEACHERS: usize = 8;

/// The weights of the measures in [`Hunt::judge`] and then a bias, for the log-odds that a
/// candidate is the thing. `benchmarks/fit_words.py` fits them.
const WEIGHTS: [f64; 6] = [0.8, 1.7, -1.2, 0.25, 0.4, -0.3];

impl Hunt {
    /// The confidence of each candidate. They come likeliest first.
    pub(super) async fn judge(&self, candidates: &[Candidate]) -> Result<Vec<f64>, DetectorError> {
        let cropped = candidates.iter().take_while(|one| one.log_odds >= LEAST_CROPPED_LOG_ODDS);
        let crops: Vec<_> = cropped.take(MOST_CROPS).map(|candidate| self.close_margin(candidate)).collect();
        let margins: Vec<f64> = stream::iter(crops).buffered(2).try_collect().await?;
        let usual = median(margins.iter().copied()).unwrap_or(0.0);
        let teachers = || candidates.iter().enumerate().take(TEACHERS).filter(|(_, one)| one.log_odds > 0.0);
        let confidence = |(index, candidate): (usize, &Candidate)| {
            let others = teachers().filter(|(other, _)| *other != index);
            let likeness = others.map(|(_, one)| candidate.likeness(one) * probability(one.log_odds));
            let likeness = likeness.fold(0.0, f64::max);
            let surest = teachers().next().filter(|_| index > 0).map_or(0.0, |(_, one)| probability(one.log_odds));
            let margin = margins.get(index).copied().unwrap_or(usual);
            let measures = [candidate.log_odds, likeness, surest * (1.0 - likeness), margin, margin.min(0.0)];
            self.log("candidate", candidate, &measures);
            probability(measures.into_iter().chain([1.0]).zip(WEIGHTS).map(|(one, weight)| one * weight).sum())
        };
        Ok(candidates.iter().enumerate().map(confidence).collect())
    }

    /// How well a crop of it fits the words, when SigLIP attends only to the outline.
    async fn close_margin(&self, Candidate { mask, .. }: &Candidate) -> Result<f64, DetectorError> {
        let scale = self.scope.working_scale();
        let metres = CROP_CONTEXT * (mask.bounds.width * scale.x).max(mask.bounds.height * scale.y);
        let metres = metres.max(48.0 * super::target::real_pixel(&self.scope));
        let crop = square_around(&self.scope, mask.bounds.centre(), metres);
        let size = (CROP_PATCHES * PATCH, CROP_PATCHES * PATCH).into();
        let Some(window) = Window::read(self.scope.source.as_ref(), crop, size).await? else { return Ok(0.0) };
        let weight = |patch: u32| {
            let along = |first: u32, step: u32| (f64::from(first) + (f64::from(step) + 0.5) / 3.0) / f64::from(CROP_PATCHES);
            let samples = (0..9).map(|one| Point::new(along(patch % CROP_PATCHES, one % 3), along(patch / CROP_PATCHES, one / 3)));
            (samples.filter(|at| mask.holds(crop.point_at(*at))).count() as f32 / 9.0 + 1e-3).ln()
        };
        let embedding = self.nets.whole(window, (0..CROP_PATCHES.pow(2)).map(weight).collect()).await?;
        Ok(self.contest.fits(&DMatrix::from_columns(&[embedding]))[0].margin)
    }
}
