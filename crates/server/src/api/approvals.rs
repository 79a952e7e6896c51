//! What waits for a person: approvals.

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::Method;
use axum::response::Response;
use countersign_journal::ApprovalId;
use countersign_runtime::{ApprovalFilter, ApprovalView, Decide, Forward, RunView};

use super::extract::{Body, IdempotencyKey, Wait};
use super::paged::Paged;
use super::{Api, Reply};
use crate::caller::{Approver, Participant};
use crate::problem::Problem;

pub(super) fn routes(api: &mut Api) {
    api.route(Method::GET, "/approvals", "Open approvals that you asked for or may decide", list)
        .query::<ApprovalFilter>()
        .gives_pages::<ApprovalView>();
    api.route(Method::POST, "/approvals/{id}/forward", "Pass it on to a colleague", forward)
        .takes::<Forward>()
        .gives::<ApprovalView>();
    api.route(Method::GET, "/approvals/{id}", "An approval, open or decided", show)
        .gives::<ApprovalView>();
    api.route(Method::POST, "/approvals/{id}", "Approve, edit and approve, or reject", decide)
        .takes::<Decide>()
        .query::<Wait>()
        .idempotent()
        .gives::<RunView>();
}

async fn list(
    Participant(viewer): Participant,
    Query(filter): Query<ApprovalFilter>,
    paged: Paged,
) -> Result<Response, Problem> {
    Ok(paged.reply(viewer.inbox().filtered(filter).approvals_page(None, &paged.paging).await?))
}

async fn show(Participant(viewer): Participant, Path(id): Path<ApprovalId>) -> Reply<ApprovalView> {
    Ok(Json(viewer.inbox().approval(id).await?))
}

async fn decide(
    Approver(approvals): Approver,
    Path(id): Path<ApprovalId>,
    Query(wait): Query<Wait>,
    IdempotencyKey(key): IdempotencyKey,
    Body(decide): Body<Decide>,
) -> Reply<RunView> {
    wait.reply(approvals.decide(id, Decide { idempotent: key.is_some(), ..decide }).await?).await
}

async fn forward(
    Approver(approvals): Approver,
    Path(id): Path<ApprovalId>,
    Body(forward): Body<Forward>,
) -> Reply<ApprovalView> {
    Ok(Json(approvals.forward(id, forward).await?))
}
