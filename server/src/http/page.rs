//! The page, rendered by Leptos, and the files embedded for it.

use std::{
    hash::{BuildHasher, RandomState},
    sync::{Arc, LazyLock},
};

use axum::{
    Router,
    http::{HeaderMap, HeaderValue, StatusCode, Uri, header},
    response::{IntoResponse, Response},
    routing::get,
};
use geoloupe_engine::Error;
use geoloupe_service::Service;
use leptos::{nonce::use_nonce, prelude::*};
use leptos_axum::ResponseOptions;
use url::Url;

use super::problem::HttpError;

static ASSETS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/assets.rs"));

/// Whether the wasm was built into this binary.
pub fn has_page() -> bool {
    ASSETS.iter().any(|(route, _)| *route == "/pkg/app_bg.wasm")
}

pub(super) fn routes(service: &Service) -> Router<Arc<Service>> {
    let direct = service.browser_sources().into_iter();
    let origins: Vec<_> = direct
        .filter_map(|source| Some(Url::parse(&source.tiles).ok()?.origin().ascii_serialization()))
        .collect();
    // This also starts the executor that rendering needs.
    leptos_axum::generate_route_list(|| ());
    let render = leptos_axum::render_app_to_stream(move || {
        set_policy(&origins.join(" "));
        geoloupe_app::shell(has_page())
    });
    Router::new().route("/", get(render)).fallback(asset)
}

fn set_policy(tile_origins: &str) {
    let nonce = use_nonce().map(|nonce| format!("'nonce-{nonce}'")).unwrap_or_default();
    let policy = format!(
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval' {nonce}; style-src 'self'; worker-src 'self'; \
         img-src 'self' data: blob: {tile_origins}; connect-src 'self' {tile_origins}; \
         base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    );
    if let (Some(response), Ok(policy)) =
        (use_context::<ResponseOptions>(), HeaderValue::try_from(policy))
    {
        response.insert_header(header::CONTENT_SECURITY_POLICY, policy);
    }
}

async fn asset(uri: Uri, headers: HeaderMap) -> Response {
    /// Embedded files cannot change while the process runs.
    static VERSION: LazyLock<String> =
        LazyLock::new(|| format!("\"{:x}\"", RandomState::new().hash_one(0)));
    let Some((route, bytes)) = ASSETS.iter().find(|(route, _)| *route == uri.path()) else {
        return HttpError::from(Error::NotFound(format!(
            "there is nothing at {}. docs/api.md lists the routes",
            uri.path()
        )))
        .into_response();
    };
    if headers.get(header::IF_NONE_MATCH).is_some_and(|tag| *tag == *VERSION) {
        return StatusCode::NOT_MODIFIED.into_response();
    }
    let kind = match route.rsplit('.').next() {
        Some("js" | "mjs") => "text/javascript",
        Some("css") => "text/css",
        Some("wasm") => "application/wasm",
        Some("svg") => "image/svg+xml",
        _ => "text/plain; charset=utf-8",
    };
    (
        [
            (header::CONTENT_TYPE, kind),
            (header::ETAG, &VERSION),
            (header::CACHE_CONTROL, "no-cache"),
        ],
        *bytes,
    )
        .into_response()
}
