//! Who has forwarded, changed or approved a request.

use countersign_journal::LineEdit;
use countersign_runtime::{DeciderView, RequestStep};
use maud::{Markup, html};

use crate::pages::kit;
use crate::pages::viewer::WorkVisitor;

const MOST_EDITS_LISTED: usize = 20;

pub(super) fn person(viewer: &WorkVisitor, it: &DeciderView) -> String {
    match &it.on_behalf_of {
        Some(other) => format!("{} for {}", viewer.name_of(&it.user), viewer.name_of(other)),
        None => viewer.name_of(&it.user).to_owned(),
    }
}

pub(super) fn render(viewer: &WorkVisitor, steps: &[RequestStep]) -> Markup {
    let edit = |path: &str, text: &str| match LineEdit::of(path, text) {
        Some((.., LineEdit::Remove)) => html! { (kit::path(path)) ": left out" },
        Some((.., LineEdit::New)) => html! { (kit::path(path)) ": added" },
        Some((.., LineEdit::Copy(of))) => html! { (kit::path(path)) ": split from " (of) },
        None => html! { (kit::path(path)) ": " strong { (text) } },
    };
    html! {
        @if !steps.is_empty() {
            ol.history aria-label="So far" {
                @for RequestStep { by, forwarded_to, edits, comment } in steps {
                    li {
                        strong { (person(viewer, by)) }
                        @match forwarded_to {
                            Some(to) => { " forwarded it to " (viewer.name_of(to)) "." },
                            None if edits.is_empty() => " approved.",
                            None => " approved, with these changes:",
                        }
                        @if !edits.is_empty() {
                            ul {
                                @for (path, text) in edits.iter().take(MOST_EDITS_LISTED) { li { (edit(path, text)) } }
                                @if edits.len() > MOST_EDITS_LISTED { li { (edits.len() - MOST_EDITS_LISTED) " more" } }
                            }
                        }
                        @if let Some(comment) = comment { blockquote.written { (comment) } }
                    }
                }
            }
        }
    }
}
