//! The model in use: from the flags, else the settings dialog, else `OPENAI_API_KEY`.

use std::{fs, path::PathBuf, sync::Arc};

use geoloupe_core::api::ModelSettings;
use geoloupe_imagery::decode_text;
use geoloupe_net::{Net, is_loopback};
use geoloupe_vision::{Connection, Environment, Model, Settings};
use parking_lot::RwLock;
use secrecy::ExposeSecret;
use url::Url;

use super::Options;
use crate::{
    error::{Error, Result},
    files::{Readers, write_atomically},
};

pub struct ModelSlot {
    current: RwLock<Option<Arc<Model>>>,
    file: PathBuf,
    settings: Settings,
    net: Net,
    /// The server that it started with, from the flags or as it was saved.
    first: Option<Url>,
    /// Whether requests come only from this machine, and so may name a server on it.
    pub is_local: bool,
}

impl ModelSlot {
    pub(super) fn open(options: &Options, net: Net) -> Result<Self> {
        let file = options.data_dir().join("model.json");
        let (current, settings) = (RwLock::default(), options.model_settings());
        let mut slot = Self { current, file, settings, net, first: None, is_local: false };
        let given = |flag: &Option<String>| flag.clone().filter(|text| !text.trim().is_empty());
        let (model, base_url) = (given(&options.model), given(&options.base_url));
        let saved = if model.is_none() && base_url.is_none() { slot.saved()? } else { None };
        let connection = match saved {
            Some(saved) => Some(connect(&saved)?),
            None => {
                Connection::resolve(model.as_deref(), base_url.as_deref(), &Environment::current())?
            }
        };
        slot.first = connection.as_ref().map(|own| own.base_url.clone());
        slot.set(connection);
        Ok(slot)
    }

    pub fn get(&self) -> Option<Arc<Model>> {
        self.current.read().clone()
    }

    /// The model that these settings describe, without putting it to use.
    pub fn trial(&self, settings: ModelSettings) -> Result<Model> {
        Ok(Model::new(
            self.permitted(&self.with_current_key(settings))?,
            self.settings,
            self.net.clone(),
        ))
    }

    /// Puts them to use, and keeps them in a file that only its owner can read.
    pub fn save(&self, settings: ModelSettings) -> Result<()> {
        let settings = self.with_current_key(settings);
        let connection = self.permitted(&settings)?;
        write_atomically(&self.file, &serde_json::to_vec_pretty(&settings)?, Readers::Owner)?;
        self.set(Some(connection));
        Ok(())
    }

    pub fn forget(&self) -> Result<()> {
        if self.file.exists() {
            fs::remove_file(&self.file).map_err(Error::failed_to("remove the saved model"))?;
        }
        self.set(None);
        Ok(())
    }

    /// Without any part that could hold a key.
    pub fn base_url(&self) -> Option<String> {
        let url = self.get()?.connection().base_url.clone();
        Some(format!("{}{}", url.origin().ascii_serialization(), url.path()))
    }

    /// A request may name only a server that the operator would expect to be reached.
    fn permitted(&self, settings: &ModelSettings) -> Result<Connection> {
        let connection = connect(settings)?;
        let url = &connection.base_url;
        let is_first = self.first.as_ref().is_some_and(|first| first.origin() == url.origin());
        if is_first
            || connection.is_hosted()
            || self.net.allows(url)
            || (self.is_local && is_loopback(url))
        {
            return Ok(connection);
        }
        let host = connection.host();
        Err(Error::refused(format!(
            "this server may not reach {host}. Start it with --allow-host {host}"
        )))
    }

    fn set(&self, connection: Option<Connection>) {
        let model = connection
            .map(|connection| Arc::new(Model::new(connection, self.settings, self.net.clone())));
        *self.current.write() = model;
    }

    fn saved(&self) -> Result<Option<ModelSettings>> {
        let Ok(bytes) = fs::read(&self.file) else { return Ok(None) };
        serde_json::from_str(&decode_text(&bytes)).map(Some).map_err(|error| {
            Error::refused(format!(
                "{} is damaged at line {}. Mend or delete it",
                self.file.display(),
                error.line()
            ))
        })
    }

    /// The key in use only ever goes to the URL that it was given for.
    fn with_current_key(&self, settings: ModelSettings) -> ModelSettings {
        let Some(model) = self.get().filter(|_| settings.key.is_empty()) else { return settings };
        let current = model.connection();
        let reused =
            ModelSettings { key: current.key.expose_secret().to_owned(), ..settings.clone() };
        if connect(&reused).is_ok_and(|new| new.base_url == current.base_url) {
            reused
        } else {
            settings
        }
    }
}

/// The environment's keys take no part: they were not given for this server.
fn connect(settings: &ModelSettings) -> Result<Connection> {
    let given = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
    let (key, url) = (given(&settings.key), given(&settings.base_url));
    if given(&settings.model).is_none() {
        return Err(Error::refused("give the model's name"));
    }
    if key.is_none() && url.is_none() {
        return Err(Error::refused("give a key, or the base URL of a server that needs none"));
    }
    let environment = Environment { own_key: key.clone(), openai_key: key, openai_url: None };
    let connection = Connection::resolve(Some(&settings.model), url.as_deref(), &environment)?;
    connection.ok_or_else(|| Error::refused("give the model's name"))
}
