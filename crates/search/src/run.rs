//! A search from start to end: its passes or its cells, its fallback and its scene summary.

use std::sync::Arc;

use geoloupe_core::{Event, MAX_PASSES, MergedFindings, Pixel, Prices, Report, Scene};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::{
    Analyst, Budget, Calls, CellBackends, Context, Describer, Finished, ImageSpec, Narrator, Plan,
    Request, Scope,
    coverage::CoverageGrid,
    looking::{SearchRun, State},
    publisher::{FeaturePublisher, Listener},
    region::Region,
    verdict::RunStats,
};

/// A search, ready to run.
#[derive(Clone)]
pub struct Search {
    /// The user's words.
    pub query: String,
    /// The imagery and the area.
    pub scope: Scope,
    /// Who looks.
    pub analyst: Arc<dyn Analyst>,
    /// Who looks instead, if the analyst cannot be reached.
    pub fallback: Option<Arc<dyn Analyst>>,
    /// Who writes a scene summary, if one is wanted.
    pub narrator: Option<Arc<dyn Narrator>>,
    /// What lets a model's verdicts carry over to the candidates that it is not shown.
    pub describer: Option<Arc<dyn Describer>>,
    /// What the model's tokens cost, if one takes part and is not free.
    pub prices: Option<Prices>,
    /// What else is known of the place.
    pub context: Context,
    /// Sweep everything in pass 2, whatever pass 1 says.
    pub thorough: bool,
    /// The budget of model requests.
    pub max_calls: u32,
    /// Model requests at a time.
    pub concurrency: usize,
    /// The side of a cell in metres, if the user chose one.
    pub cell_metres: Option<f64>,
    /// Given at the start.
    pub warnings: Vec<String>,
}

impl Search {
    /// By an analyst that needs no model, and nothing else.
    pub fn new(query: String, scope: Scope, analyst: Arc<dyn Analyst>) -> Self {
        Self {
            query,
            scope,
            analyst,
            fallback: None,
            narrator: None,
            describer: None,
            prices: None,
            context: Context::default(),
            thorough: false,
            max_calls: 0,
            concurrency: 1,
            cell_metres: None,
            warnings: Vec::new(),
        }
    }

    /// The report before anything has happened.
    pub fn opening_report(&self) -> Report {
        let credit = &self.scope.source.about().attribution;
        Report {
            query: self.query.clone(),
            analyst: self.analyst.name().to_owned(),
            model: self.analyst.model().map(str::to_owned),
            prices: self.prices,
            date: self.scope.source.about().date.clone(),
            attribution: if credit.is_empty() { Vec::new() } else { vec![credit.clone()] },
            ..Report::default()
        }
    }

    /// Runs it to the end, or until it is cancelled. The last event is `done`.
    pub async fn run(
        &self,
        plan: &Plan,
        backends: &CellBackends,
        listener: Listener<'_>,
        cancel: &CancellationToken,
    ) -> Finished {
        let budget = Arc::new(backends.budget(self.max_calls));
        let mut run = self.start_run(self.analyst.as_ref(), &budget, listener);
        let mut scene = run.run_to_end(plan, backends, cancel).await;
        let unreached = {
            let tally = &run.state().tally;
            let is_open = tally.is_unreachable && !tally.has_looked && !plan.has_cells();
            tally.first_failure.clone().filter(|_| is_open)
        };
        if let (Some(cause), Some(fallback), Some(_)) = (unreached, &self.fallback, &scene) {
            run = self.start_run(fallback.as_ref(), &budget, listener);
            run.warn(format!("The built-in detector looked instead of the model: {cause}."));
            scene = run.run_to_end(plan, backends, cancel).await;
        }
        let finished = run.finish(scene.is_none(), scene.flatten());
        listener(Event::Done(Box::new(finished.report.clone())));
        finished
    }

    pub(crate) fn start_run<'a>(
        &'a self,
        analyst: &'a dyn Analyst,
        budget: &'a Arc<Budget>,
        listener: Listener<'a>,
    ) -> SearchRun<'a> {
        let publisher = FeaturePublisher::new(&self.scope, analyst, listener);
        let state = State {
            publisher,
            lattice: CoverageGrid::over(&self.scope),
            tally: RunStats::default(),
        };
        SearchRun {
            search: self,
            analyst,
            budget,
            cell: 0,
            last_pass: MAX_PASSES,
            listener,
            state: Mutex::new(state),
        }
    }

    pub(crate) fn sweeps(&self, analyst: &dyn Analyst) -> Vec<Request<Pixel>> {
        analyst.sweeps().into_iter().map(|request| request.stitched(self.scope.window)).collect()
    }
}

impl SearchRun<'_> {
    /// The search, and then the scene summary. None if it was cancelled.
    async fn run_to_end(
        &self,
        plan: &Plan,
        backends: &CellBackends,
        cancel: &CancellationToken,
    ) -> Option<Option<Scene>> {
        let scope = &self.search.scope;
        for warning in self.search.warnings.iter().chain(&scope.source.about().warnings) {
            self.warn(warning.clone());
        }
        if scope.on_imagery < 0.98 {
            self.warn(format!(
                "Only {:.0}% of the area lies on the imagery.",
                (scope.on_imagery * 100.0).max(1.0)
            ));
        }
        let narration = self
            .search
            .narrator
            .as_deref()
            .and_then(|narrator| Some((narrator, self.budget.promise()?)));
        let finding = async {
            if plan.has_cells() {
                self.coordinate(plan, backends, cancel).await
            } else {
                cancel.run_until_cancelled(self.run_passes()).await
            }
        };
        let proposing = cancel.run_until_cancelled(Box::pin(self.propose(plan, backends)));
        let (found, proposed) = futures::join!(finding, proposing);
        let judging = Box::pin(self.judge_candidates(found.and(proposed)?, backends));
        cancel.run_until_cancelled(judging).await?;
        match narration.filter(|_| self.state().tally.has_looked) {
            Some((narrator, calls)) => {
                let merged = self.state().publisher.merged().clone();
                cancel.run_until_cancelled(self.narrate(narrator, &merged, &calls)).await
            }
            None => Some(self.search.context.scene.clone()),
        }
    }

    async fn narrate(
        &self,
        narrator: &dyn Narrator,
        merged: &MergedFindings,
        calls: &Calls<'_>,
    ) -> Option<Scene> {
        let region = Region::capture(&self.search.scope, ImageSpec::Model(narrator.image_side()));
        let narration = match self.search.scope.source.read(region.window, region.size).await {
            Ok(patch) => {
                narrator
                    .narrate(
                        self.view(&region, patch.image),
                        &self.brief(1, &region, merged, calls),
                    )
                    .await
            }
            Err(error) => Err(error.to_string()),
        };
        self.report_usage();
        let narration = narration
            .inspect_err(|cause| self.warn(format!("There is no scene summary: {cause}.")))
            .ok()?;
        for (id, purpose) in narration.purposes {
            self.state().publisher.set_purpose(&id, purpose);
        }
        Some(narration.scene)
    }
}
