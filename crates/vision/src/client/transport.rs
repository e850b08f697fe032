//! async-openai, sending through our own HTTP client.
//!
//! Its stock service has no time limit, retries without a cap, and loses the status of most
//! providers' errors.

use async_openai::{Client, config::Config, error::OpenAIError, middleware::HttpRequestFactory};
use futures::{StreamExt, stream};
use geoloupe_net::HttpClient;
use http::{HeaderMap, HeaderValue, header};
use reqwest::{Body, Response};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

use super::{Fault, fault::excerpt};
use crate::Connection;

pub(super) fn client(
    net: &HttpClient,
    connection: &Connection,
) -> Result<Client<Connection>, Fault> {
    let builder = net.client_for(&connection.base_url)?;
    let net = net.clone();
    let service = tower::service_fn(move |factory: HttpRequestFactory| {
        let net = net.clone();
        async move {
            send(&net, factory.build().await?)
                .await
                .map_err(|fault| OpenAIError::Boxed(Box::new(fault)))
        }
    });
    Ok(Client::build(builder, connection.clone()).with_http_service(service))
}

/// Gives an event stream for a question, whatever the server answered with.
async fn send(net: &HttpClient, request: reqwest::Request) -> Result<Response, Fault> {
    let is_question = request.method() == http::Method::POST;
    let response = net.send(request).await?;
    let status = response.status();
    let headers = response.headers().clone();
    let kind =
        headers.get(header::CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
    if status.is_success() && kind.starts_with("text/event-stream") {
        // The last event counts even if its blank line is missing.
        let ended = response.bytes_stream().chain(stream::iter([Ok("\n\n".into())]));
        return Ok(http::Response::new(Body::wrap_stream(ended)).into());
    }
    let body = HttpClient::body(response).await?;
    let text = String::from_utf8_lossy(&body);
    let events = match serde_json::from_str::<Value>(&text) {
        parsed if !status.is_success() => {
            return Err(Fault::of_status(
                status.as_u16(),
                headers,
                &parsed.unwrap_or_else(|_| text.into()),
            ));
        }
        Ok(reply) if !is_question => reply.to_string(),
        Ok(reply) => format!("data: {reply}\n\n"),
        Err(_) if text.trim_start().starts_with(['d', ':']) => format!("{text}\n\n"),
        Err(_) => return Err(Fault::NotAnApi(excerpt(&text))),
    };
    Ok(http::Response::new(events).into())
}

impl Config for Connection {
    fn headers(&self) -> HeaderMap {
        let key = Some(self.key.expose_secret()).filter(|key| !key.is_empty());
        let bearer = key.and_then(|key| HeaderValue::try_from(format!("Bearer {key}")).ok());
        let hidden = |mut bearer: HeaderValue| {
            bearer.set_sensitive(true);
            (header::AUTHORIZATION, bearer)
        };
        let mut headers: HeaderMap = bearer.map(hidden).into_iter().collect();
        // Anthropic lists its models only in its own API, which needs a version.
        if self.base_url.host_str() == Some("api.anthropic.com") {
            headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
            if let Some(mut key) = key.and_then(|key| HeaderValue::try_from(key).ok()) {
                key.set_sensitive(true);
                headers.insert("x-api-key", key);
            }
        }
        headers
    }

    fn url(&self, path: &str) -> String {
        let mut url = self.base_url.clone();
        url.set_path(&format!("{}{path}", self.base_url.path().trim_end_matches('/')));
        url.into()
    }

    fn query(&self) -> Vec<(&str, &str)> {
        Vec::new()
    }

    fn api_base(&self) -> &str {
        self.base_url.as_str()
    }

    fn api_key(&self) -> &SecretString {
        &self.key
    }
}
