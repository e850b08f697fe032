//! The services behind the tools, and the folder that exports go to.

use std::{
    fs,
    io::{ErrorKind, Write},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use geoloupe_core::{
    Prices, Status,
    api::{AnalystChoice, SearchInfo, SearchRequest},
};
use geoloupe_engine::{Config, Engine, Error, Result};
use geoloupe_imagery::FileOptions;
use geoloupe_service::{Download, Limits, Service};
use geoloupe_vision::BoxFormat;
use tokio::sync::{Mutex, OnceCell};

use super::relay::Relay;

const LIMITS: Limits = Limits { max_running: 8, max_queued: 64 };
/// An assistant may pause between a prompt and its reply, as when it asks its user.
const ASSISTANT_PATIENCE: Duration = Duration::from_hours(1);

/// What the operator offers beside the uploads and the catalogue.
pub struct Imagery {
    pub sources: Vec<String>,
    pub options: FileOptions,
}

pub(super) struct Session {
    pub service: Arc<Service>,
    pub relay: Arc<Relay>,
    /// A second service on the same data folder, whose vision model is the assistant.
    assisted: OnceCell<Arc<Service>>,
    /// The search that the relay's prompts belong to.
    assisted_search: Mutex<Option<String>>,
    config: Config,
    imagery: Imagery,
    export_dir: PathBuf,
}

impl Session {
    pub(super) async fn open(
        config: Config,
        imagery: Imagery,
        export_dir: PathBuf,
    ) -> Result<Self> {
        Ok(Self {
            service: Service::open(
                Engine::new(config.clone())?,
                &imagery.sources,
                imagery.options.clone(),
                LIMITS,
            )
            .await?,
            relay: Arc::default(),
            assisted: OnceCell::new(),
            assisted_search: Mutex::default(),
            config,
            imagery,
            export_dir,
        })
    }

    pub(super) async fn close(&self) {
        self.service.close().await;
        if let Some(assisted) = self.assisted.get() {
            assisted.close().await;
        }
    }

    pub(super) fn needs_assistant(&self, request: &SearchRequest) -> bool {
        let analyst = request.analyst.unwrap_or(self.config.analyst);
        matches!(analyst, AnalystChoice::Vision | AnalystChoice::Hybrid)
            && self.service.engine.model.get().is_none()
    }

    pub(super) async fn service_for(&self, request: &SearchRequest) -> Result<Arc<Service>> {
        if !self.needs_assistant(request) {
            return Ok(self.service.clone());
        }
        let open = async || {
            let mut config = self.config.clone();
            config.model = Some("assistant".to_owned());
            config.base_url = Some(self.relay.clone().listen().await?);
            config.model_settings.timeout = ASSISTANT_PATIENCE;
            config.model_settings.box_format.get_or_insert(BoxFormat::Pixels);
            config.prices = Some(Prices { input: 0.0, output: 0.0 });
            Service::open(
                Engine::new(config)?,
                &self.imagery.sources,
                self.imagery.options.clone(),
                LIMITS,
            )
            .await
        };
        self.assisted.get_or_try_init(open).await.cloned()
    }

    pub(super) async fn start(&self, request: SearchRequest) -> Result<SearchInfo> {
        let service = self.service_for(&request).await?;
        if !self.needs_assistant(&request) {
            return service.start(request).await;
        }
        let mut current = self.assisted_search.lock().await;
        if let Some(id) = current.as_deref()
            && service.search(id).is_ok_and(|info| info.report.status == Status::Running)
        {
            return Err(Error::Conflict(format!(
                "search {id} still needs your replies. Answer its prompts, or stop it"
            )));
        }
        let info = service.start(request).await?;
        *current = Some(info.id.clone());
        Ok(info)
    }

    /// The service that runs a search, if the assistant is its vision model.
    pub(super) async fn assisting(&self, id: &str) -> Option<&Arc<Service>> {
        let is_assisted = self.assisted_search.lock().await.as_deref() == Some(id);
        self.assisted.get().filter(|_| is_assisted)
    }

    /// Writes a file under a name that is not yet taken.
    pub(super) fn save(&self, download: &Download) -> Result<PathBuf> {
        let failed = |error| {
            Error::Failed(format!("cannot write to {}: {error}", self.export_dir.display()))
        };
        fs::create_dir_all(&self.export_dir).map_err(failed)?;
        let (stem, extension) = download.name.split_once('.').unwrap_or((&download.name, ""));
        let mut path = self.export_dir.join(&download.name);
        let mut copy = 1;
        loop {
            match fs::File::create_new(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    copy += 1;
                    path.set_file_name(format!("{stem}-{copy}.{extension}"));
                }
                file => {
                    file.and_then(|mut file| file.write_all(&download.bytes)).map_err(failed)?;
                    return std::path::absolute(path).map_err(failed);
                }
            }
        }
    }
}
