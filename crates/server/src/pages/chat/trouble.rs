//! What commonly goes wrong in a chat, each with the way to its fix.

use countersign_journal::EndCause;
use countersign_runtime::{AgentView, RunView};
use maud::{Markup, html};

use crate::pages::kit::{self, Icon, Tone};
use crate::pages::setup::agent_card;
use crate::pages::viewer::WorkVisitor;

pub(super) fn no_agent(viewer: &WorkVisitor) -> Markup {
    kit::empty(
        "There is no agent to chat with yet",
        "An agent needs a model provider, a connection to Business Central, and you among its users.",
        html! { p { (viewer.fix("set up the first agent", "/setup")) } },
    )
}

pub(super) fn no_general_agent(viewer: &WorkVisitor) -> Markup {
    let fix = viewer.fix("turn on General Agent for one", "/setup/agents");
    kit::notice(
        Tone::Warning,
        html! { "None of your agents is the general one, so pick one below. " (fix) },
    )
}

pub(super) fn without_tools(viewer: &WorkVisitor, agent: &AgentView) -> Markup {
    let remedy = match agent {
        AgentView { use_tools: false, .. } => "turn on Use Tools",
        _ if agent.tool_configurations.is_empty() => "give it a data connection",
        _ => return html! {},
    };
    let fix = viewer.fix(remedy, &agent_card(&agent.id));
    kit::notice(Tone::Info, html! { (agent.name) " cannot read Business Central. " (fix) })
}

/// Why a run failed, and where that is put right.
pub(in crate::pages) fn explain_failure(viewer: &WorkVisitor, run: &RunView) -> Markup {
    let fix = match run.error_code {
        Some(EndCause::ProviderFailed) => {
            Some(viewer.fix("check the provider's endpoint and key", "/setup/providers"))
        }
        Some(EndCause::NoModel) => Some(viewer.fix("choose its model", &agent_card(&run.agent))),
        _ => None,
    };
    let error = kit::prose(run.error.as_deref().unwrap_or_default());
    kit::notice(Tone::Bad, html! { (error) @if let Some(fix) = fix { " " (fix) } })
}

pub(super) fn help(viewer: &WorkVisitor, agent: &str) -> Markup {
    let setup = agent_card(agent);
    let memory = format!("/memory?agent={}", kit::segment(agent));
    html! {
        button.button.quiet popovertarget="help" { (Icon::Info) "Help" }
        div.dialog #help popover {
            h2 { "If something is amiss" }
            dl {
                dt { "The answers are wrong or vague" }
                dd { (viewer.fix("refine the agent's instructions", &setup)) }
                dt { "The agent does not look anything up" }
                dd { (viewer.fix("check Use Tools and its data connections", &setup)) }
                dt { "Its lookups fail" }
                dd { (viewer.fix("test the connection", "/setup/connections")) }
                dt { "It remembers something that it should not" }
                dd { a href=(memory) { "See and erase its memory" } "." }
                dt { "An earlier chat is gone" }
                dd { "Each is saved. " a href="/conversations" { "Resume a conversation" } "." }
                dt { "It needs a file" }
                dd { "Drop the file anywhere on this page, paste it, or choose Attach." }
                dt { "It is on the wrong track" }
                dd { "Send another message, which interrupts it." }
            }
            p.muted.small {
                kbd { "Enter" } " sends, " kbd { "Shift+Enter" } " starts a line, and "
                kbd { "/" } " goes to the message box."
            }
        }
    }
}
