//! Runs, conversations, and direct calls of an agent's verbs.

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::{HeaderMap, Method, header};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use countersign_journal::{CallId, ConversationId, FileId, Invocation, RunId, VerbSchema};
use countersign_runtime::{AgentView, NewCall, RunView, Update, Updates};
use futures::StreamExt;
use schemars::JsonSchema;
use serde::Deserialize;

use super::extract::{Body, IdempotencyKey, Wait};
use super::paged::Paged;
use super::{Api, Object, Reply};
use crate::caller::{Participant, Requester};
use crate::problem::Problem;

const EVENT_STREAM: &str = "text/event-stream";

pub(super) fn routes(api: &mut Api) {
    api.route(Method::POST, "/runs", "Send a message to an agent", start)
        .takes::<NewRun>()
        .query::<Wait>()
        .idempotent()
        .gives::<RunView>()
        .gives_as::<Update>(EVENT_STREAM);
    api.route(Method::GET, "/runs/{id}", "A run", show).query::<Wait>().gives::<RunView>();
    api.route(Method::GET, "/runs/{id}/events", "A run's events, until it ends", events)
        .header("Last-Event-ID", "Go on after this event.")
        .gives_as::<Update>(EVENT_STREAM);
    api.route(Method::POST, "/runs/{id}/cancel", "Stop a run", cancel).gives::<RunView>();
    api.route(Method::POST, "/calls/{id}/undo", "Propose to undo a call's writes", undo)
        .query::<Wait>()
        .gives::<RunView>();
    api.route(Method::GET, "/conversations", "Your conversations, latest first", conversations)
        .gives_pages::<Object>();
    api.route(Method::GET, "/conversations/{id}", "A conversation's runs", conversation)
        .gives::<Vec<RunView>>();
    api.route(Method::GET, "/agents", "The agents that you may use", agents)
        .gives::<Vec<AgentView>>();
    api.route(Method::GET, "/agents/{agent}/tools", "An agent's verbs and their arguments", verbs)
        .gives::<Vec<Object>>();
    api.route(Method::POST, "/agents/{agent}/tools/{verb}", "Call one verb, with no model", call)
        .takes::<Object>()
        .query::<Wait>()
        .query::<Files>()
        .idempotent()
        .gives::<RunView>();
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewRun {
    /// The conversation's agent, or else the general one, if absent.
    agent: Option<String>,
    message: String,
    /// A run that is under way in it is interrupted.
    conversation: Option<ConversationId>,
    invoke: Option<Invocation>,
    files: Option<Vec<FileId>>,
}

async fn start(
    Requester(work): Requester,
    Query(wait): Query<Wait>,
    IdempotencyKey(idempotency_key): IdempotencyKey,
    headers: HeaderMap,
    Body(new): Body<NewRun>,
) -> Result<Response, Problem> {
    let new = countersign_runtime::NewRun {
        message: new.message,
        agent: new.agent,
        conversation: new.conversation,
        invocation: new.invoke.unwrap_or_default(),
        files: new.files.unwrap_or_default(),
        idempotency_key,
        on_text: None,
    };
    let handle = work.ask(new).await?;
    if headers.get(header::ACCEPT).is_some_and(|it| it == EVENT_STREAM) {
        return Ok(stream(handle.id, handle.follow().await?));
    }
    Ok(wait.reply(handle).await?.into_response())
}

async fn show(
    Participant(viewer): Participant,
    Path(id): Path<RunId>,
    Query(Wait { wait }): Query<Wait>,
) -> Reply<RunView> {
    Ok(Json(if wait { viewer.wait(id).await? } else { viewer.run(id).await? }))
}

async fn events(
    Participant(viewer): Participant,
    Path(id): Path<RunId>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let after = match headers.get("last-event-id") {
        Some(id) => id
            .to_str()
            .ok()
            .and_then(|id| id.parse().ok())
            .ok_or_else(|| Problem::bad_request("Last-Event-ID is an event's number."))?,
        None => 0,
    };
    Ok(stream(id, viewer.follow(id, after).await?))
}

/// The reply's `Content-Location` is where to go on if it breaks off.
fn stream(id: RunId, updates: Updates) -> Response {
    let events = updates.map(|update| {
        let (sequence, update) = update.map_err(axum::Error::new)?;
        let event = Event::default().event(update.name());
        let event = sequence.iter().fold(event, |event, sequence| event.id(sequence.to_string()));
        // `json_data` would search each of the serialiser's many small writes for line breaks.
        serde_json::to_string(&update).map(|json| event.data(json)).map_err(axum::Error::new)
    });
    let location = [(header::CONTENT_LOCATION, format!("/api/v1/runs/{id}/events"))];
    (location, Sse::new(events).keep_alive(KeepAlive::default())).into_response()
}

async fn cancel(Requester(work): Requester, Path(id): Path<RunId>) -> Reply<RunView> {
    Ok(Json(work.cancel(id).await?))
}

async fn undo(
    Requester(work): Requester,
    Path(id): Path<CallId>,
    Query(wait): Query<Wait>,
) -> Reply<RunView> {
    wait.reply(work.undo(id).await?).await
}

async fn conversations(Requester(work): Requester, paged: Paged) -> Result<Response, Problem> {
    Ok(paged.reply(work.conversations("", &paged.paging).await?))
}

async fn conversation(
    Requester(work): Requester,
    Path(id): Path<ConversationId>,
) -> Reply<Vec<RunView>> {
    Ok(Json(work.conversation(id).await?))
}

async fn agents(Requester(work): Requester) -> Reply<Vec<AgentView>> {
    Ok(Json(work.agents().await?))
}

async fn verbs(Requester(work): Requester, Path(agent): Path<String>) -> Reply<Vec<VerbSchema>> {
    Ok(Json(work.verbs(Some(&agent)).await?))
}

#[derive(Deserialize, JsonSchema)]
struct Files {
    /// Ids of uploads, separated by commas.
    #[serde(default)]
    files: String,
}

async fn call(
    Requester(work): Requester,
    Path((agent, verb)): Path<(String, String)>,
    (Query(wait), Query(Files { files })): (Query<Wait>, Query<Files>),
    IdempotencyKey(idempotency_key): IdempotencyKey,
    arguments: String,
) -> Reply<RunView> {
    let files = files.split_terminator(',').map(str::parse).collect::<Result<_, _>>();
    let files = files
        .map_err(|_| Problem::bad_request("`files` holds ids of uploads, separated by commas."))?;
    let call = NewCall { agent: Some(agent), verb, arguments, files, idempotency_key };
    wait.reply(work.call(call).await?).await
}
