//! The analysts that run on this machine: small nets for a few categories, and find by example.

mod builtin;
mod centres;
mod compat;
mod detection;
mod error;
mod example;
mod manifest;
mod masks;
mod net;
mod query;
mod turns;
mod weights;

pub use builtin::{Builtin, Conditions};
pub use compat::*;
pub use error::DetectorError;
pub use example::{
    BACKBONE_NAME, Backbone, ByExample, ExampleInput, LearnedExamples, TrainedScorer,
    USUAL_THRESHOLD, Verdicts,
};
pub use query::subject_of;
pub use weights::Weights;
