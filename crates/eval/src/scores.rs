//! The figures of one measurement.

use std::time::Duration;

use geoloupe_core::{Status, median, rounded};
use serde::Serialize;
use serde_json::Value;

use super::{CaseResult, Trial, Truth, matching::Judgement};

/// A figure is null where the labels cannot give it.
/// The figures of one trial.
#[derive(Serialize)]
pub struct Scores {
    category: String,
    analyst: String,
    model: Option<String>,
    strategy: Option<&'static str>,
    /// Which draw of examples this is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) draw: Option<u32>,
    matching: String,
    images: usize,
    objects: usize,
    hits: usize,
    false_alarms: usize,
    misses: usize,
    precision: Option<f64>,
    recall: Option<f64>,
    pub(super) f1: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) mean_f1_of_draws: Option<f64>,
    /// Over the finds that were reported, so it cannot pass the recall.
    average_precision: Option<f64>,
    median_position_error_m: Option<f64>,
    duplicates: usize,
    empty_images: usize,
    empty_images_with_a_false_alarm: usize,
    positive_images: usize,
    positive_images_with_a_find: usize,
    failed_searches: usize,
    partial_searches: usize,
    abstained_searches: usize,
    calls: u32,
    seconds: f64,
    /// Why the figures may not be what they seem.
    pub note: Option<String>,
}

impl Scores {
    pub(super) fn of(trial: &Trial<'_>, outcomes: &[CaseResult<'_>], took: Duration) -> Self {
        let boxed =
            outcomes.iter().filter(|outcome| matches!(outcome.case.truth, Truth::Objects(_)));
        let mut judged: Vec<_> = boxed
            .flat_map(|outcome| &outcome.matches.finds)
            .filter(|(_, verdict)| *verdict != Judgement::Uncounted)
            .collect();
        judged.sort_by(|a, b| {
            b.0.confidence.unwrap_or(0.0).total_cmp(&a.0.confidence.unwrap_or(0.0))
        });
        let ranked: Vec<_> =
            judged.iter().map(|(_, verdict)| matches!(verdict, Judgement::Hit(_))).collect();
        let hits = ranked.iter().filter(|is_hit| **is_hit).count();
        let misses: usize = outcomes.iter().map(|outcome| outcome.matches.missed.len()).sum();
        let objects = hits + misses;
        let share = |part: f64, whole: usize| {
            (whole > 0 && objects > 0).then(|| rounded(part / whole as f64, 3))
        };
        let errors = judged.iter().filter_map(|(_, verdict)| {
            if let Judgement::Hit(metres) = verdict { *metres } else { None }
        });
        let images = |is_positive: bool, has_find: bool| {
            let fits = |outcome: &&CaseResult<'_>| {
                outcome.is_positive() == is_positive
                    && !(has_find && outcome.matches.finds.is_empty())
            };
            outcomes.iter().filter(fits).count()
        };
        let reports = || outcomes.iter().filter_map(|outcome| outcome.report.as_ref().ok());
        let ended = |status| reports().filter(|report| report.status == status).count();
        let mut analysts: Vec<_> = reports().map(|report| report.analyst.as_str()).collect();
        analysts.sort_unstable();
        analysts.dedup();
        Self {
            category: trial.category.to_owned(),
            analyst: analysts.join(", "),
            model: reports().find_map(|report| report.model.clone()),
            strategy: trial.strategy.map(super::Strategy::name),
            draw: None,
            mean_f1_of_draws: None,
            matching: trial.rule.to_string(),
            images: outcomes.len(),
            objects,
            hits,
            false_alarms: ranked.len() - hits,
            misses,
            precision: share(hits as f64, ranked.len()),
            recall: share(hits as f64, objects),
            f1: share(2.0 * hits as f64, ranked.len() + objects),
            average_precision: share(summed_precision(&ranked), objects),
            median_position_error_m: median(errors).map(|metres| rounded(metres, 2)),
            duplicates: judged
                .iter()
                .filter(|(_, verdict)| *verdict == Judgement::Duplicate)
                .count(),
            empty_images: images(false, false),
            empty_images_with_a_false_alarm: images(false, true),
            positive_images: images(true, false),
            positive_images_with_a_find: images(true, true),
            failed_searches: ended(Status::Failed),
            partial_searches: ended(Status::Partial),
            abstained_searches: outcomes.len() - reports().count(),
            calls: reports().map(|report| report.calls).sum(),
            seconds: rounded(took.as_secs_f64(), 1),
            note: reports()
                .find_map(|report| report.error.clone())
                .or_else(|| outcomes.iter().find_map(|outcome| outcome.report.clone().err())),
        }
    }
}

impl CaseResult<'_> {
    pub(super) fn is_positive(&self) -> bool {
        match &self.case.truth {
            Truth::Objects(objects) => !objects.is_empty(),
            Truth::Present(is_present) => *is_present,
        }
    }
}

/// For each hit, the best precision at its rank or later.
fn summed_precision(ranked: &[bool]) -> f64 {
    let mut hits = ranked.iter().filter(|is_hit| **is_hit).count();
    let mut best = 0.0_f64;
    let mut sum = 0.0;
    for (rank, _) in ranked.iter().enumerate().rev().filter(|(_, is_hit)| **is_hit) {
        best = best.max(hits as f64 / (rank + 1) as f64);
        sum += best;
        hits -= 1;
    }
    sum
}

/// A figure to a row, and a measurement to a column.
pub fn table(all: &[impl Serialize]) -> String {
    let columns: Vec<_> =
        all.iter().filter_map(|scores| serde_json::to_value(scores).ok()).collect();
    let row = |name: &String| {
        let cell = |column: &Value| match &column[name] {
            Value::Null => format!("{:<14}", "-"),
            Value::String(text) => format!("{text:<13} "),
            number => format!("{:<14}", number.to_string()),
        };
        format!("{:<33}{}", name.replace('_', " "), columns.iter().map(cell).collect::<String>())
            .trim_end()
            .to_owned()
            + "\n"
    };
    let names =
        columns.first().and_then(Value::as_object).into_iter().flat_map(|first| first.keys());
    let rows: String = names
        .filter(|name| *name != "note" && columns.iter().any(|column| !column[name].is_null()))
        .map(row)
        .collect();
    columns
        .iter()
        .find_map(|column| column["note"].as_str())
        .map_or(rows.clone(), |note| format!("{rows}Note: {note}\n"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn precision_is_interpolated_from_later_ranks() {
        let sum = super::summed_precision(&[true, false, false, true, true]);
        assert!((sum - (1.0 + 0.6 + 0.6)).abs() < 1e-9);
    }
}
