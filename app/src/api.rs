//! Requests to the server.

use geoloupe_core::api::Problem;
use gloo_net::http::{Method, Request, RequestBuilder};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, de::DeserializeOwned};

const PATIENCE_MS: u32 = 30_000;

pub type Answer<T> = Result<T, Problem>;

pub fn problem(detail: impl Into<String>) -> Problem {
    Problem { detail: detail.into(), ..Problem::default() }
}

pub fn unreachable() -> Problem {
    problem("geoloupe's server does not answer. Check that it is still running, then try again")
}

/// Text made safe for a query string or a path.
pub fn escaped(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

pub async fn get<T: DeserializeOwned>(path: &str) -> Answer<T> {
    answer(Request::get(path).build()).await
}

pub async fn delete<T: DeserializeOwned>(path: &str) -> Answer<T> {
    answer(Request::delete(path).build()).await
}

pub async fn send<T: DeserializeOwned>(
    method: Method,
    path: &str,
    body: &impl Serialize,
) -> Answer<T> {
    answer(RequestBuilder::new(path).method(method).json(body)).await
}

/// Gives up on a server that hangs, for a request that is safe to send again.
pub async fn send_promptly<T: DeserializeOwned>(
    method: Method,
    path: &str,
    body: &impl Serialize,
) -> Answer<T> {
    let deadline = web_sys::AbortSignal::timeout_with_u32(PATIENCE_MS);
    answer(RequestBuilder::new(path).method(method).abort_signal(Some(&deadline)).json(body)).await
}

/// Sends files that belong together as one form.
pub async fn post_files<T: DeserializeOwned>(path: &str, files: &[web_sys::File]) -> Answer<T> {
    let form = web_sys::FormData::new().map_err(|_| unreachable())?;
    for file in files {
        form.append_with_blob("file", file).map_err(|_| unreachable())?;
    }
    answer(Request::post(path).body(form)).await
}

pub async fn get_text(path: &str) -> Answer<String> {
    body(Request::get(path).build()).await
}

async fn answer<T: DeserializeOwned>(request: Result<Request, gloo_net::Error>) -> Answer<T> {
    let text = body(request).await?;
    parse(if text.is_empty() { "null" } else { &text })
}

async fn body(request: Result<Request, gloo_net::Error>) -> Answer<String> {
    let response = request
        .map_err(|error| problem(error.to_string()))?
        .send()
        .await
        .map_err(|_| unreachable())?;
    let text = response.text().await.map_err(|_| unreachable())?;
    if response.ok() {
        Ok(text)
    } else {
        Err(Problem { status: response.status(), ..problem_in(&text) })
    }
}

pub fn parse<T: DeserializeOwned>(text: &str) -> Answer<T> {
    serde_json::from_str(text).map_err(|_| problem_in(text))
}

pub fn problem_in(text: &str) -> Problem {
    serde_json::from_str(text).unwrap_or_else(|_| unreachable())
}
