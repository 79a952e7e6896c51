//! Workloads.

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::{Method, StatusCode};
use axum::response::Response;
use countersign_journal::{FileId, WorkloadId};
use countersign_runtime::{NewWorkload, RunView, WorkloadOutcome, WorkloadView};
use schemars::JsonSchema;
use serde::Deserialize;

use super::extract::{Body, IdempotencyKey, Wait};
use super::paged::Paged;
use super::{Api, Reply};
use crate::caller::{Participant, Requester};
use crate::problem::Problem;

pub(super) fn routes(api: &mut Api) {
    api.route(Method::POST, "/workloads", "Make a workload", create)
        .takes::<NewWorkload>()
        .idempotent()
        .gives::<WorkloadView>();
    api.route(Method::GET, "/workloads", "Those that you made or answer, latest first", list)
        .query::<Filter>()
        .gives_pages::<WorkloadView>();
    api.route(
        Method::GET,
        "/workloads/{id}",
        "A workload, its activity log and its documents",
        show,
    )
    .gives::<WorkloadView>();
    api.route(Method::PUT, "/workloads/{id}", "Edit it for its next attempt", edit)
        .takes::<WorkloadEdit>()
        .gives::<WorkloadView>();
    api.route(Method::DELETE, "/workloads/{id}", "Delete one that has not been processed", delete);
    api.route(Method::POST, "/workloads/{id}/files", "Add uploads for its next attempt", add_files)
        .takes::<Vec<FileId>>()
        .gives::<WorkloadView>();
    api.route(Method::POST, "/workloads/{id}/process", "Process it, or try again", process)
        .query::<Wait>()
        .query::<Trial>()
        .idempotent()
        .gives::<RunView>();
    api.route(Method::POST, "/workloads/{id}/stop", "Stop it", stop).gives::<WorkloadView>();
}

#[derive(Deserialize, JsonSchema)]
struct Trial {
    /// Propose writes, and send none.
    #[serde(default)]
    trial: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Filter {
    /// Only those with this outcome. A page may then be short or empty, and yet not be the last.
    outcome: Option<WorkloadOutcome>,
}

async fn create(
    Requester(work): Requester,
    IdempotencyKey(idempotency_key): IdempotencyKey,
    Body(new): Body<NewWorkload>,
) -> Reply<WorkloadView> {
    Ok(Json(work.create_workload(NewWorkload { idempotency_key, ..new }).await?))
}

async fn list(
    Participant(viewer): Participant,
    Query(Filter { outcome }): Query<Filter>,
    paged: Paged,
) -> Result<Response, Problem> {
    Ok(paged.reply(viewer.workloads(outcome, &paged.paging).await?))
}

async fn show(Participant(viewer): Participant, Path(id): Path<WorkloadId>) -> Reply<WorkloadView> {
    Ok(Json(viewer.workload(id).await?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WorkloadEdit {
    description: String,
    #[serde(default)]
    remove_files: Vec<FileId>,
}

async fn edit(
    Requester(work): Requester,
    Path(id): Path<WorkloadId>,
    Body(edit): Body<WorkloadEdit>,
) -> Reply<WorkloadView> {
    Ok(Json(work.edit_workload(id, &edit.description, &edit.remove_files).await?))
}

async fn delete(
    Requester(work): Requester,
    Path(id): Path<WorkloadId>,
) -> Result<StatusCode, Problem> {
    work.delete_workload(id).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn add_files(
    Requester(work): Requester,
    Path(id): Path<WorkloadId>,
    Body(files): Body<Vec<FileId>>,
) -> Reply<WorkloadView> {
    Ok(Json(work.add_workload_files(id, &files).await?))
}

async fn process(
    Requester(work): Requester,
    Path(id): Path<WorkloadId>,
    (Query(wait), Query(Trial { trial })): (Query<Wait>, Query<Trial>),
    IdempotencyKey(key): IdempotencyKey,
    body: String,
) -> Reply<RunView> {
    if !matches!(body.trim(), "" | "{}") {
        return Err(Problem::bad_request("This takes no body. For a trial, add ?trial=true."));
    }
    wait.reply(work.process(id, trial, key.as_deref()).await?).await
}

async fn stop(Requester(work): Requester, Path(id): Path<WorkloadId>) -> Reply<WorkloadView> {
    Ok(Json(work.stop_workload(id).await?))
}
