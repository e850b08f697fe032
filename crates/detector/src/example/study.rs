//! Learning what sets the examples apart from the ground around them.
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
/// Where the background scores 0 and the positives 1. It is lowered by `LONELY` over their number,
/// since few examples are nearer to their own mean than other objects are.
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
            Positives::Saved(saved) => saved.iter().map(|own| own + &mean).collect(),
        };
        let (mut study, sides) =
            (Self { mean, covariance, marked, adopted: Vec::new(), size }, Patches::repeat(size));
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
        let is_judged =
            |at| judged.iter().any(|own| is_within(at, &(own.at, Patches::repeat(self.size))));
        let adopted =
            self.adopted.iter().filter(move |(at, _)| !is_judged(*at)).map(|(_, own)| own);
        let accepted = judged.iter().filter(|own| own.is_accepted).map(|own| &own.descriptor);
        self.marked.iter().chain(accepted).chain(adopted)
    }

    pub(super) fn scorer(&self, judged: &[Judged]) -> Scorer {
        let count = self.positives(judged).count() as f32;
        let sum = self.positives(judged).fold(Descriptor::zeros(DIMENSIONS), |sum, own| sum + own);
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
        let lever = |own: &Judged| {
            let centred = &own.descriptor - &self.mean;
            let step = self.covariance.solve(&centred);
            (
                if own.is_accepted { 1.0 } else { -1.0 },
                step.dot(&centred).max(1e-9),
                centred,
                step,
                0.0_f32,
            )
        };
        let mut levers: Vec<_> = judged.iter().map(lever).collect();
        for _ in 0..VERDICT_PASSES {
            for (sign, length, centred, step, pull) in &mut levers {
                let (short, slack) =
                    (VERDICT_GAP - *sign * (weights.dot(centred) - 1.0), VERDICT_SLACK * *length);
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
