//! The bodies of the HTTP API, shared by the server and the page.

mod problem;
mod reviewing;
mod searches;
mod settings;
mod sources;
pub mod stage;

pub use problem::{Problem, Remedy};
pub use reviewing::{Click, Edit, Reranking, SavedExamples};
pub use searches::{AnalystChoice, Capture, Estimate, SearchInfo, SearchRequest};
pub use settings::{Diagnosis, ModelSettings, Place, Setup};
pub use sources::{Placement, SourceInfo, SourceKind};
