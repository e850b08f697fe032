//! The analyst that asks an OpenAI-compatible vision model.

mod analyst;
mod boxes;
mod client;
mod doctor;
mod grounding;
mod profile;
mod prompt;
mod reading;
mod reply;
mod scene;
mod settings;
mod things;

pub use analyst::Vision;
pub use boxes::BoxFormat;
pub use client::Model;
pub use doctor::examine;
pub use grounding::Grounding;
pub use settings::{Connection, Environment, Settings, SettingsError};
