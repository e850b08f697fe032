//! Hearing of changes that are made elsewhere, to the open search and to those kept on the map.
//!
//! The page asks now and then. Held streams would use up the six connections that a browser allows.

use geoloupe_core::{
    Event,
    api::{Changes, Problem, SearchInfo},
};
use leptos::prelude::*;

use crate::{
    api::{self, Answer, problem},
    glue::pause,
    model::fold_finds,
    state::State,
};

const EVERY_MS: u32 = 1500;

async fn changes_since(id: &str, revision: u32) -> Answer<Changes> {
    api::get(&format!("/api/searches/{id}/changes?after={revision}")).await
}

impl State {
    pub async fn keep_up(self) {
        loop {
            pause(EVERY_MS).await;
            if !document().hidden() {
                self.catch_up().await;
            }
        }
    }

    /// A request that fails is made good by the next one, unless its search is gone.
    pub(super) async fn catch_up(self) {
        if let Some(id) = self.open.search_id.get_untracked()
            && let Err(Problem { status: 404, .. }) = self.catch_up_open(&id).await
            && self.is_open(&id)
        {
            Self::push_address(None);
            self.close_search();
            self.problem.set(Some(problem("the search that was open has been deleted elsewhere")));
        }
        let layers: Vec<_> = self
            .layers
            .read_untracked()
            .iter()
            .map(|layer| (layer.id.clone(), layer.revision))
            .collect();
        for (id, revision) in layers {
            match changes_since(&id, revision).await {
                Ok(changes) if !changes.events.is_empty() => {
                    self.update_layer(&id, revision, changes);
                }
                Err(Problem { status: 404, .. }) => {
                    self.layers.write().retain(|layer| layer.id != id);
                }
                _ => {}
            }
        }
    }

    async fn catch_up_open(self, id: &str) -> Answer<()> {
        // An answer from before one of this page's own changes would show the old value again.
        let standing = move || {
            let is_quiet = self.is_open(id) && self.saving.outbox.read_untracked().is_empty();
            self.open
                .revision
                .get_value()
                .filter(|_| is_quiet)
                .zip(Some(self.saving.last_change.get_value()))
        };
        let Some(before @ (revision, _)) = standing() else { return Ok(()) };
        let changes = changes_since(id, revision).await?;
        if changes.events.is_empty() {
            return Ok(());
        }
        let search: SearchInfo = api::get(&format!("/api/searches/{id}")).await?;
        if standing() != Some(before) {
            return Ok(());
        }
        if self.open.search.read_untracked().as_ref().is_some_and(|open| open.bbox != search.bbox) {
            self.load_sources().await?;
            self.look_at(&search);
            return self.watch(search).await;
        }
        if changes.events.iter().any(|event| matches!(event, Event::Resumed {})) {
            return self.watch(search).await;
        }
        self.open.held.set(untrack(|| self.selection().filter(|_| self.threshold().is_some())));
        self.open
            .finds
            .update(|finds| changes.events.into_iter().for_each(|event| fold_finds(event, finds)));
        self.open.revision.set_value(Some(changes.revision));
        self.open.search.set(Some(search));
        Ok(())
    }

    fn update_layer(self, id: &str, after: u32, changes: Changes) {
        let mut layers = self.layers.write();
        if let Some(layer) =
            layers.iter_mut().find(|layer| layer.id == id && layer.revision == after)
        {
            layer.revision = changes.revision;
            changes.events.into_iter().for_each(|event| fold_finds(event, &mut layer.finds));
        }
    }
}
