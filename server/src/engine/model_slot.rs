//! The model in use: from the flags, else the settings dialog, else `OPENAI_API_KEY`.

use std::{
    fs,
    path::PathBuf,
    sync::{Arc, PoisonError, RwLock},
};

use geoloupe_core::api::ModelSettings;
use geoloupe_imagery::decode_text;
use geoloupe_net::Net;
use geoloupe_vision::{Connection, Environment, Model, Settings};
use secrecy::ExposeSecret;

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
}

impl ModelSlot {
    pub(super) fn open(options: &Options, net: Net) -> Result<Self> {
        let file = options.data_dir().join("model.json");
        let slot =
            Self { current: RwLock::default(), file, settings: options.model_settings(), net };
        let given = |flag: &Option<String>| flag.clone().filter(|text| !text.trim().is_empty());
        let (model, base_url) = (given(&options.model), given(&options.base_url));
        let saved = if model.is_none() && base_url.is_none() { slot.saved()? } else { None };
        let connection = match saved {
            Some(saved) => Some(connect(&saved)?),
            None => {
                Connection::resolve(model.as_deref(), base_url.as_deref(), &Environment::current())?
            }
        };
        slot.set(connection);
        Ok(slot)
    }

    pub fn get(&self) -> Option<Arc<Model>> {
        self.current.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The model that these settings describe, without putting it to use.
    pub fn trial(&self, settings: ModelSettings) -> Result<Model> {
        Ok(Model::new(connect(&self.with_current_key(settings))?, self.settings, self.net.clone()))
    }

    /// Puts them to use, and keeps them in a file that only its owner can read.
    pub fn save(&self, settings: ModelSettings) -> Result<()> {
        let settings = self.with_current_key(settings);
        let connection = connect(&settings)?;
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

    fn set(&self, connection: Option<Connection>) {
        let model = connection
            .map(|connection| Arc::new(Model::new(connection, self.settings, self.net.clone())));
        *self.current.write().unwrap_or_else(PoisonError::into_inner) = model;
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
