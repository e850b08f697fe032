//! Who may ask: this machine's own page and programs, or whoever has the token.

use std::{collections::HashMap, sync::Arc};

use axum::{
    Form,
    extract::{FromRequest, Request, State},
    http::{HeaderMap, Method, StatusCode, header},
    middleware::Next,
    response::{Html, IntoResponse, Redirect, Response},
};
use sha2::{Digest, Sha256};
use url::Url;

use super::problem::problem;

const COOKIE: &str = "geoloupe";
const SIGN_IN: &str = include_str!("sign_in.html");

pub struct Guard {
    /// The token's hash. Comparing hashes gives nothing away by timing, and it is the cookie's value.
    digest: Option<String>,
}

fn digest(token: &str) -> String {
    format!("{:x}", Sha256::digest(token))
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

impl Guard {
    pub fn new(token: Option<String>) -> Self {
        Self { digest: token.map(|token| digest(&token)) }
    }

    /// Why a request looks like the work of another web page.
    fn objection(&self, request: &Request) -> Option<&'static str> {
        let headers = request.headers();
        let host = text(headers, "host").unwrap_or_default();
        // Another name for this address is DNS rebinding. With a token, any name will do.
        let is_local = Url::parse(&format!("http://{host}"))
            .is_ok_and(|url| geoloupe_net::is_loopback(&url) && url.username().is_empty());
        let is_foreign = text(headers, "origin").is_some_and(|origin| {
            origin.split_once("://").is_none_or(|(_, origin_host)| origin_host != host)
        });
        let is_embedded =
            matches!(text(headers, "sec-fetch-site"), Some("cross-site" | "same-site"))
                && request.uri().path().starts_with("/api");
        if self.digest.is_none() && !is_local {
            Some(
                "the Host header does not name this machine. Use localhost, or start the server with --token",
            )
        } else {
            (is_foreign || is_embedded)
                .then_some("requests from other web pages are refused. Use geoloupe's own page")
        }
    }

    fn knows(&self, headers: &HeaderMap) -> bool {
        let Some(expected) = &self.digest else { return true };
        let bearer = text(headers, "authorization")
            .and_then(|value| value.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let mut cookies = text(headers, "cookie")
            .unwrap_or_default()
            .split(';')
            .filter_map(|cookie| cookie.trim().split_once('='));
        bearer.is_some_and(|(_, token)| digest(token) == *expected)
            || cookies.any(|(name, value)| name == COOKIE && digest(value) == digest(expected))
    }

    async fn sign_in(&self, request: Request) -> Response {
        let form = Form::<HashMap<String, String>>::from_request(request, &()).await;
        match form
            .ok()
            .and_then(|form| form.get("token").map(|token| digest(token)))
            .filter(|given| Some(given) == self.digest.as_ref())
        {
            Some(given) => (
                [(
                    header::SET_COOKIE,
                    format!("{COOKIE}={given}; Path=/; HttpOnly; SameSite=Strict"),
                )],
                Redirect::to("/"),
            )
                .into_response(),
            None => {
                (StatusCode::UNAUTHORIZED, Html(SIGN_IN.replace(" hidden", ""))).into_response()
            }
        }
    }
}

pub(super) async fn admit(
    State(guard): State<Arc<Guard>>,
    request: Request,
    next: Next,
) -> Response {
    if let Some(objection) = guard.objection(&request) {
        return problem(StatusCode::FORBIDDEN, objection.to_owned());
    }
    match request.uri().path() {
        "/sign-in" if request.method() == Method::POST => guard.sign_in(request).await,
        path if path == "/api/health"
            || path.starts_with("/style/")
            || guard.knows(request.headers()) =>
        {
            next.run(request).await
        }
        "/" => (StatusCode::UNAUTHORIZED, Html(SIGN_IN)).into_response(),
        _ => {
            let refusal = problem(
                StatusCode::UNAUTHORIZED,
                "this server needs its token. Send `Authorization: Bearer TOKEN`".to_owned(),
            );
            ([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response()
        }
    }
}
