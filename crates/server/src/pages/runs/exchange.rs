//! A run as a message and its reply.

use countersign_journal::RunStatus;
use countersign_runtime::{CallView, Delegation, OutageView, RunView};
use maud::{Markup, html};

use super::{answer, receipts, step};
use crate::pages::kit::{self, Icon, Look, Tone};
use crate::pages::live::{self, Then};
use crate::pages::viewer::WorkVisitor;
use crate::pages::{approvals, chat, files};

pub(in crate::pages) fn exchange(viewer: &WorkVisitor, run: &RunView) -> Markup {
    html! {
        @if let Some(message) = &run.message {
            div.message id={ "message-" (run.id) } {
                p.written dir="auto" { span.unseen { (run.user) ": " } (message) }
                (files::links(&run.files))
            }
        }
        (reply(viewer, run))
    }
}

/// All that the agent has done and said.
pub(in crate::pages) fn reply(viewer: &WorkVisitor, run: &RunView) -> Markup {
    // Earlier tables only led up to it. So did this one, if a request or a file came of it.
    let has_result =
        |it: &&CallView| it.table.is_some() || it.approval.is_some() || !it.files.is_empty();
    let finding = run.calls.iter().rfind(has_result).map(|it| it.id);
    let delegated =
        run.changes.iter().filter(|change| run.calls.iter().all(|it| it.id != change.call));
    let reply = html! {
        article.reply {
            header.row {
                span.avatar { (Icon::Spark) }
                strong { (viewer.agent_name(&run.agent)) }
                span.row.small {
                    @if let Some(model) = &run.model { (super::model(model)) }
                    @if let Some(state) = &run.state { (kit::badge(Tone::Info, state)) }
                    span.muted { (kit::time(run.started)) }
                }
            }
            @if let Some(it) = run.unseen_notice() { (kit::notice(Tone::Warning, it)) }
            @for call in &run.calls { (step::render(viewer, run, call, Some(call.id) == finding)) }
            @for it in &run.delegations { (delegation(viewer, it)) }
            (receipts::render(viewer, delegated))
            @for approval in &run.approvals { (approvals::card(viewer, approval)) }
            @if let Some(it) = &run.outage { (outage(it)) }
            @if let Some(text) = &run.answer { (answer::render(run, text)) }
            (ending(viewer, run))
        }
    };
    live::part(format!("run-{}", run.id), reply)
}

pub(in crate::pages) fn outage(outage: &OutageView) -> Markup {
    kit::notice(
        Tone::Warning,
        html! {
            strong { "Business Central is not taking changes" }
            p {
                @match outage.unsent_rows {
                    1 => "One change waits to be sent.",
                    rows => { (kit::amount(rows)) " rows wait to be sent." },
                }
                " Countersign keeps trying, under the same approval. First try: " (kit::time(outage.since)) "."
            }
            p.muted.small { (kit::prose(&outage.cause)) }
        },
    )
}

fn delegation(viewer: &WorkVisitor, it: &Delegation) -> Markup {
    html! {
        p.row.muted {
            a href={ "/runs/" (it.run) } { "Work by " (viewer.agent_name(&it.agent)) }
            (kit::status(it.status))
        }
    }
}

fn ending(viewer: &WorkVisitor, run: &RunView) -> Markup {
    let error = run.error.as_deref().unwrap_or_default();
    match run.status {
        RunStatus::Running => html! {
            (live::part(format!("draft-{}", run.id), html! {
                div.draft aria-busy="true" data-stream={ "/runs/" (run.id) "/stream" } {}
            }))
            (under_way(viewer, run, html! { span.spinner {} "Working" }))
        },
        RunStatus::Waiting if run.approvals.is_empty() && run.outage.is_some() => {
            under_way(viewer, run, html! { "Waiting for Business Central" })
        }
        RunStatus::Waiting => under_way(viewer, run, html! { "Waiting for a person" }),
        RunStatus::Failed => chat::explain_failure(viewer, run),
        RunStatus::Cancelled => html! { p.row.muted { (kit::status(run.status)) (error) } },
        RunStatus::Completed => onward(viewer, run),
    }
}

fn under_way(viewer: &WorkVisitor, run: &RunView, doing: Markup) -> Markup {
    let stop = format!("/runs/{}/stop", run.id);
    let label = if run.approvals.iter().any(|it| it.decider(&viewer.user).is_none()) {
        "Withdraw"
    } else {
        "Stop"
    };
    html! {
        div.row.muted.progress {
            (live::poll())
            (doing)
            @if run.user == viewer.user && run.workload.is_none() {
                (live::form(&viewer.csrf, &stop, Then::Stay, kit::submit(label, Look::Plain)))
            }
        }
    }
}

fn onward(viewer: &WorkVisitor, run: &RunView) -> Markup {
    let buttons = html! {
        div.buttons.handoffs {
            @for it in &run.handoffs {
                button.button name="label" value=(it.label) title={ "Hand over to " (viewer.agent_name(&it.agent)) } {
                    (it.label) (Icon::Onward)
                }
            }
        }
    };
    html! {
        @if let Some(next) = run.handed_to {
            p { a href={ "/runs/" (next) } { "Follow the work to the next agent" } }
        }
        @if !run.handoffs.is_empty() {
            (live::form(&viewer.csrf, &format!("/runs/{}/handoff", run.id), Then::Go, buttons))
        }
    }
}
