//! The parts that pages are built from. Each escapes the text that it is given.

mod forms;
mod icons;
mod outline;
mod paging;
mod tables;
mod text;

use countersign_journal::{CallStatus, RunStatus};
use countersign_runtime::{ApprovalStatus, WorkloadOutcome};
use maud::{Markup, Render, html};

pub(crate) use countersign_table::{
    capitalise, condition_words as condition, noun, path_words as path,
};
pub(crate) use forms::{Action, Field, Look, form, link_button, submit};
pub(crate) use icons::Icon;
pub(crate) use outline::outline;
pub(crate) use paging::{PER_PAGE, Pager};
pub(crate) use tables::{data_table, data_table_with, list, list_of, local, local_value, value};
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

/// The status of a run, a call, an approval or a workload.
pub(crate) trait Status: ToString + Copy {
    fn tone(self) -> Tone;

    fn label(self) -> String {
        words(&self.to_string())
    }
}

impl Status for RunStatus {
    fn tone(self) -> Tone {
        match self {
            Self::Completed => Tone::Good,
            Self::Running => Tone::Info,
            Self::Waiting => Tone::Warning,
            Self::Failed => Tone::Bad,
            Self::Cancelled => Tone::Neutral,
        }
    }
}

impl Status for CallStatus {
    fn tone(self) -> Tone {
        match self {
            Self::Ok => Tone::Good,
            Self::Pending | Self::Proposed => Tone::Info,
            Self::Unknown | Self::Conflict => Tone::Warning,
            Self::Failed | Self::Denied | Self::Invalid | Self::Rejected => Tone::Bad,
            Self::Cancelled => Tone::Neutral,
        }
    }

    fn label(self) -> String {
        if self == Self::Ok { "Done".to_owned() } else { words(self.name()) }
    }
}

impl Status for ApprovalStatus {
    fn tone(self) -> Tone {
        match self {
            Self::Approved => Tone::Good,
            Self::Open => Tone::Warning,
            Self::Rejected => Tone::Bad,
            Self::Expired | Self::Withdrawn => Tone::Neutral,
        }
    }
}

impl Status for WorkloadOutcome {
    fn tone(self) -> Tone {
        match self {
            Self::Done => Tone::Good,
            Self::Running | Self::Trial => Tone::Info,
            Self::Waiting | Self::PartlyDone | Self::Unknown => Tone::Warning,
            Self::NotDone | Self::Failed => Tone::Bad,
            Self::NotProcessed | Self::Cancelled => Tone::Neutral,
        }
    }

    fn label(self) -> String {
        capitalise(&self.to_string().replace('-', " "))
    }
}

pub(crate) fn status(status: impl Status) -> Markup {
    badge(status.tone(), status.label())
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
