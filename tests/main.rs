//! Tests of the real binary. Every service that it meets is a mock on loopback.
#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests")]

mod api;
mod areas;
mod builtin;
mod cells;
mod compatibility;
mod confidence;
mod context;
mod downloads;
mod eval;
mod examples;
mod exports;
mod grounding;
mod hybrid;
mod known;
mod manual;
mod non_answers;
mod outlines;
mod placing;
mod pointing;
mod providers;
mod questions;
mod refusals;
mod replays;
mod reviews;
mod safety;
mod services;
mod stalls;
mod storage;
mod support;
mod words;
mod workers;
mod zones;
mod zoom;
