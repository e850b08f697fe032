//! What version 0.1 exported from this crate, and has moved since.

#[deprecated = "moved to `geoloupe_geodata`"]
pub use geoloupe_geodata::{AreaError, CrsError};

/// See [`geoloupe_geodata::Area`].
#[deprecated = "moved to `geoloupe_geodata`"]
pub type Area = geoloupe_geodata::Area;

/// See [`geoloupe_geodata::Crs`].
#[deprecated = "moved to `geoloupe_geodata`"]
pub type Crs = geoloupe_geodata::Crs;

/// See [`geoloupe_geodata::Register`].
#[deprecated = "moved to `geoloupe_geodata`"]
pub type Register = geoloupe_geodata::Register;

/// See [`geoloupe_geodata::MAX_AREA_BYTES`].
#[deprecated = "moved to `geoloupe_geodata`"]
pub const MAX_AREA_BYTES: u64 = geoloupe_geodata::MAX_AREA_BYTES;

/// See [`geoloupe_geodata::decode_text`].
#[deprecated = "moved to `geoloupe_geodata`"]
pub fn decode_text(bytes: &[u8]) -> String {
    geoloupe_geodata::decode_text(bytes)
}
