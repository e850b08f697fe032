//! The only HTTP client: offline mode, redirects, time limits, retries and a cache.

mod cache;
mod client;
mod compat;
mod error;
mod reach;
mod retry;

pub use cache::DiskCache;
pub use client::{Fetched, HttpClient, Refused};
pub use compat::*;
pub use error::{NetError, is_transient_status};
pub use reach::{AllowedHost, Confinement, is_loopback};
pub use retry::{backoff, retry_after};
