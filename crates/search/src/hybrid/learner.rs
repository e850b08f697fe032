//! Learning from the model's verdicts how likely the unchecked candidates are to be right.

use async_trait::async_trait;
use image::RgbaImage;

const EPOCHS: usize = 30;
const RATE: f64 = 0.2;
/// The pull of each weight towards "the local analyst is right".
const RIDGE: f64 = 1.0;
/// The usual length of a candidate's look, once the mean look is taken off.
const LOOK_LENGTH: f64 = 3.0;

/// A net that puts what things look like into numbers.
#[async_trait]
pub trait Describer: Send + Sync {
    /// The side of the crops that it takes, in pixels.
    fn crop_side(&self) -> u32;

    /// The numbers of the thing in the middle half of each crop. An error says why there are none.
    async fn describe(&self, crops: Vec<RgbaImage>) -> Result<Vec<Vec<f32>>, String>;
}

/// What is known of a candidate without the model.
pub(super) struct Evidence {
    /// The local analyst's log-odds, less those of its threshold.
    pub(super) prior: f64,
    pub(super) area: f64,
    /// Empty without a describer.
    pub(super) look: Vec<f32>,
}

/// A logistic regression that corrects the local analyst's log-odds.
pub(super) struct Learner {
    priors: Vec<f64>,
    inputs: Vec<Vec<f64>>,
}

pub(super) fn log_odds(probability: f64) -> f64 {
    let probability = probability.clamp(1e-3, 1.0 - 1e-3);
    (probability / (1.0 - probability)).ln()
}

pub(super) fn probability(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

impl Learner {
    pub(super) fn new(candidates: &[Evidence]) -> Self {
        let mean_of = |value: &dyn Fn(&Evidence) -> f64| {
            candidates.iter().map(value).sum::<f64>() / candidates.len() as f64
        };
        let dimensions = candidates.iter().map(|one| one.look.len()).min().unwrap_or(0);
        let mean: Vec<_> = (0..dimensions).map(|at| mean_of(&|one| one.look[at].into())).collect();
        let centred = |one: &Evidence| -> Vec<f64> {
            one.look.iter().zip(&mean).map(|(value, mean)| f64::from(*value) - mean).collect()
        };
        let spread = mean_of(&|one| centred(one).iter().map(|value| value * value).sum()).sqrt();
        let mean_size = mean_of(&|one| one.area.max(1.0).ln());
        let inputs = |one: &Evidence| {
            let size = one.area.max(1.0).ln() - mean_size;
            let look = centred(one).into_iter().map(|value| value * LOOK_LENGTH / spread.max(1e-6));
            [2.0, one.prior, size, size.abs()].into_iter().chain(look).collect()
        };
        Self {
            priors: candidates.iter().map(|one| one.prior).collect(),
            inputs: candidates.iter().map(inputs).collect(),
        }
    }

    /// Each candidate's log-odds of being right, given whether those with these indices are.
    pub(super) fn log_odds(&self, verdicts: &[(usize, bool)]) -> Vec<f64> {
        let mut weights = vec![0.0; self.inputs.first().map_or(0, Vec::len)];
        let score = |weights: &[f64], index: usize| {
            let inputs = self.inputs[index].iter();
            self.priors[index] + inputs.zip(weights).map(|(a, b)| a * b).sum::<f64>()
        };
        let ridge = RIDGE / verdicts.len().max(1) as f64;
        for epoch in 1..=EPOCHS {
            let rate = RATE / epoch as f64;
            for &(index, is_right) in verdicts {
                let error = probability(score(&weights, index)) - f64::from(u8::from(is_right));
                for (weight, input) in weights.iter_mut().zip(&self.inputs[index]) {
                    *weight -= rate * (error * input + ridge * *weight);
                }
            }
        }
        (0..self.inputs.len()).map(|index| score(&weights, index)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The detector is sure of all alike, and every third looks different.
    fn learner() -> Learner {
        let candidate = |index: usize| Evidence {
            prior: 1.0,
            area: 100.0,
            look: vec![f32::from(u8::from(index.is_multiple_of(3))), (index as f32).sin() * 0.3],
        };
        Learner::new(&(0..90).map(candidate).collect::<Vec<_>>())
    }

    #[test]
    fn verdicts_on_some_carry_over_to_their_lookalikes() {
        let verdicts: Vec<_> =
            (0..30_usize).map(|index| (index, !index.is_multiple_of(3))).collect();
        for (index, odds) in learner().log_odds(&verdicts).into_iter().enumerate() {
            assert_eq!(odds > 0.0, !index.is_multiple_of(3), "{index}");
        }
    }

    #[test]
    fn without_verdicts_the_local_analyst_stands() {
        assert_eq!(learner().log_odds(&[]), [1.0; 90]);
    }
}
