//! One call in full.

use axum::extract::Path;
use countersign_journal::{Draft, RunId, Stored, Values};
use countersign_runtime::Code;
use countersign_runtime::trail::{CallRecord, Filter, Place, WriteRecord};
use countersign_table::path_words;
use indexmap::IndexSet;
use maud::{Markup, html};

use super::page;
use crate::pages::Shown;
use crate::pages::kit::{self, Look, Tone};
use crate::pages::roles::Auditor;
use crate::problem::Problem;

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
    Auditor(visitor, audit): Auditor,
    Path((run, record)): Path<(RunId, usize)>,
) -> Shown {
    let filter = Filter { run: Some(run), ..Filter::default() };
    let next = record.saturating_add(1);
    let mut found = audit.search(&filter, Some(Place { run, record: next }), 1).await?;
    let found = found.pop().filter(|(place, _)| place.record == record);
    let (_, call) =
        found.ok_or_else(|| Problem::coded(Code::NotFound, "There is no such call."))?;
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
        ("Approved By", html! { (call.approved_by()) }),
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
        (edits(&call))
        @if let Some(it) = &call.arguments { (kit::section("What the agent asked for", kit::outline(it, usize::MAX))) }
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

pub(super) fn remarks(call: &CallRecord) -> Markup {
    html! {
        @if !call.files.is_empty() { p { "Files: " (call.files.join(", ")) } }
        @for it in &call.comments { p.written { (it.by) " wrote: " q { (it.text) } } }
        @if let Some(it) = &call.reason { (kit::notice(Tone::Warning, it)) }
        @if let Some(it) = &call.detail { (kit::notice(Tone::Neutral, html! { "Business Central said: " (it) })) }
        @for it in &call.rejections {
            (kit::notice(Tone::Neutral, html! { "Rejected by " (it.by) ". " (it.reason.as_deref().unwrap_or_default()) }))
        }
        @for it in call.write.iter().flat_map(|it| &it.restored) {
            (kit::notice(Tone::Neutral, html! {
                (path_words(&it.field)) " was first stored as " strong { (it.stored) }
                ", and put back to the approved " strong { (it.sent) } "."
            }))
        }
        @for it in call.write.iter().flat_map(|it| &it.differences) {
            (kit::notice(Tone::Warning, html! {
                (kit::words(&it.field)) " was sent as " strong { (it.sent) }
                ", and Business Central stored " strong { (it.stored) } "."
            }))
        }
    }
}

pub(super) fn edits(call: &CallRecord) -> Markup {
    html! { @if !call.edits.is_empty() { (kit::section("Edited by the approver", pairs(&call.edits))) } }
}

fn pairs(values: &Values) -> Markup {
    let rows = values.iter().map(|(name, it)| [html! { (kit::words(name)) }, html! { (it) }]);
    kit::list(["Field", "Value"], rows, html! {})
}

/// A section for the record that was written, and one for each line made with it.
pub(super) fn values(write: &WriteRecord) -> Markup {
    fn flatten<'a>(draft: &'a Draft, all: &mut Vec<&'a Draft>) {
        all.push(draft);
        draft.children.iter().for_each(|child| flatten(child, all));
    }
    let mut sent = Vec::new();
    let none = Values::new();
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
