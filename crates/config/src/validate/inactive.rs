//! What this version accepts but does not act on. Each warning goes when its feature comes.

use super::Place;
use crate::{Config, ToolType};

pub(super) fn check(config: &Config, root: &mut Place<'_>) {
    let warning = |what| format!("`{what}` is accepted, but this version does not act on it.");
    for (name, configuration) in &config.tool_configurations {
        for (service, tool) in &configuration.tools {
            let what = match tool.kind {
                ToolType::Agent => "type: agent",
                ToolType::Mcp => "type: mcp",
                _ => continue,
            };
            let mut section = root.at("tool_configurations");
            section.at(name).at("tools").at(service).at("type").warn(warning(what));
        }
    }
    for (id, _) in config.agents.iter().filter(|(_, agent)| !agent.handoffs.is_empty()) {
        root.at("agents").at(id).at("handoffs").warn(warning("handoffs"));
    }
    if !config.workload_types.is_empty() {
        root.at("workload_types").warn(warning("workload_types"));
    }
}
