//! Reviewing and editing features.

use std::sync::Arc;

use axum::{
    Json,
    extract::{Path, Query, State},
    http::{StatusCode, header},
    response::IntoResponse,
};
use geoloupe_core::{
    Feature, LonLat,
    api::{Click, Edit},
    pointing::{Resolution, resolve_among},
};
use geoloupe_imagery::Grid;
use serde::Deserialize;

use super::{Server, Shared, edit};
use crate::error::{Error, Result, blocking};

/// The features as they now stand, rejected ones too, each with its point and its outline.
#[utoipa::path(
    get, path = "/searches/{id}/features",
    responses((status = 200, description = "The features", body = Vec<Feature>)),
)]
pub(super) async fn list(
    State(server): Shared,
    Path(id): Path<String>,
) -> Result<impl IntoResponse> {
    server.store.search(&id)?;
    Ok((
        [(header::CONTENT_TYPE, "application/json")],
        blocking(move || server.store.features_json(&id)).await?,
    ))
}

/// One feature.
#[utoipa::path(
    get, path = "/searches/{id}/features/{feature}",
    responses((status = 200, description = "The feature", body = Feature)),
)]
pub(super) async fn show(
    State(server): Shared,
    Path((id, feature)): Path<(String, String)>,
) -> Result<Json<Feature>> {
    server.store.feature(&id, &feature).map(Json)
}

/// Reviews or changes a feature.
#[utoipa::path(
    patch, path = "/searches/{id}/features/{feature}",
    request_body = Edit,
    responses((status = 200, description = "The feature", body = Feature)),
)]
pub(super) async fn edit(
    State(server): Shared,
    Path((id, feature)): Path<(String, String)>,
    Json(edit): Json<Edit>,
) -> Result<Json<Feature>> {
    let edited = apply(server, id, vec![(feature, edit)]).await?.pop();
    edited.map(Json).ok_or_else(|| Error::Failed("the edit gave no feature".to_owned()))
}

/// Takes `[[id, edit], …]`, and makes all of the changes or none.
#[utoipa::path(
    patch, path = "/searches/{id}/features",
    request_body = Vec<Vec<serde_json::Value>>,
    responses((status = 200, description = "The features", body = Vec<Feature>)),
)]
pub(super) async fn edit_many(
    State(server): Shared,
    Path(id): Path<String>,
    Json(edits): Json<Vec<(String, Edit)>>,
) -> Result<Json<Vec<Feature>>> {
    apply(server, id, edits).await.map(Json)
}

#[derive(Deserialize, utoipa::IntoParams)]
pub(super) struct Addition {
    /// Letters and digits that make its id, `user-KEY`. Sending it again then adds no second point.
    key: Option<String>,
}

/// Adds a point, from `position` and `category`.
#[utoipa::path(
    post, path = "/searches/{id}/features",
    params(Addition),
    request_body = Edit,
    responses((status = 201, description = "The feature", body = Feature)),
)]
pub(super) async fn add(
    State(server): Shared,
    Path(id): Path<String>,
    Query(Addition { key }): Query<Addition>,
    Json(edit): Json<Edit>,
) -> Result<(StatusCode, Json<Feature>)> {
    let is_placed = server.store.search(&id)?.bbox.is_some();
    let feature =
        edit::create(key.as_deref(), &edit, is_placed, image_grid(&server, &id).await.as_ref())?;
    let references = server.references_of(&id, feature.place().as_slice()).await?;
    server.store.revise(&id, &references, |revision| revision.add(&feature))?;
    Ok((StatusCode::CREATED, Json(server.store.feature(&id, &feature.id)?)))
}

/// Deletes a feature that a person added.
#[utoipa::path(
    delete, path = "/searches/{id}/features/{feature}",
    responses((status = 204, description = "It is gone")),
)]
pub(super) async fn remove(
    State(server): Shared,
    Path((id, feature)): Path<(String, String)>,
) -> Result<StatusCode> {
    let references = server.references_of(&id, &[]).await?;
    server.store.revise(&id, &references, |revision| revision.remove(&feature))?;
    Ok(StatusCode::NO_CONTENT)
}

/// Which feature a rough click and a few words mean.
#[utoipa::path(
    post, path = "/searches/{id}/resolve",
    request_body = Click,
    responses((status = 200, description = "The answer", body = Resolution)),
)]
pub(super) async fn resolve(
    State(server): Shared,
    Path(id): Path<String>,
    Json(click): Json<Click>,
) -> Result<Json<Resolution>> {
    if !(0.0..=1000.0).contains(&click.radius_m)
        || click.at.lat.abs() > 90.0
        || click.hint.len() > 1000
    {
        return Err(Error::refused(
            "give `at` as [longitude, latitude], a `radius_m` from 0 to 1000, and a short `hint`",
        ));
    }
    server.store.search(&id)?;
    blocking(move || Ok(Json(resolve_among(&click, &server.store.features(&id)?)))).await
}

async fn apply(
    server: Arc<Server>,
    id: String,
    edits: Vec<(String, Edit)>,
) -> Result<Vec<Feature>> {
    let places: Vec<_> =
        edits.iter().filter_map(|(_, edit)| edit.position.map(LonLat::from)).collect();
    let grid = if places.is_empty() { None } else { image_grid(&server, &id).await };
    let references = server.references_of(&id, &places).await?;
    blocking(move || {
        server.store.revise(&id, &references, |revision| {
            edits.iter().try_for_each(|(feature, edit)| {
                revision.edit(feature, |feature| edit::apply(feature, edit, grid.as_ref()))
            })
        })?;
        // Read again, since their matches are worked out after the edits.
        edits.iter().map(|(feature, _)| server.store.feature(&id, feature)).collect()
    })
    .await
}

async fn image_grid(server: &Server, id: &str) -> Option<Grid> {
    let source = server.source_of(id).await.ok()?;
    source.about().is_one_image.then(|| source.grid().clone())
}
