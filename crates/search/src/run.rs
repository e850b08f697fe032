//! The passes of a search.

use std::{collections::HashSet, sync::Arc};

use futures::{StreamExt, stream};
use geoloupe_core::{
    Event, Feature, Ledger, Look, MAX_PASSES, Pixel, Purpose, Report, Scene, Status, counted,
};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::{
    Analyst, Budget, Calls, Context, Ending, Eye, Narrator, Plan, Request, Scope, Support,
    board::{Board, Listener},
    coverage::{Lattice, coverage},
    looking::{Sighting, Stage, State},
    region::Region,
    verdict::Tally,
};

/// Coarser than this, most things that people look for cannot be made out.
const COARSE_METRES_PER_PIXEL: f64 = 1.0;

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

/// The result of a search.
#[derive(Clone, Debug)]
pub struct Finished {
    /// How it went.
    pub report: Report,
    /// In an order that does not depend on timing.
    pub features: Vec<Feature>,
    /// Whether it failed only because the area holds nothing but no-data.
    pub is_off_imagery: bool,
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
            attribution: if credit.is_empty() { Vec::new() } else { vec![credit.clone()] },
            ..Report::default()
        }
    }

    /// Runs it to the end, or until it is cancelled. The last event is `done`.
    pub async fn run(
        &self,
        plan: &Plan,
        support: &Support,
        listener: Listener<'_>,
        cancel: &CancellationToken,
    ) -> Finished {
        let budget = Arc::new(support.budget(self.max_calls));
        let mut stage = self.stage(self.analyst.as_ref(), &budget, listener);
        let mut scene = stage.conduct(plan, support, cancel).await;
        let unreached = {
            let tally = &stage.state().tally;
            let is_open = tally.is_unreachable && !tally.has_looked && !plan.has_cells();
            tally.first_failure.clone().filter(|_| is_open)
        };
        if let (Some(cause), Some(fallback), Some(_)) = (unreached, &self.fallback, &scene) {
            stage = self.stage(fallback.as_ref(), &budget, listener);
            stage.warn(format!("The built-in detector looked instead of the model: {cause}."));
            scene = stage.conduct(plan, support, cancel).await;
        }
        let finished = stage.finish(scene.is_none(), scene.flatten());
        listener(Event::Done(Box::new(finished.report.clone())));
        finished
    }

    pub(crate) fn stage<'a>(
        &'a self,
        analyst: &'a dyn Analyst,
        budget: &'a Arc<Budget>,
        listener: Listener<'a>,
    ) -> Stage<'a> {
        let board = Board::new(&self.scope, analyst, listener);
        let state = State { board, lattice: Lattice::over(&self.scope), tally: Tally::default() };
        Stage { search: self, analyst, budget, cell: 0, listener, state: Mutex::new(state) }
    }

    pub(crate) fn sweeps(&self, analyst: &dyn Analyst) -> Vec<Request<Pixel>> {
        analyst.sweeps().into_iter().map(|request| request.stitched(self.scope.window)).collect()
    }
}

