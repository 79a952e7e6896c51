//! What a user has with agents besides runs: handoffs, slash commands, memory, work and usage.

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::Method;
use axum::response::Response;
use countersign_journal::{CallId, RunId};
use countersign_runtime::{Memory, PromptView, RunView, Spending, WorkView};
use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::Offset;
use schemars::JsonSchema;
use serde::Deserialize;

use super::extract::{Body, Wait};
use super::paged::Paged;
use super::{Api, Object, Reply};
use crate::caller::Requester;
use crate::problem::Problem;

pub(super) fn routes(api: &mut Api) {
    api.route(
        Method::POST,
        "/runs/{id}/handoff",
        "Hand a completed run's work to the next agent",
        hand_off,
    )
    .takes::<Next>()
    .query::<Wait>()
    .gives::<RunView>();
    api.route(Method::GET, "/prompts", "The slash commands", prompts).gives::<Vec<PromptView>>();
    api.route(Method::GET, "/agents/{agent}/memory", "What an agent remembers for you", memories)
        .gives::<Vec<Object>>();
    api.route(
        Method::DELETE,
        "/agents/{agent}/memory",
        "Erase one note, or all; gives what is left",
        forget,
    )
    .query::<Note>()
    .gives::<Vec<Object>>();
    api.route(Method::GET, "/work", "What agents have done, latest first", agent_work)
        .query::<Work>()
        .gives_pages::<WorkView>();
    api.route(Method::GET, "/usage", "Tokens and cost by day, user and agent", usage)
        .query::<Since>()
        .gives::<Vec<Object>>();
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Next {
    /// The next agent, or the handoff's label.
    agent: String,
}

#[derive(Deserialize, JsonSchema)]
struct Note {
    id: Option<CallId>,
}

#[derive(Deserialize, JsonSchema)]
struct Work {
    agent: Option<String>,
    /// The last run of the page before, in place of `after`.
    before: Option<RunId>,
}

#[derive(Deserialize, JsonSchema)]
struct Since {
    /// A date in UTC; thirty days ago, if absent.
    #[schemars(with = "Option<String>")]
    since: Option<Date>,
}

async fn hand_off(
    Requester(work): Requester,
    Path(id): Path<RunId>,
    Query(wait): Query<Wait>,
    Body(next): Body<Next>,
) -> Reply<RunView> {
    wait.reply(work.hand_off(id, &next.agent).await?).await
}

async fn prompts(Requester(work): Requester) -> Reply<Vec<PromptView>> {
    Ok(Json(work.prompts().await?))
}

async fn memories(Requester(work): Requester, Path(agent): Path<String>) -> Reply<Vec<Memory>> {
    Ok(Json(work.memories(Some(&agent)).await?))
}

async fn forget(
    Requester(work): Requester,
    Path(agent): Path<String>,
    Query(Note { id }): Query<Note>,
) -> Reply<Vec<Memory>> {
    work.forget(Some(&agent), id).await?;
    Ok(Json(work.memories(Some(&agent)).await?))
}

async fn agent_work(
    Requester(work): Requester,
    Query(Work { agent, before }): Query<Work>,
    mut paged: Paged,
) -> Result<Response, Problem> {
    paged.paging.after = paged.paging.after.take().or(before.map(|run| run.to_string()));
    Ok(paged.reply(work.agent_work(agent.as_deref(), &paged.paging).await?))
}

async fn usage(
    Requester(work): Requester,
    Query(Since { since }): Query<Since>,
) -> Reply<Vec<Spending>> {
    let since = since.unwrap_or_else(|| Offset::UTC.to_datetime(work.now()).date() - 30.days());
    Ok(Json(work.spending(since).await?))
}
