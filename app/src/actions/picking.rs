//! Picking several features, to act on them together.

use geo::Contains;
use geoloupe_core::{LonLat, api::Edit, counted};
use leptos::prelude::*;

use crate::{
    model::{Item, drawing},
    state::State,
};

impl State {
    /// Those that pass the filter, in the list's order.
    pub fn picked_items(self) -> Vec<Item> {
        let picked = self.open.picked.read();
        if picked.is_empty() {
            return Vec::new();
        }
        self.open.shown.read().iter().filter(|item| picked.contains(&item.id)).cloned().collect()
    }

    pub fn toggle_picked(self, id: &str) {
        let mut picked = self.open.picked.write();
        if !picked.remove(id) {
            picked.insert(id.to_owned());
        }
    }

    pub(super) fn pick_within(self, path: &[LonLat]) {
        let lasso = drawing::polygon(path);
        let is_inside = |item: &&Item| {
            drawing::spot(item).is_some_and(|at| lasso.contains(&geo::Point::new(at.lon, at.lat)))
        };
        let shown = self.open.shown.read_untracked();
        self.open.picked.write().extend(shown.iter().filter(is_inside).map(|item| item.id.clone()));
        self.open.selected.set(None);
    }

    pub fn edit_picked(self, edit: &Edit) {
        let count = self.edit_all(&untrack(|| self.picked_items()), edit, |_| true);
        self.announcement.set(format!("Changing {}", counted(count, "feature")));
        self.open.picked.write().clear();
    }

    /// Rejects the picked ones among `items`, and accepts those of the rest that are undecided.
    pub fn settle(self, items: &[Item]) {
        use geoloupe_core::Review::{Accepted, Pending, Rejected};
        let picked = self.open.picked.get_untracked();
        let (wrong, right): (Vec<_>, Vec<_>) =
            items.iter().cloned().partition(|item| picked.contains(&item.id));
        let verdict = |review| Edit { review: Some(review), ..Edit::default() };
        let before = self.saving.undo.read_untracked().len();
        self.edit_all(&wrong, &verdict(Rejected), |_| true);
        self.edit_all(&right, &verdict(Accepted), |values| values.review == Some(Pending));
        // One undo takes back both.
        if let [(first, _), (second, _)] = &mut self.saving.undo.write()[before..] {
            second.clone_from(first);
        }
        self.open.picked.write().retain(|id| wrong.iter().all(|item| item.id != *id));
    }
}
