//! The receipts for changes in Business Central.

use countersign_journal::CallStatus;
use countersign_runtime::ChangeView;
use indexmap::IndexMap;
use maud::{Markup, html};

use super::undo;
use crate::pages::kit::{self, Tone};
use crate::pages::viewer::WorkVisitor;

/// A bulk write has a change for each row. Past this many, they are folded away.
const MOST_IN_SIGHT: usize = 5;

/// Each call's receipts, and beneath them the way to undo it.
pub(in crate::pages) fn render<'a>(
    viewer: &WorkVisitor,
    changes: impl IntoIterator<Item = &'a ChangeView>,
) -> Markup {
    let changes = Vec::from_iter(changes);
    html! {
        @for changes in changes.chunk_by(|one, next| one.call == next.call) {
            (of_call(changes))
            (undo::control(viewer, changes))
        }
    }
}

/// Rows that came out alike share one receipt, and those that need attention come first.
fn of_call(changes: &[&ChangeView]) -> Markup {
    let mut alike = IndexMap::<String, (&ChangeView, usize)>::new();
    for &change in changes {
        alike.entry(account(change).0).or_insert((change, 0)).1 += 1;
    }
    alike.sort_by_key(|_, (change, _)| tone(change) == Tone::Good);
    let receipts: Vec<Markup> = alike.into_values().map(|(it, times)| receipt(it, times)).collect();
    let (first, rest) = receipts.split_at(receipts.len().min(MOST_IN_SIGHT));
    html! {
        @for it in first { (it) }
        @if !rest.is_empty() {
            details {
                summary { "More changes (" (kit::amount(rest.len())) ")" }
                div.stack { @for it in rest { (it) } }
            }
        }
    }
}

fn tone(change: &ChangeView) -> Tone {
    match change.status {
        CallStatus::Ok if change.differences.is_empty() && change.unattached.is_empty() => {
            Tone::Good
        }
        CallStatus::Pending => Tone::Info,
        _ => Tone::Warning,
    }
}

fn receipt(change: &ChangeView, times: usize) -> Markup {
    let count = html! { @if times > 1 { strong { (kit::amount(times)) " rows: " } } };
    kit::notice(tone(change), html! { (count) (account(change)) })
}

fn account(change: &ChangeView) -> Markup {
    let ChangeView { summary, differences, .. } = change;
    let rows = differences
        .iter()
        .map(|it| [html! { (kit::path(&it.field)) }, html! { (it.sent) }, html! { (it.stored) }]);
    html! {
        @if !differences.is_empty() {
            strong { "Business Central stored other values than were sent." } " "
        }
        (summary)
        @if change.status == CallStatus::Unknown { " " a href="/approvals" { "Settle it" } }
        @if let Some(link) = &change.link { " " (kit::business_central(link)) }
        (kit::list(["Field", "#Sent", "#Stored"], rows, html! {}))
    }
}
