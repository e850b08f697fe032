//! The analysts that run on this machine: small nets for a few categories, find by example, and
//! find by words.

mod builtin;
mod centres;
mod compat;
mod crops;
mod depthwise;
mod detection;
mod error;
mod example;
mod flood;
mod input;
mod lattice;
mod manifest;
mod maps;
mod masks;
mod models;
mod net;
mod outline;
mod partner;
mod query;
mod screen;
mod stepped_model;
mod text;
mod turns;
mod weights;
mod window_cache;

pub use builtin::{Builtin, Conditions};
pub use compat::*;
pub use error::DetectorError;
pub use example::{
    BACKBONE_NAME, Backbone, ByExample, ExampleInput, LearnedExamples, MOST_EXAMPLES,
    PatchDescriber, TrainedScorer, USUAL_THRESHOLD,
};
pub use models::{DINOV2, MODELS, ModelStore, PublishedModel, SAM, SIGLIP};
pub use outline::{Marked, Outliner, Traced};
pub use query::subject_of;
pub use text::{ByWords, TextNets};
pub use weights::Weights;
