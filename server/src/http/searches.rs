//! Starting, listing and ending searches.

use std::{sync::Arc, time::Duration};

use axum::{
    Json,
    extract::{Path, Query, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use geoloupe_core::{
    Cells, Report, Status,
    api::{Estimate, Placement, SearchInfo, SearchRequest},
};
use jiff::Timestamp;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::{Server, Shared, body::SearchBody, edit::short_text, runs::search_threads};
use crate::{
    engine::CellFolder,
    error::{Error, Result},
    names::new_id,
};

const LONGEST_WAIT: Duration = Duration::from_mins(10);

/// The history, newest first.
#[utoipa::path(
    get, path = "/searches",
    responses((status = 200, description = "The searches", body = Vec<SearchInfo>)),
)]
pub(super) async fn list(State(server): Shared) -> Result<Json<Vec<SearchInfo>>> {
    server.store.searches().map(Json)
}

/// What a search would take.
#[utoipa::path(
    post, path = "/estimates",
    request_body = SearchRequest,
    responses((status = 200, description = "The estimate", body = Estimate)),
)]
pub(super) async fn estimate(
    State(server): Shared,
    SearchBody(mut request): SearchBody,
) -> Result<Json<Estimate>> {
    on_search_threads(async move {
        let (order, _) = server.order(&mut request).await?;
        let job = server.engine.prepare_promptly(order).await?;
        let suits_hybrid = server.engine.suits_hybrid(job.order, &job.search.scope);
        Ok(Json(Estimate { suits_hybrid, ..job.plan.estimate }))
    })
    .await
}

/// Fitting a detailed area takes a while, which must not hold up other requests.
async fn on_search_threads<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    search_threads().spawn(work).await.map_err(Error::failed_to("prepare the search"))?
}

/// The body that runs a search again.
#[utoipa::path(
    get, path = "/searches/{id}/request",
    responses((status = 200, description = "The body", body = SearchRequest)),
)]
pub(super) async fn request(
    State(server): Shared,
    Path(id): Path<String>,
) -> Result<Json<SearchRequest>> {
    server.store.request(&id).map(Json)
}

/// Starts a search.
#[utoipa::path(
    post, path = "/searches",
    request_body = SearchRequest,
    responses((status = 201, description = "The search", body = SearchInfo)),
)]
pub(super) async fn create(
    State(server): Shared,
    SearchBody(request): SearchBody,
) -> Result<Response> {
    on_search_threads(begin(server, request)).await
}

async fn begin(server: Arc<Server>, mut request: SearchRequest) -> Result<Response> {
    let place = server.runs.admit()?;
    let (order, capture_file) = server.order(&mut request).await?;
    let job = server.engine.prepare_promptly(order).await?;
    job.check_budget()?;
    let search = &job.search;
    let cells =
        job.plan.has_cells().then(|| Cells { total: job.plan.estimate.cells, ..Cells::default() });
    if let (Some(capture), Some(file)) = (request.capture.take(), capture_file) {
        let (source, placement) =
            (search.scope.source.clone(), capture.corners.map(Placement::Corners));
        request.source = Some(server.library.uploads.keep_capture(&file, source, placement).await?);
    }
    let report =
        Report { cells, compared_with: job.references.description(), ..search.opening_report() };
    let info = SearchInfo {
        id: new_id(),
        title: report.title().to_owned(),
        created: Timestamp::now().strftime("%FT%TZ").to_string(),
        source: request.source.clone().unwrap_or_default(),
        bbox: search.scope.source.grid().bbox_of(search.scope.window),
        revision: 0,
        report,
    };
    let position = server.image_position(&info.source, search.scope.source.as_ref());
    server.store.add_search(&info, &request, &job.settings(), position.as_deref())?;
    server.start(info.id.clone(), job, Some(place));
    Ok((
        StatusCode::CREATED,
        [(header::LOCATION, format!("/api/searches/{}", info.id))],
        Json(info),
    )
        .into_response())
}

#[derive(Deserialize, IntoParams)]
pub(super) struct Patience {
    /// Wait this many seconds for it to end, up to 600.
    wait: Option<f64>,
}

/// How a search stands.
#[utoipa::path(
    get, path = "/searches/{id}",
    params(Patience),
    responses((status = 200, description = "The search", body = SearchInfo)),
)]
pub(super) async fn show(
    State(server): Shared,
    Path(id): Path<String>,
    Query(patience): Query<Patience>,
) -> Result<Json<SearchInfo>> {
    let wait = Duration::try_from_secs_f64(patience.wait.unwrap_or(0.0))
        .map_err(|_| Error::refused("`wait` must be a number of seconds"))?;
    let ended = async {
        let mut bell = server.bell(&id);
        while server.store.search(&id)?.report.status == Status::Running {
            bell.wait(&server).await?;
        }
        Ok::<_, Error>(())
    };
    tokio::time::timeout(wait.min(LONGEST_WAIT), ended).await.unwrap_or(Ok(()))?;
    server.store.search(&id).map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Renaming {
    title: String,
}

/// Renames a search.
#[utoipa::path(
    patch, path = "/searches/{id}",
    request_body = Renaming,
    responses((status = 200, description = "The search", body = SearchInfo)),
)]
pub(super) async fn rename(
    State(server): Shared,
    Path(id): Path<String>,
    Json(renaming): Json<Renaming>,
) -> Result<Json<SearchInfo>> {
    server.store.rename(&id, &short_text("title", &renaming.title)?).map(Json)
}

/// Stops a search. What was found stays.
#[utoipa::path(
    post, path = "/searches/{id}/cancel",
    responses((status = 200, description = "The search", body = SearchInfo)),
)]
pub(super) async fn cancel(
    State(server): Shared,
    Path(id): Path<String>,
) -> Result<Json<SearchInfo>> {
    server.runs.stop(&id).await;
    match server.store.search(&id)? {
        info if info.report.status == Status::Running => Err(Error::Conflict(
            "another server on this data folder runs that search. Cancel it there".to_owned(),
        )),
        info => Ok(Json(info)),
    }
}

#[derive(Deserialize, IntoParams)]
pub(super) struct NewBudget {
    /// Raises the budget of model requests, which counts those made so far.
    max_calls: Option<u32>,
}

/// Searches the cells that failed or were not reached.
#[utoipa::path(
    post, path = "/searches/{id}/resume",
    params(NewBudget),
    responses((status = 200, description = "The search", body = SearchInfo)),
)]
pub(super) async fn resume(
    State(server): Shared,
    Path(id): Path<String>,
    Query(budget): Query<NewBudget>,
) -> Result<Json<SearchInfo>> {
    server.resume(&id, budget.max_calls).await?;
    server.store.search(&id).map(Json)
}

/// Deletes a search.
#[utoipa::path(
    delete, path = "/searches/{id}",
    responses((status = 204, description = "It is gone")),
)]
pub(super) async fn remove(State(server): Shared, Path(id): Path<String>) -> Result<StatusCode> {
    server.runs.stop(&id).await;
    let source = server.store.search(&id)?.source;
    server.store.delete_search(&id)?;
    CellFolder::remove(&server.engine.options.data_dir(), &id);
    server.studies.jobs().pop(&id);
    server.library.uploads.release(&source)?;
    Ok(StatusCode::NO_CONTENT)
}
