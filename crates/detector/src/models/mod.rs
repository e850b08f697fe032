//! The nets that are too large to embed: which they are, where they are kept, and how they are
//! fetched and loaded.

mod catalogue;
mod download;
mod graph;
mod hub;
mod store;

pub(crate) use catalogue::PublishedFile;
pub use catalogue::{DINOV2, MODELS, PublishedModel, SAM, SIGLIP};
pub(crate) use download::is_genuine;
pub(crate) use graph::{Precision, load_graph, run_graph};
pub use store::ModelStore;
