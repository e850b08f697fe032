//! The one place where errors become HTTP statuses.

use axum::{
    Json,
    body::to_bytes,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use geoloupe_core::api::Problem;
use geoloupe_engine::Error;
use geoloupe_search::Refusal;

use super::MAX_BODY_BYTES;

const PROBLEM: &str = "application/problem+json";

pub(super) fn problem(status: StatusCode, detail: String) -> Response {
    answer(status, Problem { detail, ..Problem::default() })
}

fn answer(status: StatusCode, body: Problem) -> Response {
    let title = status.canonical_reason().unwrap_or_default().to_owned();
    let body = Problem { title, status: status.as_u16(), ..body };
    (status, [(header::CONTENT_TYPE, PROBLEM)], Json(body)).into_response()
}

/// The engine's error, as the answer to a request.
pub(super) struct HttpError(Error);

pub(super) type Result<T> = std::result::Result<T, HttpError>;

impl From<Error> for HttpError {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        let detail = self.0.to_string();
        let status = match self.0 {
            Error::Refused(Refusal { cause, suggestion, remedies }) => {
                let cause = (!remedies.is_empty()).then(|| cause.into());
                let body = Problem { detail, suggestion, remedies, cause, ..Problem::default() };
                return answer(StatusCode::UNPROCESSABLE_ENTITY, body);
            }
            Error::NotFound(_) => StatusCode::NOT_FOUND,
            Error::Conflict(_) => StatusCode::CONFLICT,
            Error::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Error::Busy(_) => StatusCode::TOO_MANY_REQUESTS,
            Error::Upstream(_) => StatusCode::BAD_GATEWAY,
            Error::Failed(_) => {
                tracing::error!(cause = detail, "a request failed");
                StatusCode::INTERNAL_SERVER_ERROR
            }
        };
        problem(status, detail)
    }
}

/// Turns axum's own plain-text rejections into problems too.
pub(super) async fn explain(response: Response) -> Response {
    let status = response.status();
    let kind = response.headers().get(header::CONTENT_TYPE);
    let is_plain = kind.is_none_or(|kind| kind.as_bytes().starts_with(b"text/plain"));
    let mut response = if status.is_client_error() && is_plain {
        let allowed = response.headers().get(header::ALLOW).cloned();
        let text = to_bytes(response.into_body(), 1 << 16).await.unwrap_or_default();
        let detail = match status {
            StatusCode::PAYLOAD_TOO_LARGE => format!(
                "the body is past the limit of {} MB. Upload large images to /api/sources",
                MAX_BODY_BYTES >> 20
            ),
            StatusCode::METHOD_NOT_ALLOWED => {
                "this route does not take that method; see its Allow header".to_owned()
            }
            _ => String::from_utf8_lossy(&text).chars().take(600).collect(),
        };
        let mut response = problem(status, detail);
        response.headers_mut().extend(allowed.map(|allowed| (header::ALLOW, allowed)));
        response
    } else {
        response
    };
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert("cross-origin-resource-policy", HeaderValue::from_static("same-origin"));
    response
}
