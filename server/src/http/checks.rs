//! Checking a random sample of a result.

use axum::{
    Json,
    extract::{Path, State},
};
use geoloupe_core::{
    api::SearchInfo,
    sample::{Check, Sample},
};

use super::{Shared, problem::Result};

/// Draws finds and patches of ground at random.
#[utoipa::path(
    post, path = "/searches/{id}/sample",
    responses((status = 200, description = "The sample", body = Sample)),
)]
pub(super) async fn sample(State(service): Shared, Path(id): Path<String>) -> Result<Json<Sample>> {
    Ok(Json(service.sample(&id).await?))
}

/// Keeps what a person made of a sample, for the report.
#[utoipa::path(
    put, path = "/searches/{id}/check",
    request_body = Check,
    responses((status = 200, description = "The search", body = SearchInfo)),
)]
pub(super) async fn keep(
    State(service): Shared,
    Path(id): Path<String>,
    Json(check): Json<Check>,
) -> Result<Json<SearchInfo>> {
    Ok(Json(service.keep_check(&id, check)?))
}
