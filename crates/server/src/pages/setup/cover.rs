//! The permission set that covers a tool configuration. Adding a tool grants nothing: rights are
//! given here, where each is shown first, to the agents and users who are ticked.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use countersign_config::{Agent, Assignment, Config, PermissionSet, Rights};
use countersign_runtime::Runtime;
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

/// In whichever company: a set that is limited to one was limited on purpose.
fn holds(config: &Config, assigned: &[Assignment], needed: &PermissionSet) -> bool {
    let sets: Vec<_> = assigned.iter().map(|it| config.rights(&it.name)).collect();
    needed.permissions.iter().all(|(key, rights)| {
        let action = key.rsplit_once('.').filter(|_| *rights == Rights::EXECUTE);
        rights.letters().filter_map(Rights::from_letter).all(|right| {
            sets.iter().any(|set| {
                set.grants(key, None, right)
                    || action
                        .is_some_and(|(object, action)| set.grants(object, Some(action), right))
            })
        })
    })
}

fn uses(agent: &Agent, configuration: &str) -> bool {
    agent.tool_configurations.iter().any(|it| it.name == configuration)
}

pub(super) async fn is_covered(
    runtime: &Runtime,
    config: &Config,
    configuration: &str,
    agent: &str,
    user: &str,
) -> bool {
    let Ok(needed) = live(runtime.permissions_needed(configuration, user)).await else {
        return false;
    };
    config.agents.get(agent).is_some_and(|it| holds(config, &it.permission_sets, &needed))
        && config.users.get(user).is_some_and(|it| holds(config, &it.permission_sets, &needed))
}

/// For the card of an agent, a tool configuration or a tool: which agents lack rights for it.
pub(super) async fn notices(
    runtime: &Runtime,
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
            config.agents.iter().filter(|(id, it)| is_here(id) && uses(it, name)).collect();
        if agents.is_empty() {
            continue;
        }
        let Ok(needed) = live(runtime.permissions_needed(name, &visitor.user)).await else { break };
        agents.retain(|(_, it)| !holds(config, &it.permission_sets, &needed));
        let href = address("tool_configurations", "cover", name, None);
        notices.extend(agents.iter().map(|(id, _)| html! {
            "The agent " (id) " lacks rights that the tools of " (name) " need. "
            @if can_edit(visitor) { a href=(href) { "Create a permission set that covers these tools" } }
        }));
    }
    html! { @for it in notices { (kit::notice(Tone::Warning, it)) } }
}

/// The set that is written: one of the configuration's name that this page made, or a new one.
fn set_for(config: &Config, configuration: &str) -> (String, String) {
    let description = format!("Covers the tools of {configuration}");
    let made = config.permission_sets.iter().find(|(_, it)| it.description == description);
    let numbered = (2_u32..).map(|number| format!("{configuration} {number}"));
    let mut free = [configuration.to_owned()].into_iter().chain(numbered);
    let free = free.find(|it| !config.permission_sets.contains_key(it));
    (made.map(|(name, _)| name.clone()).or(free).unwrap_or_default(), description)
}

pub(super) async fn show(
    Editor(visitor): Editor,
    State(runtime): State<Runtime>,
    place: Place,
) -> Shown {
    draw(&runtime, &visitor, &place, html! {}).await
}

async fn draw(runtime: &Runtime, visitor: &Visitor, place: &Place, notice: Markup) -> Shown<Page> {
    let (version, config) = runtime.configuration(None).await?;
    let needed = runtime.permissions_needed(&place.name, &visitor.user).await?;
    let (name, _) = set_for(&config, &place.name);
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
        let is_covered = holds(&config, assigned, &needed);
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
                        (holder("agents", at, id, &it.permission_sets, uses(it, &place.name)))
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
    Editor(visitor): Editor,
    State(runtime): State<Runtime>,
    place: Place,
    Form(grant): Form<Grant>,
) -> Shown<Response> {
    let (_, mut config) = runtime.configuration(None).await?;
    let needed = runtime.permissions_needed(&place.name, &visitor.user).await?;
    let (name, description) = set_for(&config, &place.name);
    let set = config.permission_sets.entry(name.clone()).or_default();
    set.description = description;
    for (object, rights) in needed.permissions {
        let held = set.permissions.entry(object).or_default();
        *held = *held | rights;
    }
    let agents = config.agents.iter_mut().filter(|(id, _)| grant.agents.contains(id));
    let users = config.users.iter_mut().filter(|(id, _)| grant.users.contains(id));
    let agents = agents.map(|(_, it)| &mut it.permission_sets);
    for assigned in agents.chain(users.map(|(_, it)| &mut it.permission_sets)) {
        if !assigned.iter().any(|it| it.name == name) {
            assigned.push(name.as_str().into());
        }
    }
    Ok(match save::amend(&runtime, &visitor, &config, grant.version).await? {
        Ok(applied) => {
            let card = address("permission_sets", "card", &name, None);
            Redirect::to(&format!("{card}&saved={}", applied.version)).into_response()
        }
        Err(notice) => {
            let page = draw(&runtime, &visitor, &place, notice).await?;
            page.status(StatusCode::CONFLICT).into_response()
        }
    })
}
