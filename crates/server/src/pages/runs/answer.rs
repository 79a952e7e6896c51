//! A model's answer, with where its figures come from and what it really changed.

use countersign_journal::{Claim, Source};
use countersign_runtime::RunView;
use maud::{Markup, html};

use crate::pages::kit::{self, Tone};
use crate::pages::markdown::{self, Mark};

pub(super) fn render(run: &RunView, answer: &str) -> Markup {
    let marks = Vec::from_iter(run.claims.iter().map(|claim| mark(run, claim)));
    html! {
        (markdown::render_marked(answer, &marks))
        @if let Some(notice) = run.unsupported_notice() { (kit::notice(Tone::Warning, notice)) }
        @match run.unchanged_notice() {
            Some(notice) if run.tried_to_write => (kit::notice(Tone::Warning, notice)),
            Some(notice) => p.muted.small { (notice) },
            None => {}
        }
    }
}

fn mark(shown: &RunView, Claim { text, at, source }: &Claim) -> Mark {
    let page = |run| if run == shown.id { String::new() } else { format!("/runs/{run}") };
    let (link, title) = match *source {
        Some(Source::Result { run, call }) => {
            (Some(format!("{}#call-{call}", page(run))), "Show the result that has this")
        }
        Some(Source::Message { run }) => {
            (Some(format!("{}#message-{run}", page(run))), "Show the message that has this")
        }
        Some(Source::Instructions) => (None, "From the agent's instructions"),
        None => (None, "In no result, file or message, or in another currency"),
    };
    Mark { span: *at..at + text.len(), link, title, is_warning: source.is_none() }
}
