//! The card for a call whose writes have an unknown outcome, and a person's finding on them.

use axum::extract::Path;
use axum::response::Redirect;
use countersign_journal::{CallId, Card, Values, WriteId};
use countersign_runtime::{Code, UnknownCall, UnknownWrite, WriteEvidence};
use countersign_table::{Table, Value};
use maud::{Markup, html};
use serde::Deserialize;

use super::values::Sheet;
use crate::pages::Shown;
use crate::pages::kit::{self, Look, Tone};
use crate::pages::live::{self, Then};
use crate::problem::Problem;
use crate::session::{Form, Visitor};

/// Few, since the requests that wait for a decision come after them.
const CARDS_ON_A_PAGE: usize = 5;

#[derive(Deserialize)]
pub(super) struct Place {
    unknown_after: Option<CallId>,
}

/// One page of cards, or `None` if there is none to show. Business Central is not asked.
pub(super) async fn cards(visitor: &Visitor, place: Place) -> Shown<Option<Markup>> {
    let page = visitor.work.inbox().unknown_calls(place.unknown_after, CARDS_ON_A_PAGE).await?;
    let is_first = place.unknown_after.is_none();
    let cards = html! {
        @if page.calls.iter().any(|call| call.looked.is_none()) { (live::poll()) }
        @for call in &page.calls { (live::part(format!("unknown-{}", call.id), card(visitor, call))) }
        @if !is_first || page.next.is_some() {
            div.buttons {
                @if !is_first { (kit::link_button("/approvals", "Oldest unknown outcomes", Look::Plain)) }
                @if let Some(next) = page.next {
                    (kit::link_button(&format!("/approvals?unknown_after={next}"), "More unknown outcomes", Look::Plain))
                }
            }
        }
    };
    Ok((!is_first || !page.calls.is_empty()).then_some(cards))
}

fn card(visitor: &Visitor, call: &UnknownCall) -> Markup {
    let Some(first) = call.writes.first() else { return html! {} };
    let post = |verb: &str, body| {
        live::form(&visitor.csrf, &format!("/unknown-writes/{}{verb}", call.id), Then::Stay, body)
    };
    let refusal = call.writes.iter().find_map(|write| write.refusal.as_ref());
    html! {
        section.request.open.unknown aria-labelledby={ "title-" (call.id) } {
            header {
                h2.written id={ "title-" (call.id) } { (call.title) }
                (kit::badge(Tone::Bad, "Outcome unknown"))
                p.muted.small {
                    @if !first.company.is_empty() { (first.company) " · " }
                    "for " (first.user) " · sent " (kit::time(first.sent))
                }
            }
            p {
                @if refusal.is_some() { "The answer was an error that leaves open whether the change was made. " }
                @else { "The reply was lost, so the change may or may not have been made. " }
                "It will not be sent again."
            }
            @if let Some(said) = refusal {
                blockquote { span.muted.small { "Business Central said" } p.written { (said) } }
            }
            @for group in call.groups() {
                (post("", html! {
                    @if let [only] = &call.writes[..] { (single(only)) } @else { (several(&group)) }
                    (verdicts(visitor, &group))
                }))
            }
            (post("/look", html! {
                footer {
                    (kit::submit("Look again", Look::Plain))
                    @if let Some(looked) = call.looked { p.muted.small { "Last look: " (kit::time(looked)) } }
                }
            }))
        }
    }
}

fn single(write: &UnknownWrite) -> Markup {
    let card = Card { fields: write.fields.clone(), ..Card::default() };
    let sheet = Sheet { card: &card, edits: &Values::new(), may_edit: false };
    html! {
        input type="hidden" name="write" value=(write.id);
        (sheet.fields())
        @for lines in &write.lines { (sheet.table(lines)) }
        @if let Some(link) = &write.link { p { (kit::business_central(link)) } }
        (finding(write, html! {}))
        @if let Some(table) = write.matches.as_ref().filter(|it| !it.rows.is_empty()) { (found(table)) }
    }
}

