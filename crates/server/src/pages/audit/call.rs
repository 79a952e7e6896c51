//! One call in full, and all the writes to one document.

use axum::extract::{Path, Query, State};
use countersign_journal::{Draft, RunId, Stored, Values};
use countersign_runtime::{Error, Runtime};
use countersign_store::audit::{CallRecord, Filter, Place, WriteRecord};
use indexmap::{IndexMap, IndexSet};
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::page;
use crate::pages::Shown;
use crate::pages::kit::{self, Look, Tone};
use crate::pages::setup::Viewer;

/// A document's trail reads this many of the latest calls of the runs that wrote to it.
const MOST_CALLS: usize = 20_000;
/// Arguments are the model's, so nothing else bounds how deep they go.
const MOST_DEPTH: usize = 8;

pub(super) fn address(place: Place) -> String {
    format!("/audit/runs/{}/{}", place.run, place.record)
}

/// Such as "Create record: salesQuotes".
pub(super) fn title(call: &CallRecord) -> String {
    let operation = call.write.as_ref().and_then(|it| it.operation.as_ref());
    let what = kit::words(operation.unwrap_or(&call.verb));
    call.tool.as_ref().map_or(what.clone(), |tool| format!("{what}: {tool}"))
}

fn number(record: &Stored) -> &String {
    record.parent_number.as_ref().or(record.number.as_ref()).unwrap_or(&record.key)
}

pub(super) fn document_link(call: &CallRecord) -> Markup {
    let number = call.write.as_ref().and_then(|it| it.after.first()).map(number);
    html! { @if let Some(it) = number { a href={ "/audit/document?number=" (kit::segment(it)) } { (it) } } }
}

pub(super) async fn show(
    Viewer(visitor): Viewer,
    State(runtime): State<Runtime>,
    Path((run, record)): Path<(RunId, usize)>,
) -> Shown {
    let (filter, next) = (Filter { run: Some(run), ..Filter::default() }, record.saturating_add(1));
    let mut found =
        runtime.store().search(&filter, None, Some(Place { run, record: next }), 1).await?;
    let found = found.pop().filter(|(place, _)| place.record == record);
    let (_, call) = found.ok_or_else(|| Error::NotFound("There is no such call.".to_owned()))?;
    let text = |it: Option<&String>| html! { @if let Some(it) = it { (it) } };
    let facts = kit::facts([
        ("Time", kit::time(call.time)),
        ("User", html! { (call.user) }),
        ("On the Rights Of", text(Some(&call.acting_user).filter(|it| **it != call.user))),
        ("Agent", html! { (call.agent) }),
        ("Model", html! { (call.model) }),
        ("Company", text(call.company.as_ref())),
        ("Document", document_link(&call)),
        ("Decision", text(call.verdict.map(|it| kit::words(&it.to_string())).as_ref())),
        ("Approved By", html! { (call.approvers.join(", ")) }),
        ("Settled By", text(call.write.as_ref().and_then(|it| it.settled_by.as_ref()))),
        (
            "Setup",
            html! { a href={ "/setup/versions/" (call.configuration) } { "Version " (call.configuration) } },
        ),
        (
            "Tokens",
            text((call.tokens.tokens() > 0).then(|| kit::amount(call.tokens.tokens())).as_ref()),
        ),
    ]);
    let body = html! {
        div.panel { (facts) }
        (remarks(&call))
        @if let Some(it) = &call.message { (kit::section("Request", html! { p.written { (it) } })) }
        @if let Some(write) = &call.write { (values(write)) }
        @if !call.edits.is_empty() { (kit::section("Edited by the approver", pairs(&call.edits))) }
        @if let Some(it) = &call.arguments { (kit::section("What the agent asked for", arguments(it, MOST_DEPTH))) }
    };
    Ok(page(&visitor, title(&call))
        .crumb("Audit Trail", "/audit")
        .badge(kit::status(call.outcome))
        .actions(kit::link_button(
            &format!("/audit?run={run}"),
            "All Calls of This Request",
            Look::Plain,
        ))
        .body(body))
}

fn remarks(call: &CallRecord) -> Markup {
    html! {
        @if let Some(it) = &call.reason { (kit::notice(Tone::Warning, it)) }
        @if let Some(it) = &call.detail { (kit::notice(Tone::Neutral, html! { "Business Central said: " (it) })) }
        @for it in &call.rejections {
            (kit::notice(Tone::Neutral, html! { "Rejected by " (it.by) ". " (it.reason.as_deref().unwrap_or_default()) }))
        }
        @for it in call.write.iter().flat_map(|it| &it.differences) {
            (kit::notice(Tone::Warning, html! {
                (kit::words(&it.field)) " was sent as " strong { (it.sent) }
                ", and Business Central stored " strong { (it.stored) } "."
            }))
        }
    }
}

fn pairs(values: &Values) -> Markup {
    let rows = values.iter().map(|(name, it)| [html! { (kit::words(name)) }, html! { (it) }]);
    kit::list(["Field", "Value"], rows, html! {})
}

