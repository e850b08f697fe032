//! How right a result is, from a person's check of a random sample of it.

use serde::{Deserialize, Serialize};

use crate::answer::grouped;

/// The standard score of a 95% interval.
const Z: f64 = 1.96;

/// Finds and patches of ground, drawn at random, for a person to check.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Sample {
    /// The ids of the finds.
    pub finds: Vec<String>,
    /// How many finds they were drawn from.
    pub all_finds: usize,
    /// Each is `[x, y, width, height]` in the source's pixels.
    pub patches: Vec<[f64; 4]>,
    /// How many such patches the searched ground holds.
    pub all_patches: usize,
}

/// What a person made of a sample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// How many finds were checked.
    pub finds: usize,
    /// How many of those were wrong.
    pub wrong: usize,
    /// How many finds they were drawn from.
    pub all_finds: usize,
    /// How many patches were checked.
    pub patches: usize,
    /// How many objects in them had no find.
    pub missed: usize,
    /// How many patches they were drawn from.
    pub all_patches: usize,
}

/// An estimate, between the ends of its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Interval {
    pub low: f64,
    pub estimate: f64,
    pub high: f64,
}

impl Check {
    /// Whether its counts can all be true.
    pub fn is_possible(self) -> bool {
        self.wrong <= self.finds
            && (1..=self.all_finds).contains(&self.finds)
            && (1..=self.all_patches).contains(&self.patches)
    }

    /// The share of the finds that are right: Wilson's interval, which narrows as the sample nears all of them.
    pub fn precision(self) -> Interval {
        let (count, estimate) = (self.finds as f64, 1.0 - self.wrong as f64 / self.finds as f64);
        let spread = Z * Z * (1.0 - count / self.all_finds as f64) / count;
        let middle = estimate + spread / 2.0;
        let half = (spread * estimate * (1.0 - estimate) + spread * spread / 4.0).sqrt();
        Interval {
            low: (middle - half) / (1.0 + spread),
            estimate,
            high: (middle + half) / (1.0 + spread),
        }
    }

    /// How many objects have no find. Those in the unchecked patches are taken to be scattered at random.
    pub fn misses(self) -> Interval {
        let seen = self.missed as f64;
        let unchecked = (self.all_patches - self.patches) as f64 / self.patches as f64;
        let half = Z * (seen + Z * Z / 4.0).sqrt();
        let [low, estimate, high] = [seen + Z * Z / 2.0 - half, seen, seen + Z * Z / 2.0 + half]
            .map(|rate| seen + rate.max(0.0) * unchecked);
        Interval { low, estimate, high }
    }

    /// The share of the objects that were found, with both intervals at their far ends.
    pub fn recall(self) -> Interval {
        let (right, missed) = (self.precision(), self.misses());
        let share = |right: f64, missed: f64| {
            let found = right * self.all_finds as f64;
            if missed > 0.0 { found / (found + missed) } else { 1.0 }
        };
        Interval {
            low: share(right.low, missed.high),
            estimate: share(right.estimate, missed.estimate),
            high: share(right.high, missed.low),
        }
    }

    /// How many objects there are. The two errors are independent, and add as squares.
    pub fn corrected_count(self) -> Interval {
        let (right, missed, all) = (self.precision(), self.misses(), self.all_finds as f64);
        let estimate = right.estimate * all + missed.estimate;
        let error = |right_end: f64, missed_end: f64| {
            ((right_end - right.estimate) * all).hypot(missed_end - missed.estimate)
        };
        Interval {
            low: estimate - error(right.low, missed.low),
            estimate,
            high: estimate + error(right.high, missed.high),
        }
    }

    /// Each figure's name, and the figure with its interval.
    pub fn figures(self) -> [(&'static str, String); 3] {
        let share = |Interval { low, estimate, high }| {
            if high - low < 1e-9 {
                return format!("{:.0}% (all were checked)", estimate * 100.0);
            }
            format!(
                "{:.0}% ({:.0} to {:.0}%)",
                estimate * 100.0,
                (low * 100.0 + 1e-9).floor(),
                (high * 100.0 - 1e-9).ceil()
            )
        };
        let Interval { low, estimate, high } = self.corrected_count();
        let is_exact = high - low < 1e-9;
        let [estimate, low, high] =
            [estimate.round(), (low + 1e-9).floor(), (high - 1e-9).ceil()].map(grouped);
        let range =
            if is_exact { "all were checked".to_owned() } else { format!("{low} to {high}") };
        [
            ("Finds that are right (precision)", share(self.precision())),
            ("Objects that were found (recall)", share(self.recall())),
            ("Corrected count", format!("{estimate} ({range})")),
        ]
    }

    /// What the figures rest on.
    pub fn method(self) -> String {
        let Self { finds, wrong, all_finds, patches, missed, all_patches } = self;
        format!(
            "From a random {finds} of the {all_finds} finds as they then stood ({wrong} wrong), and a random {patches} of \
             {all_patches} patches of ground ({missed} missed). The intervals are of 95%, and are too narrow if misses cluster."
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_sample_of_many_has_the_textbook_interval() {
        let check = Check {
            finds: 30,
            wrong: 3,
            all_finds: 1_000_000,
            patches: 20,
            missed: 0,
            all_patches: 20,
        };
        assert_eq!(check.figures()[0].1, "90% (74 to 97%)");
    }

    #[test]
    fn checking_everything_leaves_no_doubt() {
        let check =
            Check { finds: 20, wrong: 2, all_finds: 20, patches: 6, missed: 6, all_patches: 6 };
        assert_eq!(
            check.figures().map(|figure| figure.1),
            ["90% (all were checked)", "75% (all were checked)", "24 (all were checked)"]
        );
    }

    #[test]
    fn no_miss_in_a_tenth_of_the_ground_does_not_prove_that_there_is_none() {
        let check =
            Check { finds: 30, wrong: 0, all_finds: 100, patches: 10, missed: 0, all_patches: 100 };
        assert!((check.misses().high - 35.0).abs() < 0.5);
        assert!(check.recall().low < 0.75);
    }
}
