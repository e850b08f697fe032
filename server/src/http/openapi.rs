//! The API's routes, and the OpenAPI document that is generated from them.

use std::sync::Arc;

use axum::{Json, Router, extract::DefaultBodyLimit, routing::get};
use geoloupe_core::{Change, GeometryKind, Review, api::Problem, known::Known};
use geoloupe_geodata::export::Format;
use geoloupe_service::Service;
use serde_json::{Value, json};
use utoipa::OpenApi;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    checks, events, examples, export, features, images, models, readers, searches, settings,
    sources, upload,
};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "geoloupe",
        description = "Finds things in satellite and aerial imagery.",
        license(name = "MIT")
    ),
    components(schemas(Problem, Format, GeometryKind, Known, Review, Change))
)]
struct Document;

/// Whether the server is up. It needs no token.
#[utoipa::path(get, path = "/health", responses((status = 200, description = "`{status, version}`", body = Object)))]
async fn health() -> Json<Value> {
    Json(json!({ "status": "ok", "version": env!("CARGO_PKG_VERSION") }))
}

pub(super) fn routes() -> Router<Arc<Service>> {
    let uploads =
        OpenApiRouter::new().routes(routes!(upload::receive)).layer(DefaultBodyLimit::disable());
    let api = OpenApiRouter::new()
        .routes(routes!(health))
        .routes(routes!(settings::setup))
        .routes(routes!(settings::save, settings::forget))
        .routes(routes!(settings::test))
        .routes(routes!(settings::names))
        .routes(routes!(settings::places))
        .routes(routes!(models::list))
        .routes(routes!(models::download))
        .routes(routes!(readers::read_area))
        .routes(routes!(readers::read_register))
        .routes(routes!(readers::read_zones))
        .routes(routes!(sources::list))
        .routes(routes!(readers::columns))
        .routes(routes!(sources::offers))
        .routes(routes!(sources::link))
        .routes(routes!(sources::choose))
        .merge(uploads)
        .routes(routes!(sources::show, sources::place, sources::remove))
        .routes(routes!(images::tile))
        .routes(routes!(examples::list))
        .routes(routes!(examples::save, examples::remove))
        .routes(routes!(searches::estimate))
        .routes(routes!(searches::list, searches::create))
        .routes(routes!(searches::show, searches::rename, searches::remove))
        .routes(routes!(searches::cancel))
        .routes(routes!(searches::resume))
        .routes(routes!(searches::request))
        .routes(routes!(examples::rerank))
        .routes(routes!(searches::assume))
        .routes(routes!(events::stream))
        .routes(routes!(events::changes))
        .routes(routes!(export::download))
        .routes(routes!(export::report))
        .routes(routes!(images::crop))
        .routes(routes!(images::earlier_tile))
        .routes(routes!(checks::sample))
        .routes(routes!(checks::keep))
        .routes(routes!(features::accept))
        .routes(routes!(features::square))
        .routes(routes!(features::resolve))
        .routes(routes!(features::outline))
        .routes(routes!(features::list, features::add, features::edit_many))
        .routes(routes!(features::show, features::edit, features::remove))
        .routes(routes!(images::thumbnail));
    let (router, document) =
        OpenApiRouter::with_openapi(Document::openapi()).nest("/api", api).split_for_parts();
    let document = Json(completed(json!(document)));
    router.route("/api/openapi.json", get(async move || document))
}

/// Adds what every operation shares: its errors, the token, and an id that no other has.
fn completed(mut document: Value) -> Value {
    let schema = json!({ "$ref": "#/components/schemas/Problem" });
    let problem = json!({
        "description": "Why it did not succeed, and the remedy",
        "content": { "application/problem+json": { "schema": schema } },
    });
    for (path, methods) in document["paths"].as_object_mut().into_iter().flatten() {
        let noun = path.rsplit('/').find(|part| !part.starts_with('{')).unwrap_or_default();
        for operation in
            methods.as_object_mut().into_iter().flat_map(|by_method| by_method.values_mut())
        {
            let verb = operation["operationId"].as_str().unwrap_or_default();
            operation["operationId"] =
                if verb == noun { verb.into() } else { format!("{verb}_{noun}").into() };
            operation["responses"]["default"] = problem.clone();
        }
    }
    document["components"]["securitySchemes"] =
        json!({ "token": { "type": "http", "scheme": "bearer" } });
    document["security"] = json!([{}, { "token": [] }]);
    document
}
