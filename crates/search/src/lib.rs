//! The zoom loop, and the contract between it and whoever looks.
//!
//! It knows nothing of HTTP, storage or any one analyst.

mod analyst;
mod brief;
mod budget;
mod cells;
pub mod change;
mod compat;
mod coverage;
mod cuts;
mod finish;
mod hybrid;
mod learning;
mod looking;
pub mod marks;
mod passes;
mod placing;
mod plan;
mod publisher;
mod refusal;
mod region;
mod run;
mod scope;
mod shape;
mod squaring;
mod verdict;
mod zooms;

pub use analyst::{
    Analyst, AnalystError, Ending, ImageSpec, Narration, Narrator, Outcome, Request, Seen, Sink,
};
pub use brief::{Brief, Context, Earlier, Turn, View};
pub use budget::{Budget, CallGate, Calls};
pub use cells::{CellBackends, CellExecutor, CellResult, Journal, Task, WorkerEvent};
pub use compat::*;
pub use finish::Finished;
pub use hybrid::{Describer, Hybrid, Judge};
pub use learning::{Learner, Verdicts};
pub use placing::{feature, outline_geometry};
pub use plan::Plan;
pub use publisher::Listener;
pub use refusal::Refusal;
pub use run::Search;
pub use scope::{ASSUMED_METRES_PER_PIXEL, Extent, Plot, Scope, assumed_scale_warning};
pub use squaring::tidied;
pub use verdict::summary;
