//! The list of what waits, which keeps itself up to date, and approving several at once.

use std::collections::BTreeSet;

use axum::Json;
use axum::extract::Query;
use axum::response::Redirect;
use countersign_journal::{ApprovalId, Card, Subject};
use countersign_runtime::{ApprovalCounts, ApprovalFilter, ApprovalView, Decider, Inbox, Paging};
use countersign_table::Value;
use futures::{StreamExt, stream};
use maud::{Markup, html};
use serde::Deserialize;

use super::{card, unknown, values};
use crate::pages::kit::{self, Look, Pager, Tone};
use crate::pages::live::{self, Then};
use crate::pages::viewer::WorkVisitor;
use crate::pages::{Area, Page, Shown};
use crate::problem::Problem;
use crate::session::{Form, Visitor};

const APPROVED_AT_ONCE: usize = 4;

/// What the change comes to, for a list. A column's sum would mislead without its label.
pub(in crate::pages) fn total(card: &Card) -> Markup {
    let of_change = card.totals.iter().find(|it| it.is_of_change);
    html! {
        @if let Some(total) = of_change.or_else(|| card.totals.iter().find(|it| it.column.is_none())) {
            @if let Some(amount) = total.amount { @if total.estimated { "≈ " } (kit::local_value(&Value::Decimal(amount))) }
        }
    }
}

/// What is empty was not asked for. Each list has a cursor of its own.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Wanted {
    agent: String,
    requester: String,
    company: String,
    warnings: String,
    after: Option<String>,
    others_after: Option<String>,
    stuck_after: Option<String>,
    /// The ids of those just approved, with commas between.
    approved: String,
}

impl Wanted {
    fn filter(&self) -> ApprovalFilter {
        let given = |text: &String| Some(text.clone()).filter(|it| !it.is_empty());
        ApprovalFilter {
            agent: given(&self.agent),
            requester: given(&self.requester),
            company: given(&self.company),
            warnings: self.warnings.parse().ok(),
        }
    }
}

pub(super) async fn count(visitor: Visitor) -> Shown<Json<usize>> {
    let counts = visitor.work.inbox().count_approvals().await?;
    Ok(Json(counts.for_owner + counts.for_nobody))
}

pub(super) async fn show(
    viewer: WorkVisitor,
    Query(wanted): Query<Wanted>,
    Query(place): Query<unknown::Place>,
) -> Shown {
    let all = viewer.work.inbox().count_approvals().await?;
    let is_filtered = wanted.filter() != ApprovalFilter::default();
    let inbox = viewer.work.inbox().filtered(wanted.filter());
    let counts = if is_filtered { inbox.count_approvals().await? } else { all.clone() };
    let list = |decider, count| waiting(&viewer, &inbox, &wanted, decider, count);
    let stuck = list(Decider::Nobody, counts.for_nobody).await?;
    let mine = list(Decider::Owner, counts.for_owner).await?;
    let others = list(Decider::Others, counts.for_others).await?;
    let unknown = unknown::cards(&viewer, place).await?;
    let body = html! {
        (live::poll())
        (just_approved(&viewer, &wanted.approved).await)
        @if is_filtered || all.for_owner + all.for_others + all.for_nobody > 1 {
            (live::part("filters", filters(&viewer, &wanted, &all)))
        }
        @if let Some(cards) = &unknown { (live::part("unknown", cards.clone())) }
        @if let Some(stuck) = &stuck { (stuck) }
        @if let Some(mine) = mine {
            (mine)
        } @else if is_filtered {
            (kit::empty("None of these waits for you", "Change a filter to see the rest.", html! {}))
        } @else if unknown.is_none() && stuck.is_none() {
            (kit::empty(
                "Nothing waits for you",
                "When an agent has a question, or a change that needs your confirmation, it appears here.",
                html! {},
            ))
        }
        @if let Some(others) = others { (others) }
    };
    let body = html! { div.stack.narrow { (live::part("inbox", body)) } };
    Ok(Page::new(&viewer, Area::Approvals, "Approvals").workplace().body(body))
}

fn filters(viewer: &WorkVisitor, wanted: &Wanted, all: &ApprovalCounts) -> Markup {
    let select = |name: &str, any: &str, picked: &str, options: Vec<(&str, String)>| {
        html! {
            @if options.len() > 1 || !picked.is_empty() {
                select name=(name) aria-label=(kit::words(name)) data-submit {
                    option value="" { (any) }
                    @for (value, label) in options { option value=(value) selected[value == picked] { (label) } }
                }
            }
        }
    };
    fn labelled(all: &BTreeSet<String>, label: impl Fn(&str) -> String) -> Vec<(&str, String)> {
        all.iter().map(|it| (it.as_str(), label(it))).collect()
    }
    let warnings =
        vec![("true", "With a warning".to_owned()), ("false", "Without a warning".to_owned())];
    html! {
        form.toolbar action="/approvals" {
            (select("agent", "Any agent", &wanted.agent, labelled(&all.agents, |it| viewer.agent_name(it))))
            (select("requester", "Anyone's", &wanted.requester, labelled(&all.requesters, |it| viewer.name_of(it).to_owned())))
            (select("company", "Any company", &wanted.company, labelled(&all.companies, str::to_owned)))
            (select("warnings", "With or without warnings", &wanted.warnings, warnings))
        }
    }
}

