//! A search of imagery, from words to a result. This is the crate to use from a program.
//!
//! ```
//! use geoloupe_engine::{Config, Engine, Extent, sample_for};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! # let data_dir = folder.path().to_owned();
//! let engine = Engine::new(Config { offline: true, data_dir, ..Config::default() })?;
//! let town = sample_for(&Extent::Whole);
//! let result = engine.search(engine.order("find swimming pools", town, Extent::Whole)).await?;
//! for pool in &result.features {
//!     println!("{:?} m² at {:?}", pool.properties.area_m2, pool.place());
//! }
//! assert!(result.features.len() > 10, "{}", result.report.summary);
//! # Ok(())
//! # }
//! ```
//!
//! [`Engine::source`] opens other imagery. For an estimate, progress or cancelling, use
//! [`Engine::prepare`] and [`Engine::run`].

mod addresses;
mod analysts;
mod assignment;
mod colours;
mod config;
mod context;
mod earlier;
mod engine;
mod error;
mod examples;
pub mod files;
mod imagery;
mod job;
mod journal;
mod model_slot;
pub mod names;
mod osm;
pub mod outlined;
mod outlines;
mod references;
pub mod report;
mod sampling;
mod spec;
mod steps;
mod two_dates;
mod words;
mod zone_coverage;

pub use addresses::GivenBy;
pub use config::{Config, MOST_CALLS, NEWS_URL, OVERPASS_URL, PLACES_URL};
pub use earlier::EarlierResult;
pub use engine::{Engine, Order, check_kwp_per_m2};
pub use error::{Error, Result, blocking, blocking_in_place};
pub use geoloupe_search::{Extent, Finished};
pub use imagery::{Opened, SAMPLE, SAMPLE_BEFORE, earlier_sample_for, sample_for};
pub use job::{Ended, Job, Stored, WorkerPool};
pub use journal::{CellFolder, CheckpointKey};
pub use model_slot::ModelSlot;
pub use osm::OnTheMap;
pub use references::{NamedRegister, References, USUAL_KNOWN_WITHIN};
pub use sampling::draw_sample;
pub use spec::SearchSpec;
pub use steps::Step;
pub use two_dates::earlier_as_searched;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct ManualsExamples;
