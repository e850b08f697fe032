//! A large search: each cell has its own passes, here or on another machine.

mod coordinator;
mod pace;

use std::{collections::BTreeMap, sync::Arc};

use async_trait::async_trait;
use geoloupe_core::{Entry, Finding, Pixel, Tokens};
use serde::{Deserialize, Serialize};

use crate::{
    Budget, CallGate, Plot, Search,
    looking::{SearchRun, State},
    verdict::RunStats,
};

/// One cell to search.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    /// From 1.
    pub number: usize,
    /// Its ground.
    pub plot: Plot,
    /// Its share of the model requests. Each must still be granted.
    pub calls: u32,
}

/// What came of a cell.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CellResult {
    pub(crate) entries: Vec<Entry>,
    pub(crate) tally: RunStats,
    pub(crate) tokens: Tokens,
    /// Only in the model's part of a hybrid search: what each judged candidate is, if it is right.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) verdicts: BTreeMap<String, Option<Finding<Pixel>>>,
    /// Only there too: what the model saw beside the candidates.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) added: Vec<Entry>,
}

impl CellResult {
    /// Of a cell that could not be searched.
    pub fn failed(cause: String) -> Self {
        let warnings = vec![format!("A cell failed: {cause}.")];
        let tally = RunStats {
            is_partial: true,
            first_failure: Some(cause),
            warnings,
            ..RunStats::default()
        };
        Self { tally, ..Self::default() }
    }
}

/// Keeps an unfinished search's progress. An error says why it cannot.
pub trait Journal: Send + Sync {
    /// What came of a cell, unless that is not stored or cannot be read.
    fn read(&self, number: usize) -> Option<CellResult>;

    /// Keeps what came of a cell.
    fn keep(&self, number: usize, result: &CellResult) -> Result<(), String>;

    /// The model requests made so far, by all runs.
    fn calls(&self) -> u32;

    /// Counts one more, before it is sent.
    fn count_call(&self) -> Result<(), String>;
}

/// Other machines that search cells.
#[async_trait]
pub trait CellExecutor: Send + Sync {
    /// How many cells to hand out at a time.
    fn at_once(&self) -> usize;

    /// Has a cell searched. `gate` grants its model requests.
    async fn search(&self, task: Task, gate: Arc<dyn CallGate>) -> CellResult;

    /// Waits for something to tell the user.
    async fn news(&self) -> WorkerEvent;

    /// Withdraws whatever is still queued, once the search has ended.
    async fn close(&self) {}
}

/// What a [`CellExecutor`] reports while it works.
#[derive(Clone, Debug)]
pub enum WorkerEvent {
    /// A machine has begun the cell with this number.
    Started(usize),
    /// A warning.
    Warning(String),
}

/// What a search in cells leans on. It can do without either.
#[derive(Clone, Default)]
#[allow(missing_docs)]
pub struct CellBackends {
    pub journal: Option<Arc<dyn Journal>>,
    pub crew: Option<Arc<dyn CellExecutor>>,
}

/// A request that cannot be counted is not sent, or a restart could pass the budget.
struct JournalledGate(Arc<dyn Journal>);

#[async_trait]
impl CallGate for JournalledGate {
    async fn grant(&self) -> bool {
        self.0.count_call().is_ok()
    }
}

impl CellBackends {
    pub(crate) fn budget(&self, limit: u32) -> Budget {
        match &self.journal {
            Some(journal) => Budget::under(
                Some(Arc::new(JournalledGate(journal.clone()))),
                limit,
                journal.calls(),
            ),
            None => Budget::new(limit),
        }
    }
}

impl Search {
    /// Runs the passes of one cell.
    pub async fn search_cell(&self, task: Task, gate: Arc<dyn CallGate>) -> CellResult {
        let search = self.within(task.plot);
        let scope = &search.scope;
        let budget = Arc::new(Budget::under(Some(gate), task.calls, 0));
        let run = SearchRun {
            cell: task.number,
            ..search.start_run(self.analyst.as_ref(), &budget, &|_| {})
        };
        run.run_passes().await;
        let State { publisher, lattice, mut tally } = run.state.into_inner();
        tally.seen = lattice.seen(scope);
        // A neighbour's second look decides on its own objects. A model's boxes are too loose to
        // tell whose they are.
        let is_exact = self.analyst.kind().sweeps_locally();
        let is_own = |entry: &&Entry| !(is_exact && entry.lies_outside(scope.window));
        let mut entries: Vec<_> = publisher.merged().entries().filter(is_own).cloned().collect();
        if tally.is_partial {
            // A retry may give these ids to other objects, and a review must stay with its own.
            for entry in &mut entries {
                entry.id.push_str("-0");
            }
        }
        CellResult { entries, tally, tokens: budget.used().1, ..CellResult::default() }
    }
}
