//! Measuring find by example: labels stand in for the boxes that a user would draw.

use geoloupe_core::rounded;
use geoloupe_engine::{Error, Result};

use super::{Case, Scores, Truth};

/// The cases with more objects than `count`, each with that many of them drawn as its examples,
/// which are then not scored.
pub fn draw(cases: &[Case], count: usize, seed: u64) -> Result<Vec<Case>> {
    let mut random = fastrand::Rng::with_seed(seed);
    let with_examples = |case: &Case| {
        let Truth::Objects(objects) = &case.truth else { return None };
        let mut objects = objects.clone();
        let mut usable: Vec<_> = objects
            .iter_mut()
            .filter(|object| !object.is_ignored && object.bounds.area() > 0.0)
            .collect();
        random.shuffle(&mut usable);
        if usable.len() <= count {
            return None;
        }
        usable.truncate(count);
        for object in &mut usable {
            object.is_ignored = true;
        }
        let like = usable.iter().map(|object| object.bounds).collect();
        Some(Case { like, truth: Truth::Objects(objects), ..case.clone() })
    };
    let drawn: Vec<_> = cases.iter().filter_map(with_examples).collect();
    if drawn.is_empty() {
        return Err(Error::refused(format!(
            "no image has more than {count} labelled boxes. Give fewer --examples"
        )));
    }
    Ok(drawn)
}

/// Gives each draw the mean of them all.
pub fn average(draws: &mut [Scores]) {
    let mean = draws.iter().filter_map(|scores| scores.f1).sum::<f64>() / draws.len() as f64;
    for (number, scores) in (1..).zip(draws) {
        (scores.draw, scores.mean_f1_of_draws) = (Some(number), Some(rounded(mean, 3)));
    }
}
