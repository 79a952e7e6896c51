//! The card on which a person decides. It is the same in the inbox, a chat and a workload.

use countersign_journal::{CallStatus, Card, Concern, Subject, Total, Values};
use countersign_runtime::{ApprovalStatus, ApprovalView, Authority, RequestStep};
use countersign_table::Value;
use maud::{Markup, html};

use super::edits::{self, PREFIX};
use super::{history, postings, values};
use crate::pages::files;
use crate::pages::kit::{self, Field, Icon, Look, Tone};
use crate::pages::live::{self, Then};
use crate::pages::viewer::WorkVisitor;

const MOST_WARNINGS_IN_SIGHT: usize = 8;

pub(in crate::pages) fn card(viewer: &WorkVisitor, approval: &ApprovalView) -> Markup {
    let ApprovalView { id, card, .. } = approval;
    let is_open = approval.status == ApprovalStatus::Open;
    let is_decider = approval.decider(&viewer.user).is_some();
    let may_decide = is_decider && approval.obstacle.is_none();
    let may_edit = may_decide && !approval.readers.contains(&viewer.user);
    let is_requester = approval.requester == viewer.user
        || approval.approvers.except.contains(&viewer.user)
        || approval.history.iter().any(|it| it.by.user == viewer.user && !it.edits.is_empty());
    let clears_up = approval.obstacle.is_some() && viewer.principal.has(Authority::Administer);
    let may_reject = is_decider || clears_up || is_open && is_requester;
    let post =
        |verb, body| live::form(&viewer.csrf, &format!("/approvals/{id}/{verb}"), Then::Stay, body);
    let reject = html! {
        @if may_decide && approval.can_be_forwarded {
            (kit::link_button(&format!("/approvals/{id}/forward"), "Forward", Look::Plain))
        }
        @if may_reject {
            button.button.danger type="button" popovertarget={ "reject-" (id) } {
                @if card.subject == Subject::Question { "Decline" } @else { "Reject" }
            }
        }
    };
    let content = html! {
        section.request.open[is_open] aria-labelledby={ "title-" (id) } {
            (heading(viewer, approval))
            @if let Some(reason) = &approval.rejection { (quote("Why it was turned down", reason)) }
            @if let Some(obstacle) = &approval.obstacle {
                (kit::notice(Tone::Bad, html! {
                    strong { "Nobody can approve this" } p { (obstacle) }
                    p { (viewer.fix("change the rule, or the users' rights and substitutes", "/setup/users")) }
                }))
            }
            (history::render(viewer, steps(approval)))
            @if card.subject == Subject::Question {
                @for answer in approval.edits.values() { (quote("The answer", answer)) }
                @if may_decide {
                    @if !card.choices.is_empty() { (post("approve", choices(card))) }
                    (post("approve", answer(reject)))
                }
            } @else {
                (post("approve", html! {
                    // Enter in a field presses a form's first button, and must not approve.
                    button hidden disabled {}
                    (particulars(approval, may_edit))
                    @if may_decide {
                        details {
                            summary { "Add a comment" }
                            (Field::text("comment", "Comment").id(format!("comment-{id}")).hint("It is kept in the audit trail with your approval."))
                        }
                    }
                    @if is_open { footer { (verdicts(viewer, approval, may_edit, reject)) } }
                }))
            }
            @if may_reject {
                div.dialog id={ "reject-" (id) } popover {
                    h2 { "Turn this request down" }
                    (post("reject", html! {
                        (Field::text("reason", "Reason").id(format!("reason-{id}")).hint("Optional. The agent is told."))
                        div.buttons { (kit::submit("Turn down", Look::Danger)) }
                    }))
                }
            }
        }
    };
    live::part(format!("approval-{id}"), content)
}

fn heading(viewer: &WorkVisitor, approval: &ApprovalView) -> Markup {
    let card = &approval.card;
    html! {
        header {
            h2.written id={ "title-" (approval.id) } { (card.title) }
            (badge(approval))
            p.muted.small {
                @if !card.company.is_empty() { strong { (card.company) } " · " }
                (viewer.agent_name(&approval.agent)) " for " (viewer.name_of(&approval.requester))
                @if let Some(by) = &approval.decided_by { " · decided by " (viewer.name_of(by)) }
                @if approval.status == ApprovalStatus::Open { " · expires " (kit::time(approval.expires)) }
            }
        }
    }
}

/// An approved change that was not made must not look as if it was.
pub(super) fn badge(approval: &ApprovalView) -> Markup {
    match (approval.status, approval.card.subject) {
        (ApprovalStatus::Open, Subject::Write) => kit::badge(Tone::Warning, "Needs approval"),
        (ApprovalStatus::Open, Subject::Question) => kit::badge(Tone::Info, "Question"),
        (ApprovalStatus::Open, Subject::Checkpoint) => kit::badge(Tone::Info, "Sign-off"),
        (ApprovalStatus::Approved, Subject::Question) => kit::badge(Tone::Good, "Answered"),
        (ApprovalStatus::Approved, Subject::Write) => match approval.outcome {
            CallStatus::Ok => kit::status(approval.status),
            CallStatus::Pending | CallStatus::Proposed => kit::badge(Tone::Info, "Approved"),
            CallStatus::Unknown => kit::badge(Tone::Warning, "Outcome unknown"),
            _ if approval.changes.iter().any(|it| it.status == CallStatus::Ok) => {
                kit::badge(Tone::Bad, "Partly done")
            }
            CallStatus::Failed => kit::badge(Tone::Bad, "Failed"),
            _ => kit::badge(Tone::Bad, "Not sent"),
        },
        (status, _) => kit::status(status),
    }
}

