use serde::{Deserialize, Serialize};

use crate::{Change, Finder, Properties, Review, known::Known, plural};

/// Which features to show or export. A limit passes only features that have the measure, except
/// that what a person added passes any confidence.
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
    pub change: Option<Change>,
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
            && self.change.is_none_or(|change| Some(change) == feature.change)
            && within(confidence(feature), self.min_confidence, None)
            && within(feature.area_m2, self.min_area, self.max_area)
    }

    /// Whether it asks for a measure or a comparison that the feature does not have.
    pub(crate) fn lacks_measure(&self, feature: &Properties) -> bool {
        (self.min_confidence.is_some() && confidence(feature).is_none())
            || (self.min_area.or(self.max_area).is_some() && feature.area_m2.is_none())
            || (self.known.is_some() && feature.known.is_none())
            || (self.osm.is_some() && feature.osm.is_none())
            || (self.change.is_some() && feature.change.is_none())
    }

    /// What passes, in words. None if everything does.
    pub fn description(&self) -> Option<String> {
        let standing = |known: Known, place: &str| format!("{} {place}", known.preposition());
        let parts = [
            self.category.as_deref().map(plural),
            self.review.map(|review| review.word().to_owned()),
            self.change.map(|change| change.adjective().to_owned()),
            self.min_confidence.map(|least| format!("confidence of {least} or more")),
            self.min_area.map(|least| format!("area of {least} m² or more")),
            self.max_area.map(|most| format!("area of {most} m² or less")),
            self.known.map(|known| standing(known, "the register")),
            self.osm.map(|known| standing(known, "OpenStreetMap")),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }
}

fn confidence(feature: &Properties) -> Option<f64> {
    if feature.source == Finder::User { Some(1.0) } else { feature.confidence }
}
