//! The page, rendered by Leptos, and the files embedded for it.

use std::{
    hash::{BuildHasher, RandomState},
    io::Write,
    sync::{Arc, LazyLock, OnceLock},
};

use axum::{
    Router,
    http::{HeaderMap, HeaderValue, StatusCode, Uri, header},
    response::{IntoResponse, Response},
    routing::get,
};
use flate2::{Compression, write::GzEncoder};
use geoloupe_engine::{Error, blocking_in_place};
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
    let Some(index) = ASSETS.iter().position(|(route, _)| *route == uri.path()) else {
        return HttpError::from(Error::NotFound(format!(
            "there is nothing at {}. docs/api.md lists the routes",
            uri.path()
        )))
        .into_response();
    };
    if headers.get(header::IF_NONE_MATCH).is_some_and(|tag| *tag == *VERSION) {
        return StatusCode::NOT_MODIFIED.into_response();
    }
    let (route, plain) = ASSETS[index];
    let kind = match route.rsplit('.').next() {
        Some("js" | "mjs") => "text/javascript",
        Some("css") => "text/css",
        Some("wasm") => "application/wasm",
        Some("svg") => "image/svg+xml",
        _ => "text/plain; charset=utf-8",
    };
    let accepted = headers.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
    let takes_gzip = accepted.is_some_and(|list| list.split(',').any(|name| name.trim() == "gzip"));
    let packed = takes_gzip.then(|| blocking_in_place(|| gzipped(index))).flatten();
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::ETAG, &VERSION),
        (header::CACHE_CONTROL, "no-cache"),
        (header::VARY, "accept-encoding"),
    ];
    (headers, packed.map(|_| [(header::CONTENT_ENCODING, "gzip")]), packed.unwrap_or(plain))
        .into_response()
}

/// Each file is compressed once, when it is first asked for.
fn gzipped(index: usize) -> Option<&'static [u8]> {
    static PACKED: LazyLock<Vec<OnceLock<Option<Vec<u8>>>>> =
        LazyLock::new(|| ASSETS.iter().map(|_| OnceLock::new()).collect());
    let pack = || {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(ASSETS[index].1).and_then(|()| encoder.finish()).ok()
    };
    PACKED[index].get_or_init(pack).as_deref()
}
