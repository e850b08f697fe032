//! Tests of the real binary. Every service that it meets is a mock on loopback.
#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests")]

mod api;
mod areas;
mod builtin;
mod context;
mod eval;
mod exports;
mod grounding;
mod providers;
mod refusals;
mod services;
mod storage;
mod support;
mod zoom;
