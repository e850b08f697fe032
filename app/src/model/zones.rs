//! Zones on the map, shaded by their totals.

use std::collections::HashMap;

use geoloupe_core::answer::{Total, grouped, percent};
use serde_json::{Value, json};

use super::{drawing::collection, listing::area_text};

/// A column of the totals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Count,
    Area,
    Share,
    Power,
}

impl Measure {
    pub const ALL: [Self; 4] = [Self::Count, Self::Area, Self::Share, Self::Power];

    pub fn name(self) -> &'static str {
        match self {
            Self::Count => "Count",
            Self::Area => "Area",
            Self::Share => "Share",
            Self::Power => "kWp",
        }
    }

    pub fn of(self, total: &Total) -> Option<f64> {
        match self {
            Self::Count => Some(total.count as f64),
            Self::Area => Some(total.area_m2).filter(|area| *area > 0.0),
            Self::Share => total.share,
            Self::Power => total.kwp,
        }
    }

    pub fn text(self, value: f64) -> String {
        match self {
            Self::Area => area_text(value),
            Self::Share => percent(value),
            Self::Count | Self::Power => grouped(value),
        }
    }
}

/// The value of each zone that was seen, over all of its categories.
pub fn values(totals: &[Total], measure: Measure) -> HashMap<&str, f64> {
    let mut values = HashMap::new();
    for total in totals.iter().filter(|total| total.seen > Some(0.0)) {
        *values.entry(total.zone.as_deref().unwrap_or_default()).or_default() +=
            measure.of(total).unwrap_or(0.0);
    }
    values
}

/// A collection of the zones, in which each that has a value has a `level` from 0 to 1.
pub fn shaded(zones: &Value, field: &str, values: &HashMap<&str, f64>) -> String {
    let highest = values.values().copied().fold(f64::MIN_POSITIVE, f64::max);
    let feature = |zone: &Value| {
        let name = &zone["properties"][field];
        let value =
            values.get(name.as_str().map_or_else(|| name.to_string(), str::to_owned).as_str());
        let properties =
            value.map_or_else(|| json!({}), |value| json!({ "level": value / highest }));
        json!({ "type": "Feature", "geometry": zone["geometry"], "properties": properties })
    };
    collection(zones["features"].as_array().into_iter().flatten().map(feature))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_zone_that_was_not_seen_is_not_shaded_as_empty() {
        let total = |(zone, count, seen): (&str, _, _)| Total {
            zone: Some(zone.to_owned()),
            count,
            seen: Some(seen),
            ..Total::default()
        };
        let totals = [("a", 4, 1.0), ("b", 1, 0.5), ("c", 0, 0.0)].map(total);
        let features = ["a", "b", "c"].map(|name| json!({ "properties": { "name": name } }));
        let zones = json!({ "features": features });
        let drawn: Value =
            shaded(&zones, "name", &values(&totals, Measure::Count)).parse().unwrap();
        let levels = [0, 1, 2].map(|at| drawn["features"][at]["properties"]["level"].as_f64());
        assert_eq!(levels, [Some(1.0), Some(0.25), None]);
    }
}
