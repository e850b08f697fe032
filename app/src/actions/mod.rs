//! What the user can do, as methods of the state.

mod adding;
mod changes;
mod examples;
mod files;
mod history;
mod imagery;
mod keys;
mod models;
mod navigate;
mod picking;
mod pointing;
mod registers;
mod remember;
mod review;
mod saving;
mod search;
mod shaping;
mod tools;
mod watch;
mod zones;

pub use files::files_in;
pub use pointing::circle;
