//! Searches by example: re-ranking by the user's verdicts, and saving the examples.

use axum::{
    Json,
    extract::{Path, State},
    http::StatusCode,
};
use geoloupe_core::api::{Reranking, SavedExamples, SearchInfo};
use serde::Deserialize;
use utoipa::ToSchema;

use super::{Shared, problem::Result};

/// Moves the threshold of a local analyst. A search by example or by words also learns from its reviews.
#[utoipa::path(
    post, path = "/searches/{id}/rerank",
    request_body = Reranking,
    responses((status = 200, description = "The search", body = SearchInfo)),
)]
pub(super) async fn rerank(
    State(service): Shared,
    Path(id): Path<String>,
    Json(reranking): Json<Reranking>,
) -> Result<Json<SearchInfo>> {
    Ok(Json(service.rerank(&id, reranking.threshold).await?))
}

/// The saved examples. A search for one's name finds its like.
#[utoipa::path(
    get, path = "/examples",
    responses((status = 200, description = "By name", body = Vec<SavedExamples>)),
)]
pub(super) async fn list(State(service): Shared) -> Result<Json<Vec<SavedExamples>>> {
    Ok(Json(service.saved_examples().await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Saving {
    /// The id of a search by example or by words.
    search: String,
    /// False refuses, with 409, to replace examples of the same name.
    replace: Option<bool>,
}

/// Saves a search's examples, and the verdicts on its finds, under a name.
#[utoipa::path(
    put, path = "/examples/{name}",
    request_body = Saving,
    responses((status = 200, description = "What was saved", body = SavedExamples)),
)]
pub(super) async fn save(
    State(service): Shared,
    Path(name): Path<String>,
    Json(Saving { search, replace }): Json<Saving>,
) -> Result<Json<SavedExamples>> {
    Ok(Json(service.save_examples(&search, &name, replace.unwrap_or(true)).await?))
}

/// Forgets saved examples.
#[utoipa::path(
    delete, path = "/examples/{name}",
    responses((status = 204, description = "They are gone")),
)]
pub(super) async fn remove(State(service): Shared, Path(name): Path<String>) -> Result<StatusCode> {
    service.engine.forget_examples(&name)?;
    Ok(StatusCode::NO_CONTENT)
}