/// A page of the `count` requests that wait for `decider`, if any do.
async fn waiting(
    viewer: &WorkVisitor,
    inbox: &Inbox,
    wanted: &Wanted,
    decider: Decider,
    count: usize,
) -> Shown<Option<Markup>> {
    if count == 0 {
        return Ok(None);
    }
    let (title, parameter, after) = match decider {
        Decider::Nobody => ("Nobody can approve these", "stuck_after", &wanted.stuck_after),
        Decider::Owner => ("Waiting for you", "after", &wanted.after),
        Decider::Others => ("Waiting for someone else", "others_after", &wanted.others_after),
    };
    let paging = Paging::new(after.clone(), kit::PER_PAGE);
    let page = inbox.approvals_page(Some(decider), &paging).await?;
    let pager = Pager::oldest_first("/approvals", parameter)
        .keeping("agent", &wanted.agent)
        .keeping("requester", &wanted.requester)
        .keeping("company", &wanted.company)
        .keeping("warnings", &wanted.warnings);
    let has_ticks =
        decider == Decider::Owner && page.items.iter().filter(|it| it.is_clean()).count() > 1;
    let beside = html! {
        span.muted.small {
            @if page.items.len() < count { (page.items.len()) " of " (count) } @else { (count) " in all" }
        }
    };
    let entries = html! {
        div.inbox.ticked[has_ticks] {
            @for it in &page.items { (live::part(format!("entry-{}", it.id), entry(viewer, it, has_ticks))) }
        }
    };
    let several = html! {
        div.buttons.several {
            label.tick { input type="checkbox" data-tick-all; "All that have no warning" }
            (kit::submit("Approve the ticked", Look::Primary))
        }
        (entries)
    };
    let body = html! {
        @if has_ticks { (live::form(&viewer.csrf, "/approvals", Then::Go, several)) } @else { (entries) }
        (pager.links(paging.after.as_deref(), page.next.as_deref()))
    };
    Ok(Some(kit::section_with(title, beside, body)))
}

fn entry(viewer: &WorkVisitor, approval: &ApprovalView, has_ticks: bool) -> Markup {
    let ApprovalView { id, card, agent, requester, requested, .. } = approval;
    let other = approval.decider(&viewer.user).and_then(|it| it.on_behalf_of.as_deref());
    html! {
        div.entry.warned[card.warnings().next().is_some()] {
            @if has_ticks && approval.is_clean() {
                input type="checkbox" name="id" value=(id) aria-label={ "Approve: " (card.title) };
            }
            a href={ "/approvals/" (id) } {
                span {
                    strong { (card.title) }
                    @if let Some(party) = values::party(card) { " · " (party) }
                    @if card.warnings().next().is_some() { " " (kit::badge(Tone::Warning, "Warning")) }
                    @if approval.is_escalated { " " (kit::badge(Tone::Bad, "Escalated")) }
                    @if let Some(other) = other { " " (kit::badge(Tone::Info, format!("For {}", viewer.name_of(other)))) }
                }
                @match card.subject {
                    Subject::Write => strong.figure { (total(card)) },
                    Subject::Question => (kit::badge(Tone::Info, "Question")),
                    Subject::Checkpoint => (kit::badge(Tone::Info, "Sign-off")),
                }
                @if let Some(warning) = card.warnings().next() { span.caution { (warning.summary) } }
                @if let Some(obstacle) = &approval.obstacle { span.error { (obstacle) } }
                @if let Some(reason) = &card.reason { span { (reason) } }
                span.muted.small {
                    (viewer.agent_name(agent)) " for " (viewer.name_of(requester)) " · " (kit::time(*requested))
                }
            }
        }
    }
}

/// An approval is not yet a change in Business Central, so each is followed to its outcome.
async fn just_approved(viewer: &WorkVisitor, ids: &str) -> Markup {
    let mut approvals = Vec::new();
    for id in ids.split(',').filter_map(|it| it.parse().ok()).take(kit::PER_PAGE) {
        approvals.extend(viewer.work.inbox().approval(id).await.ok());
    }
    let entries = html! {
        div.entries {
            @for it in &approvals {
                a href={ "/approvals/" (it.id) } {
                    span { (it.card.title) @if let Some(party) = values::party(&it.card) { " · " (party) } }
                    (card::badge(it))
                    @for change in it.changes.iter().take(1) { span.muted.small { (change.summary) } }
                }
            }
        }
    };
    html! { @if !approvals.is_empty() { (kit::section("Just approved", entries)) } }
}

#[derive(Deserialize)]
pub(super) struct Ticked {
    #[serde(default)]
    id: Vec<ApprovalId>,
}

pub(super) async fn approve_several(
    visitor: Visitor,
    Form(Ticked { id: ids }): Form<Ticked>,
) -> Shown<Redirect> {
    if !(1..=kit::PER_PAGE).contains(&ids.len()) {
        return Err(Problem::bad_request("Tick the requests to approve."));
    }
    let approving = stream::iter(ids.clone()).map(|id| visitor.approvals.approve_unopened(id));
    let results = approving.buffered(APPROVED_AT_ONCE).collect::<Vec<_>>().await;
    let approved = results.iter().flatten().count();
    if let Some(error) = results.into_iter().find_map(Result::err) {
        let detail =
            format!("{approved} of {} were approved. The first of the others: {error}", ids.len());
        return Err(Problem::coded(error.code(), detail));
    }
    let ids = Vec::from_iter(ids.iter().map(ToString::to_string)).join(",");
    Ok(Redirect::to(&format!("/approvals?approved={ids}")))
}