/// Rows with the same finding, each of which can be left out of the verdict.
fn several(writes: &[&UnknownWrite]) -> Markup {
    let Some(first) = writes.first() else { return html! {} };
    let dress = |row: &[Value], at: usize, shown: Markup| {
        let place = row[0].to_string().parse().unwrap_or_default();
        let write = writes.binary_search_by_key(&place, |it| it.row).map(|it| writes[it]);
        match (at, write) {
            (0, Ok(write)) => html! {
                label.tick { input type="checkbox" name="write" value=(write.id) checked; span.unseen { "Row " } (shown) }
            },
            (1, Ok(UnknownWrite { link: Some(link), .. })) => html! {
                a href=(link) target="_blank" rel="noopener noreferrer" { (shown) }
            },
            _ => shown,
        }
    };
    let mut matches = Table::default();
    for table in writes.iter().filter_map(|write| write.matches.as_ref()) {
        for row in &table.rows {
            matches.push_named(table.columns.iter().cloned().zip(row.iter().cloned()));
        }
    }
    let count = html! { strong { (kit::amount(writes.len())) @if writes.len() == 1 { " row: " } @else { " rows: " } } };
    html! {
        (finding(first, count))
        @if writes.len() > 1 { label.tick { input type="checkbox" data-tick-all checked; "All of these rows" } }
        div.rows { (kit::data_table_with(&UnknownWrite::table(writes), dress)) }
        @if !matches.rows.is_empty() { div.rows { (found(&matches)) } }
    }
}

fn finding(write: &UnknownWrite, lead: Markup) -> Markup {
    let tone = match write.evidence {
        Some(WriteEvidence::Unclear) | None => Tone::Neutral,
        Some(_) => Tone::Info,
    };
    kit::notice(tone, html! { (lead) (write.finding) })
}

fn found(table: &Table) -> Markup {
    html! { div.lines { h3 { "Found in Business Central" } (kit::data_table(table)) } }
}

fn verdicts(visitor: &Visitor, writes: &[&UnknownWrite]) -> Markup {
    let deniable_from = writes.iter().map(|write| write.deniable_from).max();
    let until = deniable_from.filter(|from| visitor.work.now() < *from);
    let (label, subject) =
        if writes.len() == 1 { ("It", "this change") } else { ("They", "the ticked rows") };
    let ask = |finding: &str, risk: &str| {
        format!(
            "Record that {subject} {finding}? This cannot be taken back, and if it is wrong, {risk}."
        )
    };
    html! {
        div.buttons {
            button.button name="happened" value="true"
                data-confirm=(ask("happened", "the books will lack it")) { (label) " happened" }
            button.button name="happened" value="false" disabled[until.is_some()]
                data-confirm=(ask("did not happen", "it could be entered twice")) { (label) " did not happen" }
            @if let Some(until) = until {
                p.muted.small { "The request may still arrive until " (kit::time(until)) "." }
            }
        }
    }
}

pub(super) async fn settle(
    visitor: Visitor,
    Path(call): Path<CallId>,
    Form(fields): Form<Vec<(String, String)>>,
) -> Shown<Redirect> {
    let named =
        |wanted: &'static str| fields.iter().filter(move |it| it.0 == wanted).map(|it| &it.1);
    let writes: Option<Vec<WriteId>> = named("write").map(|id| id.parse().ok()).collect();
    let happened = named("happened").next().and_then(|it| it.parse().ok());
    let malformed =
        || Problem::coded(Code::InvalidRequest, "Say which rows, and whether they happened.");
    let (writes, happened) = writes.zip(happened).ok_or_else(malformed)?;
    visitor.approvals.settle_call(call, Some(&writes), happened).await?;
    Ok(Redirect::to("/approvals"))
}

pub(super) async fn look(visitor: Visitor, Path(call): Path<CallId>) -> Shown<Redirect> {
    visitor.approvals.settle_by_reading(call).await?;
    Ok(Redirect::to("/approvals"))
}
