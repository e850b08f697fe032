//! A running `geoloupe serve`, and a client for it.

use std::process::Stdio;

use reqwest::{Client, Method, RequestBuilder};
use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};

use super::binary::Sandbox;

pub struct Server {
    pub url: String,
    pub process: Child,
    client: Client,
}

/// An event's id, name and data.
pub type Event = (u32, String, Value);

impl Server {
    pub async fn start(sandbox: &Sandbox, flags: &str) -> Self {
        Self::of(&mut sandbox.command(&format!("serve --port 0 {flags}"))).await
    }

    pub async fn of(command: &mut Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap())
            .lines()
            .next_line()
            .await
            .unwrap()
            .unwrap();
        let url = line.rsplit(' ').next().unwrap().to_owned();
        let client = geoloupe_net::HttpClient::new(true).client_for(&url.parse().unwrap()).unwrap();
        Self { url, process, client }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}/api{path}", self.url))
    }

    pub async fn send(&self, method: Method, path: &str, body: &Value) -> (u16, Value) {
        let response = self.request(method, path).json(body).send().await.unwrap();
        let status = response.status().as_u16();
        if status >= 400 {
            assert_eq!(response.headers()["content-type"], "application/problem+json");
        }
        (status, response.json().await.unwrap_or_default())
    }

    pub async fn get(&self, path: &str) -> Value {
        let (status, body) = self.send(Method::GET, path, &Value::Null).await;
        assert_eq!(status, 200, "{body}");
        body
    }

    pub async fn bytes(&self, path: &str) -> Vec<u8> {
        self.request(Method::GET, path)
            .send()
            .await
            .unwrap()
            .error_for_status()
            .unwrap()
            .bytes()
            .await
            .unwrap()
            .into()
    }

    /// Posts a file, which must be taken, and gives the answer.
    pub async fn upload(&self, path: &str, file: impl Into<reqwest::Body>) -> Value {
        let response = self.request(Method::POST, path).body(file).send().await.unwrap();
        assert!(response.status().is_success(), "{}", response.text().await.unwrap());
        response.json().await.unwrap()
    }

    /// Makes a change, which must be taken, and gives the answer.
    pub async fn patch(&self, path: &str, body: Value) -> Value {
        let (status, body) = self.send(Method::PATCH, path, &body).await;
        assert_eq!(status, 200, "{body}");
        body
    }

    /// Starts a search, and gives its route.
    pub async fn begin(&self, body: &Value) -> String {
        let (status, body) = self.send(Method::POST, "/searches", body).await;
        assert_eq!(status, 201, "{body}");
        format!("/searches/{}", body["id"].as_str().unwrap())
    }

    /// Runs a search to its end, and gives its route and its result.
    pub async fn search(&self, body: &Value) -> (String, Value) {
        let route = self.begin(body).await;
        self.get(&format!("{route}?wait=300")).await;
        let result = self.get(&format!("{route}/export")).await;
        (route, result)
    }

    /// The events after the one with id `after`, up to the first with this name.
    pub async fn events_until(&self, route: &str, after: u32, last: &str) -> Vec<Event> {
        let mut response = self
            .request(Method::GET, &format!("{route}/events"))
            .header("last-event-id", after)
            .send()
            .await
            .unwrap();
        let mut pending = Vec::new();
        let mut events = Vec::new();
        while let Some(chunk) = response.chunk().await.unwrap() {
            pending.extend(chunk);
            while let Some(end) = pending.windows(2).position(|pair| pair == b"\n\n") {
                let block = String::from_utf8(pending.drain(..end + 2).collect()).unwrap();
                let field = |name| block.lines().find_map(|line| line.strip_prefix(name));
                if let (Some(id), Some(name), Some(data)) =
                    (field("id: "), field("event: "), field("data: "))
                {
                    events.push((
                        id.parse().unwrap(),
                        name.to_owned(),
                        serde_json::from_str(data).unwrap(),
                    ));
                    if name == last {
                        return events;
                    }
                }
            }
        }
        panic!("the stream ended without `{last}`: {events:?}");
    }
}
