//! What coordinators and workers say to each other. None of it holds a key, a path or a URL.

use geoloupe_core::Bbox;
use geoloupe_engine::SearchSpec;
use geoloupe_search::{Context, Task};
use serde::{Deserialize, Serialize};

/// Every busy worker's heartbeat.
pub(super) const BUSY_SUBJECT: &str = "geoloupe.busy";
/// The coordinator's answers.
pub(super) const YES: &[u8] = b"yes";
pub(super) const NO: &[u8] = b"no";

pub(super) fn jobs_subject(run: &str) -> String {
    format!("geoloupe.cells.{run}")
}

pub(super) fn notes_subject(run: &str) -> String {
    format!("geoloupe.runs.{run}")
}

/// What all the cells of a search share.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct JobHeader {
    pub(super) spec: SearchSpec,
    pub(super) context: Context,
    /// For messages, and to choose among a folder's files.
    pub(super) imagery: String,
    /// The source's whole grid.
    pub(super) extent: [f64; 4],
    /// The box around the user's area, which decides the files of a mosaic.
    pub(super) near: Option<Bbox>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct CellJob {
    pub(super) header: JobHeader,
    pub(super) task: Task,
    /// Of the imagery in the cell.
    pub(super) fingerprint: String,
}

/// A worker's request to a coordinator.
#[derive(Serialize, Deserialize)]
pub(super) enum WorkerMessage {
    /// May it begin this cell?
    Begin { cell: usize },
    /// May it send one request to the model?
    Call,
    /// It cannot do this search.
    Decline { worker: String, cause: String },
    /// A piece of a result's JSON, since a dense cell's is larger than a message may be.
    Piece { cell: usize, attempt: String, index: usize, count: usize, text: String },
}
