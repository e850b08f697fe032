//! Vector data: coordinate systems, the areas and registers that users give, and the files that
//! they take away.

mod area;
mod crs;
pub mod export;
mod layer_choice;
mod text;

pub use area::{Area, AreaError, MAX_AREA_BYTES, ReadOptions, Register, Zones, bundle, companions};
pub use crs::{Crs, CrsError, datum_of_code, mercator_metres};
pub use layer_choice::LayerChoice;
pub use text::decode_text;
