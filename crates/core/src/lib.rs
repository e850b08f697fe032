//! Coordinates, findings, events and merging. Pure: no I/O, and it compiles to wasm.

mod advice;
mod analyst_kind;
pub mod answer;
pub mod api;
mod bbox;
pub mod categories;
mod change;
mod colour;
mod compat;
mod cost;
mod event;
mod feature;
mod filter;
mod finding;
pub mod known;
mod lonlat;
mod matching;
mod merged;
mod palette;
pub mod pointing;
pub mod query;
pub mod question;
mod report;
pub mod sample;
#[cfg(feature = "openapi")]
mod schemas;
pub mod sidecar;
mod space;
pub mod summary;
mod words;

pub use advice::Advice;
pub use analyst_kind::AnalystKind;
pub use bbox::{Bbox, BboxError};
pub use change::{Change, ChangeCounts, EarlierImagery};
pub use colour::Colour;
pub use compat::*;
pub use cost::{Prices, priced_calls};
pub use event::{CellProgress, Event, Purpose, RegionProgress, RegionState};
pub use feature::{Feature, GeometryKind, Properties, Review, SetAside, multipolygon, polygons};
pub use filter::Filter;
pub use finding::{Finder, Finding};
pub use lonlat::{EARTH_CIRCUMFERENCE_M, LonLat};
pub use matching::boxes_roughly_agree;
pub use merged::{Entry, Look, MergedFindings};
pub use palette::Palette;
pub use report::{Cells, Coverage, CoverageLevel, Report, Scene, Status, Tokens};
pub use space::{Mercator, Pixel, Point, Rect, Scale, Size, Unit};
pub use words::{category_name, counted, display_name, listed, plural, singular, words};

/// A search never zooms deeper than this.
pub const MAX_PASSES: u8 = 3;

/// Rounds for output, so that files do not carry digits that mean nothing.
pub fn rounded(value: f64, decimals: i32) -> f64 {
    let factor = 10_f64.powi(decimals);
    (value * factor).round() / factor
}

/// The middle value, or the mean of the middle two.
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).map(|upper| upper.midpoint(values[(values.len() - 1) / 2]))
}
