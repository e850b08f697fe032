//! Keeping the choices for the next search across a reload.

use geoloupe_core::api::SearchRequest;
use leptos::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

use crate::{model::outbox::Change, state::State, storage::Storage};

const MOST_UNDOS_KEPT: usize = 100;
/// More would fill the browser's storage.
const MOST_EDITS_KEPT: usize = 2000;

impl State {
    pub fn remember_choices(self) {
        let draft = self.next.draft;
        // It decides whether imagery leaves the machine, so new tabs start with it too.
        let analyst = Memo::new(move |_| draft.read().analyst);
        self.remember(Storage::Browser, "analyst", analyst.into(), |analyst| {
            draft.write().analyst = analyst;
        });
        let options = Memo::new(move |_| SearchRequest { query: String::new(), ..draft.get() });
        self.remember(Storage::Tab, "options", options.into(), |options| draft.set(options));
        self.remember(Storage::Tab, "area", self.next.area.into(), |area| self.next.area.set(area));
        self.remember(Storage::Tab, "register", self.next.register.into(), |register| {
            self.next.register.set(register);
        });
        self.remember(Storage::Tab, "zones", self.next.zones.into(), |zones| {
            self.next.zones.set(zones);
        });
        self.remember(Storage::Tab, "examples", self.next.examples.into(), |marked| {
            self.next.examples.set(marked);
        });
    }

    /// Keeps what undoes the open search's latest changes across a reload.
    pub fn remember_undo(self) {
        let undo = self.saving.undo.read();
        if let Some(search) = self.open.search_id.get() {
            let is_small = |(_, change): &&(String, Change)| !matches!(change, Change::Edit(edits) if edits.len() > MOST_EDITS_KEPT);
            let mut latest: Vec<_> =
                undo.iter().rev().take(MOST_UNDOS_KEPT).take_while(is_small).collect();
            latest.reverse();
            Storage::Tab.set(&format!("undo-{search}"), &latest);
        }
    }

    pub(super) fn recall_undo(self, search: &str) {
        self.saving.undo.set(Storage::Tab.get(&format!("undo-{search}")).unwrap_or_default());
    }

    /// Restores a value now, and stores it whenever it changes.
    fn remember<T>(
        self,
        storage: Storage,
        key: &'static str,
        value: Signal<T>,
        restore: impl FnOnce(T),
    ) where
        T: Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        if let Some(stored) = storage.get(key) {
            restore(stored);
        }
        let store = move |(): &(), _: Option<&()>, _| {
            if !value.with_untracked(|value| storage.set(key, value)) {
                self.note.set(Some(format!("This browser cannot keep the {key} across a reload.")));
            }
        };
        Effect::watch(move || value.with(|_| ()), store, false);
    }
}
