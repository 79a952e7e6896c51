//! How an agent works with others: its states, its handoffs and its sub-agents.

use std::collections::HashSet;

use countersign_table::unknown;

use super::{Place, people};
use crate::problem::few;
use crate::{Agent, Capability, Code, Config, ToolType};

pub(super) fn check(config: &Config, id: &str, agent: &Agent, place: &mut Place<'_>) {
    states(config, agent, &mut place.at("states"));
    handoffs(config, agent, &mut place.at("handoffs"));
    sub_agents(config, id, agent, place);
}

/// Only a warning, since files shared with VS Code name its built-in agents.
pub(super) fn names_agent(config: &Config, name: &str, place: &mut Place<'_>) {
    if config.agent_named(name).is_none() {
        place.warn(Code::UnknownName, unknown("agent", name, config.agents.keys().map(|it| &**it)));
    }
}

fn states(config: &Config, agent: &Agent, place: &mut Place<'_>) {
    let mut names = HashSet::new();
    for (position, state) in agent.states.iter().enumerate() {
        let mut place = place.at(position);
        if state.name.trim().is_empty() {
            place.error(Code::Missing, "A state needs a `name`.");
        } else if !names.insert(state.name.to_lowercase()) {
            place.error(Code::Duplicate, format!("The state `{}` is listed twice.", state.name));
        }
        let mut place = place.at("approvers");
        people::listed(config, state.approvers.iter().enumerate(), &mut place);
        if !state.checkpoint && !state.approvers.is_empty() {
            place.error(Code::Conflict, "Nobody signs off on this state. Add `checkpoint: true`.");
        }
    }
}

fn handoffs(config: &Config, agent: &Agent, place: &mut Place<'_>) {
    let states = || agent.states.iter().map(|state| &*state.name);
    for (position, handoff) in agent.handoffs.iter().enumerate() {
        let mut place = place.at(position);
        names_agent(config, &handoff.agent, &mut place.at("agent"));
        if let Some(state) =
            handoff.state.as_deref().filter(|state| !states().any(|it| it == *state))
        {
            place.at("state").error(Code::UnknownName, unknown("state", state, states()));
        }
    }
}

fn sub_agents(config: &Config, id: &str, agent: &Agent, place: &mut Place<'_>) {
    let mut granted = HashSet::new();
    for (name, _, service, tool) in config.tools_of(agent).filter(|it| it.3.kind == ToolType::Agent)
    {
        let other = tool.object(service);
        let mut place = place.at("tool_configurations");
        granted.insert(other);
        if other == id {
            place.error(
                Code::Cycle,
                format!("`{name}.{service}` is this agent, and none delegates to itself."),
            );
        } else if !agent.grants().leaves(Capability::Delegate) {
            place.warn(
                Code::Unusable,
                format!("`{name}.{service}` cannot be used unless `tools` lists `agent`."),
            );
        } else if config.agents.get(other).is_some_and(|it| it.disable_model_invocation) {
            place.warn(
                Code::Unusable,
                format!("`{name}.{service}` cannot be used: `{other}` takes no delegation."),
            );
        }
    }
    let is_granted = |name: &str| config.agent_named(name).is_some_and(|id| granted.contains(id));
    let listed = agent.agents.iter().flatten();
    let idle: Vec<_> = listed.filter(|name| *name != "*" && !is_granted(name)).collect();
    if !idle.is_empty() {
        let message = format!(
            "This agent cannot delegate to {}. That takes a tool of `type: agent` in one of its \
             `tool_configurations`.",
            few(idle)
        );
        place.at("agents").warn(Code::Unusable, message);
    }
}
