//! What the browser keeps for the page, as JSON.

use leptos::prelude::window;
use serde::{Serialize, de::DeserializeOwned};

#[derive(Clone, Copy)]
pub enum Storage {
    /// Until the tab is closed.
    Tab,
    /// For every tab, and for good.
    Browser,
}

impl Storage {
    fn open(self) -> Option<web_sys::Storage> {
        match self {
            Self::Tab => window().session_storage().ok()?,
            Self::Browser => window().local_storage().ok()?,
        }
    }

    pub fn get<T: DeserializeOwned>(self, key: &str) -> Option<T> {
        serde_json::from_str(&self.open()?.get_item(key).ok()??).ok()
    }

    /// False if the storage is full or turned off. The earlier value is then gone too.
    pub fn set(self, key: &str, value: &impl Serialize) -> bool {
        self.remove(key);
        let text = serde_json::to_string(value).ok();
        self.open().zip(text).is_some_and(|(storage, text)| storage.set_item(key, &text).is_ok())
    }

    pub fn remove(self, key: &str) {
        if let Some(storage) = self.open() {
            storage.remove_item(key).ok();
        }
    }

    /// Sorted.
    pub fn keys(self) -> Vec<String> {
        let Some(storage) = self.open() else { return Vec::new() };
        let indices = 0..storage.length().unwrap_or(0);
        let mut keys: Vec<_> = indices.filter_map(|index| storage.key(index).ok()?).collect();
        keys.sort();
        keys
    }
}
