//! A tool configuration by itself, before any agent has it: the rights that its tools need, and
//! the words that describe them.

use countersign_config::{Config, PermissionSet, Rights, ToolType, User};
use countersign_journal::Operation;
use countersign_policy::{Access, Entry, Gate, Policy};

use super::Description;
use super::configure::{spare_agent, with_spare_agents};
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
        let mut needed = PermissionSet::default();
        let mut need = |key: String, rights: Rights| {
            let held = needed.permissions.entry(key).or_default();
            *held = *held | rights;
        };
        for entry in setup.catalogue.entries().filter(|entry| !entry.is_sub_agent()) {
            if let Some(fault) = entry.fault() {
                return Err(Error::Unavailable(format!("{}: {fault}", entry.name)));
            }
            let object = entry.settings.object(&entry.name).to_owned();
            for (operation, _) in setup.gate(user).accesses(entry) {
                let object = object.clone();
                match &operation {
                    None if entry.settings.kind == ToolType::Report => {
                        need(object, Rights::EXECUTE);
                    }
                    None => need(object, Rights::READ),
                    Some(Operation::Create) => need(object, Rights::INSERT),
                    Some(Operation::Modify) => need(object, Rights::MODIFY),
                    Some(Operation::Delete) => need(object, Rights::DELETE),
                    Some(action @ Operation::Action(name)) => {
                        need(format!("{object}.{name}"), Rights::EXECUTE);
                        if let Some(made) = made_by(&setup, user, entry, action) {
                            need(made, Rights::INSERT);
                        }
                    }
                }
            }
        }
        Ok(needed)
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
        grant(&mut config, &agent, user, [("*", Rights::ALL)]);
        let deployment = Deployment::new(0, config, &current.erp, self.store());
        Ok(Setup::bind(&deployment, &agent, user).await)
    }
}

fn grant<'a>(
    config: &mut Config,
    agent: &str,
    user: &str,
    rights: impl IntoIterator<Item = (&'a str, Rights)>,
) {
    let permissions = rights.into_iter().map(|(key, it)| (key.to_owned(), it)).collect();
    let set = PermissionSet { permissions, ..PermissionSet::default() };
    config.permission_sets.insert(SET.to_owned(), set);
    let holder = User { permission_sets: vec![SET.into()], ..User::default() };
    config.users.insert(user.to_owned(), holder);
    let agent = config.agents.entry(agent.to_owned()).or_default();
    (agent.users, agent.permission_sets) = (vec![user.to_owned()], vec![SET.into()]);
}

/// The object that an action also needs Insert on, as `makeOrder` does on `salesOrders`. The gate
/// is asked, so that it stays the only one to know.
fn made_by(setup: &Setup, user: &str, entry: &Entry, action: &Operation) -> Option<String> {
    let passes = |insert: Option<&str>| {
        let mut config = Config::default();
        let rights = insert.map(|object| (object, Rights::INSERT));
        let rights = rights.into_iter().chain([("*", Rights::EXECUTE)]);
        grant(&mut config, &setup.catalogue.agent, user, rights);
        let gate = Gate { policy: &Policy::new(config), ..setup.gate(user) };
        gate.setting(entry, Access::Write(action)).is_ok()
    };
    let sets = &entry.bound.as_ref().ok().filter(|_| !passes(None))?.object.metadata.sets;
    sets.values().map(|set| &set.name).find(|name| passes(Some(name))).cloned()
}
