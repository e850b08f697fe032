//! What the user can do, as methods of the state.

mod files;
mod history;
mod navigate;
mod review;
mod search;
mod tools;

pub use review::Change;
