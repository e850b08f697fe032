//! What the page needs to know and may change: the model, and place names.

use axum::{
    Json,
    extract::{Query, State},
};
use geoloupe_context::LookupError;
use geoloupe_core::api::{Diagnosis, ModelSettings, Place, Setup};
use geoloupe_vision::Grounding;
use serde::Deserialize;

use super::{Shared, edit::short_text};
use crate::error::{Error, Result};

/// The model in use, and what is switched on.
#[utoipa::path(
    get, path = "/setup",
    responses((status = 200, description = "The setup", body = Setup)),
)]
pub(super) async fn setup(State(server): Shared) -> Json<Setup> {
    let (engine, model) = (&server.engine, server.engine.model.get());
    Json(Setup {
        model: model.as_ref().map(|model| model.connection().model.clone()),
        model_host: model.as_ref().map(|model| model.connection().host()),
        analyst: engine.options.analyst,
        categories: engine.weights.categories(),
        scene_summary: model.is_some() && !engine.options.no_scene_summary,
        marks: engine.options.grounding == Grounding::Marks,
        offline: engine.options.offline,
        places_host: engine
            .lookups
            .places_url
            .as_ref()
            .and_then(|url| url.host_str().map(str::to_owned)),
        base_url: engine.model.base_url(),
        osm_from: engine.lookups.osm_from(),
        osm: engine.options.asks_osm(),
        examples_need_download: engine.backbone.download_bytes() > 0,
        home: server.library.home().await.to_owned(),
    })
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
    State(server): Shared,
    Json(settings): Json<ModelSettings>,
) -> Result<Json<Diagnosis>> {
    Ok(Json(geoloupe_vision::examine(&server.engine.model.trial(settings)?).await))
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
    State(server): Shared,
    Query(query): Query<PlaceQuery>,
) -> Result<Json<Vec<Place>>> {
    server.engine.lookups.find_places(&short_text("q", &query.q)?).await.map(Json).map_err(
        |error| match error {
            LookupError::Off => Error::refused(
                "place search is off on this server. Paste coordinates or a maps link instead",
            ),
            error => Error::Upstream(format!(
                "place search failed: {error}. Paste coordinates or a maps link instead"
            )),
        },
    )
}
