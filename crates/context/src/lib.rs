//! What is known of a place: its name, local time and news.

mod clock;
mod lookup;
mod news;
mod places;

pub use clock::local_time;
pub use lookup::{LookupError, Lookups};
