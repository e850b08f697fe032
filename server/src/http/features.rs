//! Reviewing and editing features.

use axum::{
    Json,
    extract::{Path, Query, State},
    http::{StatusCode, header},
    response::IntoResponse,
};
use geoloupe_core::{
    Feature,
    api::{Acceptance, Accepted, Click, Edit, Marks, Outlined},
    pointing::Resolution,
};
use serde::Deserialize;

use super::{Shared, problem::Result};

/// The features as they now stand, rejected ones too, each with its point and its outline.
#[utoipa::path(
    get, path = "/searches/{id}/features",
    responses((status = 200, description = "The features", body = Vec<Feature>)),
)]
pub(super) async fn list(
    State(service): Shared,
    Path(id): Path<String>,
) -> Result<impl IntoResponse> {
    Ok(([(header::CONTENT_TYPE, "application/json")], service.features_json(id).await?))
}

/// One feature.
#[utoipa::path(
    get, path = "/searches/{id}/features/{feature}",
    responses((status = 200, description = "The feature", body = Feature)),
)]
pub(super) async fn show(
    State(service): Shared,
    Path((id, feature)): Path<(String, String)>,
) -> Result<Json<Feature>> {
    Ok(Json(service.feature(&id, &feature)?))
}

/// Reviews or changes a feature.
#[utoipa::path(
    patch, path = "/searches/{id}/features/{feature}",
    request_body = Edit,
    responses((status = 200, description = "The feature", body = Feature)),
)]
pub(super) async fn edit(
    State(service): Shared,
    Path((id, feature)): Path<(String, String)>,
    Json(edit): Json<Edit>,
) -> Result<Json<Feature>> {
    Ok(Json(service.edit_one(id, feature, edit).await?))
}

/// Takes `[[id, edit], …]`, and makes all of the changes or none.
#[utoipa::path(
    patch, path = "/searches/{id}/features",
    request_body = Vec<Vec<serde_json::Value>>,
    responses((status = 200, description = "The features", body = Vec<Feature>)),
)]
pub(super) async fn edit_many(
    State(service): Shared,
    Path(id): Path<String>,
    Json(edits): Json<Vec<(String, Edit)>>,
) -> Result<Json<Vec<Feature>>> {
    Ok(Json(service.edit(id, edits).await?))
}

/// Accepts many features quickly. If one of them has been rejected, none is changed.
#[utoipa::path(
    post, path = "/searches/{id}/accept",
    request_body = Acceptance,
    responses((status = 200, description = "They are accepted", body = Accepted)),
)]
pub(super) async fn accept(
    State(service): Shared,
    Path(id): Path<String>,
    Json(acceptance): Json<Acceptance>,
) -> Result<Json<Accepted>> {
    Ok(Json(service.accept(id, acceptance).await?))
}

#[derive(Deserialize, utoipa::IntoParams)]
pub(super) struct Addition {
    /// Letters and digits that make its id, `user-KEY`. Sending it again then adds no second point.
    key: Option<String>,
}

/// Adds a feature, from `position`, `category` and perhaps an `outline`.
#[utoipa::path(
    post, path = "/searches/{id}/features",
    params(Addition),
    request_body = Edit,
    responses((status = 201, description = "The feature", body = Feature)),
)]
pub(super) async fn add(
    State(service): Shared,
    Path(id): Path<String>,
    Query(Addition { key }): Query<Addition>,
    Json(edit): Json<Edit>,
) -> Result<(StatusCode, Json<Feature>)> {
    Ok((StatusCode::CREATED, Json(service.add_feature(&id, key.as_deref(), &edit).await?)))
}

/// Deletes a feature that a person added.
#[utoipa::path(
    delete, path = "/searches/{id}/features/{feature}",
    responses((status = 204, description = "It is gone")),
)]
pub(super) async fn remove(
    State(service): Shared,
    Path((id, feature)): Path<(String, String)>,
) -> Result<StatusCode> {
    service.remove_feature(&id, &feature).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Which feature a rough click and a few words mean.
#[utoipa::path(
    post, path = "/searches/{id}/resolve",
    request_body = Click,
    responses((status = 200, description = "The answer", body = Resolution)),
)]
pub(super) async fn resolve(
    State(service): Shared,
    Path(id): Path<String>,
    Json(click): Json<Click>,
) -> Result<Json<Resolution>> {
    Ok(Json(service.resolve(id, click).await?))
}

#[derive(Deserialize, utoipa::IntoParams)]
pub(super) struct Outlining {
    /// What the object is, which decides whether it is drawn round or square.
    #[serde(default)]
    category: String,
}

/// Outlines the one object that some positions or a box mark. Nothing is stored.
#[utoipa::path(
    post, path = "/searches/{id}/outline",
    params(Outlining),
    request_body = Marks,
    responses((status = 200, description = "The outline", body = Outlined)),
)]
pub(super) async fn outline(
    State(service): Shared,
    Path(id): Path<String>,
    Query(Outlining { category }): Query<Outlining>,
    Json(marks): Json<Marks>,
) -> Result<Json<Outlined>> {
    Ok(Json(service.outline(&id, marks, &category).await?))
}

/// A feature's outline with straight walls and right angles. Nothing is stored.
#[utoipa::path(
    get, path = "/searches/{id}/features/{feature}/squared",
    responses((status = 200, description = "The outline", body = Outlined)),
)]
pub(super) async fn square(
    State(service): Shared,
    Path((id, feature)): Path<(String, String)>,
) -> Result<Json<Outlined>> {
    Ok(Json(service.squared(&id, &feature).await?))
}
