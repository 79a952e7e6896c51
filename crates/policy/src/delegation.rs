//! Sub-agents: who may delegate to whom, and what a sub-agent inherits from those above it.

use countersign_config::Setting;
use countersign_journal::Layer;

use crate::{Access, Entry, Gate, Stop, Tool};

/// The most agents in one chain of delegation.
const MOST_DEPTH: usize = 5;

impl Gate<'_> {
    /// The id of the agent behind a sub-agent tool, if it may be given a task.
    pub fn sub_agent<'e>(&self, entry: &'e Entry) -> Result<&'e str, Stop> {
        let (catalogue, agents) = (self.catalogue, &self.policy.config.agents);
        let id = entry.settings.object(&entry.name);
        let mut chain = catalogue.above.iter().chain([&catalogue.agent]);
        let listed = agents.get(&catalogue.agent).zip(agents.get(id));
        let reason = if !self.policy.may_use(self.user, id) {
            let reason = format!(
                "{} is not among the users of {id}, or that agent is not active.",
                self.user
            );
            return Err(Stop::denied(Layer::AgentUsers, reason));
        } else if chain.any(|agent| agent == id) {
            format!("{id} is already working on this, so delegating to it would go in a circle.")
        } else if catalogue.above.len() + 1 >= MOST_DEPTH {
            format!(
                "A task passes through at most {MOST_DEPTH} agents. Do it yourself, or say that you cannot."
            )
        } else if !listed.is_some_and(|(own, other)| own.may_delegate_to(id, other)) {
            format!("The agent files do not let {} delegate to {id}.", catalogue.agent)
        } else {
            return Ok(id);
        };
        Err(Stop::denied(Layer::Delegation, reason))
    }

    /// Whether an agent above would itself need a person for this, which delegating cannot waive.
    pub(crate) fn is_confirmed_above(&self, tool: &Tool, access: Access<'_>) -> bool {
        let config = &self.policy.config;
        let above = self.catalogue.above.iter().filter_map(|id| config.agents.get(id));
        above.flat_map(|agent| config.tools_of(agent)).any(|(_, _, name, theirs)| {
            theirs.object(name) == tool.object_name
                && access.setting(theirs) == Setting::OnConfirmation
        })
    }
}
