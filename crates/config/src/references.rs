//! Follows the names by which one part of a configuration refers to another.

use indexmap::IndexMap;

use crate::{Agent, Config, Connection, Provider, Tool, ToolConfiguration};

impl Config {
    /// The connection that `configuration` names, or else the only one.
    pub fn connection_of(&self, configuration: &ToolConfiguration) -> Option<(&str, &Connection)> {
        named_or_only(&self.connections, configuration.connection.as_deref())
    }

    /// The provider that `agent` names, or else the only one.
    pub fn provider_of(&self, agent: &Agent) -> Option<(&str, &Provider)> {
        named_or_only(&self.providers, agent.provider.as_deref())
    }

    /// The tools that `agent` can reach, each after its configuration's name, that configuration
    /// and its own service name.
    pub fn tools_of<'a>(
        &'a self,
        agent: &'a Agent,
    ) -> impl Iterator<Item = (&'a str, &'a ToolConfiguration, &'a str, &'a Tool)> {
        let used = agent.tool_configurations.iter().filter(|it| agent.use_tools && it.enabled);
        used.filter_map(|it| self.tool_configurations.get_key_value(&it.name))
            .filter(|(_, configuration)| configuration.active)
            .flat_map(|(name, configuration)| {
                let tools = configuration.tools.iter();
                tools.map(move |(service, tool)| (&**name, configuration, &**service, tool))
            })
    }
}

fn named_or_only<'a, T>(
    all: &'a IndexMap<String, T>,
    name: Option<&str>,
) -> Option<(&'a str, &'a T)> {
    let found = match name {
        Some(name) => all.get_key_value(name),
        None => all.first().filter(|_| all.len() == 1),
    };
    found.map(|(name, value)| (name.as_str(), value))
}
