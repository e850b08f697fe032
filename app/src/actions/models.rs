//! Downloading nets onto the server.

use geoloupe_core::api::{ModelInfo, Remedy};
use gloo_net::http::Method;
use leptos::prelude::*;

use crate::{
    api::{self, Answer, problem},
    glue::pause,
    state::State,
};

const EVERY_MS: u32 = 500;

impl State {
    pub async fn load_models(self) -> Answer<()> {
        self.models.set(api::get("/api/models").await?);
        Ok(())
    }

    /// The nets of a remedy that are not yet downloaded.
    pub fn missing_models(self, remedy: Remedy) -> Vec<ModelInfo> {
        let is_missing =
            |model: &ModelInfo| !model.is_downloaded && remedy.models().contains(&&*model.name);
        self.models.get().into_iter().filter(is_missing).collect()
    }

    /// Ends once they have arrived.
    pub async fn download_models(self, remedy: Remedy) -> Answer<()> {
        let missing = move || untrack(|| self.missing_models(remedy));
        for model in missing() {
            let route = format!("/api/models/{}/download", model.name);
            api::send::<ModelInfo>(Method::POST, &route, &()).await?;
        }
        self.load_models().await?;
        while missing().iter().any(|model| model.progress.is_some()) {
            pause(EVERY_MS).await;
            self.load_models().await?;
        }
        let failed =
            |model: ModelInfo| model.error.unwrap_or_else(|| "the download stopped".to_owned());
        missing().pop().map_or(Ok(()), |model| Err(problem(failed(model))))
    }
}
