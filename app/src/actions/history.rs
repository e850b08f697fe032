//! Earlier searches.

use geoloupe_core::api::{AnalystChoice, SearchInfo, SearchRequest};
use gloo_net::http::Method;
use leptos::prelude::*;
use serde_json::json;

use super::watch::load_finds;
use crate::{
    api::{self, Answer},
    state::{KeptSearch, State},
};

/// The revision is read first, so that no change falls between the two requests.
async fn load_layer(id: &str) -> Answer<KeptSearch> {
    let SearchInfo { id, revision, .. } = api::get(&format!("/api/searches/{id}")).await?;
    Ok(KeptSearch { finds: load_finds(&id).await?, id, revision })
}

impl State {
    pub async fn load_history(self) -> Answer<()> {
        self.history.set(api::get("/api/searches").await?);
        Ok(())
    }

    /// Shows the imagery and the ground of a search.
    pub fn look_at(self, search: &SearchInfo) {
        let source = self
            .map
            .sources
            .read_untracked()
            .iter()
            .find(|source| source.id == search.source)
            .cloned();
        if let Some(source) = &source {
            self.map.chosen_source.set(Some(source.id.clone()));
        }
        match (search.bbox, source) {
            (Some(bbox), _) => self.fit(bbox),
            (None, Some(source)) => self.visit(&source),
            (None, None) => {}
        }
    }

    pub fn reopen(self, id: String) {
        self.problem.set(None);
        self.next.suits_hybrid.set(false);
        self.attempt(async move {
            let search = api::get(&format!("/api/searches/{id}")).await?;
            Self::push_address(Some(id));
            self.look_at(&search);
            self.watch(search).await
        });
    }

    /// The same search again, by another analyst or with another budget if one is given.
    pub fn rerun(self, search: SearchInfo, analyst: Option<AnalystChoice>, max_calls: Option<u32>) {
        self.begin(async move {
            let mut request: SearchRequest =
                api::get(&format!("/api/searches/{}/request", search.id)).await?;
            request.analyst = analyst.or(request.analyst);
            request.max_calls = max_calls.or(request.max_calls);
            self.launch(&request).await?;
            self.look_at(&search);
            Ok(())
        });
    }

    pub fn rename(self, id: String, title: String) {
        self.attempt(async move {
            let renamed: SearchInfo = api::send(
                Method::PATCH,
                &format!("/api/searches/{id}"),
                &json!({ "title": title }),
            )
            .await?;
            if let Some(open) = self.open.search.write().as_mut().filter(|open| open.id == id) {
                open.title = renamed.title;
            }
            self.load_history().await
        });
    }

    pub fn delete(self, id: String) {
        self.attempt(async move {
            if self.is_open(&id) {
                Self::push_address(None);
                self.close_search();
            }
            api::delete::<()>(&format!("/api/searches/{id}")).await?;
            self.layers.write().retain(|layer| layer.id != id);
            self.load_history().await
        });
    }

    pub fn set_layer(self, id: String, is_shown: bool) {
        self.attempt(async move {
            let layer = if is_shown { Some(load_layer(&id).await?) } else { None };
            self.layers.update(|layers| {
                layers.retain(|layer| layer.id != id);
                layers.extend(layer);
            });
            Ok(())
        });
    }
}