impl Stage<'_> {
    /// The search, and then the scene summary. None if it was cancelled.
    async fn conduct(
        &self,
        plan: &Plan,
        support: &Support,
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
        if plan.has_cells() {
            self.coordinate(plan, support, cancel).await?;
        } else {
            cancel.run_until_cancelled(self.play()).await?;
        }
        match narration.filter(|_| self.state().tally.has_looked) {
            Some((narrator, calls)) => {
                let ledger = self.state().board.ledger().clone();
                cancel.run_until_cancelled(self.narrate(narrator, &ledger, &calls)).await
            }
            None => Some(self.search.context.scene.clone()),
        }
    }

    /// All the passes.
    pub(crate) async fn play(&self) {
        let scope = &self.search.scope;
        let (mut ledger, mut seen) = (Ledger::default(), Vec::new());
        let mut regions = vec![Region::capture(scope, self.analyst.eye(1))];
        for pass in 1..=MAX_PASSES {
            let mut requests = self.pass(pass, &regions, &mut ledger).await;
            seen.append(&mut regions);
            if pass == 1 && self.search.thorough && self.state().tally.has_looked {
                requests = self.search.sweeps(self.analyst);
            }
            requests.extend(self.analyst.follow_up(pass, &ledger, scope, self.budget.spare()));
            for request in requests {
                for region in
                    Region::for_request(scope, self.analyst.eye(pass + 1), request, &ledger)
                {
                    let is_zoom = region.request.purpose == Purpose::Zoom;
                    if !(is_zoom && seen.iter().chain(&regions).any(|other| other.shows(&region))) {
                        regions.push(region);
                    }
                }
            }
            if regions.is_empty() {
                break;
            }
        }
        if !regions.is_empty() {
            let more = counted(regions.len(), "more region");
            self.warn(format!(
                "The last pass asked to zoom into {more}. Search a smaller area to see closer."
            ));
        }
    }

    /// Looks at the regions side by side, and merges them in order. Gives their requests.
    async fn pass(&self, pass: u8, regions: &[Region], ledger: &mut Ledger) -> Vec<Request<Pixel>> {
        let is_paid = matches!(self.analyst.eye(pass), Eye::Model(_));
        let grant =
            |_| if is_paid { self.budget.promise() } else { Some(self.budget.unpromised()) };
        let grants: Vec<_> = regions.iter().map_while(grant).collect();
        let of = grants.len();
        if of < regions.len() {
            self.note_dropped(pass, regions.len() - of);
        }
        if of == 0 {
            return Vec::new();
        }
        self.state().tally.passes = pass;
        (self.listener)(Event::Pass { pass });
        let look = |index: usize| {
            let region = &regions[index];
            Look {
                cell: self.cell,
                pass,
                index: index + 1,
                window: region.window,
                coarseness: region.coarseness(),
                extent: region.bounds,
            }
        };
        let known = &*ledger;
        let visits: Vec<_> = (grants.into_iter().enumerate())
            .map(|(index, calls)| {
                Box::pin(async move {
                    (index, self.visit(look(index), of, &regions[index], known, calls).await)
                })
            })
            .collect();
        // One more than the cores, so that a crop is decoded while others are looked at.
        let cores = std::thread::available_parallelism().map_or(2, |cores| cores.get().min(8));
        let at_once = if is_paid { self.search.concurrency.max(1) } else { cores + 1 };
        let mut sightings: Vec<_> = stream::iter(visits).buffer_unordered(at_once).collect().await;
        sightings.sort_by_key(|(index, _)| *index);

        let (mut requests, mut challenged) = (Vec::new(), HashSet::new());
        for (index, sighting) in sightings {
            self.note_ending(pass, &sighting);
            for (position, finding) in sighting.findings.into_iter().enumerate() {
                ledger.absorb(look(index), position, finding);
            }
            requests.extend(sighting.requests);
            challenged.extend(sighting.challenged);
        }
        ledger.retract(self.search.scope.whole, |entry| {
            entry.confirmed_in < pass && challenged.contains(&entry.id)
        });
        self.state().board.settle(ledger);
        requests
    }

    fn note_dropped(&self, pass: u8, count: usize) {
        let (dropped, limit) = (counted(count, "region"), self.search.max_calls);
        let cause = format!(
            "{dropped} of pass {pass} went unseen: the budget of {limit} model calls is spent. Raise --max-calls"
        );
        self.warn(format!("{cause}."));
        let tally = &mut self.state().tally;
        tally.is_partial = true;
        tally.first_failure.get_or_insert(cause);
    }

    fn note_ending(&self, pass: u8, sighting: &Sighting) {
        let mut state = self.state();
        let tally = &mut state.tally;
        if pass == 1 && self.analyst.eye(1) != Eye::Closed {
            tally.overview.clone_from(&sighting.text);
        }
        let warning = match &sighting.ending {
            None | Some(Ending::Whole) => return,
            Some(Ending::Truncated(cause)) => {
                format!("An answer in pass {pass} is incomplete: {cause}.")
            }
            Some(ending @ (Ending::Failed(cause) | Ending::Unreachable(cause))) => {
                tally.is_unreachable |= matches!(ending, Ending::Unreachable(_));
                tally.first_failure.get_or_insert_with(|| cause.clone());
                format!("A region of pass {pass} failed: {cause}.")
            }
        };
        tally.is_partial = true;
        // When nothing was seen at all, the cause is the search's error instead.
        if tally.has_looked {
            drop(state);
            self.warn(warning);
        }
    }

    async fn narrate(
        &self,
        narrator: &dyn Narrator,
        ledger: &Ledger,
        calls: &Calls<'_>,
    ) -> Option<Scene> {
        let region = Region::capture(&self.search.scope, Eye::Model(narrator.image_side()));
        let narration = match self.search.scope.source.read(region.window, region.size).await {
            Ok(patch) => {
                narrator
                    .narrate(
                        self.view(&region, patch.image),
                        &self.brief(1, &region, ledger, calls),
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
            self.state().board.set_purpose(&id, purpose);
        }
        Some(narration.scene)
    }

    fn finish(self, is_cancelled: bool, scene: Option<Scene>) -> Finished {
        let scope = &self.search.scope;
        let coverage = {
            let state = self.state();
            coverage(scope, &[&state.tally.seen[..], &state.lattice.seen(scope)].concat())
        };
        if let (Some(seen), Some(finest)) =
            (coverage.metres_per_pixel, scope.finest_metres_per_pixel())
            && self.analyst.eye(2) != Eye::Detector
            && !self.search.thorough
            && seen > COARSE_METRES_PER_PIXEL.max(finest * 1.2)
        {
            self.warn(format!(
                "Most of the area was seen only at {seen} m/px, though the imagery has {finest:.2}. Small things may have been missed: use --thorough, or search a smaller area."
            ));
        }
        let State { board, tally, .. } = self.state.into_inner();
        let status = if is_cancelled { Status::Cancelled } else { tally.status() };
        let (features, (calls, tokens)) = (board.into_features(), self.budget.used());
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
            coverage,
            summary: tally.summary(status, &features),
            warnings: tally.warnings,
            scene,
            cells: tally.cells,
            ..self.search.opening_report()
        };
        Finished { report, features, is_off_imagery }
    }
}
