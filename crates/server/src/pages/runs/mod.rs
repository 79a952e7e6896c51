//! A run: its page, its stream, and what a person can do to it.

mod answer;
mod arguments;
mod exchange;
mod receipts;
mod step;
mod undo;

use std::convert::Infallible;
use std::pin::pin;
use std::time::Duration;

use async_stream::stream;
use axum::Router;
use axum::extract::Path;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use countersign_journal::{RunId, Usage};
use countersign_runtime::{Portal, RunView, Update};
use futures::StreamExt;
use maud::{Markup, html};
use serde::Deserialize;

pub(super) use exchange::{exchange, outage, reply};
pub(super) use receipts::render as receipts;
pub(super) use step::outcome;

use super::kit::{self, Look, Tone};
use super::viewer::WorkVisitor;
use super::{Area, Page, Shown, markdown};
use crate::session::{Form, Visitor};

/// Each frame renders the whole turn so far, so the words that arrive within one go together.
const FRAME: Duration = Duration::from_millis(50);
const MOST_PER_FRAME: usize = 1024;

pub(super) fn routes() -> Router<Portal> {
    Router::new()
        .route("/runs/{id}", get(show))
        .route("/runs/{id}/stream", get(follow))
        .route("/runs/{id}/stop", post(stop))
        .route("/runs/{id}/handoff", post(hand_off))
        .route("/calls/{id}/undo", post(undo::propose))
}

/// A script must never pass for a model.
pub(super) fn model(name: &str) -> Markup {
    match name {
        "scripted" => kit::badge(Tone::Warning, "Scripted, no AI"),
        _ => html! { span.muted { (name) } },
    }
}

pub(super) fn tokens(usage: &Usage) -> Markup {
    html! { (kit::amount(usage.input + usage.output)) }
}

/// Nothing, where the model has no price.
pub(super) fn cost(usage: &Usage) -> Markup {
    html! { @if !usage.cost.is_zero() { (kit::amount(format!("{:.4}", usage.cost.round_dp(4)))) } }
}

/// Where the run is seen among its fellows.
fn home(run: &RunView) -> String {
    match run.workload {
        Some(id) => format!("/workloads/{id}"),
        None => format!("/chat/{}", run.conversation),
    }
}

async fn show(viewer: WorkVisitor, Path(id): Path<RunId>) -> Shown {
    let run = viewer.work.run(id).await?;
    let onward = match run.workload {
        Some(id) => viewer.work.workload(id).await.ok().map(|_| "Open the workload"),
        None => {
            let own = viewer.work.conversation(run.conversation).await;
            own.ok().map(|_| "Open the conversation")
        }
    };
    let facts = kit::facts([
        ("Status", kit::status(run.status)),
        ("For", html! { (run.user) }),
        ("Started", kit::time(run.started)),
        ("Last active", kit::time(run.updated)),
        ("Tokens", tokens(&run.usage)),
        ("Cost", cost(&run.usage)),
    ]);
    let body = html! {
        div.split {
            div.panel.thread { (exchange(&viewer, &run)) }
            (super::live::part("facts", kit::section("Details", facts)))
        }
    };
    let title = format!("Work by {}", viewer.agent_name(&run.agent));
    let onward = onward.map(|label| kit::link_button(&home(&run), label, Look::Plain));
    let page = Page::new(&viewer, Area::Work, title).crumb("Agent Work", "/work");
    Ok(page.workplace().actions(onward.unwrap_or_default()).body(body))
}

/// `draft` carries the turn that is being written, and `change` says that the page is out of date.
async fn follow(visitor: Visitor, Path(id): Path<RunId>) -> Shown<Response> {
    let updates = visitor.work.follow(id, 0).await?;
    let event = |name, data: String| Ok::<_, Infallible>(Event::default().event(name).data(data));
    let events = stream! {
        let mut frames = pin!(updates.ready_chunks(MOST_PER_FRAME));
        let mut text = String::new();
        while let Some(frame) = frames.next().await {
            let mut draft = None;
            let mut changed = None;
            for (_, update) in frame.into_iter().flatten() {
                match update {
                    Update::Text { text: more } => text += &more,
                    Update::Progress { rows, .. } => {
                        draft = Some(html! { p.muted { (kit::amount(rows)) " rows so far" } });
                    }
                    stored => (text, draft, changed) = (String::new(), None, Some(stored.name())),
                }
            }
            if let Some(name) = changed {
                yield event("change", name.to_owned());
            }
            if let Some(draft) = draft.or_else(|| (!text.is_empty()).then(|| markdown::render(&text))) {
                yield event("draft", draft.0);
            }
            tokio::time::sleep(FRAME).await;
        }
    };
    Ok(Sse::new(events).keep_alive(KeepAlive::default()).into_response())
}

async fn stop(visitor: Visitor, Path(id): Path<RunId>) -> Shown<Redirect> {
    Ok(Redirect::to(&home(&visitor.work.cancel(id).await?)))
}

#[derive(Deserialize)]
struct Handoff {
    label: String,
}

async fn hand_off(
    visitor: Visitor,
    Path(id): Path<RunId>,
    Form(Handoff { label }): Form<Handoff>,
) -> Shown<Redirect> {
    Ok(Redirect::to(&home(&visitor.work.hand_off(id, &label).await?.now().await?)))
}
