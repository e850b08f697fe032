//! What the page knows and works out, free of the browser.

pub mod address;
pub mod coordinates;
pub mod drawing;
mod fold;
pub mod listing;
pub mod outbox;
pub mod shapes;
pub mod sources;
pub mod suggestions;
pub mod wording;
pub mod zones;

pub use fold::{Finds, Item, Progress, Region, fold, fold_finds};
pub use geoloupe_core::Palette;
pub use listing::Sort;
pub use sources::Viewport;
