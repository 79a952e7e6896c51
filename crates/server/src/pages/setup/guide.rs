//! Setup's first page: the way from an empty install to a first answer, and every list.

use countersign_config::Config;
use countersign_runtime::{Error, Inspection};
use maud::{Markup, html};
use serde_json::json;

use super::place::{address, list_address};
use super::remarks::remark;
use super::shape::{CONFIG, Shape, entries};
use super::{Inspector, TABS, can_edit, cover, faults, page};
use crate::pages::Shown;
use crate::pages::kit::{self, Icon, Look, Tone};

struct Step {
    action: &'static str,
    about: &'static str,
    href: String,
    is_done: bool,
}

/// None, once an agent has answered.
async fn steps(setup: &Inspection, config: &Config, user: &str) -> Result<Vec<Step>, Error> {
    if !config.agents.is_empty() && setup.has_any_agent_answered().await? {
        return Ok(Vec::new());
    }
    let failed = setup.failed_tests().await?;
    let works = |section: &str| failed.iter().all(|it| it.path[0] != section);
    let card = |section, name: Option<&String>| {
        address(section, "card", name.map_or("", String::as_str), None)
    };
    let working =
        config.agents.iter().find_map(|(id, it)| Some((id, config.tools_of(it).next()?.0)));
    let is_covered = match working {
        Some((agent, tools)) => cover::is_covered(setup, config, tools, agent, user).await,
        None => false,
    };
    let cover = working.map(|(_, tools)| address("tool_configurations", "cover", tools, None));
    let step = |action, about, href, is_done| Step { action, about, href, is_done };
    Ok(vec![
        step(
            "Connect to Business Central",
            "Its address, and how to sign in. To practise, run `countersign sandbox` and use the address that it prints.",
            card("connections", config.connections.keys().next()),
            !config.connections.is_empty() && works("connections"),
        ),
        step(
            "Add a model provider",
            "The service that runs the model, and its key.",
            card("providers", config.providers.keys().next()),
            !config.providers.is_empty() && works("providers"),
        ),
        step(
            "Choose the tools",
            "A tool configuration lists the objects that an agent may reach. Each starts read-only.",
            card("tool_configurations", config.tool_configurations.keys().next()),
            config.tool_configurations.values().any(|it| !it.tools.is_empty()),
        ),
        step(
            "Create an agent",
            "Give it a model, instructions, and the tool configuration as a data connection.",
            card("agents", config.agents.keys().next()),
            working.is_some(),
        ),
        step(
            "Grant the rights",
            "Nobody has any until you give them, administrators included. You see each right first.",
            cover.unwrap_or_else(|| list_address("permission_sets")),
            is_covered,
        ),
        step("Ask a first question", "The chat is on the Home page.", "/".to_owned(), false),
    ])
}

/// A link to the first step that is still to do.
pub(super) async fn next_step(
    setup: &Inspection,
    config: &Config,
    user: &str,
) -> Result<Markup, Error> {
    let next = steps(setup, config, user).await?.into_iter().find(|it| !it.is_done);
    Ok(html! { @if let Some(it) = next { "Next: " a href=(it.href) { (it.action) } } })
}

pub(super) async fn overview(Inspector(visitor, setup): Inspector) -> Shown {
    let (_, config) = setup.configuration(None).await?;
    let mut steps = Vec::new();
    if can_edit(&visitor) {
        steps = self::steps(&setup, &config, &visitor.user).await?;
    }
    let next = steps.iter().position(|it| !it.is_done);
    let whole = json!(config);
    let guide = html! {
        ol.steps {
            @for (at, step) in steps.iter().enumerate() {
                li.done[step.is_done] aria-current=[(Some(at) == next).then_some("step")] {
                    span.number { @if step.is_done { (Icon::Check) span.unseen { "Done" } } @else { (at + 1) } }
                    div { strong { (step.action) } p.muted { (kit::prose(step.about)) } }
                    @if Some(at) == next { (kit::link_button(&step.href, step.action, Look::Primary)) }
                }
            }
        }
    };
    let warnings = [faults::gather(&setup, true).await?, setup.warnings(&config)].concat();
    let body = html! {
        @if next.is_some() { (kit::section("Get to a first answer", guide)) }
        @if !warnings.is_empty() {
            (kit::notice(Tone::Warning, html! {
                ul { @for it in &warnings { li { (remark(it, None)) } } }
            }))
        }
        @for group in CONFIG.fields().chunk_by(|a, b| a.group == b.group) {
            section.sections {
                h2 { (group[0].group.trim_end_matches('~')) }
                div.tiles {
                    @for it in group {
                        a.tile href=(list_address(&it.key)) {
                            span.row {
                                strong { (it.label.caption) }
                                @if let Shape::Map(_) = it.shape {
                                    (kit::badge(Tone::Neutral, entries(&whole[&it.key]).count()))
                                }
                            }
                            span.muted.small { (it.label.help.as_deref().unwrap_or_default()) }
                        }
                    }
                }
            }
        }
    };
    Ok(page(&visitor, "Setup").tabs(&TABS, "/setup").body(body))
}
