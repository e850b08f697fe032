//! Learning what sets the examples apart from the ground around them, by ridge-regularised linear
//! discriminant analysis.
//!
//! The constants were chosen on the train splits of the car and pool sets.

use std::sync::Arc;

use nalgebra::{Cholesky, DMatrix, Dyn};

use super::{
    Descriptor, Patches,
    peaks::Scorer,
    tile::{DIMENSIONS, Tile},
};

const BACKGROUND_SAMPLES: usize = 3000;
/// Times the background's mean variance.
const RIDGE: f32 = 4.0;
/// For `n` positives the decision threshold is `THRESHOLD × (1 − LONELY / n)`, where the background
/// scores 0 and the positives' mean 1. A mean of few examples overfits, so unseen objects score lower.
const THRESHOLD: f32 = 0.58;
const LONELY: f32 = 0.35;
/// In each round, the best finds become positives, and the likely ones leave the background.
const ROUNDS: usize = 2;
const MOST_ADOPTED: usize = 12;
const LIKELY: f64 = 0.64;
const MOST_LIKELY: usize = 60;
/// A judged find is to score this far from the threshold, on its own side.
const VERDICT_GAP: f32 = 0.3;
const VERDICT_SLACK: f32 = 0.05;
const VERDICT_PASSES: usize = 20;

/// A box, by its middle and its sides.
pub(super) type Spot = (Patches, Patches);

pub(super) fn is_within(at: Patches, (centre, sides): &Spot) -> bool {
    (at - centre).abs() <= sides / 2.0
}

/// A find that the user has judged.
pub(super) struct Judged {
    pub(super) at: Patches,
    pub(super) descriptor: Descriptor,
    pub(super) is_accepted: bool,
}

/// The examples, as they are given.
pub(super) enum Positives {
    Marked(Vec<Spot>),
    /// From other imagery, less the mean of their own background.
    Saved(Vec<Descriptor>),
}

pub(super) struct Study {
    pub(super) mean: Descriptor,
    covariance: Cholesky<f32, Dyn>,
    marked: Vec<Descriptor>,
    adopted: Vec<(Patches, Descriptor)>,
    size: f64,
}

impl Study {
    /// None if an example, or all else, lies on no imagery.
    pub(super) fn new(tiles: &[Arc<Tile>], positives: &Positives, size: f64) -> Option<Self> {
        let describe = |at: Patches, sides| {
            let apart = |tile: &Tile| (tile.middle() - at).norm();
            tiles.iter().min_by(|a, b| apart(a).total_cmp(&apart(b)))?.describe(at, sides)
        };
        let spots = if let Positives::Marked(spots) = positives { &spots[..] } else { &[] };
        let is_marked = |at| spots.iter().any(|spot| is_within(at, spot));
        let patches: Vec<_> =
            tiles.iter().flat_map(|tile| tile.core().map(move |index| (&**tile, index))).collect();
        let count = patches.len().min(BACKGROUND_SAMPLES);
        let samples = (0..count).map(|index| patches[index * patches.len() / count]);
        let free: Vec<_> = samples.filter(|(tile, index)| !is_marked(tile.place(*index))).collect();

        let (mean, covariance) = spread(&free)?;
        let marked = match positives {
            Positives::Marked(spots) => {
                spots.iter().map(|(at, sides)| describe(*at, *sides)).collect::<Option<_>>()?
            }
            Positives::Saved(saved) => saved.iter().map(|descriptor| descriptor + &mean).collect(),
        };
        let mut study = Self { mean, covariance, marked, adopted: Vec::new(), size };
        let sides = Patches::repeat(size);
        for _ in 0..ROUNDS {
            let mut peaks = study.scorer(&[]).sweep(tiles, LIKELY);
            peaks.retain(|peak| !is_marked(peak.at));
            peaks.truncate(MOST_LIKELY);
            let sure = peaks.iter().take_while(|peak| peak.score >= 1.0).take(MOST_ADOPTED);
            study.adopted =
                sure.filter_map(|peak| Some((peak.at, describe(peak.at, sides)?))).collect();
            let is_likely = |at| peaks.iter().any(|peak| is_within(at, &(peak.at, sides)));
            let rest: Vec<_> = free
                .iter()
                .copied()
                .filter(|(tile, index)| !is_likely(tile.place(*index)))
                .collect();
            (study.mean, study.covariance) =
                spread(if 2 * rest.len() >= free.len() { &rest } else { &free })?;
        }
        Some(study)
    }

