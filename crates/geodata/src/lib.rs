//! Vector data: coordinate systems, the areas and registers that users give, and the files that
//! they take away.

mod area;
mod crs;
pub mod export;
mod text;

pub use area::{Area, AreaError, MAX_AREA_BYTES, Register, Zones};
pub use crs::{Crs, CrsError, datum_of_code, mercator_metres};
pub use text::decode_text;
