//! The box in which a message is typed.

use countersign_journal::ConversationId;
use countersign_runtime::PromptView;
use maud::{Markup, html};

use crate::pages::files;
use crate::pages::kit::{self, Icon, Look};
use crate::pages::live::{self, Then};
use crate::pages::viewer::WorkVisitor;

/// For a first message, which may go to any agent.
pub(super) fn fresh(viewer: &WorkVisitor, agent: &str, prompts: &[PromptView]) -> Markup {
    let picker = html! {
        select.picker name="agent" aria-label="Agent" {
            @for it in &viewer.agents { option value=(it.id) selected[it.id == agent] { (it.name) } }
        }
    };
    composer(viewer, Then::Go, picker, prompts)
}

pub(super) fn next(
    viewer: &WorkVisitor,
    agent: &str,
    conversation: ConversationId,
    prompts: &[PromptView],
) -> Markup {
    let addressee = html! {
        input type="hidden" name="conversation" value=(conversation);
        span.picker { (viewer.agent_name(agent)) }
    };
    composer(viewer, Then::Stay, addressee, prompts)
}

fn composer(viewer: &WorkVisitor, then: Then, addressee: Markup, prompts: &[PromptView]) -> Markup {
    let form = html! {
        nav.commands hidden aria-label="Commands" {
            @for PromptView { name, description, argument_hint } in prompts {
                button type="button" data-command=(name) {
                    strong { "/" (name) } span { (argument_hint) } span.muted { (description) }
                }
            }
            a href="/" data-command="new" { strong { "/new" } span.muted { "Start a new conversation" } }
            a href="/conversations" data-command="resume" {
                strong { "/resume" } span.muted { "Pick up an earlier one" }
            }
        }
        (files::tray())
        textarea #message name="message" rows="1" required aria-label="Message"
            placeholder="Ask, drop a file, or type / for commands" {}
        div.row {
            (addressee)
            (files::chooser("button quiet", "Attach"))
            (kit::submit(html! { "Send" (Icon::Up) }, Look::Primary))
        }
    };
    html! { div.composer { (live::form(&viewer.csrf, "/chat", then, form)) } }
}
