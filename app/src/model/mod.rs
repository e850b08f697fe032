//! What the page knows and works out, free of the browser.

pub mod address;
pub mod coordinates;
pub mod drawing;
mod fold;
pub mod listing;
pub mod sources;

pub use fold::{Finds, Item, Progress, Region, fold};
pub use listing::Sort;
pub use sources::Viewport;
