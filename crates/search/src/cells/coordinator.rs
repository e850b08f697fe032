//! Handing out cells, storing them, and merging them in order, whatever order they end in.

use std::{collections::BTreeMap, pin::pin, sync::Arc};

use futures::{FutureExt, StreamExt, future, select_biased, stream};
use geoloupe_core::{Advice, CellProgress, Cells, Event, RegionState};
use tokio_util::sync::CancellationToken;

use super::{CellBackends, CellResult, Task, WorkerEvent, pace::Pace};
use crate::{CallGate, Plan, looking::SearchRun, verdict::RunStats};

/// After this many cells in a row whose analyst could not be reached, the rest are not tried.
const MOST_UNREACHED: usize = 3;

struct Coordinator<'a, 's> {
    run: &'a SearchRun<'s>,
    plan: &'a Plan,
    backends: &'a CellBackends,
    pace: Pace,
    /// Ended, and waiting for the cells before them.
    waiting: BTreeMap<usize, CellResult>,
    merged: usize,
    /// By the cells that are not done.
    calls_needed: u32,
    /// What earlier runs found in the cells that they did not finish.
    attempts: BTreeMap<usize, CellResult>,
}

impl SearchRun<'_> {
    /// Searches the cells that are not stored. None if it was cancelled.
    pub(crate) async fn coordinate(
        &self,
        plan: &Plan,
        backends: &CellBackends,
        cancel: &CancellationToken,
    ) -> Option<()> {
        let pace = Pace::new(plan.cells.len());
        let mut coordinator = Coordinator {
            run: self,
            plan,
            backends,
            pace,
            waiting: BTreeMap::new(),
            merged: 0,
            attempts: BTreeMap::new(),
            calls_needed: plan.cells.iter().map(|cell| cell.calls).sum(),
        };
        let ended = cancel.run_until_cancelled(coordinator.run()).await;
        coordinator.waiting.append(&mut coordinator.attempts);
        for (_, result) in std::mem::take(&mut coordinator.waiting) {
            coordinator.merge(result);
        }
        let cells = coordinator.pace.cells;
        let tally = &mut self.state().tally;
        tally.is_partial |= cells.done < cells.total;
        let calls_needed = Some(coordinator.calls_needed).filter(|calls| *calls > 0);
        tally.cells = Some(Cells { calls_needed, ..cells });
        ended
    }
}

impl Coordinator<'_, '_> {
    async fn run(&mut self) {
        let mut due = Vec::new();
        for number in 1..=self.plan.cells.len() {
            match self.backends.journal.as_ref().and_then(|journal| journal.read(number)) {
                Some(stored) if !stored.tally.is_partial => self.take(number, stored),
                attempt => {
                    self.attempts.extend(attempt.map(|attempt| (number, attempt)));
                    due.push(number);
                }
            }
        }
        let tasks = self.allot(&due);
        self.pace.begin();
        let run = self.run;
        let crew = self.backends.crew.as_deref();
        let (started, mut starts) = futures::channel::mpsc::unbounded();
        let gate: Arc<dyn CallGate> = run.budget.clone();
        let search = |task: Task| {
            let gate = gate.clone();
            let started = started.clone();
            async move {
                let number = task.number;
                let result = if let Some(crew) = crew {
                    crew.search(task, gate).await
                } else {
                    started.unbounded_send(number).ok();
                    run.search.search_cell(task, gate).await
                };
                (number, result)
            }
            .boxed()
        };
        // A second cell keeps the cores busy while the first ends. A model has its own limit.
        let at_once = crew.map_or(2, super::CellExecutor::at_once);
        let searches: Vec<_> = tasks.into_iter().map(search).collect();
        let mut results = stream::iter(searches).buffer_unordered(at_once).fuse();
        let mut unreached = 0;
        while unreached < MOST_UNREACHED {
            let mut news = pin!(crew.map_or(future::pending().boxed(), |crew| crew.news()).fuse());
            select_biased! {
                number = starts.select_next_some() => self.announce(number, RegionState::Started, None),
                news = news => match news {
                    WorkerEvent::Started(number) => self.announce(number, RegionState::Started, None),
                    WorkerEvent::Warning(text) => run.warn(text),
                },
                ended = results.next() => {
                    let Some((number, result)) = ended else { return };
                    let tally = &result.tally;
                    unreached = if tally.is_unreachable && !tally.has_looked { unreached + 1 } else { 0 };
                    self.end(number, result);
                }
            }
        }
    }

