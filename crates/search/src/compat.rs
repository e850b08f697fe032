//! What version 0.1 exported from this crate, and has been renamed since.

#[deprecated = "renamed to `CallGate`"]
pub use crate::CallGate as Teller;
#[deprecated = "renamed to `CellExecutor`"]
pub use crate::CellExecutor as Crew;
#[deprecated = "renamed to `ImageSpec`"]
pub use crate::ImageSpec as Eye;
#[deprecated = "renamed to `WorkerEvent`"]
pub use crate::WorkerEvent as News;

/// See [`crate::CellBackends`].
#[deprecated = "renamed to `CellBackends`"]
pub type Support = crate::CellBackends;
