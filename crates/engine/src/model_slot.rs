//! The model in use: from the flags, else the settings dialog, else `OPENAI_API_KEY`.

use std::{fs, path::PathBuf, sync::Arc, time::Duration};

use geoloupe_core::{
    Prices,
    api::{ModelOptions, ModelSettings, ReplyLimits},
};
use geoloupe_geodata::decode_text;
use geoloupe_net::{HttpClient, is_loopback};
use geoloupe_vision::{Connection, Environment, Model, Settings};
use parking_lot::RwLock;
use secrecy::ExposeSecret;
use url::Url;

use crate::{
    Config, MOST_CALLS,
    error::{Error, Result},
    files::{Readers, read_if_present, write_atomically},
};

/// The vision model in use, and its saved settings.
pub struct ModelSlot {
    current: RwLock<Option<Arc<Model>>>,
    /// Those that were saved with the model in use. They come before the next three.
    options: RwLock<ModelOptions>,
    settings: Settings,
    limits: ReplyLimits,
    prices: Option<Prices>,
    file: PathBuf,
    net: HttpClient,
    /// From the flags or the environment. Its key is lent to the dialog's settings, and never saved.
    given: Option<Connection>,
    /// The server that it started with, from the flags or as it was saved.
    first: Option<Url>,
    allows_local_models: bool,
}

impl ModelSlot {
    pub(crate) fn open(config: &Config, net: HttpClient) -> Result<Self> {
        let [model, base_url] =
            [&config.model, &config.base_url].map(|flag| flag.as_deref().and_then(filled));
        let mut slot = Self {
            current: RwLock::default(),
            file: config.data_dir.join("model.json"),
            options: RwLock::default(),
            settings: config.model_settings,
            limits: config.reply_limits,
            prices: config.prices,
            net,
            given: Connection::resolve(model, base_url, &Environment::current())?,
            first: None,
            allows_local_models: config.allows_local_models,
        };
        let saved = if model.or(base_url).is_none() { slot.saved()? } else { None };
        let mut options = ModelOptions::default();
        let connection = match saved.map(|saved| (saved.options.clone(), slot.connect(saved))) {
            Some((saved, Ok(connection))) => {
                options = saved;
                Some(connection)
            }
            // Its key may have come from a variable that is not set now.
            Some((_, Err(error))) => {
                tracing::warn!(%error, "the saved model is not used");
                slot.given.clone()
            }
            None => slot.given.clone(),
        };
        slot.first = connection.as_ref().map(|resolved| resolved.base_url.clone());
        slot.set(
            connection.map(|connection| slot.model(connection, &options)).transpose()?,
            options,
        );
        Ok(slot)
    }

    /// The model, if one is configured.
    pub fn get(&self) -> Option<Arc<Model>> {
        self.current.read().clone()
    }

    /// The model that these settings describe, without putting it to use.
    pub fn trial(&self, settings: ModelSettings) -> Result<Model> {
        let options = settings.options.clone();
        self.model(self.permitted(self.with_saved_key(settings))?, &options)
    }

    /// The options that were saved with the model in use.
    pub fn options(&self) -> ModelOptions {
        self.options.read().clone()
    }

    /// What the model's tokens cost. None if there is no model, or it is free.
    pub fn prices(&self) -> Option<Prices> {
        let is_local = is_loopback(&self.get()?.connection().base_url);
        let prices =
            self.options().prices.or(self.prices).or((!is_local).then_some(Prices::ASSUMED));
        prices.filter(|prices| prices.input + prices.output > 0.0)
    }

    /// Puts them to use, and keeps them in a file that only its owner can read.
    pub fn save(&self, settings: ModelSettings) -> Result<()> {
        let settings = self.with_saved_key(settings);
        let model = self.model(self.permitted(settings.clone())?, &settings.options)?;
        write_atomically(&self.file, &serde_json::to_vec_pretty(&settings)?, Readers::Owner)?;
        self.set(Some(model), settings.options);
        Ok(())
    }

    /// Stops using any model, and deletes the saved settings.
    pub fn forget(&self) -> Result<()> {
        if self.file.exists() {
            fs::remove_file(&self.file).map_err(Error::failed_to("remove the saved model"))?;
        }
        self.set(None, ModelOptions::default());
        Ok(())
    }

    /// Without any part that could hold a key.
    pub fn base_url(&self) -> Option<String> {
        let url = self.get()?.connection().base_url.clone();
        Some(format!("{}{}", url.origin().ascii_serialization(), url.path()))
    }

