//! Where to cut a sweep along one axis.

use std::ops::Range;

/// Places tried on each side of an even cut.
const TRIES: i32 = 8;

/// How many parts of at most `longest` a length needs.
pub(crate) fn count(length: f64, longest: f64) -> usize {
    (length / longest - 1e-9).ceil().max(1.0) as usize
}

/// The ends of `parts` parts. Each inner cut may move by `slack`, to cross fewer `objects`.
pub(crate) fn place(
    span: &Range<f64>,
    parts: usize,
    slack: f64,
    objects: &[Range<f64>],
) -> Vec<f64> {
    let cut = |index: usize| {
        let even = span.start + (span.end - span.start) * index as f64 / parts as f64;
        let crossed = |at: f64| objects.iter().filter(|object| object.contains(&at)).count();
        let moved = |step: i32| even + slack * f64::from(step) / f64::from(TRIES);
        let free = if index == 0 || index == parts { 0 } else { TRIES };
        (-free..=free).min_by_key(|step| (crossed(moved(*step)), step.abs())).map_or(even, moved)
    };
    (0..=parts).map(cut).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_steps_round_a_known_object_and_the_ends_stay() {
        let objects = [-5.0..5.0, 96.0..102.0];
        assert_eq!(place(&(0.0..300.0), 3, 8.0, &objects), [0.0, 102.0, 200.0, 300.0]);
    }
}
