//! What waits for a person: approvals, and writes whose outcome is unknown.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::Method;
use countersign_journal::{ApprovalId, WriteId};
use countersign_runtime::{ApprovalView, Decide, RunView, Runtime, UnknownWrite};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::extract::{Body, IdempotencyKey, Wait};
use super::{Api, Reply};
use crate::caller::{Approver, Participant};

pub(super) fn routes(api: &mut Api) {
    api.route(Method::GET, "/approvals", "Open approvals that you asked for or may decide", list)
        .gives::<Vec<ApprovalView>>();
    api.route(Method::GET, "/approvals/{id}", "An approval, open or decided", show)
        .gives::<ApprovalView>();
    api.route(Method::POST, "/approvals/{id}", "Approve, edit and approve, or reject", decide)
        .takes::<Decide>()
        .query::<Wait>()
        .idempotent()
        .gives::<RunView>();
    api.route(
        Method::GET,
        "/writes",
        "Writes with an unknown outcome that you may settle",
        unknown,
    )
    .gives::<Vec<UnknownWrite>>();
    api.route(Method::POST, "/writes/{id}", "Settle an unknown write", settle)
        .takes::<Finding>()
        .gives::<Finding>();
}

async fn list(
    Participant(user): Participant,
    State(runtime): State<Runtime>,
) -> Reply<Vec<ApprovalView>> {
    Ok(Json(runtime.approvals(Some(&user)).await?))
}

async fn show(
    Participant(user): Participant,
    State(runtime): State<Runtime>,
    Path(id): Path<ApprovalId>,
) -> Reply<ApprovalView> {
    Ok(Json(runtime.approval(Some(&user), id).await?))
}

async fn decide(
    Approver(user): Approver,
    State(runtime): State<Runtime>,
    Path(id): Path<ApprovalId>,
    Query(wait): Query<Wait>,
    IdempotencyKey(key): IdempotencyKey,
    Body(decide): Body<Decide>,
) -> Reply<RunView> {
    wait.reply(runtime.decide(&user, id, Decide { idempotent: key.is_some(), ..decide }).await?)
        .await
}

async fn unknown(
    Participant(user): Participant,
    State(runtime): State<Runtime>,
) -> Reply<Vec<UnknownWrite>> {
    Ok(Json(runtime.unknown_writes(Some(&user)).await?))
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Settlement")]
struct Finding {
    happened: bool,
}

async fn settle(
    Approver(user): Approver,
    State(runtime): State<Runtime>,
    Path(id): Path<WriteId>,
    Body(finding): Body<Finding>,
) -> Reply<Finding> {
    runtime.settle(&user, id, finding.happened).await?;
    Ok(Json(finding))
}
