//! The bodies of the HTTP API, shared by the server and the page.

mod edit;
mod models;
mod offers;
mod problem;
mod reviewing;
mod searches;
mod settings;
mod sources;
pub mod stage;
mod vision_model;

pub use edit::{Edit, EditableValues};
pub use models::{Marks, ModelInfo, Outlined};
pub use offers::{FileChoices, Offer, OfferRequest, Offers, TableChoices};
pub use problem::{Problem, Remedy};
pub use reviewing::{
    Acceptance, Accepted, Assumptions, Click, Reranking, SavedExamples, ZonesInfo,
};
pub use searches::{
    AnalystChoice, Capture, Changes, Estimate, RegisterInfo, SearchInfo, SearchRequest,
};
pub use settings::{Place, Setup};
pub use sources::{Placement, SourceInfo, SourceKind};
pub use vision_model::{Diagnosis, ModelOptions, ModelSettings, ReasoningEffort, ReplyLimits};
