//! Reviewing and editing. The page shows a change only once the server has stored it.

use geoloupe_core::{Feature, Review, api::Edit, counted};
use gloo_net::http::Method;
use leptos::prelude::*;

use crate::{
    api::{self, Answer},
    model::drawing,
    state::State,
};

#[derive(Clone, Debug)]
pub enum Change {
    Edit(Vec<(String, Edit)>),
    Add(Edit),
    Remove(String),
    Undo,
}

/// The edit that puts back what `edit` is about to change.
fn inverse(edit: &Edit, feature: &Feature) -> Edit {
    let own = &feature.properties;
    Edit {
        review: edit.review.map(|_| own.review),
        name: edit.name.as_ref().or(edit.category.as_ref()).map(|_| own.name.clone()),
        category: edit.category.as_ref().map(|_| own.category.clone()),
        description: edit.description.as_ref().map(|_| own.description.clone()),
        position: edit.position.and(feature.position()),
        expect: None,
    }
}

impl State {
    pub fn change(self, change: Change) {
        let Some(search) = self.search_id.get_untracked() else { return };
        self.outbox.write_value().push_back((search, change));
        if self.outbox.read_value().len() > 1 {
            return;
        }
        leptos::task::spawn_local(async move {
            while let Some((search, change)) =
                self.outbox.with_value(|outbox| outbox.front().cloned())
            {
                if let Err(mut problem) = self.store(&search, change).await {
                    problem.detail = format!("that change was not saved: {}", problem.detail);
                    self.problem.set(Some(problem));
                }
                self.outbox.write_value().pop_front();
            }
            if self
                .search
                .read_untracked()
                .as_ref()
                .is_some_and(|own| own.report.threshold.is_some())
            {
                self.attempt(self.rerank(None));
            }
        });
    }

    async fn store(self, search: &str, change: Change) -> Answer<()> {
        let is_undo = matches!(change, Change::Undo);
        let Some(change) =
            (if is_undo { self.undo.read_untracked().last().cloned() } else { Some(change) })
        else {
            return Ok(());
        };
        let route = format!("/api/searches/{search}/features");
        let (features, way_back): (Vec<Feature>, _) = match &change {
            Change::Edit(edits) => {
                let back = |(id, edit): &(String, Edit)| {
                    Some((id.clone(), inverse(edit, self.finds.read_untracked().get(id)?)))
                };
                let way_back = Change::Edit(edits.iter().filter_map(back).collect());
                (api::send(Method::PATCH, &route, edits).await?, Some(way_back))
            }
            Change::Add(edit) => {
                let added: Feature = api::send(Method::POST, &route, edit).await?;
                let way_back = Change::Remove(added.id.clone());
                (vec![added], Some(way_back))
            }
            Change::Remove(id) => {
                (api::delete(&format!("{route}/{id}")).await.map(|()| Vec::new())?, None)
            }
            Change::Undo => return Ok(()),
        };
        if self.search_id.get_untracked().as_deref() != Some(search) {
            return Ok(());
        }
        self.undo.update(|undo| if is_undo { drop(undo.pop()) } else { undo.extend(way_back) });
        let subject = if let [only] = &features[..] { Some(only.id.clone()) } else { None };
        self.finds.update(|finds| {
            if let Change::Remove(id) = &change {
                finds.shift_remove(id);
            }
            finds.extend(features.into_iter().map(|feature| (feature.id.clone(), feature.into())));
        });
        if is_undo || matches!(change, Change::Add(_)) {
            self.selected.set(subject);
        }
        if is_undo {
            self.announcement.set("Undone".to_owned());
            if let Some(feature) = untrack(|| self.selection()) {
                self.go_to_feature(&feature);
            }
        }
        Ok(())
    }

    pub fn edit_selected(self, edit: Edit) {
        if let Some(id) = self.selected.get_untracked() {
            self.change(Change::Edit(vec![(id, edit)]));
        }
    }

    /// Decides on the selected feature, and moves on to the next.
    pub fn decide(self, review: Review) {
        self.edit_selected(Edit { review: Some(review), ..Edit::default() });
        if self.selected.read_untracked().is_some() && review != Review::Pending && !self.step(1) {
            self.selected.set(None);
            self.announcement.set("That was the last in the list".to_owned());
        }
    }

    /// Those that were rejected stay so.
    pub fn accept_shown(self) {
        let accept = Edit { review: Some(Review::Accepted), ..Edit::default() };
        let shown = self.shown.get_untracked();
        let pending = shown.iter().filter(|item| item.properties.review == Review::Pending);
        let edits: Vec<_> = pending.map(|item| (item.id.clone(), accept.clone())).collect();
        self.announcement.set(format!("Accepting {}", counted(edits.len(), "feature")));
        self.change(Change::Edit(edits));
    }

    /// Selects the next or the previous in the list, if there is one.
    pub fn step(self, by: isize) -> bool {
        let (shown, selected) = (self.shown.get_untracked(), self.selected.get_untracked());
        let position = shown.iter().position(|item| Some(&item.id) == selected.as_ref());
        let next = position
            .map_or(Some(0), |position| position.checked_add_signed(by))
            .and_then(|index| shown.get(index));
        next.map(|item| self.go_to_feature(item)).is_some()
    }

    /// Selects a feature, and brings the map close enough to judge it.
    pub fn go_to_feature(self, feature: &Feature) {
        self.selected.set(Some(feature.id.clone()));
        if let Some(spot) = drawing::spot(feature) {
            let deepest = self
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
