//! The analyst that runs on this machine: small nets, each for a few categories.

mod builtin;
mod centres;
mod detection;
mod error;
mod manifest;
mod masks;
mod net;
mod query;
mod weights;

pub use builtin::{Builtin, Conditions};
pub use error::DetectorError;
pub use weights::Weights;
