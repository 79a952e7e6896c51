//! Agent Work: what agents have done, and what they remember.

use axum::Router;
use axum::extract::{Query, State};
use axum::response::Redirect;
use axum::routing::get;
use countersign_journal::{CallId, RunId};
use countersign_runtime::{Runtime, WorkView};
use maud::{Markup, html};
use serde::Deserialize;

use super::kit::{self, Action, Look, Tone};
use super::viewer::Viewer;
use super::{Area, Page, Shown, runs};
use crate::session::{Form, Visitor};

const TABS: [(&str, &str); 2] = [("Work", "/work"), ("Memory", "/memory")];

pub(super) fn routes() -> Router<Runtime> {
    Router::new().route("/work", get(list)).route("/memory", get(memory).post(erase))
}

/// A workload's run goes by its type.
pub(super) fn title(work: &WorkView) -> String {
    match work.workload {
        Some(_) => kit::words(&work.title),
        None => work.title.clone(),
    }
}

fn page(viewer: &Viewer, tab: &str) -> Page {
    Page::new(viewer, Area::Work, "Agent Work").tabs(&TABS, tab)
}

fn picker(viewer: &Viewer, all: Option<&str>, picked: &str) -> Markup {
    html! {
        form.toolbar {
            select name="agent" aria-label="Agent" data-submit {
                @if let Some(all) = all { option value="" { (all) } }
                @for it in &viewer.agents { option value=(it.id) selected[it.id == picked] { (it.name) } }
            }
        }
    }
}

#[derive(Deserialize)]
struct Filter {
    #[serde(default)]
    agent: String,
    before: Option<RunId>,
}

async fn list(
    viewer: Viewer,
    State(runtime): State<Runtime>,
    Query(Filter { agent, before }): Query<Filter>,
) -> Shown {
    let of = Some(agent.as_str()).filter(|it| !it.is_empty());
    let work = runtime.work(&viewer.user, of, before).await?;
    let last = work.last().map(|it| it.run);
    let has_older = last.is_some() && !runtime.work(&viewer.user, of, last).await?.is_empty();
    let rows = work.iter().map(|it| {
        [
            html! {
                a href={ "/runs/" (it.run) } { (title(it)) }
                @if it.workload.is_some() { " " (kit::badge(Tone::Neutral, "Workload")) }
                @if it.parent.is_some() { " " (kit::badge(Tone::Neutral, "Delegated")) }
            },
            kit::status(it.status),
            html! { (viewer.agent_name(&it.agent)) },
            html! { (it.user) },
            kit::time(it.started),
            html! { (it.calls) },
            html! { (it.changes) },
            runs::tokens(&it.usage),
        ]
    });
    let headings =
        ["Request", "Status", "Agent", "For", "Started", "#Steps", "#Changes", "#Tokens"];
    let start = kit::link_button("/", "Ask an agent", Look::Plain);
    let empty = kit::empty(
        "No work yet",
        "Every request to an agent is listed here, with each step that it took.",
        start,
    );
    let body = html! {
        (picker(&viewer, Some("All agents"), &agent))
        (kit::list(headings, rows, empty))
        @if let Some(last) = last.filter(|_| has_older) {
            @let older = format!("/work?agent={}&before={last}", kit::segment(&agent));
            div.buttons { (kit::link_button(&older, "Older", Look::Plain)) }
        }
    };
    Ok(page(&viewer, "/work").body(body))
}

async fn memory(
    viewer: Viewer,
    State(runtime): State<Runtime>,
    Query(Filter { agent, .. }): Query<Filter>,
) -> Shown {
    let usual = || viewer.general().or(viewer.agents.first());
    let agent = if agent.is_empty() { usual().map(|it| it.id.clone()) } else { Some(agent) };
    let advice = "An agent that has memory keeps notes when you ask it to remember something. \
        They are for your conversations only.";
    let empty = kit::empty("Nothing is remembered", advice, html! {});
    let Some(agent) = agent else { return Ok(page(&viewer, "/memory").body(empty)) };
    let notes = runtime.memories(&viewer.user, Some(&agent)).await?;
    let erase = |label| Action::new(&viewer, "/memory", label).with("agent", &agent);
    let rows = notes.iter().map(|it| {
        let erase = erase("Erase").with("note", it.id).look(Look::Quiet);
        [html! { span.written { (it.text) } }, kit::time(it.at), html! { (erase) }]
    });
    let body = html! {
        (picker(&viewer, None, &agent))
        (kit::list(["Note", "Kept", "_Actions"], rows, empty))
        @if !notes.is_empty() {
            div.row {
                (erase("Erase all").look(Look::Danger).confirm("Erase all that this agent remembers for you?"))
                span.muted { "A conversation that began with a note keeps it." }
            }
        }
    };
    Ok(page(&viewer, "/memory").body(body))
}

#[derive(Deserialize)]
struct Erased {
    agent: String,
    /// All, if absent.
    note: Option<CallId>,
}

async fn erase(
    visitor: Visitor,
    State(runtime): State<Runtime>,
    Form(Erased { agent, note }): Form<Erased>,
) -> Shown<Redirect> {
    runtime.forget(&visitor.user, Some(&agent), note).await?;
    Ok(Redirect::to(&format!("/memory?agent={}", kit::segment(&agent))))
}
