//! Starting, listing and ending searches.

use std::time::Duration;

use axum::{
    Json,
    extract::{Path, Query, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use geoloupe_core::api::{Assumptions, Estimate, SearchInfo, SearchRequest};
use geoloupe_engine::Error;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::{Shared, body::SearchBody, problem::Result};

const LONGEST_WAIT: Duration = Duration::from_mins(10);

/// The history, newest first.
#[utoipa::path(
    get, path = "/searches",
    responses((status = 200, description = "The searches", body = Vec<SearchInfo>)),
)]
pub(super) async fn list(State(service): Shared) -> Result<Json<Vec<SearchInfo>>> {
    Ok(Json(service.searches()?))
}

/// What a search would take.
#[utoipa::path(
    post, path = "/estimates",
    request_body = SearchRequest,
    responses((status = 200, description = "The estimate", body = Estimate)),
)]
pub(super) async fn estimate(
    State(service): Shared,
    SearchBody(request): SearchBody,
) -> Result<Json<Estimate>> {
    Ok(Json(service.estimate(request).await?))
}

/// The body that runs a search again.
#[utoipa::path(
    get, path = "/searches/{id}/request",
    responses((status = 200, description = "The body", body = SearchRequest)),
)]
pub(super) async fn request(
    State(service): Shared,
    Path(id): Path<String>,
) -> Result<Json<SearchRequest>> {
    Ok(Json(service.request(&id)?))
}

/// Starts a search.
#[utoipa::path(
    post, path = "/searches",
    request_body = SearchRequest,
    responses((status = 201, description = "The search", body = SearchInfo)),
)]
pub(super) async fn create(
    State(service): Shared,
    SearchBody(request): SearchBody,
) -> Result<Response> {
    let search = service.start(request).await?;
    let location = format!("/api/searches/{}", search.id);
    Ok((StatusCode::CREATED, [(header::LOCATION, location)], Json(search)).into_response())
}

#[derive(Deserialize, IntoParams)]
pub(super) struct WaitQuery {
    /// Wait this many seconds for it to end, up to 600.
    wait: Option<f64>,
}

/// How a search stands.
#[utoipa::path(
    get, path = "/searches/{id}",
    params(WaitQuery),
    responses((status = 200, description = "The search", body = SearchInfo)),
)]
pub(super) async fn show(
    State(service): Shared,
    Path(id): Path<String>,
    Query(query): Query<WaitQuery>,
) -> Result<Json<SearchInfo>> {
    let wait = Duration::try_from_secs_f64(query.wait.unwrap_or(0.0))
        .map_err(|_| Error::refused("`wait` must be a number of seconds"))?;
    Ok(Json(service.wait_for(&id, wait.min(LONGEST_WAIT)).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Renaming {
    title: String,
}

/// Renames a search.
#[utoipa::path(
    patch, path = "/searches/{id}",
    request_body = Renaming,
    responses((status = 200, description = "The search", body = SearchInfo)),
)]
pub(super) async fn rename(
    State(service): Shared,
    Path(id): Path<String>,
    Json(renaming): Json<Renaming>,
) -> Result<Json<SearchInfo>> {
    Ok(Json(service.rename(&id, &renaming.title)?))
}

/// Stops a search. What was found stays.
#[utoipa::path(
    post, path = "/searches/{id}/cancel",
    responses((status = 200, description = "The search", body = SearchInfo)),
)]
pub(super) async fn cancel(
    State(service): Shared,
    Path(id): Path<String>,
) -> Result<Json<SearchInfo>> {
    Ok(Json(service.cancel(&id).await?))
}

#[derive(Deserialize, IntoParams)]
pub(super) struct NewBudget {
    /// Raises the budget of model requests, which counts those made so far.
    max_calls: Option<u32>,
}

/// Searches the cells that failed or were not reached.
#[utoipa::path(
    post, path = "/searches/{id}/resume",
    params(NewBudget),
    responses((status = 200, description = "The search", body = SearchInfo)),
)]
pub(super) async fn resume(
    State(service): Shared,
    Path(id): Path<String>,
    Query(budget): Query<NewBudget>,
) -> Result<Json<SearchInfo>> {
    Ok(Json(service.resume(&id, budget.max_calls).await?))
}

/// Deletes a search.
#[utoipa::path(
    delete, path = "/searches/{id}",
    responses((status = 204, description = "It is gone")),
)]
pub(super) async fn remove(State(service): Shared, Path(id): Path<String>) -> Result<StatusCode> {
    service.delete(&id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Changes what the figures assume, and works them out again.
#[utoipa::path(
    put, path = "/searches/{id}/assumptions",
    request_body = Assumptions,
    responses((status = 200, description = "The search", body = SearchInfo)),
)]
pub(super) async fn assume(
    State(service): Shared,
    Path(id): Path<String>,
    Json(assumptions): Json<Assumptions>,
) -> Result<Json<SearchInfo>> {
    Ok(Json(service.assume(&id, assumptions).await?))
}
