//! Sub-agents: who may delegate to whom, and what a sub-agent inherits from those above it.

use countersign_config::{self as config, Setting};
use countersign_journal::Layer;
use countersign_odata::Filter;
use countersign_table::Worded;

use crate::catalogue::Rule;
use crate::{Access, BoundTool, Catalogue, CatalogueEntry, Gate, Stop};

/// The most agents in one chain of delegation.
const MOST_DEPTH: usize = 5;

impl Gate<'_> {
    /// The id of the agent behind a sub-agent tool, if it may be given a task.
    pub fn sub_agent<'e>(&self, entry: &'e CatalogueEntry) -> Result<&'e str, Stop> {
        let Catalogue { agent, delegated_by, .. } = self.catalogue;
        let id = entry.settings.object(&entry.name);
        self.check_user_of(id)?;
        let agents = &self.policy.config.agents;
        let files = agents.get(agent).zip(agents.get(id));
        let reason: Worded = if delegated_by.iter().chain([agent]).any(|busy| busy == id) {
            format!("{id} is already working on this, so delegating to it would go in a circle.")
                .into()
        } else if delegated_by.len() + 1 >= MOST_DEPTH {
            Worded::from(format!("A task passes through at most {MOST_DEPTH} agents."))
                .advising("Do it yourself, or say that you cannot.")
        } else if !files.is_some_and(|(own, other)| own.may_delegate_to(id, other)) {
            format!("The agent files do not let {agent} delegate to {id}.").into()
        } else {
            return Ok(id);
        };
        Err(Stop::denied(Layer::Delegation, reason))
    }

    /// Whether an agent above would itself need a person for this, which delegating cannot waive.
    pub(crate) fn is_confirmed_above(&self, tool: &BoundTool, access: Access<'_>) -> bool {
        self.tools_above(&tool.object_name)
            .any(|theirs| access.setting(theirs) == Setting::OnConfirmation)
    }

    /// The approval rules that the agents above have on `object`, for `tool`'s records. One that
    /// does not fit their fields always applies.
    pub(crate) fn rules_above(&self, object: &str, tool: &BoundTool) -> Vec<Rule> {
        let rule = |settings: &config::ApprovalRule| {
            Rule::new(settings, &tool.object)
                .unwrap_or_else(|_| Rule { settings: settings.clone(), when: Filter::ALWAYS })
        };
        self.tools_above(object).flat_map(|theirs| &theirs.approval_rules).map(rule).collect()
    }

    fn tools_above(&self, object: &str) -> impl Iterator<Item = &config::ToolSettings> {
        let above = self.catalogue.delegated_by.iter();
        above.flat_map(|agent| self.policy.tools_on(agent, object))
    }
}
