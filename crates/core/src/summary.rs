//! A result in a few sentences, worked out from its features as they now stand.

use std::collections::BTreeMap;

use crate::{Filter, Finder, Properties, Report, Review, Status, counted, known::Known, listed};

/// How the sentences of [`comparisons`] begin.
const COMPARISON_STARTS: [&str; 3] =
    [" In the register: ", " In OpenStreetMap: ", " OpenStreetMap has "];

/// How the sentence after an answer begins, if the finds have been reviewed.
const REVIEW_START: &str = " This is after review: ";

/// The report's summary, brought up to date with the reviews and a filter.
///
/// `features` are all of the search's, rejected ones too.
pub fn restated<'a>(
    report: &Report,
    features: impl IntoIterator<Item = &'a Properties>,
    filter: &Filter,
) -> String {
    if report.status == Status::Failed {
        return report.summary.clone();
    }
    let is_find = |feature: &&Properties| feature.source != Finder::Osm;
    let (rejected, kept): (Vec<_>, Vec<_>) =
        features.into_iter().partition(|feature| feature.review == Review::Rejected);
    let added =
        kept.iter().filter(|find| find.source == Finder::User && filter.allows(find)).count();
    let (passed, left_out): (Vec<_>, Vec<_>) = kept
        .into_iter()
        .filter(|feature| feature.counts())
        .partition(|feature| filter.allows(feature));
    let finds: Vec<_> = passed.iter().copied().filter(is_find).collect();
    let rejected = rejected.into_iter().filter(is_find).count();

    let answer = report.answer.as_ref().filter(|_| *filter == Filter::default());
    let mut text = if let Some(answer) = answer {
        answer.clone()
    } else if finds.is_empty() && (rejected > 0 || !left_out.is_empty()) {
        "No find is left.".to_owned()
    } else {
        count(report.status, finds)
    };
    let changes = [(rejected, "rejected"), (added, "added")];
    let changes = changes.iter().filter(|(count, _)| *count > 0);
    let changes: Vec<_> = changes.map(|(count, change)| format!("{count} {change}")).collect();
    if !changes.is_empty() && answer.is_some() {
        text = format!("{text}{REVIEW_START}{}.", changes.join(", "));
    } else if !changes.is_empty() {
        text = format!("{}, after review ({}).", text.trim_end_matches('.'), changes.join(", "));
    }
    match filter.description() {
        Some(description) => text += &filtering(&description, filter, &left_out),
        None => text += overview(report),
    }
    text + &comparisons(passed)
}

/// What was found, in one sentence: `Found 3 vehicles and 1 tree.`
pub fn count<'a>(status: Status, finds: impl IntoIterator<Item = &'a Properties>) -> String {
    match (status, by_category(finds)) {
        (Status::Failed, _) => "Could not look.".to_owned(),
        (Status::Complete, Some(things)) => format!("Found {things}."),
        (Status::Complete, None) => "Nothing found.".to_owned(),
        (_, Some(things)) => format!("Found {things} in the part that was searched."),
        (_, None) => "The search is incomplete, and has no finds so far.".to_owned(),
    }
}

/// `3 vehicles, 2 trees and 1 building`, or none if there are no features.
pub fn by_category<'a>(features: impl IntoIterator<Item = &'a Properties>) -> Option<String> {
    let mut counts = BTreeMap::new();
    for feature in features {
        *counts.entry(&feature.category).or_insert(0) += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let things: Vec<_> =
        counts.into_iter().map(|(category, count)| counted(count, category)).collect();
    (!things.is_empty()).then(|| listed(&things, "and"))
}

/// ` In the register: 3 matched, 1 ambiguous, 2 unmatched.`, and the same for OpenStreetMap.
pub fn comparisons<'a>(features: impl IntoIterator<Item = &'a Properties>) -> String {
    let (mapped, finds): (Vec<_>, Vec<_>) =
        features.into_iter().partition(|feature| feature.source == Finder::Osm);
    let sentence = |start: &str, verdict: fn(&Properties) -> Option<Known>| {
        let count = |known| finds.iter().filter(|find| verdict(find) == Some(known)).count();
        match [Known::Matched, Known::Ambiguous, Known::Unmatched].map(count) {
            [0, 0, 0] => String::new(),
            [yes, maybe, no] => format!("{start}{yes} matched, {maybe} ambiguous, {no} unmatched."),
        }
    };
    let [register, osm, more] = COMPARISON_STARTS;
    let more = (!mapped.is_empty()).then(|| format!("{more}{} more.", mapped.len()));
    sentence(register, |find| find.known)
        + &sentence(osm, |find| find.osm)
        + &more.unwrap_or_default()
}

/// What a model said of the view: whatever stands between the count and the comparisons.
pub(crate) fn overview(report: &Report) -> &str {
    fn after_sentence(text: &str) -> &str {
        text.find(". ").map_or("", |end| &text[end + 1..])
    }
    let rest = match report.answer.as_ref().and_then(|answer| report.summary.strip_prefix(answer)) {
        Some(rest) if rest.starts_with(REVIEW_START) => after_sentence(rest),
        Some(rest) => rest,
        None => after_sentence(&report.summary),
    };
    let end = COMPARISON_STARTS.iter().filter_map(|start| rest.find(start)).min();
    &rest[..end.unwrap_or(rest.len())]
}

fn filtering(description: &str, filter: &Filter, left_out: &[&Properties]) -> String {
    let unmeasured = left_out.iter().filter(|feature| filter.lacks_measure(feature)).count();
    let reason = (unmeasured > 0)
        .then(|| format!(", {unmeasured} that were never measured or compared for it"));
    format!(
        " Filter: {description}. It leaves out {}{}.",
        counted(left_out.len(), "other feature"),
        reason.unwrap_or_default()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn restate(summary: &str, filter: &Filter) -> String {
        let boat = |confidence, review| Properties {
            confidence: Some(confidence),
            review,
            known: Some(Known::Unmatched),
            ..Properties::new(Finder::Vision, "boat")
        };
        let features = [
            boat(0.9, Review::Pending),
            boat(0.4, Review::Pending),
            boat(0.9, Review::Rejected),
            Properties::new(Finder::User, "boat"),
        ];
        let report =
            Report { status: Status::Complete, summary: summary.to_owned(), ..Report::default() };
        restated(&report, &features, filter)
    }

    #[test]
    fn reviews_change_the_counts_and_keep_the_models_words() {
        let first =
            "Found 3 boats. A harbour. Calm. In the register: 0 matched, 0 ambiguous, 3 unmatched.";
        let expected = "Found 3 boats, after review (1 rejected, 1 added). A harbour. Calm. \
            In the register: 0 matched, 0 ambiguous, 2 unmatched.";
        assert_eq!(restate(first, &Filter::default()), expected);
        assert_eq!(restate(expected, &Filter::default()), expected);
    }

    #[test]
    fn a_filter_is_named_and_keeps_what_a_person_added() {
        assert_eq!(
            restate("Found 3 boats.", &Filter { min_confidence: Some(0.5), ..Filter::default() }),
            "Found 2 boats, after review (1 rejected, 1 added). Filter: confidence of 0.5 or more. \
             It leaves out 1 other feature. In the register: 0 matched, 0 ambiguous, 1 unmatched."
        );
        assert_eq!(
            restate("Found 3 boats.", &Filter { min_area: Some(5.0), ..Filter::default() }),
            "No find is left, after review (1 rejected). Filter: area of 5 m² or more. \
             It leaves out 3 other features, 3 that were never measured or compared for it."
        );
    }
}
