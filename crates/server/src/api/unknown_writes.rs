//! Writes whose outcome is unknown: a card for each call, and each write by itself.

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::Method;
use countersign_journal::{CallId, WriteId};
use countersign_runtime::{UnknownCalls, UnknownWrite};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::extract::Body;
use super::{Api, Reply};
use crate::caller::{Approver, Participant};

const CALLS_ON_A_PAGE: usize = 50;

pub(super) fn routes(api: &mut Api) {
    api.route(
        Method::GET,
        "/unknown-writes",
        "Calls with unknown writes that you may settle",
        list,
    )
    .query::<Place>()
    .gives::<UnknownCalls>();
    api.route(
        Method::POST,
        "/unknown-writes/{call}",
        "Settle a call's unknown writes",
        settle_call,
    )
    .takes::<CallFinding>()
    .gives::<CallFinding>();
    api.route(Method::POST, "/unknown-writes/{call}/look", "Settle what reading can settle", look)
        .gives::<Vec<UnknownWrite>>();
    api.route(Method::GET, "/writes", "Unknown writes, each freshly looked for", writes)
        .gives::<Vec<UnknownWrite>>();
    api.route(Method::POST, "/writes/{id}", "Settle an unknown write", settle)
        .takes::<Finding>()
        .gives::<Finding>();
}

#[derive(Deserialize, JsonSchema)]
struct Place {
    /// The `next` of the page before.
    after: Option<CallId>,
}

async fn list(Participant(viewer): Participant, Query(place): Query<Place>) -> Reply<UnknownCalls> {
    Ok(Json(viewer.inbox().unknown_calls(place.after, CALLS_ON_A_PAGE).await?))
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "CallSettlement")]
struct CallFinding {
    happened: bool,
    /// Without it, all of the call's unknown writes. The reply lists those that were settled.
    writes: Option<Vec<WriteId>>,
}

async fn settle_call(
    Approver(approvals): Approver,
    Path(call): Path<CallId>,
    Body(CallFinding { happened, writes }): Body<CallFinding>,
) -> Reply<CallFinding> {
    let settled = approvals.settle_call(call, writes.as_deref(), happened).await?;
    Ok(Json(CallFinding { happened, writes: Some(settled) }))
}

async fn look(Approver(approvals): Approver, Path(call): Path<CallId>) -> Reply<Vec<UnknownWrite>> {
    Ok(Json(approvals.settle_by_reading(call).await?))
}

async fn writes(Participant(viewer): Participant) -> Reply<Vec<UnknownWrite>> {
    Ok(Json(viewer.inbox().unknown_writes().await?))
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Settlement")]
struct Finding {
    happened: bool,
}

async fn settle(
    Approver(approvals): Approver,
    Path(id): Path<WriteId>,
    Body(finding): Body<Finding>,
) -> Reply<Finding> {
    approvals.settle(id, finding.happened).await?;
    Ok(Json(finding))
}
