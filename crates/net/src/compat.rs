//! What version 0.1 exported from this crate, and has been renamed since.

/// See [`crate::HttpClient`].
#[deprecated = "renamed to `HttpClient`"]
pub type Net = crate::HttpClient;
