//! What is known of a place: its name, local time, news and what OpenStreetMap has there.

mod clock;
mod lookup;
mod news;
mod osm;
mod places;

pub use clock::local_time;
pub use lookup::{LookupError, Lookups};
pub use osm::{Extract, Mapped, OSM_CREDIT, OsmSource, osm_category};