    /// A request may name only a server that the operator would expect to be reached.
    fn permitted(&self, settings: ModelSettings) -> Result<Connection> {
        let connection = self.connect(settings)?;
        let url = &connection.base_url;
        let is_first = self.first.as_ref().is_some_and(|first| first.origin() == url.origin());
        if is_first
            || connection.is_hosted()
            || self.net.allows(url)
            || (self.allows_local_models && is_loopback(url))
        {
            return Ok(connection);
        }
        let host = connection.host();
        Err(Error::refused(format!(
            "this server may not reach {host}. Start it with --allow-host {host}"
        )))
    }

    /// Refuses options that are out of range.
    fn model(&self, connection: Connection, options: &ModelOptions) -> Result<Model> {
        let ModelOptions { max_calls, model_timeout, max_tokens, reasoning_effort, prices, .. } =
            *options;
        check_max_tokens(max_tokens)?;
        if max_calls > Some(MOST_CALLS) {
            return Err(Error::refused(format!("the budget must be at most {MOST_CALLS} calls")));
        }
        if model_timeout.is_some_and(|seconds| !(1.0..=86_400.0).contains(&seconds)) {
            return Err(Error::refused("the time limit must be from 1 to 86400 seconds"));
        }
        if prices.is_some_and(|prices| !prices.are_plausible()) {
            return Err(Error::refused(
                "a price must be from 0 to 10000 dollars for a million tokens",
            ));
        }
        let box_format = options.box_format.as_deref().map(str::parse).transpose();
        let box_format = box_format
            .map_err(|allowed| Error::refused(format!("the box format is unknown: {allowed}")))?;
        let settings = Settings {
            box_format: box_format.or(self.settings.box_format),
            timeout: model_timeout.map_or(self.settings.timeout, Duration::from_secs_f64),
            ..self.settings
        };
        let limits = ReplyLimits { max_tokens, reasoning_effort }.or(self.limits);
        Ok(Model::new(connection, settings, self.net.clone()).with_limits(limits))
    }

    fn set(&self, model: Option<Model>, options: ModelOptions) {
        *self.current.write() = model.map(Arc::new);
        *self.options.write() = options;
    }

    fn saved(&self) -> Result<Option<ModelSettings>> {
        let Some(bytes) = read_if_present(&self.file)? else { return Ok(None) };
        serde_json::from_str(&decode_text(&bytes)).map(Some).map_err(|error| {
            Error::refused(format!(
                "{} is damaged at line {}. Mend or delete it",
                self.file.display(),
                error.line()
            ))
        })
    }

    fn connect(&self, settings: ModelSettings) -> Result<Connection> {
        resolve(&with_key_of(self.given.as_ref(), settings))
    }

    fn with_saved_key(&self, settings: ModelSettings) -> ModelSettings {
        let saved = self.saved().ok().flatten().and_then(|saved| resolve(&saved).ok());
        with_key_of(saved.as_ref(), settings)
    }
}

pub(crate) fn check_max_tokens(max_tokens: Option<u32>) -> Result<()> {
    let allowed = ReplyLimits::TOKENS;
    if max_tokens.is_none_or(|tokens| allowed.contains(&tokens)) {
        return Ok(());
    }
    let (least, most) = allowed.into_inner();
    Err(Error::refused(format!("the token limit must be from {least} to {most}")))
}

/// Fills in a blank key. A key only ever goes to the URL that it was given for.
fn with_key_of(other: Option<&Connection>, settings: ModelSettings) -> ModelSettings {
    let Some(other) = other.filter(|_| filled(&settings.key).is_none()) else { return settings };
    let lent = ModelSettings { key: other.key.expose_secret().to_owned(), ..settings.clone() };
    if resolve(&lent).is_ok_and(|resolved| resolved.base_url == other.base_url) {
        lent
    } else {
        settings
    }
}

/// By the settings alone.
fn resolve(settings: &ModelSettings) -> Result<Connection> {
    let unnamed = || Error::refused("give the model's name");
    let model = filled(&settings.model).ok_or_else(unnamed)?;
    let key = filled(&settings.key).map(str::to_owned);
    let url = filled(&settings.base_url);
    if key.is_none() && url.is_none() {
        return Err(Error::refused("give a key, or the base URL of a server that needs none"));
    }
    let environment = Environment { own_key: key.clone(), openai_key: key, openai_url: None };
    Connection::resolve(Some(model), url, &environment)?.ok_or_else(unnamed)
}

fn filled(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|text| !text.is_empty())
}
