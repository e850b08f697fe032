//! What version 0.1 exported from this crate, and has been renamed or moved since.

/// The names of things. See [`crate::categories`].
#[deprecated = "use `geoloupe_core::categories`"]
pub mod names {
    pub use crate::categories::{kinds, synonyms};

    /// What the embedded nets of version 0.1 find.
    pub const BUILT_IN: [&str; 6] =
        ["solar_panel", "swimming_pool", "vehicle", "building", "tree", "wind_turbine"];
}

/// See [`crate::MergedFindings`].
#[deprecated = "renamed to `MergedFindings`"]
pub type Ledger = crate::MergedFindings;
