//! One question to the model: limits, retries, and the stream of its answer.

mod fault;
mod parameters;
mod secrets;
mod transport;

use std::ops::ControlFlow;

use async_openai::Client;
pub(crate) use fault::{Fault, excerpt};
use futures::StreamExt;
use geoloupe_core::{Size, Tokens};
use geoloupe_imagery::{jpeg_data_url, resample};
use geoloupe_net::{HttpClient, backoff};
use geoloupe_search::Calls;
use image::RgbaImage;
use parameters::Parameters;
use secrets::{SecretFilter, Secrets};
use serde_json::Value;
use tokio::sync::Semaphore;

use crate::{Connection, Settings, profile::Profile};

/// No honest reply is longer.
const MAX_REPLY_BYTES: usize = 1 << 20;

/// A configured model. Searches share it, with its limit on concurrency and what it has refused.
pub struct Model {
    pub(crate) connection: Connection,
    pub(crate) settings: Settings,
    pub(crate) profile: Profile,
    net: HttpClient,
    parameters: Parameters,
    slots: Semaphore,
}

/// What is sent.
pub(crate) struct Question {
    pub(crate) prompt: String,
    pub(crate) image_url: String,
    pub(crate) schema: Value,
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
        Self { connection, settings, profile, net, parameters: Parameters::default(), slots }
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
        let multiple = self.profile.side_multiple;
        let fit = |side: u32| ((side + multiple / 2) / multiple).max(1) * multiple;
        let size = Size::from((fit(original.width), fit(original.height)));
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

    /// Asks, and asks again while nothing has arrived and the fault may pass.
    pub(crate) async fn ask(
        &self,
        question: &Question,
        calls: &Calls<'_>,
        reader: Reader<'_>,
    ) -> Result<(), Fault> {
        let client = transport::client(&self.net, &self.connection)?;
        let _slot = self.slots.acquire().await;
        let mut tries = 0;
        let mut last = Fault::Budget;
        while calls.take().await {
            let body = self.parameters.request(self, question);
            let mut received = 0;
            let filter = Secrets::of(&self.connection).into_filter();
            let attempt = Self::stream(&client, &body, calls, &mut received, filter, reader);
            last = match tokio::time::timeout(self.settings.timeout, attempt).await {
                Ok(Ok(())) => return Ok(()),
                Ok(Err(fault)) => fault.without_secrets(&Secrets::of(&self.connection)),
                Err(_) => Fault::Timeout(self.settings.timeout),
            };
            if received > 0 {
                break;
            }
            if !self.parameters.learn(&last, &body) {
                tries += 1;
                let Some(wait) = backoff(tries, last.headers()).filter(|_| last.may_pass()) else {
                    break;
                };
                tokio::time::sleep(wait).await;
            }
        }
        Err(last)
    }

    async fn stream(
        client: &Client<Connection>,
        body: &Value,
        calls: &Calls<'_>,
        received: &mut usize,
        mut filter: SecretFilter,
        reader: Reader<'_>,
    ) -> Result<(), Fault> {
        // Typed replies would reject what most compatible servers send.
        let mut chunks = client.chat().create_stream_byot::<_, Value>(body).await?;
        let mut refusal = String::new();
        let mut ending = Ok(());
        let mut usage = Tokens::default();
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk?;
            // Some servers repeat a running total in every chunk.
            let total = |name, before: u64| {
                chunk["usage"][name].as_u64().unwrap_or(0).saturating_sub(before)
            };
            let added = Tokens {
                input: total("prompt_tokens", usage.input),
                output: total("completion_tokens", usage.output),
            };
            usage =
                Tokens { input: usage.input + added.input, output: usage.output + added.output };
            calls.count(added);
            let choice = &chunk["choices"][0];
            if let Some(fault) = Fault::within(&chunk).or_else(|| Fault::within(choice)) {
                return Err(fault);
            }
            let message =
                if choice["delta"].is_object() { &choice["delta"] } else { &choice["message"] };
            refusal.extend(message["refusal"].as_str());
            let parts = message["content"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(|part| part["text"].as_str());
            for text in message["content"].as_str().into_iter().chain(parts) {
                *received += text.len();
                if *received + refusal.len() > MAX_REPLY_BYTES
                    || reader(&filter.push(text)).is_break()
                {
                    return Err(Fault::Runaway);
                }
            }
            ending =
                ending.and(Fault::of_finish(choice["finish_reason"].as_str().unwrap_or_default()));
        }
        if reader(&filter.finish()).is_break() {
            return Err(Fault::Runaway);
        }
        if refusal.is_empty() { ending } else { Err(Fault::Refused(excerpt(&refusal))) }
    }
}
