//! Taking over the finds of the search that a follow-up narrows.

use async_trait::async_trait;
use geoloupe_core::{AnalystKind, Feature, Finder, Report, Unit};
use geoloupe_search::{Analyst, Brief, Ending, Finished, ImageSpec, Outcome, Request, Sink, View};

/// A complete search of the same ground, as it stands after its reviews.
#[derive(Clone)]
pub struct EarlierResult {
    /// How it went.
    pub report: Report,
    /// All of its features, also those that are rejected or set aside.
    pub features: Vec<Feature>,
    /// Its finds under the threshold.
    pub unsure: Vec<Feature>,
}

impl EarlierResult {
    pub(crate) fn sought(&self) -> Vec<&str> {
        self.report.inquiry.iter().flat_map(|inquiry| &inquiry.sought).map(String::as_str).collect()
    }

    /// What the ids of new finds start with, so that none is that of an earlier one.
    pub(crate) fn unused_prefix(&self) -> String {
        let finds = self.features.iter().chain(&self.unsure);
        let firsts = finds.filter_map(|find| find.id.split('-').next()?.parse::<u32>().ok());
        format!("{}-", firsts.max().unwrap_or(0) + 1)
    }

    /// The outcome of a search that looks at nothing.
    pub(crate) fn unchanged(&self, opening: Report) -> Finished {
        let Report { status, coverage, model, scene, before, .. } = self.report.clone();
        let report = Report { status, coverage, model, scene, before, ..opening };
        Finished { report, features: Vec::new(), unsure: Vec::new(), is_off_imagery: false }
    }

    /// Adds its finds, and the warnings about how they were found.
    pub(crate) fn add_to(&self, finished: &mut Finished) {
        let taken = |finds: &[Feature]| -> Vec<_> {
            let finds = finds.iter().filter(|find| find.properties.source != Finder::Osm).cloned();
            finds
                .map(|find| Feature { properties: find.properties.without_matches(), ..find })
                .collect()
        };
        finished.features.splice(..0, taken(&self.features));
        finished.unsure.extend(taken(&self.unsure));
        let warnings = &mut finished.report.warnings;
        let new: Vec<_> =
            self.report.warnings.iter().filter(|text| !warnings.contains(text)).cloned().collect();
        warnings.splice(..0, new);
    }
}

/// Stands in for an analyst where none needs to look, or none can.
pub(crate) struct NoLook(pub(crate) AnalystKind);

impl NoLook {
    pub(crate) fn after(earlier: &EarlierResult) -> Self {
        Self(earlier.report.analyst_kind().unwrap_or(AnalystKind::Builtin))
    }
}

#[async_trait]
impl Analyst for NoLook {
    fn name(&self) -> &'static str {
        self.0.name()
    }

    fn kind(&self) -> AnalystKind {
        self.0
    }

    fn eye(&self, _pass: u8) -> ImageSpec {
        ImageSpec::Closed
    }

    async fn look(&self, _view: View, _brief: &Brief<'_>, _sink: Sink<'_>) -> Outcome {
        Ending::Whole.into()
    }

    fn sweeps(&self) -> Vec<Request<Unit>> {
        Vec::new()
    }
}
