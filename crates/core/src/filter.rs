use serde::{Deserialize, Serialize};

use crate::{Properties, Review, known::Known};

/// Which features to show or export. A limit passes only features that have the measure.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
#[allow(missing_docs)]
pub struct Filter {
    pub category: Option<String>,
    pub review: Option<Review>,
    pub min_confidence: Option<f64>,
    pub min_area: Option<f64>,
    pub max_area: Option<f64>,
    pub known: Option<Known>,
    pub osm: Option<Known>,
}

impl Filter {
    /// Whether a feature passes.
    pub fn allows(&self, feature: &Properties) -> bool {
        let within = |value: Option<f64>, least: Option<f64>, most: Option<f64>| {
            (least, most) == (None, None)
                || value.is_some_and(|value| {
                    (least.unwrap_or(f64::MIN)..=most.unwrap_or(f64::MAX)).contains(&value)
                })
        };
        self.category.as_ref().is_none_or(|category| *category == feature.category)
            && self.review.is_none_or(|review| review == feature.review)
            && self.known.is_none_or(|known| Some(known) == feature.known)
            && self.osm.is_none_or(|osm| Some(osm) == feature.osm)
            && within(feature.confidence, self.min_confidence, None)
            && within(feature.area_m2, self.min_area, self.max_area)
    }
}
