//! Running a search with all that goes with it: context, examples, stored cells, workers and
//! what is already known.

use std::sync::Arc;

use async_trait::async_trait;
use geoloupe_core::{Advice, AnalystKind, Bbox, EarlierImagery, Event, Feature, Report, Status};
use geoloupe_detector::{LearnedExamples, USUAL_THRESHOLD};
use geoloupe_geodata::Area;
use geoloupe_imagery::digest;
use geoloupe_search::{
    CellBackends, CellExecutor, Finished, Journal, Listener, Plan, Search, Verdicts,
};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::{
    CellFolder, CheckpointKey, Engine, Error, Order, Result, SearchSpec, assignment::Assignment,
    references::References, steps::Steps, zone_coverage::Looks,
};

/// Other machines that search cells.
#[async_trait]
pub trait WorkerPool: Send + Sync {
    /// Opens a channel to the workers for one search. `near` is the box around the user's area.
    async fn connect(
        &self,
        spec: SearchSpec,
        search: &Search,
        near: Option<Bbox>,
    ) -> Result<Arc<dyn CellExecutor>>;
}

/// A search that has been checked and measured. Nothing is spent on it yet.
pub struct Job {
    /// What was asked.
    pub order: Order,
    /// What that was resolved to.
    pub spec: SearchSpec,
    /// The imagery, the area and the analyst.
    pub search: Search,
    /// The first regions, and the estimate of the whole.
    pub plan: Plan,
    /// What the finds are compared with.
    pub references: References,
    /// Whether it was measured without knowing how sharp the imagery is.
    pub is_provisional: bool,
    pub(crate) assignment: Assignment,
}

/// A result, and the stored cells behind it.
pub struct Ended {
    /// The features and the report.
    pub finished: Finished,
    /// The finds that are no part of the answer: the other things of a relation, and those that
    /// do not meet the conditions.
    pub set_aside: Vec<Feature>,
    /// To be settled once the result is safe.
    pub stored: Stored,
}

/// The stored cells, if the search needs them no more.
pub struct Stored(Vec<Arc<CellFolder>>);

/// What the analyst found, before anything is worked out from it.
pub(crate) struct Found {
    pub(crate) finished: Finished,
    pub(crate) looks: Mutex<Looks>,
    pub(crate) journals: Vec<Arc<CellFolder>>,
}

#[derive(Default)]
struct Helpers {
    journal: Option<Arc<CellFolder>>,
    executor: Option<Arc<dyn CellExecutor>>,
}

impl Job {
    /// The report before anything has happened.
    pub fn opening_report(&self) -> Report {
        self.described(self.search.opening_report())
    }

    /// With what was asked, rather than what the analyst was told.
    pub(crate) fn described(&self, report: Report) -> Report {
        Report {
            query: self.order.query.clone(),
            reading: self.plan.estimate.reading.clone(),
            inquiry: Some(Box::new(self.assignment.inquiry.clone())),
            before: report.before.clone().or_else(|| {
                let about = self.order.before.as_ref()?.about();
                Some(EarlierImagery {
                    name: about.name.clone(),
                    date: about.date.clone(),
                    offset_m: None,
                })
            }),
            compared_with: self.references.description(),
            ..report
        }
    }

    /// Adds what depends on no other find: its zone and its power.
    pub(crate) fn label(&self, find: &mut Feature, id_prefix: &str) {
        find.id.insert_str(0, id_prefix);
        find.properties.kwp = self.assignment.inquiry.power_of(&find.properties);
        find.properties.zone = self.references.zone_of(find);
    }

    /// What a search by example has learned, with these verdicts. None for any other search.
    pub async fn learned_examples(&self, verdicts: Verdicts) -> Result<Option<LearnedExamples>> {
        let Some(learner) = self.search.analyst.learner() else { return Ok(None) };
        Ok(Some(serde_json::from_value(learner.examples(verdicts).await?)?))
    }