    /// Each cell gets the requests that it is sure to make, and an even share of the rest, so that
    /// who gets the last does not depend on timing.
    fn allot(&mut self, due: &[usize]) -> Vec<Task> {
        let mut spare = self.run.budget.spare();
        let mut tasks = Vec::new();
        for &number in due {
            let cell = &self.plan.cells[number - 1];
            if let Some(left) = spare.checked_sub(cell.calls) {
                spare = left;
                tasks.push(Task { number, plot: cell.plot.clone(), calls: cell.calls });
            } else {
                let limit = self.run.search.max_calls;
                let cause =
                    format!("the budget of {limit} model calls is spent. {}", Advice::RaiseBudget);
                self.end(number, CellResult::failed(cause));
            }
        }
        let count = tasks.len() as u32;
        for (index, task) in (0..).zip(&mut tasks) {
            task.calls += spare / count + u32::from(index < spare % count);
        }
        tasks
    }

    /// A retry that fails too must not lose what the attempt before it found.
    fn end(&mut self, number: usize, mut result: CellResult) {
        if let Some(earlier) = self.attempts.remove(&number)
            && result.tally.is_partial
            && result.entries.len() <= earlier.entries.len()
        {
            let RunStats { first_failure, warnings, .. } = result.tally;
            result = CellResult {
                tally: RunStats { first_failure, warnings, ..earlier.tally },
                ..earlier
            };
        }
        self.store(number, &result);
        self.take(number, result);
    }

    fn store(&self, number: usize, result: &CellResult) {
        let is_worth_keeping = !result.tally.is_partial || !result.entries.is_empty();
        let journal = self.backends.journal.as_ref().filter(|_| is_worth_keeping);
        if let Some(Err(cause)) = journal.map(|journal| journal.keep(number, result)) {
            self.run.warn(format!(
                "Progress cannot be stored, so these cells would be searched again after an interruption: {cause}."
            ));
        }
    }

    fn take(&mut self, number: usize, result: CellResult) {
        let tally = &result.tally;
        self.pace.count(tally.is_partial);
        self.calls_needed -= if tally.is_partial { 0 } else { self.plan.cells[number - 1].calls };
        let state = match (tally.is_partial, tally.has_looked) {
            (false, true) => RegionState::Done,
            (false, false) => RegionState::Skipped,
            (true, true) => RegionState::Truncated,
            (true, false) => RegionState::Failed,
        };
        let error = tally.first_failure.clone().or_else(|| tally.warnings.last().cloned());
        let error = error.filter(|_| tally.is_partial);
        self.waiting.insert(number, result);
        while let Some(next) = self.waiting.remove(&(self.merged + 1)) {
            self.merged += 1;
            self.merge(next);
        }
        self.announce(number, state, error);
        if self.run.analyst.model().is_some() {
            self.run.report_usage();
        }
    }

    fn merge(&self, CellResult { entries, tally: of_cell, tokens, .. }: CellResult) {
        let run = self.run;
        run.budget.unpromised().count(tokens);
        for text in &of_cell.warnings {
            run.warn(text.clone());
        }
        let mut state = run.state();
        let tally = &mut state.tally;
        (tally.passes + 1..=of_cell.passes).for_each(|pass| (run.listener)(Event::Pass { pass }));
        tally.add_outcome(&of_cell);
        for entry in entries {
            state.publisher.adopt(entry);
        }
    }

    fn announce(&self, number: usize, state: RegionState, error: Option<String>) {
        let Some(cell) = self.plan.cells.get(number.wrapping_sub(1)) else { return };
        (self.run.listener)(Event::Cell(CellProgress {
            index: number,
            state,
            footprint: self.run.search.scope.source.grid().footprint(cell.plot.window),
            window: cell.plot.window.to_array(),
            error,
            cells: self.pace.cells,
            cells_per_minute: self.pace.cells_per_minute(),
            seconds_left: self.pace.seconds_left(),
        }));
    }
}
