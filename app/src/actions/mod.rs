//! What the user can do, as methods of the state.

mod adding;
mod changes;
mod examples;
mod files;
mod history;
mod keys;
mod models;
mod navigate;
mod pointing;
mod remember;
mod review;
mod saving;
mod search;
mod tools;
mod watch;
mod zones;

pub use pointing::circle;