    /// The threshold of a result, if it can be moved without another search.
    fn movable_threshold(&self, report: &Report) -> Option<f64> {
        if self.order.before.is_some() {
            return None;
        }
        if let Some(learner) = self.search.analyst.learner() {
            let threshold = self.order.min_confidence.unwrap_or(USUAL_THRESHOLD);
            return learner.can_rerank().then_some(threshold);
        }
        if let Some(earlier) = &self.assignment.earlier {
            let is_detector = |report: &Report| {
                matches!(report.analyst_kind(), Some(AnalystKind::Builtin | AnalystKind::Text))
            };
            return earlier
                .report
                .threshold
                .filter(|_| is_detector(report) && is_detector(&earlier.report));
        }
        let analysts = [Some(&self.search.analyst), self.search.fallback.as_ref()];
        let analyst = analysts
            .into_iter()
            .flatten()
            .find(|one| one.name() == report.analyst && !one.verifies())?;
        let categories = analyst.sweeps().into_iter().flat_map(|sweep| sweep.categories);
        categories.filter_map(|category| analyst.threshold(&category)).reduce(f64::min)
    }

    /// Whether it takes over the finds of the search that it follows up.
    pub fn takes_over_finds(&self) -> bool {
        self.assignment.earlier.is_some()
    }

    /// Refuses a plan that is known to need more model calls than its budget.
    pub fn check_budget(&self) -> Result<()> {
        let needed = self.plan.estimate.calls;
        let budget = self.search.max_calls;
        if needed > budget {
            return Err(Error::refused(format!(
                "this search needs {needed} model calls, and the budget is {budget}. {} {needed}, or search a smaller area",
                Advice::GiveBudget
            )));
        }
        Ok(())
    }
}

impl Stored {
    /// To be called once the result is safe. Only an unfinished search can then be resumed.
    pub fn settle(self) {
        self.0.iter().for_each(|journal| journal.discard());
    }
}

impl Engine {
    /// Runs an order to its end, without progress and without storing anything.
    pub async fn search(&self, order: Order) -> Result<Finished> {
        let job = self.prepare(order).await?;
        job.check_budget()?;
        Ok(self.run(&job, None, &|_| {}, &CancellationToken::new()).await?.finished)
    }

    /// The last event is `done`, unless it fails before anything is looked at. Without `checkpoint`,
    /// no cell is stored or handed out.
    pub async fn run(
        &self,
        job: &Job,
        checkpoint: Option<&CheckpointKey>,
        listener: Listener<'_>,
        cancel: &CancellationToken,
    ) -> Result<Ended> {
        let earlier = job.assignment.earlier.as_deref();
        let id_prefix = earlier.map(crate::EarlierResult::unused_prefix).unwrap_or_default();
        let relay = |mut event| {
            match &mut event {
                Event::Done(_) => return,
                Event::Feature(find) => job.label(find, &id_prefix),
                Event::Retract { id } => id.insert_str(0, &id_prefix),
                _ => {}
            }
            listener(event);
        };
        let mut found =
            Box::pin(self.find_and_look_up(job, checkpoint, &relay, listener, cancel)).await?;
        let steps = Steps {
            engine: self,
            job,
            checkpoint,
            relay: &relay,
            listener,
            cancel,
            id_prefix: &id_prefix,
            earlier: earlier.cloned(),
            published: Vec::new(),
        };
        steps.take_all(&mut found).await?;
        let Found { mut finished, mut journals, .. } = found;
        let is_set_aside = |find: &mut Feature| find.properties.set_aside.is_some();
        let set_aside = finished.features.extract_if(.., is_set_aside).collect();
        finished.report.threshold = job.movable_threshold(&finished.report);
        listener(Event::Done(Box::new(finished.report.clone())));
        journals.retain(|_| finished.report.status == Status::Complete || finished.is_off_imagery);
        Ok(Ended { finished, set_aside, stored: Stored(journals) })
    }

