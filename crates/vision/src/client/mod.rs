//! One question to the model: limits and retries.

mod fault;
mod parameters;
mod rate_limit;
mod secrets;
mod stream;
mod transport;

use std::ops::ControlFlow;

pub(crate) use fault::{Fault, excerpt};
use geoloupe_core::{Size, api::ReplyLimits, listed};
use geoloupe_imagery::{jpeg_data_url, resample};
use geoloupe_net::{HttpClient, backoff};
use geoloupe_search::Calls;
use image::RgbaImage;
use parameters::Parameters;
use rate_limit::Pause;
use secrets::Secrets;
use serde_json::Value;
use stream::Attempt;
use tokio::sync::Semaphore;

use crate::{Connection, Settings, profile::Profile};

/// A router offers some hundreds.
const MOST_LISTED_MODELS: usize = 2000;

/// A configured model. Searches share it, with its limit on concurrency and what it has refused.
pub struct Model {
    pub(crate) connection: Connection,
    pub(crate) settings: Settings,
    pub(crate) profile: Profile,
    limits: ReplyLimits,
    net: HttpClient,
    pause: Pause,
    parameters: Parameters,
    slots: Semaphore,
}

/// What is sent.
pub(crate) struct Question {
    pub(crate) prompt: String,
    pub(crate) image_url: String,
    pub(crate) schema: Value,
    /// In place of the model's own.
    pub(crate) limits: ReplyLimits,
}

/// Takes each piece of the answer's text, and may say that it has had enough.
pub(crate) type Reader<'a> = &'a mut (dyn FnMut(&str) -> ControlFlow<()> + Send);

impl Model {
    /// Sends nothing yet.
    pub fn new(connection: Connection, settings: Settings, net: HttpClient) -> Self {
        let mut profile = Profile::of(&connection.model);
        profile.box_format = settings.box_format.unwrap_or(profile.box_format);
        profile.image_side = settings.image_side.unwrap_or(profile.image_side);
        let slots = Semaphore::new(settings.concurrency.max(1));
        Self {
            connection,
            settings,
            profile,
            limits: ReplyLimits::default(),
            net,
            pause: Pause::default(),
            parameters: Parameters::default(),
            slots,
        }
    }

    /// With these limits on its replies, in place of its profile's.
    pub fn with_limits(self, limits: ReplyLimits) -> Self {
        Self { limits, ..self }
    }

    /// Its name and host.
    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    /// Its name, and the settings that bear on its answers.
    pub fn manner(&self) -> String {
        let Profile { box_format, image_side, .. } = &self.profile;
        let name = &self.connection.model;
        let grounding = format!("{:?}", self.settings.grounding).to_lowercase();
        format!("{name} ({grounding}, {box_format}, {image_side} px)")
    }

    /// The image as a data URL, and the size that the model will see.
    pub(crate) async fn encode(&self, image: RgbaImage) -> Result<(String, Size), String> {
        let original = Size::from(image.dimensions());
        let size = self.profile.unresized(original);
        let encode = move || {
            jpeg_data_url(&if size == original {
                image
            } else {
                resample(&image, geoloupe_core::Rect::of(original), size)?
            })
        };
        let encoded =
            tokio::task::spawn_blocking(encode).await.map_err(|error| error.to_string())?;
        Ok((encoded.map_err(|error| error.to_string())?, size))
    }

    /// The names of the models that its server offers, in order. An error says why there are none.
    pub async fn offered_models(&self) -> Result<Vec<String>, String> {
        let timeout = self.settings.timeout;
        let listing = async {
            let client = transport::client(&self.net, &self.connection)?;
            Ok::<Value, Fault>(client.models().list_byot().await?)
        };
        let listing = tokio::time::timeout(timeout, listing).await;
        let listing = listing
            .unwrap_or(Err(Fault::Timeout(timeout)))
            .map_err(|fault| fault.without_secrets(&Secrets::of(&self.connection)).to_string())?;
        let models = listing["data"].as_array().ok_or("the server gave no list of models")?;
        let takes_images = |model: &&Value| {
            let inputs = model["architecture"]["input_modalities"].as_array();
            inputs.is_none_or(|inputs| inputs.contains(&"image".into()))
        };
        let names = models.iter().filter(takes_images).filter_map(|model| model["id"].as_str());
        // Gemini lists its models under a prefix that a request does not need.
        let names = names.map(|name| excerpt(name.strip_prefix("models/").unwrap_or(name)));
        let mut names: Vec<_> = names.take(MOST_LISTED_MODELS).collect();
        names.sort();
        Ok(names)
    }

    /// Asks, and asks again while nothing has arrived and the fault may pass. `warn` is told of
    /// pauses, and of the user's limits that the server has refused.
    pub(crate) async fn ask(
        &self,
        question: &Question,
        calls: &Calls<'_>,
        reader: Reader<'_>,
        warn: &(dyn Fn(String) + Sync),
    ) -> Result<(), Fault> {
        let client = transport::client(&self.net, &self.connection)?;
        let secrets = || Secrets::of(&self.connection);
        let _slot = self.slots.acquire().await;
        let mut tries = 0;
        let mut waits = 0;
        let mut last = Fault::Budget;
        // A request that met a rate limit was not served, so its repeat is not counted.
        while last.is_rate_limit() || calls.take().await {
            self.pause.sit_out().await;
            let unused = self.parameters.unused(self, question);
            if !unused.is_empty() {
                let names: Vec<_> = unused.into_iter().map(str::to_owned).collect();
                let names = listed(&names, "and");
                warn(format!("The model's server refused the {names}, so its own was used."));
            }
            let body = self.parameters.request(self, question);
            let mut attempt = Attempt::new(calls, secrets().into_filter());
            let Err(fault) = attempt.run(&client, &body, self.settings.timeout, reader).await
            else {
                return Ok(());
            };
            last = fault.without_secrets(&secrets());
            if attempt.received > 0 {
                break;
            } else if last.is_rate_limit() {
                let Some(wait) = rate_limit::next_wait(last.stated_wait(), waits) else { break };
                waits += 1;
                if self.pause.extend(wait) {
                    let seconds = wait.as_secs_f64().ceil();
                    warn(format!(
                        "The provider's rate limit paused the search for {seconds} s, which spent no call of the budget."
                    ));
                }
            } else if !self.parameters.learn(&last, &body) {
                tries += 1;
                let Some(wait) = backoff(tries, last.headers()).filter(|_| last.may_pass()) else {
                    break;
                };
                tokio::time::sleep(wait).await;
            }
        }
        Err(last)
    }
}
