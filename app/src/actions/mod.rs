//! What the user can do, as methods of the state.

mod changes;
mod examples;
mod files;
mod history;
mod keys;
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