    /// OpenStreetMap is asked meanwhile. Its features are not the analyst's, and go to `listener`.
    async fn find_and_look_up(
        &self,
        job: &Job,
        checkpoint: Option<&CheckpointKey>,
        relay: Listener<'_>,
        listener: Listener<'_>,
        cancel: &CancellationToken,
    ) -> Result<Found> {
        let looking_up = async {
            cancel.run_until_cancelled(self.look_up(job, listener)).await;
            Ok(())
        };
        Ok(tokio::try_join!(looking_up, self.find(job, checkpoint, relay, cancel))?.1)
    }

    /// Has the analyst search the job's own imagery.
    pub(crate) async fn find(
        &self,
        job: &Job,
        checkpoint: Option<&CheckpointKey>,
        listener: Listener<'_>,
        cancel: &CancellationToken,
    ) -> Result<Found> {
        let mut search = job.search.clone();
        if job.order.before.is_some() {
            search.max_calls = job.calls_for_each_date();
        }
        let ready = async {
            if job.assignment.looks {
                self.add_context(&mut search).await;
            }
            self.get_ready(job, listener).await?;
            match checkpoint {
                Some(checkpoint) if job.plan.has_cells() => {
                    self.find_helpers(job, &mut search, checkpoint).await
                }
                Some(checkpoint) => CellFolder::expect_none(&self.config.data_dir, checkpoint)
                    .map(|()| Helpers::default()),
                None => Ok(Helpers::default()),
            }
        };
        let Helpers { journal, executor } =
            cancel.run_until_cancelled(ready).await.transpose()?.unwrap_or_default();
        let backends = CellBackends {
            journal: journal.clone().map(|journal| journal as Arc<dyn Journal>),
            crew: executor.clone(),
        };
        let earlier = job.assignment.earlier.as_deref();
        let looks = Mutex::new(Looks::default());
        let first_pass = if search.analyst.kind().sweeps_locally() { 2 } else { 1 };
        let relay = |event| {
            looks.lock().note(&event, first_pass);
            listener(event);
        };
        let finished = match earlier.filter(|_| !job.assignment.looks) {
            Some(earlier) => earlier.unchanged(search.opening_report()),
            None => search.run(&job.plan, &backends, &relay, cancel).await,
        };
        if let Some(executor) = executor {
            executor.close().await;
        }
        Ok(Found { finished, looks, journals: journal.into_iter().collect() })
    }

    /// Loads the nets that the job needs, and has its analyst study any examples.
    pub async fn get_ready(&self, job: &Job, listener: Listener<'_>) -> Result<()> {
        if job.order.trace {
            self.outliner.load().await?;
        }
        Ok(job.search.analyst.prepare(listener).await?)
    }

    async fn find_helpers(
        &self,
        job: &Job,
        search: &mut Search,
        checkpoint: &CheckpointKey,
    ) -> Result<Helpers> {
        let spec = job.cell_spec();
        let scope = &search.scope;
        let ground =
            (job.plan.plots().collect::<Vec<_>>(), scope.source.grid().footprint(scope.window));
        let content = scope.source.fingerprint(scope.window).await?;
        let key = digest([serde_json::to_string(&spec)?, serde_json::to_string(&ground)?, content]);
        let journal = match CellFolder::open(&self.config.data_dir, checkpoint, &key) {
            Err(Error::Failed(cause)) => {
                search
                    .warnings
                    .push(format!("This search cannot be resumed if it is interrupted: {cause}."));
                None
            }
            opened => Some(Arc::new(opened?)),
        };
        if let Some(stored) =
            journal.as_ref().map(|journal| journal.count()).filter(|count| *count > 0)
        {
            tracing::info!(
                stored,
                of = job.plan.estimate.cells,
                "resuming from the finished cells"
            );
        }
        let near = job.order.area().map(Area::bbox);
        let executor = match self.workers.as_ref().filter(|_| !job.order.stays_here) {
            Some(workers) => Some(workers.connect(spec, search, near).await?),
            None => None,
        };
        Ok(Helpers { journal, executor })
    }
}
