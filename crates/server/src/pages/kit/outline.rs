//! JSON as labels and values. It stays raw until it is shown, so that no amount is rounded.

use indexmap::IndexMap;
use maud::{Markup, html};
use serde_json::from_str;
use serde_json::value::RawValue;

use super::{amount, words};

/// Deeper than any document with lines, and shallow enough for the stack.
const MOST_DEPTH: usize = 8;

/// Of each list, the first `most_items`. What is not JSON is shown as it is.
pub(crate) fn outline(json: &str, most_items: usize) -> Markup {
    nested(json, most_items, 0)
}

fn nested(json: &str, most: usize, depth: usize) -> Markup {
    let inner = |it: &RawValue| nested(it.get(), most, depth + 1);
    html! {
        @if depth == MOST_DEPTH {
            (json)
        } @else if let Ok(record) = from_str::<IndexMap<String, &RawValue>>(json) {
            dl.outline { @for (name, it) in record { dt { (words(&name)) } dd { (inner(it)) } } }
        } @else if let Ok(items) = from_str::<Vec<&RawValue>>(json) {
            ul.outline {
                @for it in items.iter().take(most) { li { (inner(it)) } }
                @if items.len() > most { li.muted { "and " (amount(items.len() - most)) " more" } }
            }
        } @else {
            span.written { (from_str(json).unwrap_or_else(|_| json.to_owned())) }
        }
    }
}
