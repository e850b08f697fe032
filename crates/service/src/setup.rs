//! What a front end needs to know before a search: the model, the switches, and place names.

use geoloupe_context::LookupError;
use geoloupe_core::api::{Diagnosis, ModelSettings, Place, Setup};
use geoloupe_engine::{Error, Result};
use geoloupe_vision::Grounding;

use crate::{Service, edit::short_text};

impl Service {
    /// The model in use, and what is switched on.
    pub async fn setup(&self) -> Setup {
        let engine = &self.engine;
        let model = self.engine.model.get();
        Setup {
            model: model.as_ref().map(|model| model.connection().model.clone()),
            model_host: model.as_ref().map(|model| model.connection().host()),
            analyst: engine.config.analyst,
            categories: engine.weights.categories(),
            scene_summary: model.is_some() && engine.config.allows_scene_summary,
            marks: engine.config.model_settings.grounding == Grounding::Marks,
            offline: engine.config.offline,
            places_host: engine
                .lookups
                .places_url
                .as_ref()
                .and_then(|url| url.host_str().map(str::to_owned)),
            base_url: engine.model.base_url(),
            osm_from: engine.lookups.osm_from(),
            osm: engine.config.osm,
            examples_need_download: engine.backbone.download_bytes() > 0,
            trace: engine.config.trace,
            model_options: engine.model.options(),
            home: self.registry.home().await.to_owned(),
        }
    }

    /// Tries a model on a drawn image, without putting it to use.
    pub async fn try_model(&self, settings: ModelSettings) -> Result<Diagnosis> {
        Ok(geoloupe_vision::examine(&self.engine.model.trial(settings)?).await)
    }

    /// The names of the models that the server of these settings offers.
    pub async fn offered_models(&self, mut settings: ModelSettings) -> Result<Vec<String>> {
        if settings.model.trim().is_empty() {
            "any".clone_into(&mut settings.model);
        }
        let offered = self.engine.model.trial(settings)?.offered_models().await;
        offered.map_err(|cause| Error::Upstream(format!("the models could not be listed: {cause}")))
    }

    /// The places with this name, likeliest first.
    pub async fn find_places(&self, name: &str) -> Result<Vec<Place>> {
        self.engine.lookups.find_places(&short_text("q", name)?).await.map_err(
            |error| match error {
                LookupError::Off => Error::refused(
                    "place search is off on this server. Paste coordinates or a maps link instead",
                ),
                error => Error::Upstream(format!(
                    "place search failed: {error}. Paste coordinates or a maps link instead"
                )),
            },
        )
    }
}
