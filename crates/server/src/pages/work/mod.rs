//! Agent Work: what agents have done.

mod memory;

use axum::Router;
use axum::extract::Query;
use axum::routing::get;
use countersign_runtime::{Paging, Portal, WorkView};
use maud::{Markup, html};
use serde::Deserialize;

use super::kit::{self, Look, Pager, Tone};
use super::viewer::WorkVisitor;
use super::{Area, Page, Shown, runs};

const TABS: [(&str, &str); 2] = [("Work", "/work"), ("Memory", "/memory")];

pub(super) fn routes() -> Router<Portal> {
    Router::new().route("/work", get(list)).route("/memory", get(memory::show).post(memory::erase))
}

/// A workload's run goes by its type.
pub(super) fn title(work: &WorkView) -> String {
    match work.workload {
        Some(_) => kit::words(&work.title),
        None => work.title.clone(),
    }
}

fn page(viewer: &WorkVisitor, tab: &str) -> Page {
    Page::new(viewer, Area::Work, "Agent Work").tabs(&TABS, tab)
}

fn picker(viewer: &WorkVisitor, all: Option<&str>, picked: &str) -> Markup {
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
    after: Option<String>,
}

async fn list(viewer: WorkVisitor, Query(Filter { agent, after }): Query<Filter>) -> Shown {
    let of = Some(agent.as_str()).filter(|it| !it.is_empty());
    let paging = Paging::new(after, kit::PER_PAGE);
    let work = viewer.work.agent_work(of, &paging).await?;
    let pager = Pager::latest_first("/work").keeping("agent", &agent);
    let rows = work.items.iter().map(|it| {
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
        (pager.links(paging.after.as_deref(), work.next.as_deref()))
    };
    Ok(page(&viewer, "/work").body(body))
}
