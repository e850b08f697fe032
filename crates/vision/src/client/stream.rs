//! Reading one answer as it streams in.

use std::time::Duration;

use async_openai::Client;
use futures::StreamExt;
use geoloupe_core::Tokens;
use geoloupe_search::Calls;
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use super::{Fault, Reader, excerpt, secrets::SecretFilter};
use crate::Connection;

/// No honest reply is longer, its thinking included.
const MAX_REPLY_BYTES: usize = 1 << 20;
/// A reply that keeps trickling in ends after this many times the limit on silence.
const MOST_SILENCES: u32 = 10;

/// One attempt at an answer.
pub(super) struct Attempt<'a> {
    calls: &'a Calls<'a>,
    filter: SecretFilter,
    /// The bytes that the reader has been given.
    pub(super) received: usize,
    thought: String,
    refusal: String,
    usage: Tokens,
    finish_reason: Option<String>,
}

impl<'a> Attempt<'a> {
    pub(super) fn new(calls: &'a Calls<'a>, filter: SecretFilter) -> Self {
        Self {
            calls,
            filter,
            received: 0,
            thought: String::new(),
            refusal: String::new(),
            usage: Tokens::default(),
            finish_reason: None,
        }
    }

    /// Sends `body`, and passes the answer's text to `reader`. Thinking is no `silence`.
    pub(super) async fn run(
        &mut self,
        client: &Client<Connection>,
        body: &Value,
        silence: Duration,
        reader: Reader<'_>,
    ) -> Result<(), Fault> {
        let latest = Instant::now() + silence * MOST_SILENCES;
        let mut deadline = Instant::now() + silence;
        let timed_out = |_| Fault::Timeout(silence);
        let chat = client.chat();
        // Typed replies would reject what most compatible servers send.
        let opened = timeout_at(deadline, chat.create_stream_byot::<_, Value>(body)).await;
        let mut chunks = opened.map_err(timed_out)??;
        while let Some(chunk) = timeout_at(deadline, chunks.next()).await.map_err(timed_out)? {
            let before = self.bytes();
            self.take(&chunk?, reader)?;
            if self.bytes() > before {
                deadline = latest.min(Instant::now() + silence);
            }
        }
        self.finish(reader)
    }

    fn bytes(&self) -> usize {
        self.received + self.thought.len() + self.refusal.len()
    }

    fn take(&mut self, chunk: &Value, reader: Reader<'_>) -> Result<(), Fault> {
        self.count(&chunk["usage"]);
        let choice = &chunk["choices"][0];
        if let Some(fault) = Fault::within(chunk).or_else(|| Fault::within(choice)) {
            return Err(fault);
        }
        let message =
            if choice["delta"].is_object() { &choice["delta"] } else { &choice["message"] };
        self.refusal.extend(message["refusal"].as_str());
        let thought = message["reasoning_content"].as_str().or(message["reasoning"].as_str());
        self.thought.extend(thought);
        let parts = message["content"].as_array().into_iter().flatten();
        let parts = parts.filter_map(|part| part["text"].as_str());
        for text in message["content"].as_str().into_iter().chain(parts) {
            self.give(text, reader)?;
        }
        let reason = choice["finish_reason"].as_str().filter(|reason| !reason.is_empty());
        // A reply that is not streamed is whole, whether or not it says why it ended.
        let reason = reason.or(choice["message"].is_object().then_some("stop"));
        if self.finish_reason.as_deref().is_none_or(|before| Fault::of_finish(before).is_ok()) {
            self.finish_reason = reason.map(str::to_owned).or(self.finish_reason.take());
        }
        if self.bytes() > MAX_REPLY_BYTES { Err(Fault::Runaway) } else { Ok(()) }
    }

    fn give(&mut self, text: &str, reader: Reader<'_>) -> Result<(), Fault> {
        // Blank lines before an answer are not yet an answer.
        let text = if self.received == 0 { text.trim_start() } else { text };
        self.received += text.len();
        let is_over = self.received > MAX_REPLY_BYTES || reader(&self.filter.push(text)).is_break();
        if is_over { Err(Fault::Runaway) } else { Ok(()) }
    }

    /// Some servers repeat a running total in every chunk.
    fn count(&mut self, usage: &Value) {
        let stated = |name: &str| usage[name].as_u64().unwrap_or(0);
        let input = stated("prompt_tokens").max(self.usage.input);
        // Gemini and Grok bill thinking, but count it only in the total.
        let rest = stated("total_tokens").saturating_sub(input);
        let output = stated("completion_tokens").max(rest).max(self.usage.output);
        self.calls
            .count(Tokens { input: input - self.usage.input, output: output - self.usage.output });
        self.usage = Tokens { input, output };
    }

    fn finish(&mut self, reader: Reader<'_>) -> Result<(), Fault> {
        if !self.refusal.is_empty() {
            return Err(Fault::Refused(excerpt(&self.refusal)));
        }
        match self.finish_reason.as_deref() {
            // With a schema, LM Studio gives a thinking model's answer as its thought.
            Some("stop") if self.received == 0 => {
                let thought = std::mem::take(&mut self.thought);
                self.give(&thought, reader)?;
            }
            // Ollama closes the stream without a word when its model crashes.
            None if self.received == 0 => return Err(Fault::Broken),
            _ => {}
        }
        if reader(&self.filter.finish()).is_break() {
            return Err(Fault::Runaway);
        }
        Fault::of_finish(self.finish_reason.as_deref().unwrap_or_default())
    }
}
