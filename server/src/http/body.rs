//! The body of a search. A large register in it is kept as a file, and never parsed whole.

use std::{collections::BTreeMap, sync::Arc};

use axum::{
    Json,
    extract::{FromRequest, Request},
    response::{IntoResponse, Response},
};
use geoloupe_core::api::{SearchRequest, TableChoices};
use geoloupe_engine::{Result, blocking_in_place};
use geoloupe_service::Service;
use serde_json::value::RawValue;

use super::problem::HttpError;

/// A `known` up to this size stays in its request.
const MAX_INLINE_BYTES: usize = 1 << 20;

pub(super) struct SearchBody(pub(super) SearchRequest);

impl FromRequest<Arc<Service>> for SearchBody {
    type Rejection = Response;

    async fn from_request(
        request: Request,
        service: &Arc<Service>,
    ) -> std::result::Result<Self, Response> {
        let Json(body) = Json::<Box<RawValue>>::from_request(request, service)
            .await
            .map_err(IntoResponse::into_response)?;
        let smaller = without_large_register(service, &body)
            .await
            .map_err(|error| HttpError::from(error).into_response())?;
        let text = smaller.as_deref().unwrap_or(body.get());
        let parsed = blocking_in_place(|| Json::from_bytes(text.as_bytes()));
        parsed.map(|Json(request)| Self(request)).map_err(IntoResponse::into_response)
    }
}

/// The body with `register` in place of `known`, if that is large.
async fn without_large_register(service: &Service, body: &RawValue) -> Result<Option<String>> {
    if body.get().len() <= MAX_INLINE_BYTES {
        return Ok(None);
    }
    let members = blocking_in_place(|| serde_json::from_str(body.get()));
    let mut members: BTreeMap<String, &RawValue> = members.unwrap_or_default();
    let known = members.remove("known").map(RawValue::get);
    let Some(known) =
        known.filter(|known| known.len() > MAX_INLINE_BYTES && !members.contains_key("register"))
    else {
        return Ok(None);
    };
    let file = serde_json::from_str(known).unwrap_or_else(|_| known.to_owned());
    let kept = service.keep_register(None, file.into(), TableChoices::default()).await?;
    let id = serde_json::value::to_raw_value(&kept.id)?;
    members.insert("register".to_owned(), &id);
    Ok(Some(serde_json::to_string(&members)?))
}
