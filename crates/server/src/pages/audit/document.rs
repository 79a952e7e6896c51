//! A document's trail: all the writes to it and to its lines.

use axum::extract::Query;
use countersign_journal::Stored;
use countersign_runtime::trail::{Filter, WriteRecord};
use maud::html;
use serde::Deserialize;

use super::call::{address, edits, remarks, title, values};
use super::page;
use crate::pages::Shown;
use crate::pages::kit::{self, Look, Tone};
use crate::pages::roles::Auditor;

/// It reads this many of the latest calls of the runs that wrote to it.
const MOST_CALLS: usize = 20_000;

#[derive(Deserialize)]
pub(super) struct Document {
    number: String,
}

pub(super) async fn show(
    Auditor(visitor, audit): Auditor,
    Query(Document { number }): Query<Document>,
) -> Shown {
    let filter = Filter { document: Some(number.clone()), ..Filter::default() };
    let mut found = audit.search(&filter, None, MOST_CALLS).await?;
    let is_cut = found.len() == MOST_CALLS;
    let wanted = number.trim().to_uppercase();
    let document = audit.document(&number).await?;
    let is_it = |write: &WriteRecord| {
        write.id.is_some_and(|id| document.writes.contains(&id))
            || write.after.iter().flat_map(Stored::names).any(|it| it.to_uppercase() == wanted)
    };
    found.retain(|(_, it)| it.write.as_ref().is_some_and(is_it));
    let others = Vec::from_iter(document.numbers.iter().filter(|it| **it != wanted));
    found.sort_by_key(|(place, it)| (it.time, *place));
    let body = html! {
        @if !others.is_empty() {
            p { "Its other numbers: " @for (at, it) in others.iter().enumerate() {
                @if at > 0 { ", " } a href={ "/audit/document?number=" (kit::segment(it)) } { (it) }
            } }
        }
        @if is_cut { (kit::notice(Tone::Warning, "Only the latest changes are shown. The export has them all.")) }
        @if found.is_empty() { (kit::empty("No changes found", "No agent has written to a record with this number.", html! {})) }
        @for (place, call) in &found {
            section.event.stack {
                div.row {
                    h2 { a href=(address(*place)) { (title(call)) } } (kit::status(call.outcome))
                    span.muted {
                        (kit::time(call.time)) ", asked by " (call.user) " through " (call.agent)
                        @if !call.approvers.is_empty() { ", approved by " (call.approved_by()) }
                    }
                }
                @if let Some(it) = &call.message { p.written { q { (it) } } }
                (remarks(call))
                @if let Some(write) = &call.write { (values(write)) }
                (edits(call))
            }
        }
    };
    let query = format!("document={}", kit::segment(&number));
    Ok(page(&visitor, format!("Document {number}"))
        .crumb("Audit Trail", "/audit")
        .lead("Every change that an agent made to it or its lines, under any of its numbers, oldest first.")
        .actions(html! {
            (kit::link_button(&format!("/audit?{query}"), "All Related Calls", Look::Plain))
            (kit::link_button(&format!("/audit/export?{query}&format=evidence"), "Signed Evidence", Look::Plain))
        })
        .body(body))
}
