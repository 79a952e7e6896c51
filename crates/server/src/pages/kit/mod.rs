//! The parts that pages are built from. Each escapes the text that it is given.

mod forms;
mod icons;
mod names;
mod outline;
mod tables;
mod text;

use maud::{Markup, Render, html};

pub(crate) use forms::{Action, Field, Look, form, link_button, submit};
pub(crate) use icons::Icon;
pub(crate) use names::{capitalise, condition, message, noun, path, sentence};
pub(crate) use outline::outline;
pub(crate) use tables::{data_table, data_table_with, list, list_of, value};
pub(crate) use text::{amount, line_feeds, prose, segment, time, words};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tone {
    Neutral,
    Info,
    Good,
    Warning,
    Bad,
}

impl Tone {
    pub fn class(self) -> &'static str {
        match self {
            Self::Neutral => "neutral",
            Self::Info => "info",
            Self::Good => "good",
            Self::Warning => "warning",
            Self::Bad => "bad",
        }
    }
}

pub(crate) fn badge(tone: Tone, label: impl Render) -> Markup {
    html! { span.badge.(tone.class()) { (label) } }
}

/// The badge for a run, call, approval or workload, by the name that the API gives its status.
pub(crate) fn status(name: impl ToString) -> Markup {
    let name = name.to_string();
    let tone = match name.as_str() {
        "ok" | "completed" | "approved" => Tone::Good,
        "running" | "processing" | "pending" | "proposed" => Tone::Info,
        "waiting" | "open" | "unknown" | "conflict" => Tone::Warning,
        "failed" | "denied" | "invalid" | "rejected" => Tone::Bad,
        _ => Tone::Neutral,
    };
    badge(tone, if name == "ok" { "Done".to_owned() } else { words(&name) })
}

pub(crate) fn notice(tone: Tone, content: impl Render) -> Markup {
    let icon = match tone {
        Tone::Good => Icon::Check,
        Tone::Warning | Tone::Bad => Icon::Alert,
        Tone::Neutral | Tone::Info => Icon::Info,
    };
    html! {
        div.notice.(tone.class()) role=[(tone == Tone::Bad).then_some("alert")] {
            (icon) div { (content) }
        }
    }
}

pub(crate) fn business_central(link: &str) -> Markup {
    html! { a href=(link) target="_blank" rel="noopener noreferrer" { "Open in Business Central" } }
}

/// Stands where a list would be: what is missing, how it comes to be there, and a way to start.
pub(crate) fn empty(title: &str, advice: &str, action: Markup) -> Markup {
    html! { div.empty { strong { (title) } p { (advice) } (action) } }
}

pub(crate) fn section(title: &str, body: Markup) -> Markup {
    section_with(title, html! {}, body)
}

/// A section with buttons or links beside its title.
pub(crate) fn section_with(title: &str, actions: Markup, body: Markup) -> Markup {
    html! { section.panel { header { h2 { (title) } div.buttons { (actions) } } (body) } }
}

/// Labels and values, to be read. One whose value is empty is left out.
pub(crate) fn facts<'a>(facts: impl IntoIterator<Item = (&'a str, Markup)>) -> Markup {
    html! {
        dl.facts {
            @for (label, value) in facts {
                @if !value.0.is_empty() { div { dt { (label) } dd { (value) } } }
            }
        }
    }
}
