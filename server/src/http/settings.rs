//! What the page needs to know and may change: the model, and place names.

use axum::{
    Json,
    extract::{Query, State},
};
use geoloupe_core::api::{Diagnosis, ModelSettings, Place, Setup};
use serde::Deserialize;

use super::{Shared, problem::Result};

/// The model in use, and what is switched on.
#[utoipa::path(
    get, path = "/setup",
    responses((status = 200, description = "The setup", body = Setup)),
)]
pub(super) async fn setup(State(service): Shared) -> Json<Setup> {
    Json(service.setup().await)
}

/// Saves a vision model, and puts it to use.
#[utoipa::path(
    put, path = "/model",
    request_body = ModelSettings,
    responses((status = 200, description = "The setup", body = Setup)),
)]
pub(super) async fn save(
    shared: Shared,
    Json(settings): Json<ModelSettings>,
) -> Result<Json<Setup>> {
    shared.engine.model.save(settings)?;
    Ok(setup(shared).await)
}

/// Forgets the saved model.
#[utoipa::path(
    delete, path = "/model",
    responses((status = 200, description = "The setup", body = Setup)),
)]
pub(super) async fn forget(shared: Shared) -> Result<Json<Setup>> {
    shared.engine.model.forget()?;
    Ok(setup(shared).await)
}

/// Tries a model on a drawn image.
#[utoipa::path(
    post, path = "/model/test",
    request_body = ModelSettings,
    responses((status = 200, description = "What came of it", body = Diagnosis)),
)]
pub(super) async fn test(
    State(service): Shared,
    Json(settings): Json<ModelSettings>,
) -> Result<Json<Diagnosis>> {
    Ok(Json(service.try_model(settings).await?))
}

/// Lists the models that a server offers. The settings need name none.
#[utoipa::path(
    post, path = "/model/names",
    request_body = ModelSettings,
    responses((status = 200, description = "In alphabetical order", body = Vec<String>)),
)]
pub(super) async fn names(
    State(service): Shared,
    Json(settings): Json<ModelSettings>,
) -> Result<Json<Vec<String>>> {
    Ok(Json(service.offered_models(settings).await?))
}

#[derive(Deserialize, utoipa::IntoParams)]
pub(super) struct PlaceQuery {
    q: String,
}

/// Finds a place by name.
#[utoipa::path(
    get, path = "/places",
    params(PlaceQuery),
    responses((status = 200, description = "Likeliest first", body = Vec<Place>)),
)]
pub(super) async fn places(
    State(service): Shared,
    Query(query): Query<PlaceQuery>,
) -> Result<Json<Vec<Place>>> {
    Ok(Json(service.find_places(&query.q).await?))
}
