//! What an agent remembers for the visitor, and erasing it.

use axum::extract::Query;
use axum::response::Redirect;
use countersign_journal::CallId;
use maud::html;
use serde::Deserialize;

use super::{Filter, page, picker};
use crate::pages::Shown;
use crate::pages::kit::{self, Action, Look};
use crate::pages::viewer::WorkVisitor;
use crate::session::{Form, Visitor};

pub(super) async fn show(viewer: WorkVisitor, Query(Filter { agent, .. }): Query<Filter>) -> Shown {
    let usual = || viewer.general().or(viewer.agents.first());
    let agent = if agent.is_empty() { usual().map(|it| it.id.clone()) } else { Some(agent) };
    let advice = "An agent that has memory keeps notes when you ask it to remember something. \
        They are for your conversations only.";
    let empty = kit::empty("Nothing is remembered", advice, html! {});
    let Some(agent) = agent else { return Ok(page(&viewer, "/memory").body(empty)) };
    let notes = viewer.work.memories(Some(&agent)).await?;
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
pub(super) struct Erased {
    agent: String,
    /// All, if absent.
    note: Option<CallId>,
}

pub(super) async fn erase(
    visitor: Visitor,
    Form(Erased { agent, note }): Form<Erased>,
) -> Shown<Redirect> {
    visitor.work.forget(Some(&agent), note).await?;
    Ok(Redirect::to(&format!("/memory?agent={}", kit::segment(&agent))))
}
