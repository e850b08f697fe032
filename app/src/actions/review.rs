//! Reviewing and editing. The list and the map show a change only once the server has stored it.

use geoloupe_core::{
    Feature, Review,
    api::{Edit, EditableValues},
    counted,
};
use leptos::prelude::*;

use super::saving::added_id;
use crate::{
    model::{
        Item, drawing,
        outbox::{Change, WaitingEdits, with_undo},
    },
    state::State,
};

impl State {
    /// A feature's values once every waiting change is stored.
    pub fn values_of(self, feature: &Feature) -> EditableValues {
        let search = self.open.search_id.get().unwrap_or_default();
        WaitingEdits::new(&self.saving.outbox.read(), &search).applied_to(feature)
    }

    /// Makes one edit to those of the features that `applies`, and gives how many it changes.
    pub(super) fn edit_all(
        self,
        items: &[Item],
        edit: &Edit,
        applies: fn(&EditableValues) -> bool,
    ) -> usize {
        let search = self.open.search_id.get_untracked().unwrap_or_default();
        let (edits, undos): (Vec<_>, Vec<_>) = self.saving.outbox.with_untracked(|outbox| {
            let waiting = WaitingEdits::new(outbox, &search);
            let pair = |item: &Item| {
                let (edit, undo) =
                    with_undo(edit, Some(waiting.applied_to(item)).filter(applies)?)?;
                Some(((item.id.clone(), edit), (item.id.clone(), undo)))
            };
            items.iter().filter_map(pair).unzip()
        });
        let count = edits.len();
        if count > 0 {
            let key = self.save(Change::Edit(edits));
            self.saving.undo.write().extend(key.map(|key| (key, Change::Edit(undos))));
        }
        count
    }

    pub fn edit(self, id: &str, edit: &Edit) {
        self.edit_all(untrack(|| self.item(id)).as_slice(), edit, |_| true);
    }

    pub fn edit_selected(self, edit: &Edit) {
        if let Some(id) = self.open.selected.get_untracked() {
            self.edit(&id, edit);
        }
    }

    /// Its card opens when the server has stored it.
    pub fn add(self, edit: Edit) {
        let Some(key) = self.save(Change::Add(Box::new(edit))) else { return };
        self.open.is_aside.set_value(true);
        self.open.selected.set(Some(added_id(&key)));
        self.saving.undo.write().push((key.clone(), Change::Remove(added_id(&key))));
    }

    /// Makes several changes that one undo takes back. Each comes with what undoes it; none for an addition.
    pub(super) fn save_together(self, changes: Vec<(Change, Option<Change>)>) {
        let mut first = None;
        for (change, undo) in changes {
            let Some(key) = self.save(change) else { return };
            let undo = undo.unwrap_or_else(|| Change::Remove(added_id(&key)));
            self.saving.undo.write().push((first.get_or_insert(key).clone(), undo));
        }
    }

    /// Selects the feature at once, so that the next key acts on it.
    pub fn undo_last(self) {
        let Some((key, mut change)) = self.saving.undo.write().pop() else { return };
        loop {
            let Some((_, earlier)) = self.saving.undo.write().pop_if(|(other, _)| *other == key)
            else {
                break;
            };
            self.save(std::mem::replace(&mut change, earlier));
        }
        match change.subject().and_then(|id| untrack(|| self.item(id))) {
            Some(_) if self.dialog.get_untracked().is_some() => {}
            Some(item) => self.go_to_feature(&item),
            None => self.open.selected.set(None),
        }
        self.save(change);
        self.announcement.set("Undone".to_owned());
    }

    /// Decides on the selected feature, and moves on to the next.
    pub fn decide(self, review: Review) {
        if self.saving.stalled.read_untracked().is_some() || untrack(|| self.selection()).is_none()
        {
            return;
        }
        self.edit_selected(&Edit { review: Some(review), ..Edit::default() });
        if review != Review::Pending && !self.step(1) {
            self.open.selected.set(None);
            self.open.selected_row.set_value(0);
            self.announcement.set("That was the last in the list".to_owned());
        }
    }

    /// Those that were rejected stay so.
    pub fn accept_shown(self) {
        let accept = Edit { review: Some(Review::Accepted), ..Edit::default() };
        let is_pending = |values: &EditableValues| values.review == Some(Review::Pending);
        let count = self.edit_all(&self.open.shown.get_untracked(), &accept, is_pending);
        self.announcement.set(format!("Accepting {}", counted(count, "feature")));
    }

    /// Selects the next or the previous in the list, if there is one.
    pub fn step(self, by: isize) -> bool {
        let shown = self.open.shown.get_untracked();
        let index = match self.open.selected.get_untracked() {
            None if self.open.selected_row.get_value() >= shown.len() => Some(0),
            None => Some(self.open.selected_row.get_value()),
            // What was just added is no place in the review, which goes on where it was.
            Some(id) if id.starts_with("user-") && self.open.is_aside.get_value() => {
                Some(self.open.selected_row.get_value().min(shown.len().saturating_sub(1)))
            }
            Some(id) => match shown.iter().position(|item| item.id == id) {
                Some(position) => position.checked_add_signed(by),
                // It has left the list, and the next one has taken its row.
                None => self
                    .open
                    .selected_row
                    .get_value()
                    .min(shown.len().saturating_sub(1))
                    .checked_add_signed(by.min(0)),
            },
        };
        index.and_then(|index| shown.get(index)).map(|item| self.go_to_feature(item)).is_some()
    }

    /// Selects a feature, and brings the map close enough to judge it.
    pub fn go_to_feature(self, feature: &Feature) {
        self.open.is_aside.set_value(false);
        self.open.selected.set(Some(feature.id.clone()));
        if let Some(spot) = drawing::spot(feature) {
            let deepest = self
                .map
                .source
                .read_untracked()
                .as_ref()
                .map_or(19.0, |source| f64::from(source.max_zoom).min(19.0));
            let degrees = feature
                .bbox
                .map_or(0.0, |[west, south, east, north]| (east - west).abs().max(north - south));
            // At this zoom the feature is about 250 px across.
            let fitting = (250.0 / 512.0 * 360.0 / degrees).log2();
            self.with_map(|map| map.go_to(spot.lon, spot.lat, fitting.min(deepest)));
        }
    }
}
