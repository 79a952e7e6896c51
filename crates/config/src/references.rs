//! Follows the names by which one part of a configuration refers to another.

use indexmap::IndexMap;

use crate::{Agent, Config, Connection, ModelAlias, Provider, ToolConfiguration, ToolSettings};

/// The alias for an agent that names no model of its own.
const DEFAULT_MODEL: &str = "default";

impl Config {
    /// The connection that `configuration` names, or else the only one.
    pub fn connection_of(&self, configuration: &ToolConfiguration) -> Option<(&str, &Connection)> {
        named_or_only(&self.connections, configuration.connection.as_deref())
    }

    /// The provider that `agent` names, or else the only one.
    pub fn provider_of(&self, agent: &Agent) -> Option<(&str, &Provider)> {
        named_or_only(&self.providers, agent.provider.as_deref())
    }

    /// The provider's name, the provider and the model of each to try, in turn: `preferred`,
    /// which is a prompt's, then the agent's `model` and its `fallback_models`.
    pub fn models_of<'a>(
        &'a self,
        agent: &'a Agent,
        preferred: Option<&'a str>,
    ) -> Vec<(&'a str, &'a Provider, &'a str)> {
        let wanted = self.wanted_models(agent);
        let mut models = Vec::<(&str, &Provider, &str)>::new();
        for (provider, model) in preferred.and_then(|it| self.model(it)).into_iter().chain(wanted) {
            let provider = named_or_only(&self.providers, provider.or(agent.provider.as_deref()));
            if let Some((name, provider)) = provider
                && !models.iter().any(|it| (it.0, it.2) == (name, model))
            {
                models.push((name, provider, model));
            }
        }
        models
    }

    /// Never empty. The provider is the agent's, where no alias names one.
    pub(crate) fn wanted_models<'a>(&'a self, agent: &'a Agent) -> Vec<(Option<&'a str>, &'a str)> {
        let default = self.alias(DEFAULT_MODEL).map(|it| (it.provider.as_deref(), &*it.model));
        let labels = [&agent.model].into_iter().chain(&agent.fallback_models);
        let known = labels.filter_map(|it| if inherits(it) { default } else { self.model(it) });
        let mut wanted: Vec<_> = known.collect();
        if wanted.is_empty() {
            // A server with one model needs no name for it.
            wanted.push(default.unwrap_or_default());
        }
        wanted
    }

    /// The provider, if an alias names one, and the model that `label` stands for.
    pub(crate) fn model<'a>(&'a self, label: &'a str) -> Option<(Option<&'a str>, &'a str)> {
        match self.alias(label) {
            _ if inherits(label) => None,
            Some(alias) => Some((alias.provider.as_deref(), &alias.model)),
            // An editor's display name means nothing to a provider.
            None if label.contains(char::is_whitespace) => None,
            None => Some((None, label)),
        }
    }

    /// In any case, and with or without the vendor that editors add in brackets.
    fn alias(&self, label: &str) -> Option<&ModelAlias> {
        let named = |label: &str| self.models.iter().find(|it| it.0.eq_ignore_ascii_case(label));
        let found = self.models.get_key_value(label).or_else(|| named(label));
        found.or_else(|| named(label.rsplit_once(" (")?.0)).map(|(_, alias)| alias)
    }

    /// The id of the agent that a handoff or prompt names, by its id or its display name.
    pub fn agent_named(&self, name: &str) -> Option<&str> {
        let is_named = |(id, agent): &(&String, &Agent)| {
            agent.name.iter().chain([*id]).any(|it| it.to_lowercase() == name.to_lowercase())
        };
        let found = self.agents.get_key_value(name).or_else(|| self.agents.iter().find(is_named));
        found.map(|(id, _)| id.as_str())
    }

    /// Whether some agent answers when none is named.
    pub fn has_general_agent(&self) -> bool {
        self.agents.values().any(|agent| agent.general && agent.active)
    }

    /// The agents that can be tools of `configuration`. One that uses it would delegate to itself.
    pub fn possible_sub_agents(
        &self,
        configuration: &str,
    ) -> impl Iterator<Item = (&String, &Agent)> {
        self.agents.iter().filter(move |(_, agent)| agent.active && !agent.uses(configuration))
    }

    /// The tools that `agent` can reach, each after its configuration's name, that configuration
    /// and its own service name.
    pub fn tools_of<'a>(
        &'a self,
        agent: &'a Agent,
    ) -> impl Iterator<Item = (&'a str, &'a ToolConfiguration, &'a str, &'a ToolSettings)> {
        let used = agent.tool_configurations.iter().filter(|it| agent.use_tools && it.enabled);
        used.filter_map(|it| self.tool_configurations.get_key_value(&it.name))
            .filter(|(_, configuration)| configuration.active)
            .flat_map(|(name, configuration)| {
                let tools = configuration.tools.iter();
                tools.map(move |(service, tool)| (&**name, configuration, &**service, tool))
            })
    }
}

impl Agent {
    /// Whether it lists the tool configuration of this name, enabled or not.
    pub fn uses(&self, configuration: &str) -> bool {
        self.tool_configurations.iter().any(|it| it.name == configuration)
    }
}

pub(crate) fn inherits(label: &str) -> bool {
    ["", "inherit", DEFAULT_MODEL].iter().any(|it| it.eq_ignore_ascii_case(label))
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