/// Without this card's own decision, where its heading says all of that.
fn steps(approval: &ApprovalView) -> &[RequestStep] {
    let is_said = |it: &RequestStep| {
        let is_plain = it.edits.is_empty() || approval.card.subject == Subject::Question;
        approval.status == ApprovalStatus::Approved
            && is_plain
            && it.comment.is_none()
            && it.by.on_behalf_of.is_none()
    };
    match approval.history.split_last() {
        Some((last, earlier)) if is_said(last) => earlier,
        _ => &approval.history,
    }
}

fn quote(label: &str, words: &str) -> Markup {
    html! { blockquote { span.muted.small { (label) } p.written { (words) } } }
}

fn choices(card: &Card) -> Markup {
    html! {
        div.buttons {
            @for choice in &card.choices {
                button.button name={ (PREFIX) "answer" } value=(choice) { (choice) }
            }
        }
    }
}

fn answer(decline: Markup) -> Markup {
    html! {
        div.row.answer {
            input name={ (PREFIX) "answer" } required autocomplete="off" aria-label="Your answer"
                placeholder="Your answer";
            (kit::submit("Answer", Look::Primary))
            (decline)
        }
    }
}

/// The card that a trial run would have put to a person.
pub(in crate::pages) fn trial_card(card: &Card) -> Markup {
    let sheet = values::Sheet { card, edits: &Values::new(), may_edit: false };
    html! {
        section.request {
            header {
                h2.written { (card.title) }
                (kit::badge(Tone::Info, "Trial"))
                p.muted.small { (card.company) " · nothing was sent, and nobody was asked" }
            }
            (contents(&sheet, None, "Why this would need approval"))
        }
    }
}

fn particulars(approval: &ApprovalView, may_edit: bool) -> Markup {
    let sheet = values::Sheet { card: &approval.card, edits: &approval.edits, may_edit };
    let why = match approval.status {
        ApprovalStatus::Open => "Why this needs approval",
        _ => "Why this needed approval",
    };
    html! {
        (contents(&sheet, may_edit.then(|| format!("/approvals/{}/totals", approval.id)), why))
        @if may_edit { datalist id={ "codes-" (approval.id) } data-lookup={ "/approvals/" (approval.id) "/codes" } {} }
        (files::links(&approval.files))
        @if let Some(link) = &approval.link { p { (kit::business_central(link)) } }
    }
}

/// `recount` is the address that gives the totals with a person's edits in them.
fn contents(sheet: &values::Sheet, recount: Option<String>, why: &str) -> Markup {
    let card = sheet.card;
    let caveat = if sheet.edits.is_empty() { "" } else { ", before the edits" };
    let values = html! { (sheet.fields()) @for table in &card.tables { (sheet.table(table)) } };
    html! {
        (warnings(card))
        @if let Some(reason) = &card.reason { (quote("The agent's reason", reason)) }
        @if card.postings.is_empty() {
            (values)
        } @else {
            (postings::table(&card.postings, caveat))
            details.as-sent open[sheet.says_more_than_postings()] { summary { "The lines, field by field" } (values) }
        }
        @if !card.totals.is_empty() {
            div aria-live="polite" data-totals=[recount] { (totals(&card.totals, caveat)) }
        }
        @if card.routine_reasons().next().is_some() {
            (kit::notice(Tone::Neutral, html! {
                strong { (why) }
                ul { @for concern in card.routine_reasons() { li { (concern.summary) } } }
            }))
        }
        @if !card.notes.is_empty() {
            ul.notes { @for note in &card.notes { li { (note) } } }
        }
    }
}

fn warnings(card: &Card) -> Markup {
    let all = Vec::from_iter(card.warnings());
    let (first, rest) = all.split_at(all.len().min(MOST_WARNINGS_IN_SIGHT));
    let list = |concerns: &[&Concern]| html! { ul { @for it in concerns { li { (it.summary) } } } };
    html! {
        @if !all.is_empty() {
            div.warnings {
                (kit::notice(Tone::Warning, html! {
                    strong { @if all.len() == 1 { "Warning" } @else { (all.len()) " warnings" } }
                    (list(first))
                    @if !rest.is_empty() { details { summary { (rest.len()) " more" } (list(rest)) } }
                }))
            }
        }
    }
}

/// `caveat` follows each label.
pub(super) fn totals(totals: &[Total], caveat: &str) -> Markup {
    html! {
        dl.totals {
            @for total in totals {
                dt { (total.label) (caveat) @if total.estimated { " (estimated)" } }
                dd.figure {
                    @match total.amount {
                        Some(amount) => (kit::local_value(&Value::Decimal(amount))),
                        None => "Not known yet",
                    }
                }
            }
        }
    }
}

fn verdicts(
    viewer: &WorkVisitor,
    approval: &ApprovalView,
    may_edit: bool,
    reject: Markup,
) -> Markup {
    let is_editable = !edits::editable(&approval.card).is_empty()
        || approval.card.tables.iter().any(|it| edits::has_lines(&it.table));
    html! {
        @if approval.obstacle.is_some() {
        } @else if let Some(own) = approval.decider(&viewer.user) {
            (kit::submit(html! {
                (Icon::Check) "Approve" @if let Some(other) = &own.on_behalf_of { " for " (viewer.name_of(other)) }
            }, Look::Primary))
            @if may_edit && is_editable {
                button.button type="button" data-edit { "Edit" }
                button.button type="reset" { "Discard edits" }
            }
        } @else if approval.approvers.users.is_empty() {
            p.muted { "A second person must approve this." }
        } @else {
            @let people = Vec::from_iter(approval.deciders.iter().map(|it| history::person(viewer, it)));
            p.muted { "This waits for " (people.join(" or ")) "." }
        }
        (reject)
    }
}
