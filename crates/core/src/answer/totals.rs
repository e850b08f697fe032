//! Counts, areas and power, by zone and category.

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use crate::{ChangeCounts, Finder, Properties, Report, Review, rounded};

/// The features of one category in one zone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Total {
    /// Null without zones, and for what lies in none of them.
    pub zone: Option<String>,
    /// As features spell it.
    pub category: String,
    /// How many are in the result.
    pub count: usize,
    /// The area of those that have an outline.
    pub area_m2: f64,
    /// Their estimated peak power, in kilowatts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kwp: Option<f64>,
    /// With conditions, how many were found there, whether or not they meet them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub of: Option<usize>,
    /// From 0 to 1: `count` out of `of`, or else out of the count in all zones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub share: Option<f64>,
    /// From 0 to 1: how much of the zone was searched.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen: Option<f64>,
    /// With two dates, `count` by kind of change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<ChangeCounts>,
}

impl Total {
    /// What a reader must know of a zone's count: `not seen`, `40% seen` or `empty`.
    pub fn remark(&self) -> Option<String> {
        match self.seen? {
            ..=0.0 => Some("not seen".to_owned()),
            seen @ ..0.995 => Some(format!("{:.0}% seen", (seen * 100.0).clamp(1.0, 99.0))),
            _ => (self.count == 0).then(|| "empty".to_owned()),
        }
    }
}

/// The totals of these features, with a row for every zone of the report's own totals.
pub fn totals<'a>(
    report: &Report,
    features: impl IntoIterator<Item = &'a Properties>,
) -> Vec<Total> {
    let stands = |find: &&Properties| find.review != Review::Rejected && find.source != Finder::Osm;
    let finds: Vec<_> = features.into_iter().filter(stands).collect();
    let question = report.inquiry.as_ref().map(|inquiry| &inquiry.question);
    let has_conditions = question.is_some_and(crate::question::Question::has_conditions);
    let subjects = question.into_iter().flat_map(|question| &question.subjects);
    let found = finds.iter().filter(|find| find.counts()).map(|find| &find.category);
    let mut categories: IndexSet<&str> =
        subjects.filter_map(|one| one.category.as_ref()).chain(found).map(String::as_str).collect();
    let zones: IndexMap<_, _> =
        report.totals.iter().filter_map(|row| Some((row.zone.as_deref()?, row.seen))).collect();
    if categories.is_empty() && !zones.is_empty() {
        categories.insert("object");
    }
    let blank = |zone: Option<&str>, category: &str| Total {
        zone: zone.map(str::to_owned),
        category: category.to_owned(),
        of: has_conditions.then_some(0),
        seen: zone.and_then(|zone| *zones.get(zone)?),
        change: report.before.as_ref().map(|_| ChangeCounts::default()),
        ..Total::default()
    };
    let mut rows = IndexMap::new();
    for zone in zones.keys().copied().map(Some).chain(zones.is_empty().then_some(None)) {
        rows.extend(categories.iter().map(|category| ((zone, *category), blank(zone, category))));
    }
    let mut counts = IndexMap::<&str, usize>::new();
    for find in finds.iter().filter(|find| categories.contains(find.category.as_str())) {
        let key = (find.zone.as_deref(), find.category.as_str());
        let row = rows.entry(key).or_insert_with(|| blank(key.0, key.1));
        row.of = row.of.map(|of| of + 1);
        if find.counts() {
            *counts.entry(key.1).or_default() += 1;
            row.count += 1;
            row.change = row.change.map(|counts| counts.with(find.change));
            row.area_m2 += find.area_m2.unwrap_or(0.0);
            row.kwp = find.kwp.map(|kwp| kwp + row.kwp.unwrap_or(0.0)).or(row.kwp);
        }
    }
    let finished = |row: Total| {
        let in_all_zones = counts.get(row.category.as_str()).copied().filter(|_| !zones.is_empty());
        let whole = row.of.or(in_all_zones).filter(|whole| *whole > 0);
        Total {
            area_m2: rounded(row.area_m2, 2),
            kwp: row.kwp.map(|kwp| rounded(kwp, 2)),
            share: whole.map(|whole| rounded(row.count as f64 / whole as f64, 6)),
            ..row
        }
    };
    rows.into_values().map(finished).collect()
}
