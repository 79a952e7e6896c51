//! The permission set that covers a tool configuration. Adding a tool grants nothing: rights are
//! given here, where each is shown first, to the agents and users who are ticked.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use countersign_config::{Assignment, Config};
use countersign_runtime::Inspection;
use maud::{Markup, html};
use serde::Deserialize;

use super::place::{Place, address};
use super::shape::Shape;
use super::{Editor, can_edit, live, save};
use crate::pages::kit::{self, Field, Look, Tone};
use crate::pages::{Page, Shown};
use crate::session::{Form, Visitor};

#[derive(Deserialize)]
pub(super) struct Grant {
    version: u64,
    #[serde(default)]
    agents: Vec<String>,
    #[serde(default)]
    users: Vec<String>,
}

pub(super) async fn is_covered(
    setup: &Inspection,
    config: &Config,
    configuration: &str,
    agent: &str,
    user: &str,
) -> bool {
    let Ok(needed) = live(setup.permissions_needed(configuration)).await else {
        return false;
    };
    config.agents.get(agent).is_some_and(|it| config.covers(&it.permission_sets, &needed))
        && config.covers(&config.permission_sets_of(user), &needed)
}

/// For the card of an agent, a tool configuration or a tool: which agents lack rights for it.
pub(super) async fn notices(
    setup: &Inspection,
    config: &Config,
    place: &Place,
    visitor: &Visitor,
) -> Markup {
    let mut notices = Vec::new();
    for name in config.tool_configurations.keys() {
        let is_here = |id: &str| match place.section.key.as_str() {
            "agents" => id == place.name,
            "tool_configurations" => *name == place.name,
            _ => false,
        };
        let mut agents: Vec<_> =
            config.agents.iter().filter(|(id, it)| is_here(id) && it.uses(name)).collect();
        if agents.is_empty() {
            continue;
        }
        let Ok(needed) = live(setup.permissions_needed(name)).await else { break };
        agents.retain(|(_, it)| !config.covers(&it.permission_sets, &needed));
        let href = address("tool_configurations", "cover", name, None);
        notices.extend(agents.iter().map(|(id, _)| html! {
            "The agent " (id) " lacks rights that the tools of " (name) " need. "
            @if can_edit(visitor) { a href=(href) { "Create a permission set that covers these tools" } }
        }));
    }
    html! { @for it in notices { (kit::notice(Tone::Warning, it)) } }
}

pub(super) async fn show(Editor(visitor, setup): Editor, place: Place) -> Shown {
    draw(&setup, &visitor, &place, html! {}).await
}

async fn draw(setup: &Inspection, visitor: &Visitor, place: &Place, notice: Markup) -> Shown<Page> {
    let (version, config) = setup.configuration(None).await?;
    let needed = setup.permissions_needed(&place.name).await?;
    let name = config.covering_set(&place.name);
    let present = config.permission_sets.get(&name);
    let rows = needed.permissions.iter().map(|(object, rights)| {
        let held = present.map(|it| it.permissions.get(object).copied().unwrap_or_default());
        let is_new = held.is_some_and(|held| !held.contains(*rights));
        [
            html! { (object) },
            html! { (Shape::Letters.said(&rights.to_string())) " " @if is_new { (kit::badge(Tone::Info, "New")) } },
        ]
    });
    let holder = |list: &str, at: usize, id: &str, assigned: &[Assignment], suggested: bool| {
        if assigned.iter().any(|it| it.name == name) {
            return html! { p { (id) span.muted { " has this set, and gets its new rights." } } };
        }
        let is_covered = config.covers(assigned, &needed);
        let tick = Field::checkbox(list, id, suggested && !is_covered)
            .id(format!("{list}-{at}"))
            .value(id);
        html! { (if is_covered { tick.hint("Has these rights already.") } else { tick }) }
    };
    let nothing =
        kit::empty("No rights are needed", "Add tools to the configuration first.", html! {});
    let form = html! {
        input type="hidden" name="version" value=(version);
        (notice)
        (kit::section(&format!("Rights in the set {name}"), kit::list(["Object", "Rights"], rows, nothing)))
        (kit::section("Give it to", html! {
            p.muted { "A call needs its right from both the agent and the person who asks." }
            div.fields {
                fieldset.holders {
                    legend { "Agents" }
                    @for (at, (id, it)) in config.agents.iter().enumerate() {
                        (holder("agents", at, id, &it.permission_sets, it.uses(&place.name)))
                    }
                    @if config.agents.is_empty() { p.muted { "There is no agent yet." } }
                }
                fieldset.holders {
                    legend { "Users" }
                    @for (at, (id, it)) in config.users.iter().enumerate() {
                        (holder("users", at, id, &it.permission_sets, *id == visitor.user))
                    }
                }
            }
        }))
        div.buttons {
            (kit::submit("Grant These Rights", Look::Primary))
            (kit::link_button(&place.address("card"), "Cancel", Look::Quiet))
        }
    };
    let page = place.page_under(visitor, "Cover with a Permission Set");
    let page =
        page.lead("The fewest rights under which these tools can do what their settings allow.");
    Ok(page.body(html! { div.narrow { (kit::form(visitor, &place.address("cover"), form)) } }))
}

pub(super) async fn grant(
    Editor(visitor, setup): Editor,
    place: Place,
    Form(grant): Form<Grant>,
) -> Shown<Response> {
    let (_, mut config) = setup.configuration(None).await?;
    let needed = setup.permissions_needed(&place.name).await?;
    let name = config.cover(&place.name, &needed, &grant.agents, &grant.users);
    Ok(match save::amend(&setup, &config, grant.version).await? {
        Ok(applied) => {
            let card = address("permission_sets", "card", &name, None);
            Redirect::to(&format!("{card}&saved={}", applied.version)).into_response()
        }
        Err(notice) => {
            let page = draw(&setup, &visitor, &place, notice).await?;
            page.status(StatusCode::CONFLICT).into_response()
        }
    })
}
