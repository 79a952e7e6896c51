//! A tool configuration by itself, before any agent has it: the rights that its tools need, and
//! the words that describe them.

use std::sync::Arc;

use countersign_config::{Agent, Config, DataConnection, PermissionSet, Rights, User};
use countersign_engine::BoundAgent;
use countersign_engine::prompt::tools;
use countersign_policy::{Access, BindError, smallest_permission_set};
use countersign_table::Unknown;

use super::{Description, Inspection};
use crate::{Error, Result};

/// The one permission set of a trial.
const SET: &str = "trial";

impl Inspection {
    /// The smallest set under which every tool of `configuration` can do what its settings allow.
    pub async fn permissions_needed(&self, configuration: &str) -> Result<PermissionSet> {
        let bound = self.trial(configuration).await?;
        let gate = bound.gate(self.user());
        let mut uses = Vec::new();
        for entry in bound.catalogue.entries().filter(|entry| !entry.is_sub_agent()) {
            let unusable = |fault: &BindError| Error::ToolUnusable {
                tool: entry.name.clone(),
                fault: fault.clone(),
            };
            let tool = entry.bound.as_ref().map_err(unusable)?;
            for (operation, _) in gate.accesses(entry) {
                uses.extend(tool.uses(operation.as_ref().map_or(Access::Read, Access::Write)));
            }
        }
        Ok(smallest_permission_set(&uses))
    }

    /// A tool as it is described to an agent and a user who lack no right.
    pub async fn describe_alone(&self, configuration: &str, tool: &str) -> Result<Description> {
        let bound = self.trial(configuration).await?;
        let gate = bound.gate(self.user());
        let entry = gate.usable_entry(tool)?;
        let description = Some(tools::in_full(gate, entry));
        Ok(Description { prompt: tools::in_brief(gate, entry), description })
    }

    /// Its gate is only ever asked, and makes no permit.
    async fn trial(&self, configuration: &str) -> Result<Arc<BoundAgent>> {
        let current = self.node.deployment().await?;
        let agent = spare_agent(configuration);
        let mut config = with_spare_agents(current.config());
        let unknown = || {
            Error::NoEntry(Unknown::new(
                "tool configuration",
                configuration,
                current.config().tool_configurations.keys(),
            ))
        };
        config.tool_configurations.get_mut(configuration).ok_or_else(unknown)?.active = true;
        grant_all(&mut config, &agent, self.user());
        Ok(current.trial(config).bind(&agent, self.user()).await)
    }
}

fn grant_all(config: &mut Config, agent: &str, user: &str) {
    let permissions = [("*".to_owned(), Rights::ALL)].into();
    let set = PermissionSet { permissions, ..PermissionSet::default() };
    config.permission_sets.insert(SET.to_owned(), set);
    let holder = User { permission_sets: vec![SET.into()], ..User::default() };
    config.users.insert(user.to_owned(), holder);
    config.rights_from_erp = Default::default();
    let agent = config.agents.entry(agent.to_owned()).or_default();
    agent.users = vec![user.to_owned()];
    agent.permission_sets = vec![SET.into()];
}

/// The id of the agent that [`with_spare_agents`] adds for a tool configuration.
pub(crate) fn spare_agent(configuration: &str) -> String {
    format!("/{configuration}")
}

/// Adds an agent for each active tool configuration, which has that alone and no rights, so that
/// its tools can be bound whether or not a real agent uses them.
pub(crate) fn with_spare_agents(config: &Config) -> Config {
    let mut config = config.clone();
    for name in config.tool_configurations.keys() {
        let tool_configurations = vec![DataConnection::from(name.as_str())];
        config.agents.insert(spare_agent(name), Agent { tool_configurations, ..Agent::default() });
    }
    config
}
