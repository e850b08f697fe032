//! A search's events as SSE.

use std::convert::Infallible;

use axum::{
    extract::{Path, Query, State},
    http::{HeaderMap, StatusCode, header},
    response::{
        IntoResponse, Response, Sse,
        sse::{Event, KeepAlive},
    },
};
use geoloupe_core::api::Changes;
use geoloupe_service::StoredEvent;
use serde::Deserialize;
use tokio_stream::{StreamExt, wrappers::ReceiverStream};

use super::{Shared, problem::Result};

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
    State(service): Shared,
    Path(id): Path<String>,
    Query(start): Query<Start>,
    headers: HeaderMap,
) -> Result<Response> {
    let last =
        headers.get("last-event-id").and_then(|value| value.to_str().ok()?.trim().parse().ok());
    let after = last.or(start.after).unwrap_or(0);
    let Some(events) = service.listen(id, after, start.features.unwrap_or(true)).await? else {
        // This status tells a browser not to reconnect.
        return Ok(StatusCode::NO_CONTENT.into_response());
    };
    let events = ReceiverStream::new(events).map(|StoredEvent { number, name, data, .. }| {
        Ok::<_, Infallible>(Event::default().id(number.to_string()).event(name).data(data))
    });
    Ok(([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default()))
        .into_response())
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
    State(service): Shared,
    Path(id): Path<String>,
    Query(Since { after }): Query<Since>,
) -> Result<impl IntoResponse> {
    let events = service.events_after(id, after).await?;
    let revision = events.last().map_or(after, |event| event.number);
    // Joined as text, since there may be thousands and they are stored as JSON already.
    let events =
        events.iter().map(|event| format!(r#"{{"event":"{}","data":{}}}"#, event.name, event.data));
    let events = events.collect::<Vec<_>>().join(",");
    let body = format!(r#"{{"revision":{revision},"events":[{events}]}}"#);
    Ok(([(header::CONTENT_TYPE, "application/json")], body))
}
