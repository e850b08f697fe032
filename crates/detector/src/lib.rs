//! The analysts that run on this machine: small nets for a few categories, and find by example.

mod builtin;
mod centres;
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
pub use error::DetectorError;
pub use example::{
    BACKBONE_NAME, Backbone, ByExample, Lesson, Likeness, Shown, USUAL_THRESHOLD, Verdicts,
};
pub use query::subject_of;
pub use weights::Weights;
