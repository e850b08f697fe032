//! The last word on each candidate: a close crop of it, and its likeness to the surest others.

use futures::future::try_join_all;
use geoloupe_core::{Pixel, Point, Rect, median};
use nalgebra::DMatrix;

use super::{
    candidate::{Candidate, probability},
    objects::Hunt,
    siglip::PATCH,
};
use crate::{
    DetectorError,
    lattice::{real_pixel, square_around},
    window_cache::Window,
};

/// A crop's side in patches, and as a multiple of the outline's long side.
const CROP_PATCHES: u32 = 10;
const CROP_CONTEXT: f64 = 1.7;
/// In one window. The rest of a crowd is taken to fit as the middle one of these does.
const MOST_CROPS: usize = 36;
const LEAST_CROPPED_LOG_ODDS: f64 = -1.5;
/// An outline that a crop speaks against makes way for another of its object, this many times.
const ROUNDS: usize = 3;
/// Outlines whose boxes overlap this much share one crop.
const SAME_CROP_IOU: f64 = 0.65;
/// In choosing among an object's outlines: the log-odds for each doubling of the area, so that a
/// whole wins over a part that fits as well, and those for each unit of a crop's negative margin.
const WHOLE_BONUS: f64 = 0.25;
const CROP_PENALTY: f64 = 0.6;
/// The same for an outline that is too long, which must not swallow a good one inside it.
const OVERSIZE_PENALTY: f64 = 1.5;
/// The likeliest candidates that the others are compared with.
const TEACHERS: usize = 8;

/// The weights of the measures in [`Hunt::judge`] and then a bias, for the log-odds that a
/// candidate is the thing. They are adjusted from fits by `benchmarks/fit_words.py`.
const WEIGHTS: [f64; 6] = [0.9, 0.8, -1.3, 0.17, 0.22, 0.4];

/// The boxes that were cropped, each with its margin.
type Crops = Vec<(Rect<Pixel>, f64)>;

fn crop_margin(crops: &Crops, candidate: &Candidate) -> Option<f64> {
    let overlap = |(bounds, _): &&(Rect<Pixel>, f64)| bounds.iou(candidate.mask.bounds);
    let nearest = crops.iter().max_by(|a, b| overlap(a).total_cmp(&overlap(b)));
    nearest.filter(|crop| overlap(crop) >= SAME_CROP_IOU).map(|(_, margin)| *margin)
}

/// The best outline of each object that belongs to `focus`, likeliest first.
fn distinct<'a>(
    candidates: &'a [Candidate],
    crops: &Crops,
    focus: Rect<Pixel>,
) -> Vec<&'a Candidate> {
    let merit = |one: &Candidate| {
        let against = crop_margin(crops, one).unwrap_or(0.0).min(0.0);
        one.log_odds + WHOLE_BONUS * one.mask.area().log2()
            - OVERSIZE_PENALTY * f64::from(one.is_oversized)
            + CROP_PENALTY * against
            + one.preference
    };
    let mut ranked: Vec<_> = candidates.iter().map(|one| (merit(one), one)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut kept: Vec<&Candidate> = Vec::new();
    for (_, candidate) in ranked {
        if !kept.iter().any(|better| candidate.repeats(better)) {
            kept.push(candidate);
        }
    }
    // Near the edge both windows report an object, and the two are merged.
    kept.retain(|Candidate { mask, .. }| {
        focus.grown(mask.bounds.width / 8.0, mask.bounds.height / 8.0).holds(mask.bounds.centre())
    });
    kept.sort_by(|a, b| b.log_odds.total_cmp(&a.log_odds));
    kept
}

impl Hunt {
    /// One outline for each object, with its confidence.
    pub(super) async fn judge<'a>(
        &self,
        candidates: &'a [Candidate],
        focus: Rect<Pixel>,
    ) -> Result<Vec<(&'a Candidate, f64)>, DetectorError> {
        let mut crops = Crops::new();
        let mut best = distinct(candidates, &crops, focus);
        for _ in 0..ROUNDS {
            let mut unseen = best.clone();
            unseen.retain(|one| {
                one.log_odds >= LEAST_CROPPED_LOG_ODDS && crop_margin(&crops, one).is_none()
            });
            unseen.truncate(MOST_CROPS - crops.len());
            if unseen.is_empty() {
                break;
            }
            let margins =
                try_join_all(unseen.iter().map(|Candidate { mask, .. }| {
                    self.close_margin(mask.bounds, |at| mask.holds(at))
                }))
                .await?;
            crops.extend(unseen.iter().map(|one| one.mask.bounds).zip(margins));
            best = distinct(candidates, &crops, focus);
        }
        let usual = median(best.iter().filter_map(|one| crop_margin(&crops, one))).unwrap_or(0.0);
        let teachers =
            || best.iter().enumerate().take(TEACHERS).filter(|(_, one)| one.log_odds > 0.0);
        let judged = |(index, &candidate): (usize, &&'a Candidate)| {
            let others = teachers().filter(|(other, _)| *other != index);
            let likeness =
                others.map(|(_, one)| candidate.likeness(one) * probability(one.log_odds));
            let likeness = likeness.fold(0.0, f64::max);
            let surest = teachers()
                .next()
                .filter(|_| index > 0)
                .map_or(0.0, |(_, one)| probability(one.log_odds));
            let margin = crop_margin(&crops, candidate).unwrap_or(usual);
            let measures =
                [candidate.log_odds, likeness, surest * (1.0 - likeness), margin, margin.min(0.0)];
            self.log("candidate", candidate, &measures);
            let terms =
                measures.into_iter().chain([1.0]).zip(WEIGHTS).map(|(one, weight)| one * weight);
            (candidate, probability(terms.sum()))
        };
        Ok(best.iter().enumerate().map(judged).collect())
    }

    /// How well a crop of it fits the words, when SigLIP attends only to the outline.
    pub(super) async fn close_margin(
        &self,
        bounds: Rect<Pixel>,
        holds: impl Fn(Point<Pixel>) -> bool,
    ) -> Result<f64, DetectorError> {
        let scale = self.scope.working_scale();
        let metres = CROP_CONTEXT * (bounds.width * scale.x).max(bounds.height * scale.y);
        let metres = metres.max(48.0 * real_pixel(&self.scope));
        let crop = square_around(&self.scope, bounds.centre(), metres);
        let size = (CROP_PATCHES * PATCH, CROP_PATCHES * PATCH).into();
        let Some(window) = Window::read(self.scope.source.as_ref(), crop, size).await? else {
            return Ok(0.0);
        };
        let weight = |patch: u32| {
            let along = |first: u32, step: u32| {
                (f64::from(first) + (f64::from(step) + 0.5) / 3.0) / f64::from(CROP_PATCHES)
            };
            let samples = (0..9).map(|one| {
                Point::new(
                    along(patch % CROP_PATCHES, one % 3),
                    along(patch / CROP_PATCHES, one / 3),
                )
            });
            (samples.filter(|at| holds(crop.point_at(*at))).count() as f32 / 9.0 + 1e-3).ln()
        };
        let embedding =
            self.nets.whole(window, (0..CROP_PATCHES.pow(2)).map(weight).collect()).await?;
        Ok(self.contest.fits(&DMatrix::from_columns(&[embedding]))[0].margin)
    }
}
