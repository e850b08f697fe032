use leptos::prelude::*;

use crate::model::outbox::{Change, Outbox};

/// The user's changes, on their way to the server.
#[derive(Clone, Copy, Default)]
pub struct Saving {
    /// Changes go to the server one at a time, so that they arrive in order.
    pub outbox: RwSignal<Outbox>,
    pub is_sending: StoredValue<bool>,
    /// When this page made its last change, in milliseconds. No two changes share a value.
    pub last_change: StoredValue<u64>,
    /// Why the first change in the outbox is not stored yet.
    pub stalled: RwSignal<Option<String>>,
    /// The key of each change, and what undoes it.
    pub undo: RwSignal<Vec<(String, Change)>>,
}