    /// All that is taken to show the thing.
    pub(super) fn positives<'a>(
        &'a self,
        judged: &'a [Judged],
    ) -> impl Iterator<Item = &'a Descriptor> {
        let is_judged = |at| {
            judged.iter().any(|verdict| is_within(at, &(verdict.at, Patches::repeat(self.size))))
        };
        let adopted = self
            .adopted
            .iter()
            .filter(move |(at, _)| !is_judged(*at))
            .map(|(_, descriptor)| descriptor);
        let accepted =
            judged.iter().filter(|verdict| verdict.is_accepted).map(|verdict| &verdict.descriptor);
        self.marked.iter().chain(accepted).chain(adopted)
    }

    pub(super) fn scorer(&self, judged: &[Judged]) -> Scorer {
        let count = self.positives(judged).count() as f32;
        let sum = self
            .positives(judged)
            .fold(Descriptor::zeros(DIMENSIONS), |sum, positive| sum + positive);
        let prototype = sum / count - &self.mean;
        let mut weights = self.covariance.solve(&prototype);
        weights /= THRESHOLD * (1.0 - LONELY / count) * weights.dot(&prototype).max(1e-9);
        self.honour(judged, &mut weights);
        Scorer {
            bias: -weights.dot(&self.mean),
            weights: weights.as_slice().to_vec(),
            size: self.size,
        }
    }

    /// Changes the weights as little as the verdicts allow: the dual of a linear SVM.
    fn honour(&self, judged: &[Judged], weights: &mut Descriptor) {
        let lever = |verdict: &Judged| {
            let centred = &verdict.descriptor - &self.mean;
            let step = self.covariance.solve(&centred);
            (
                if verdict.is_accepted { 1.0 } else { -1.0 },
                step.dot(&centred).max(1e-9),
                centred,
                step,
                0.0_f32,
            )
        };
        let mut levers: Vec<_> = judged.iter().map(lever).collect();
        for _ in 0..VERDICT_PASSES {
            for (sign, length, centred, step, pull) in &mut levers {
                let short = VERDICT_GAP - *sign * (weights.dot(centred) - 1.0);
                let slack = VERDICT_SLACK * *length;
                let change = ((short - slack * *pull) / (*length + slack)).max(-*pull);
                *pull += change;
                weights.axpy(change * *sign, step, 1.0);
            }
        }
    }
}

/// The mean and the covariance of these patches.
fn spread(patches: &[(&Tile, usize)]) -> Option<(Descriptor, Cholesky<f32, Dyn>)> {
    let columns: Vec<_> =
        patches.iter().map(|(tile, index)| tile.features.column(*index)).collect();
    let mut samples = (!columns.is_empty()).then(|| DMatrix::from_columns(&columns))?;
    let mean = samples.column_mean();
    samples.column_iter_mut().for_each(|mut column| column -= &mean);
    let covariance = &samples * samples.transpose() / patches.len() as f32;
    let ridge = (RIDGE * covariance.trace() / DIMENSIONS as f32).max(1e-6);
    Some((
        mean,
        (covariance + DMatrix::from_diagonal_element(DIMENSIONS, DIMENSIONS, ridge)).cholesky()?,
    ))
}

#[cfg(test)]
mod tests {
    use super::{
        super::{LearnedExamples, tile::GRID},
        *,
    };

    /// Three things of one look, and one that shares most of that look.
    const THINGS: [(usize, usize); 3] = [(5, 5), (16, 7), (9, 17)];
    const LOOKALIKE: (usize, usize) = (18, 18);

    fn index((x, y): (usize, usize)) -> usize {
        y * GRID + x
    }

    fn tile() -> Arc<Tile> {
        let noise =
            |row: usize, column: usize| ((row * 7919 + column * 104_729) as f32).sin() * 0.02;
        let mut features = DMatrix::from_fn(DIMENSIONS, GRID * GRID, noise);
        for place in THINGS.into_iter().chain([LOOKALIKE]) {
            features[(0, index(place))] += 1.0;
        }
        features[(1, index(LOOKALIKE))] += 0.5;
        Arc::new(Tile { origin: Patches::zeros(), features, valid: vec![true; GRID * GRID] })
    }

    fn study(tile: &Arc<Tile>) -> Study {
        let example = (tile.place(index(THINGS[0])), Patches::repeat(1.0));
        Study::new(std::slice::from_ref(tile), &Positives::Marked(vec![example]), 1.0).unwrap()
    }

    fn found(scorer: &Scorer, tile: &Arc<Tile>) -> Vec<(usize, usize)> {
        let peaks = scorer.sweep(std::slice::from_ref(tile), 1.0);
        let mut places: Vec<_> =
            peaks.iter().map(|peak| (peak.at.x as usize, peak.at.y as usize)).collect();
        places.sort_by_key(|place| index(*place));
        places
    }

    #[test]
    fn one_example_finds_its_like_and_a_rejection_drops_only_the_lookalike() {
        let tile = tile();
        let study = study(&tile);
        assert_eq!(found(&study.scorer(&[]), &tile), [&THINGS[..], &[LOOKALIKE]].concat());

        let at = tile.place(index(LOOKALIKE));
        let descriptor = tile.describe(at, Patches::repeat(1.0)).unwrap();
        let accepted = THINGS.map(|thing| {
            let at = tile.place(index(thing));
            Judged {
                at,
                descriptor: tile.describe(at, Patches::repeat(1.0)).unwrap(),
                is_accepted: true,
            }
        });
        let judged: Vec<_> =
            accepted.into_iter().chain([Judged { at, descriptor, is_accepted: false }]).collect();
        assert_eq!(found(&study.scorer(&judged), &tile), THINGS);
    }

    #[test]
    fn saved_examples_find_the_same_after_a_round_trip() {
        let tile = tile();
        let study = study(&tile);
        let lesson = LearnedExamples::new(
            [2.0, 2.0],
            study.positives(&[]).map(|positive| positive - &study.mean),
        );
        let saved =
            LearnedExamples::read(&serde_json::to_vec(&lesson).unwrap()).unwrap().descriptors();
        let again = Study::new(std::slice::from_ref(&tile), &Positives::Saved(saved), 1.0).unwrap();
        assert_eq!(found(&again.scorer(&[]), &tile), found(&study.scorer(&[]), &tile));
    }

    #[test]
    fn nothing_is_learned_where_there_is_no_imagery() {
        let blank = Tile { valid: vec![false; GRID * GRID], ..Arc::into_inner(tile()).unwrap() };
        let example = (blank.place(index(THINGS[0])), Patches::repeat(1.0));
        assert!(Study::new(&[Arc::new(blank)], &Positives::Marked(vec![example]), 1.0).is_none());
    }
}
