//! Lets the assistant be the vision model.
//!
//! It is a chat completions endpoint on loopback, at a secret path. A request waits there until
//! the assistant has taken its prompt and replied.

use std::{collections::BTreeMap, net::Ipv4Addr, sync::Arc};

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, State},
    routing::post,
};
use geoloupe_engine::{Error, Result, names::new_id};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{
    net::TcpListener,
    sync::{Notify, oneshot},
};

const MAX_REQUEST_BYTES: usize = 64 << 20;

#[derive(Clone, Default)]
pub(super) struct Prompt {
    pub text: String,
    /// Data URLs.
    pub images: Vec<String>,
}

#[derive(Default)]
struct Waiting {
    last_number: u64,
    prompts: BTreeMap<u64, (Prompt, oneshot::Sender<String>)>,
}

#[derive(Default)]
pub(super) struct Relay {
    waiting: Mutex<Waiting>,
    arrival: Notify,
}

impl Relay {
    /// Gives the base URL at which it listens.
    pub(super) async fn listen(self: Arc<Self>) -> Result<String> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
            .await
            .map_err(Error::failed_to("open the relay"))?;
        let address = listener.local_addr().map_err(Error::failed_to("open the relay"))?;
        let secret = new_id();
        let router = Router::new()
            .route(&format!("/{secret}/chat/completions"), post(ask))
            .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
            .with_state(self);
        tokio::spawn(axum::serve(listener, router).into_future());
        Ok(format!("http://{address}/{secret}"))
    }

    /// The oldest prompt that still wants a reply, with its number. It stays until it gets one.
    pub(super) async fn next(&self) -> (u64, Prompt) {
        loop {
            let arrival = self.arrival.notified();
            let oldest = {
                let mut waiting = self.waiting.lock();
                waiting.prompts.retain(|_, (_, asker)| !asker.is_closed());
                waiting
                    .prompts
                    .first_key_value()
                    .map(|(number, (prompt, _))| (*number, prompt.clone()))
            };
            match oldest {
                Some(oldest) => return oldest,
                None => arrival.await,
            }
        }
    }

    pub(super) fn answer(&self, number: u64, reply: String) -> Result<()> {
        let asker = self.waiting.lock().prompts.remove(&number).map(|(_, asker)| asker);
        asker.and_then(|asker| asker.send(reply).ok()).ok_or_else(|| {
            Error::refused(format!(
                "prompt {number} is not waiting, so this reply was not used. Call next_prompt"
            ))
        })
    }
}

async fn ask(State(relay): State<Arc<Relay>>, Json(request): Json<Value>) -> Json<Value> {
    let (asker, reply) = oneshot::channel();
    {
        let mut waiting = relay.waiting.lock();
        waiting.last_number += 1;
        let number = waiting.last_number;
        waiting.prompts.insert(number, (prompt_of(&request), asker));
    }
    relay.arrival.notify_waiters();
    let message = json!({ "role": "assistant", "content": reply.await.unwrap_or_default() });
    Json(json!({ "choices": [{ "index": 0, "message": message, "finish_reason": "stop" }] }))
}

fn prompt_of(request: &Value) -> Prompt {
    let (mut texts, mut images) = (Vec::new(), Vec::new());
    for message in request["messages"].as_array().into_iter().flatten() {
        texts.extend(message["content"].as_str());
        for part in message["content"].as_array().into_iter().flatten() {
            texts.extend(part["text"].as_str());
            images.extend(part["image_url"]["url"].as_str().map(str::to_owned));
        }
    }
    Prompt { text: texts.join("\n\n"), images }
}
