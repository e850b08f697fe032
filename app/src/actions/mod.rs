//! What the user can do, as methods of the state.

mod examples;
mod files;
mod history;
mod keys;
mod navigate;
mod pointing;
mod review;
mod search;
mod tools;
mod watch;

pub use pointing::circle;
pub use review::Change;
