//! What waits for a person, and their decisions.

mod card;
mod edits;
mod history;
mod inbox;
mod postings;
mod unknown;
mod values;

use axum::Router;
use axum::extract::{Path, Query};
use axum::response::{Html, Redirect};
use axum::routing::{get, post};
use countersign_journal::{ApprovalId, CallStatus};
use countersign_runtime::{ApprovalStatus, Choice, Code, Decide, Forward, Portal};
use maud::html;
use serde::Deserialize;

pub(super) use card::{card, trial_card};
pub(super) use inbox::total;

use super::kit::{self, Field, Look, Tone};
use super::live::Then;
use super::viewer::WorkVisitor;
use super::{Area, Page, Shown, live, runs};
use crate::problem::Problem;
use crate::session::{Form, Visitor};

pub(super) fn routes() -> Router<Portal> {
    Router::new()
        .route("/approvals", get(inbox::show).post(inbox::approve_several))
        .route("/approvals/count", get(inbox::count))
        .route("/approvals/{id}", get(show))
        .route("/approvals/{id}/approve", post(approve))
        .route("/approvals/{id}/totals", post(totals))
        .route("/approvals/{id}/codes", post(codes))
        .route("/approvals/{id}/forward", get(choose_colleague).post(forward))
        .route("/approvals/{id}/reject", post(reject))
        .route("/unknown-writes/{call}", post(unknown::settle))
        .route("/unknown-writes/{call}/look", post(unknown::look))
}

async fn show(viewer: WorkVisitor, Path(id): Path<ApprovalId>) -> Shown {
    let approval = viewer.work.inbox().approval(id).await?;
    let run = viewer.work.run(approval.run).await?;
    let call = run.calls.iter().find(|it| it.id == approval.call);
    let again = run.approvals.iter().find(|it| it.call == approval.call && it.id != id);
    let afterwards = html! {
        @if call.is_some_and(|it| it.status == CallStatus::Pending) { (live::poll()) }
        @if let Some(again) = again {
            (kit::notice(Tone::Warning, html! {
                "This needs another decision before anything is sent. "
                a href={ "/approvals/" (again.id) } { "See the new request" }
            }))
        }
        @if let Some(outage) = run.outage.as_ref().filter(|it| it.call == approval.call) { (runs::outage(outage)) }
        (runs::receipts(&viewer, run.changes.iter().filter(|it| it.call == approval.call)))
        @if let Some(call) = call.filter(|_| approval.status == ApprovalStatus::Approved) {
            @if !matches!(call.status, CallStatus::Ok | CallStatus::Pending | CallStatus::Unknown) {
                (kit::notice(Tone::Bad, runs::outcome(call)))
            }
        }
        (card(&viewer, &approval))
    };
    let work = kit::link_button(&format!("/runs/{}", run.id), "See the agent's work", Look::Plain);
    let page = Page::new(
        &viewer,
        Area::Approvals,
        format!("Request from {}", viewer.name_of(&approval.requester)),
    );
    let body = html! { div.stack.narrow { (live::part("request", afterwards)) } };
    Ok(page.crumb("Approvals", "/approvals").workplace().actions(work).body(body))
}

async fn approve(
    visitor: Visitor,
    Path(id): Path<ApprovalId>,
    Form(typed): Form<Vec<(String, String)>>,
) -> Shown<Redirect> {
    let reason = typed.iter().find(|(name, _)| name == "comment").map(|(_, text)| text.clone());
    let values = edits::edits(&visitor.work.inbox().approval(id).await?.card, typed);
    decide(&visitor, id, Decide { values, reason, ..Choice::Approve.into() }).await
}

/// Takes the form that would approve, and answers with a part of the page.
async fn totals(
    visitor: Visitor,
    Path(id): Path<ApprovalId>,
    Form(typed): Form<Vec<(String, String)>>,
) -> Shown<Html<String>> {
    let edits = edits::edits(&visitor.work.inbox().approval(id).await?.card, typed);
    let totals = visitor.approvals.totals_with(id, &edits).await?;
    Ok(Html(card::totals(&totals, "").into_string()))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Typed {
    path: String,
    text: String,
}

/// Takes that form too, and answers with the options of a `datalist`.
async fn codes(
    visitor: Visitor,
    Path(id): Path<ApprovalId>,
    Query(Typed { path, text }): Query<Typed>,
    Form(typed): Form<Vec<(String, String)>>,
) -> Shown<Html<String>> {
    let edits = edits::edits(&visitor.work.inbox().approval(id).await?.card, typed);
    let codes = visitor.approvals.suggestions(id, &path, &text, &edits).await?;
    Ok(Html(html! { @for (code, name) in codes { option value=(code) { (name) } } }.into_string()))
}

async fn choose_colleague(viewer: WorkVisitor, Path(id): Path<ApprovalId>) -> Shown {
    let approval = viewer.work.inbox().approval(id).await?;
    let (back, users) = (format!("/approvals/{id}"), viewer.approvals.forwardable_to(id).await?);
    let form = html! {
        (Field::select("to", "To", users.iter().map(|it| (it, viewer.name_of(it)))).hint("They sign for you. You can still decide it yourself."))
        (Field::lines("comment", "Comment", 3).hint("It is shown on the card, and kept in the audit trail."))
        div.buttons { (kit::submit("Forward", Look::Primary)) (kit::link_button(&back, "Cancel", Look::Quiet)) }
    };
    let body = match users.is_empty() {
        true => kit::empty(
            "There is nobody to forward it to",
            "It takes a colleague who has the rights, and did not ask for it.",
            html! {},
        ),
        false => {
            html! { div.panel.narrow { (live::form(&viewer.csrf, &format!("{back}/forward"), Then::Go, form)) } }
        }
    };
    let page = Page::new(&viewer, Area::Approvals, "Forward").crumb("Approvals", "/approvals");
    Ok(page.crumb(approval.card.title, back).workplace().body(body))
}

async fn forward(
    visitor: Visitor,
    Path(id): Path<ApprovalId>,
    Form(forward): Form<Forwarding>,
) -> Shown<Redirect> {
    visitor.approvals.forward(id, Forward { to: forward.to, comment: forward.comment }).await?;
    Ok(Redirect::to(&format!("/approvals/{id}")))
}

#[derive(Deserialize)]
struct Forwarding {
    to: String,
    comment: Option<String>,
}

#[derive(Deserialize)]
struct Rejection {
    reason: Option<String>,
}

async fn reject(
    visitor: Visitor,
    Path(id): Path<ApprovalId>,
    Form(Rejection { reason }): Form<Rejection>,
) -> Shown<Redirect> {
    let reason = reason.filter(|it| !it.trim().is_empty());
    decide(&visitor, id, Decide { reason, ..Choice::Reject.into() }).await
}

async fn decide(visitor: &Visitor, id: ApprovalId, decide: Decide) -> Shown<Redirect> {
    let decided = visitor.approvals.decide(id, Decide { idempotent: true, ..decide }).await;
    decided.map_err(|error| match error.invalid_value() {
        Some((path, problem)) => {
            Problem::coded(Code::InvalidChange, format!("{}: {problem}", kit::path(path)))
        }
        None => error.into(),
    })?;
    Ok(Redirect::to(&format!("/approvals/{id}")))
}
