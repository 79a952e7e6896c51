//! Workloads.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::Method;
use countersign_journal::{FileId, WorkloadId};
use countersign_runtime::{NewWorkload, RunView, Runtime, WorkloadView};
use schemars::JsonSchema;
use serde::Deserialize;

use super::extract::{Body, IdempotencyKey, Wait};
use super::{Api, Reply};
use crate::caller::{Participant, Requester};
use crate::problem::Problem;

pub(super) fn routes(api: &mut Api) {
    api.route(Method::POST, "/workloads", "Make a workload", create)
        .takes::<NewWorkload>()
        .idempotent()
        .gives::<WorkloadView>();
    api.route(Method::GET, "/workloads", "Those that you made or answer, latest first", list)
        .gives::<Vec<WorkloadView>>();
    api.route(
        Method::GET,
        "/workloads/{id}",
        "A workload, its activity log and its documents",
        show,
    )
    .gives::<WorkloadView>();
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

async fn create(
    Requester(user): Requester,
    State(runtime): State<Runtime>,
    IdempotencyKey(idempotency_key): IdempotencyKey,
    Body(new): Body<NewWorkload>,
) -> Reply<WorkloadView> {
    Ok(Json(runtime.create_workload(&user, NewWorkload { idempotency_key, ..new }).await?))
}

async fn list(
    Participant(user): Participant,
    State(runtime): State<Runtime>,
) -> Reply<Vec<WorkloadView>> {
    Ok(Json(runtime.workloads(&user).await?))
}

async fn show(
    Participant(user): Participant,
    State(runtime): State<Runtime>,
    Path(id): Path<WorkloadId>,
) -> Reply<WorkloadView> {
    Ok(Json(runtime.workload(&user, id).await?))
}

async fn add_files(
    Requester(user): Requester,
    State(runtime): State<Runtime>,
    Path(id): Path<WorkloadId>,
    Body(files): Body<Vec<FileId>>,
) -> Reply<WorkloadView> {
    Ok(Json(runtime.add_workload_files(&user, id, &files).await?))
}

async fn process(
    Requester(user): Requester,
    State(runtime): State<Runtime>,
    Path(id): Path<WorkloadId>,
    (Query(wait), Query(Trial { trial })): (Query<Wait>, Query<Trial>),
    IdempotencyKey(key): IdempotencyKey,
    body: String,
) -> Reply<RunView> {
    if !matches!(body.trim(), "" | "{}") {
        return Err(Problem::bad_request("This takes no body. For a trial, add ?trial=true."));
    }
    wait.reply(runtime.process(&user, id, trial, key.as_deref()).await?).await
}

async fn stop(
    Requester(user): Requester,
    State(runtime): State<Runtime>,
    Path(id): Path<WorkloadId>,
) -> Reply<WorkloadView> {
    Ok(Json(runtime.stop_workload(&user, id).await?))
}