/// A section for the record that was written, and one for each line made with it.
fn values(write: &WriteRecord) -> Markup {
    fn flatten<'a>(draft: &'a Draft, all: &mut Vec<&'a Draft>) {
        all.push(draft);
        draft.children.iter().for_each(|child| flatten(child, all));
    }
    let (mut sent, none) = (Vec::new(), Values::new());
    write.sent.iter().for_each(|draft| flatten(draft, &mut sent));
    html! {
        @for at in 0..sent.len().max(write.after.len()) {
            @let (sent, after) = (sent.get(at), write.after.get(at));
            @let object = after.map(|it| &*it.object).or(sent.map(|it| &*it.object)).unwrap_or_default();
            @let number = after.and_then(|it| it.number.as_deref()).unwrap_or_default();
            (kit::section(&format!("{} {number}", kit::words(object)), changes(
                if at == 0 { &write.before } else { &none },
                sent.filter(|it| it.object == object).map_or(&none, |it| &it.values),
                after.map_or(&none, |it| &it.values),
            )))
        }
    }
}

/// The fields that were sent or that changed, and folded away the rest.
fn changes(before: &Values, sent: &Values, after: &Values) -> Markup {
    let names: IndexSet<_> = sent.keys().chain(after.keys()).chain(before.keys()).collect();
    let (touched, rest): (Vec<_>, Vec<_>) = names.into_iter().partition(|it| {
        let both = before.get(*it).zip(after.get(*it));
        sent.contains_key(*it) || both.is_some_and(|(before, after)| before != after)
    });
    let table = |names: &[&String]| {
        let cell =
            |side: &Values, name: &String| html! { @if let Some(it) = side.get(name) { (it) } };
        let rows = names.iter().map(|it| {
            [html! { (kit::words(it)) }, cell(before, it), cell(sent, it), cell(after, it)]
        });
        html! { div.values { (kit::list(["Field", "Before", "Sent", "After"], rows, html! {})) } }
    };
    html! {
        @if !touched.is_empty() { (table(&touched)) }
        @if !rest.is_empty() {
            details open[touched.is_empty()] { summary { "Other fields (" (rest.len()) ")" } (table(&rest)) }
        }
    }
}

/// JSON as labels and values, with each number in its own digits. Anything else is shown as it is.
fn arguments(json: &str, depth: usize) -> Markup {
    let inner = |it: &RawValue| arguments(it.get(), depth - 1);
    html! {
        @if depth == 0 { (json) }
        @else if let Ok(record) = serde_json::from_str::<IndexMap<String, &RawValue>>(json) {
            dl.outline { @for (name, it) in record { dt { (kit::words(&name)) } dd { (inner(it)) } } }
        } @else if let Ok(list) = serde_json::from_str::<Vec<&RawValue>>(json) {
            ul.outline { @for it in list { li { (inner(it)) } } }
        } @else {
            span.written { (serde_json::from_str(json).unwrap_or_else(|_| json.to_owned())) }
        }
    }
}

#[derive(Deserialize)]
pub(super) struct Document {
    number: String,
}

pub(super) async fn document(
    Viewer(visitor): Viewer,
    State(runtime): State<Runtime>,
    Query(Document { number }): Query<Document>,
) -> Shown {
    let filter = Filter { document: Some(number.clone()), ..Filter::default() };
    let mut found = runtime.store().search(&filter, None, None, MOST_CALLS).await?;
    let is_cut = found.len() == MOST_CALLS;
    let wanted = number.trim().to_uppercase();
    let is_it = |it: &Stored| {
        [&it.key]
            .into_iter()
            .chain(&it.number)
            .chain(&it.parent_number)
            .any(|it| it.to_uppercase() == wanted)
    };
    found.retain(|(_, it)| it.write.as_ref().is_some_and(|it| it.after.iter().any(is_it)));
    found.sort_by_key(|(place, it)| (it.time, *place));
    let body = html! {
        @if is_cut { (kit::notice(Tone::Warning, "Only the latest changes are shown. The export has them all.")) }
        @if found.is_empty() { (kit::empty("No changes found", "No agent has written to a record with this number.", html! {})) }
        @for (place, call) in &found {
            section.step.stack {
                div.row {
                    h2 { a href=(address(*place)) { (title(call)) } } (kit::status(call.outcome))
                    span.muted {
                        (kit::time(call.time)) ", asked by " (call.user) " through " (call.agent)
                        @if !call.approvers.is_empty() { ", approved by " (call.approvers.join(", ")) }
                    }
                }
                @if let Some(it) = &call.message { p.written { q { (it) } } }
                (remarks(call))
                @if let Some(write) = &call.write { (values(write)) }
            }
        }
    };
    let query = format!("document={}", kit::segment(&number));
    Ok(page(&visitor, format!("Document {number}"))
        .crumb("Audit Trail", "/audit")
        .lead("Every change that an agent made to it or its lines, oldest first.")
        .actions(html! {
            (kit::link_button(&format!("/audit?{query}"), "All Related Calls", Look::Plain))
            (kit::link_button(&format!("/audit/export?{query}&format=evidence"), "Signed Evidence", Look::Plain))
        })
        .body(body))
}
