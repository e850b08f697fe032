//! The end of a search: its features and its report.

use geoloupe_core::{Advice, Feature, Report, Scene, Status};

use crate::{
    coverage::coverage,
    looking::{SearchRun, State},
};

/// Coarser than this, most things that people look for cannot be made out.
const COARSE_METRES_PER_PIXEL: f64 = 1.0;

/// The result of a search.
#[derive(Clone, Debug)]
pub struct Finished {
    /// How it went.
    pub report: Report,
    /// In an order that does not depend on timing.
    pub features: Vec<Feature>,
    /// The finds under the analyst's threshold, which are no part of the result.
    pub unsure: Vec<Feature>,
    /// Whether it failed only because the area holds nothing but no-data.
    pub is_off_imagery: bool,
}

impl SearchRun<'_> {
    pub(crate) fn finish(self, is_cancelled: bool, scene: Option<Scene>) -> Finished {
        let scope = &self.search.scope;
        let coverage = {
            let state = self.state();
            coverage(scope, &[&state.tally.seen[..], &state.lattice.seen(scope)].concat())
        };
        if let (Some(seen), Some(finest)) =
            (coverage.metres_per_pixel, scope.finest_metres_per_pixel())
            && !self.analyst.kind().sweeps_locally()
            && !self.search.thorough
            && seen > COARSE_METRES_PER_PIXEL.max(finest * 1.2)
        {
            self.warn(format!(
                "Most of the area was seen only at {seen} m/px, though the imagery has {finest:.2}. Small things may have been missed: {}, or search a smaller area.", Advice::SweepThoroughly
            ));
        }
        let State { publisher, tally, .. } = self.state.into_inner();
        let status = if is_cancelled { Status::Cancelled } else { tally.status() };
        let (features, mut unsure) = publisher.into_features();
        // What a model has judged cannot be cut anew by a threshold.
        if self.analyst.verifies() {
            unsure.clear();
        }
        let (calls, tokens) = self.budget.used();
        let is_off_imagery = status == Status::Failed && tally.first_failure.is_none();
        let no_data = || {
            format!(
                "the area holds no imagery: {} has only no-data there",
                scope.source.about().name
            )
        };
        let report = Report {
            status,
            error: (status == Status::Failed)
                .then(|| tally.first_failure.clone().unwrap_or_else(no_data)),
            analyst: self.analyst.name().to_owned(),
            model: self.analyst.model().map(str::to_owned),
            passes: tally.passes,
            calls,
            tokens,
            cost_usd: self
                .search
                .prices
                .filter(|_| calls > 0)
                .map(|prices| prices.cost(calls, tokens)),
            calls_wanted: Some(tally.calls_wanted).filter(|calls| *calls > 0 && !is_cancelled),
            coverage,
            summary: tally.summary(status, &features),
            warnings: tally.warnings,
            scene,
            cells: tally.cells,
            ..self.search.opening_report()
        };
        Finished { report, features, unsure, is_off_imagery }
    }
}
