//! A tool configuration by itself, before any agent has it: the rights that its tools need, and
//! the words that describe them.

use countersign_config::{Config, PermissionSet, Rights, User};
use countersign_policy::{Access, smallest_permission_set};

use super::Description;
use super::verify::{spare_agent, with_spare_agents};
use crate::deployment::Deployment;
use crate::setup::Setup;
use crate::{Error, Result, Runtime, describe};

/// The one permission set of a trial.
const SET: &str = "trial";

impl Runtime {
    /// The smallest set under which every tool of `configuration` can do what its settings allow.
    pub async fn permissions_needed(
        &self,
        configuration: &str,
        user: &str,
    ) -> Result<PermissionSet> {
        let setup = self.trial(configuration, user).await?;
        let (gate, mut uses) = (setup.gate(user), Vec::new());
        for entry in setup.catalogue.entries().filter(|entry| !entry.is_sub_agent()) {
            let unusable = |fault| Error::Unavailable(format!("{}: {fault}", entry.name));
            let tool = entry.bound.as_ref().map_err(unusable)?;
            for (operation, _) in gate.accesses(entry) {
                uses.extend(tool.uses(operation.as_ref().map_or(Access::Read, Access::Write)));
            }
        }
        Ok(smallest_permission_set(&uses))
    }

    /// A tool as it is described to an agent and a user who lack no right.
    pub async fn describe_alone(
        &self,
        configuration: &str,
        tool: &str,
        user: &str,
    ) -> Result<Description> {
        let setup = self.trial(configuration, user).await?;
        let gate = setup.gate(user);
        let entry = gate.usable_entry(tool)?;
        let description = Some(describe::in_full(gate, entry));
        Ok(Description { prompt: describe::in_brief(gate, entry), description })
    }

    /// Its gate is only ever asked, and makes no permit.
    async fn trial(&self, configuration: &str, user: &str) -> Result<Setup> {
        let (current, agent) = (self.deployment().await?, spare_agent(configuration));
        let mut config = with_spare_agents(current.config());
        let unknown =
            || Error::NotFound(format!("There is no tool configuration `{configuration}`."));
        config.tool_configurations.get_mut(configuration).ok_or_else(unknown)?.active = true;
        grant_all(&mut config, &agent, user);
        let deployment = Deployment::new(0, config, &current.erp, self.store());
        Ok(Setup::bind(&deployment, &agent, user).await)
    }
}

fn grant_all(config: &mut Config, agent: &str, user: &str) {
    let permissions = [("*".to_owned(), Rights::ALL)].into();
    let set = PermissionSet { permissions, ..PermissionSet::default() };
    config.permission_sets.insert(SET.to_owned(), set);
    let holder = User { permission_sets: vec![SET.into()], ..User::default() };
    config.users.insert(user.to_owned(), holder);
    let agent = config.agents.entry(agent.to_owned()).or_default();
    (agent.users, agent.permission_sets) = (vec![user.to_owned()], vec![SET.into()]);
}
