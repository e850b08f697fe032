//! The zoom loop, and the contract between it and whoever looks.
//!
//! It knows nothing of HTTP, storage or any one analyst.

mod analyst;
mod board;
mod brief;
mod budget;
mod coverage;
mod cuts;
mod hybrid;
mod looking;
pub mod marks;
mod placing;
mod region;
mod run;
mod scope;
mod verdict;

pub use analyst::{Analyst, Ending, Eye, Narration, Narrator, Outcome, Request, Seen, Sink};
pub use brief::{Brief, Context, Earlier, Turn, View};
pub use budget::{Budget, Calls};
pub use hybrid::Hybrid;
pub use placing::outline_geometry;
pub use run::{Finished, Search};
pub use scope::{ASSUMED_METRES_PER_PIXEL, Extent, Refusal, Scope};
