//! Listing the downloadable nets, and fetching one while the page watches.

use std::{collections::HashMap, sync::Arc};

use geoloupe_core::api::ModelInfo;
use geoloupe_detector::{MODELS, PublishedModel};
use geoloupe_engine::{Error, Result};
use parking_lot::Mutex;

use crate::Service;

/// By a net's name: the share that has arrived, or why its download failed.
pub(crate) type Fetches = Mutex<HashMap<&'static str, std::result::Result<f64, String>>>;

impl Service {
    /// Every downloadable net, and how it stands.
    pub fn models(&self) -> Vec<ModelInfo> {
        MODELS.map(|model| self.model_info(model)).into()
    }

    /// Starts a download, unless it is running. It goes on whether or not anyone watches.
    pub fn download_model(self: Arc<Self>, name: &str) -> Result<ModelInfo> {
        let unknown = || Error::NotFound(format!("there is no net called {name}"));
        let model = PublishedModel::named(name).ok_or_else(unknown)?;
        let mut fetches = self.fetches.lock();
        if !fetches.get(model.name).is_some_and(std::result::Result::is_ok) {
            fetches.insert(model.name, Ok(0.0));
            let service = self.clone();
            tokio::spawn(async move {
                let progress = |share| drop(service.fetches.lock().insert(model.name, Ok(share)));
                match service.engine.models.download(model, &progress).await {
                    Ok(()) => service.fetches.lock().remove(model.name),
                    Err(error) => service.fetches.lock().insert(model.name, Err(error.to_string())),
                };
            });
        }
        drop(fetches);
        Ok(self.model_info(model))
    }

    fn model_info(&self, model: &'static PublishedModel) -> ModelInfo {
        let fetch = self.fetches.lock().get(model.name).cloned();
        ModelInfo {
            progress: fetch.clone().and_then(std::result::Result::ok),
            error: fetch.and_then(std::result::Result::err),
            ..self.engine.models.info(model)
        }
    }
}
