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
        home: server.library.home().await.to_owned(),
    })
}

pub(super) async fn save(
    shared: Shared,
    Json(settings): Json<ModelSettings>,
) -> Result<Json<Setup>> {
    shared.engine.model.save(settings)?;
    Ok(setup(shared).await)
}

pub(super) async fn forget(shared: Shared) -> Result<Json<Setup>> {
    shared.engine.model.forget()?;
    Ok(setup(shared).await)
}

pub(super) async fn test(
    State(server): Shared,
    Json(settings): Json<ModelSettings>,
) -> Result<Json<Diagnosis>> {
    Ok(Json(geoloupe_vision::examine(&server.engine.model.trial(settings)?).await))
}

#[derive(Deserialize)]
pub(super) struct PlaceQuery {
    q: String,
}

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
