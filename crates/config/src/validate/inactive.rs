//! What this version accepts but does not act on. Each warning goes when its feature comes.

use super::Place;
use crate::{Config, ToolType};

pub(super) fn check(config: &Config, root: &mut Place<'_>) {
    for (name, configuration) in &config.tool_configurations {
        for (service, _) in configuration.tools.iter().filter(|it| it.1.kind == ToolType::Mcp) {
            let message = "`type: mcp` is accepted, but this version does not act on it.";
            root.at("tool_configurations")
                .at(name)
                .at("tools")
                .at(service)
                .at("type")
                .warn(message);
        }
    }
}
