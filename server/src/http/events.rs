//! A search's events as SSE. They are read from the store, so a slow listener costs no memory.

use std::{convert::Infallible, sync::Arc};

use axum::{
    extract::{Path, Query, State},
    http::{HeaderMap, StatusCode, header},
    response::{
        IntoResponse, Response, Sse,
        sse::{Event, KeepAlive},
    },
};
use geoloupe_core::{Status, api::Changes};
use serde::Deserialize;
use tokio::sync::mpsc;
use tokio_stream::{StreamExt, wrappers::ReceiverStream};

use super::{Server, Shared, runs::search_threads};
use crate::error::{Result, blocking};

const BATCH: u32 = 200;

#[derive(Deserialize, utoipa::IntoParams)]
pub(super) struct Start {
    /// For clients that cannot set `Last-Event-ID`.
    after: Option<u32>,
    /// False leaves out `feature` and `retract`.
    features: Option<bool>,
}

/// A search's events, replayed from the start or after `Last-Event-ID`.
#[utoipa::path(
    get, path = "/searches/{id}/events",
    params(Start),
    responses((status = 200, description = "Server-sent events; `done` is the last", content_type = "text/event-stream"), (status = 204, description = "There are no more")),
)]
pub(super) async fn stream(
    State(server): Shared,
    Path(id): Path<String>,
    Query(start): Query<Start>,
    headers: HeaderMap,
) -> Result<Response> {
    let last =
        headers.get("last-event-id").and_then(|value| value.to_str().ok()?.trim().parse().ok());
    let after = last.or(start.after).unwrap_or(0);
    // This status tells a browser not to reconnect.
    let (store, search) = (server.store.clone(), id.clone());
    let is_over = move || {
        Ok(store.search(&search)?.report.status != Status::Running
            && store.events(&search, after, 1, true)?.is_empty())
    };
    if blocking(is_over).await? {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    let with_features = start.features.unwrap_or(true);
    let (sender, receiver) = mpsc::channel(16);
    search_threads().spawn(async move {
        tokio::select! { _ = relay(&server, &id, after, with_features, &sender) => {}, () = sender.closed() => {} }
    });
    let events = Sse::new(ReceiverStream::new(receiver).map(Ok::<_, Infallible>))
        .keep_alive(KeepAlive::default());
    Ok(([("x-accel-buffering", "no")], events).into_response())
}

#[derive(Deserialize, utoipa::IntoParams)]
pub(super) struct Since {
    /// A search's `revision`.
    after: u32,
}

/// The events since a revision, without waiting for more.
#[utoipa::path(
    get, path = "/searches/{id}/changes",
    params(Since),
    responses((status = 200, description = "The events", body = Changes)),
)]
pub(super) async fn changes(
    State(server): Shared,
    Path(id): Path<String>,
    Query(Since { after }): Query<Since>,
) -> Result<impl IntoResponse> {
    blocking(move || {
        server.store.search(&id)?;
        let events = server.store.events(&id, after, u32::MAX, true)?;
        let revision = events.last().map_or(after, |event| event.number);
        // Joined as text, since there may be thousands and they are stored as JSON already.
        let events = events
            .iter()
            .map(|event| format!(r#"{{"event":"{}","data":{}}}"#, event.name, event.data));
        let events = events.collect::<Vec<_>>().join(",");
        let body = format!(r#"{{"revision":{revision},"events":[{events}]}}"#);
        Ok(([(header::CONTENT_TYPE, "application/json")], body))
    })
    .await
}

async fn relay(
    server: &Arc<Server>,
    id: &str,
    mut after: u32,
    with_features: bool,
    sender: &mpsc::Sender<Event>,
) -> Result<()> {
    let mut bell = server.bell(id);
    loop {
        let was_running = server.store.search(id)?.report.status == Status::Running;
        let events = server.store.events(id, after, BATCH, with_features)?;
        match (events.is_empty(), was_running) {
            (true, false) => return Ok(()),
            (true, true) => bell.wait(server).await?,
            (false, _) => {}
        }
        for event in events {
            after = event.number;
            sender
                .send(Event::default().id(after.to_string()).event(event.name).data(event.data))
                .await
                .ok();
        }
    }
}
