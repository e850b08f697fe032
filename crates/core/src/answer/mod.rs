//! From a question and all that was found, to the result, its totals and its answer in words.
//!
//! It needs only the features, so it runs again after every review.

mod ground;
mod select;
mod sentences;
mod totals;

pub use sentences::{grouped, percent};
use serde::{Deserialize, Serialize};
pub use totals::{Total, totals};

use crate::{
    Feature, Properties, Report, Status,
    categories::{SOLAR_PANEL, stands_for},
    question::Question,
    rounded, summary,
};

/// Modules of about 20% efficiency, under the standard 1 kW of light a square metre.
pub const USUAL_KWP_PER_M2: f64 = 0.2;

/// A question, and all that is needed beside the finds to answer it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Inquiry {
    /// What is asked.
    pub question: Question,
    /// The categories that were searched for in full, here or in the search that this follows up.
    pub sought: Vec<String>,
    /// The peak power of a square metre of panel, in kilowatts.
    pub kwp_per_m2: f64,
    /// The size of the area, if the imagery has a scale.
    pub area_km2: Option<f64>,
    /// The scale of `pixel_box`, which stands in for the outline on an image with no position.
    pub metres_per_pixel: f64,
}

impl Inquiry {
    /// The peak power of a find, if it is an array with an outline.
    pub fn power_of(&self, find: &Properties) -> Option<f64> {
        let area = find.area_m2.filter(|_| stands_for(&find.category, SOLAR_PANEL))?;
        Some(rounded(area * self.kwp_per_m2, 2))
    }

    /// Whether anything that was found may be set aside, so that [`apply`] needs the outlines.
    pub fn sets_aside(&self) -> bool {
        let is_asked = |name: &String| self.question.subjects.iter().any(|one| one.covers(name));
        self.question.has_conditions() || !self.sought.iter().all(is_asked)
    }
}

/// Marks the features that are no part of the answer, and brings the report up to date.
///
/// `features` are all of the search's. A report without an inquiry is left as it is.
pub fn apply(report: &mut Report, features: &mut [Feature]) {
    let Some(inquiry) = report.inquiry.clone().filter(|_| report.status != Status::Failed) else {
        return;
    };
    let selections = select::select(&inquiry, features);
    report.totals = totals(report, features.iter().map(|feature| &feature.properties));
    let answer = sentences::answer(&inquiry, report, &selections, features);
    let counted = features.iter().map(|feature| &feature.properties).filter(|find| find.counts());
    let lead = answer.clone().unwrap_or_else(|| summary::count(report.status, counted));
    report.summary = lead + summary::overview(report);
    report.answer = answer;
}
