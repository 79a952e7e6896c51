//! `delegate`: a task for another agent.

use countersign_config::ToolType;
use countersign_journal::{Change, Operation};
use countersign_policy::Object;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Context, Effect, EffectKind, Execution, Failure, Given, McpUse, Offer, Verb};
use crate::driver::DEFAULT_TASK_TIMEOUT;

pub(super) struct Delegate;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    tool: String,
    task: String,
}

impl Verb for Delegate {
    type Arguments = Arguments;

    const NAME: &'static str = "delegate";
    const DESCRIPTION: &'static str = "Give a task to an agent tool. It sees nothing of this conversation, so say all that it needs.";
    const EXECUTION: Execution = Execution::Propose;
    const MCP_USE: McpUse = McpUse::ReachesOut;

    fn title(given: &Given<'_>) -> String {
        format!("Delegate to {}", given.noun("tool"))
    }

    fn is_offered(&self, offer: &Offer<'_>) -> bool {
        offer.agents
    }

    async fn call(&self, context: Context<'_>, arguments: Arguments) -> Result<Effect, Failure> {
        let Arguments { tool, task } = arguments;
        let entry = context.gate().entry(&tool)?;
        if entry.is_sub_agent() {
            let agent = context.gate().sub_agent(entry)?.to_owned();
            let settings = &entry.settings;
            let seconds = if settings.wait_for_result {
                settings.agent_task_timeout.unwrap_or(DEFAULT_TASK_TIMEOUT)
            } else {
                0
            };
            return Ok(Effect(EffectKind::Delegate { agent, task, seconds }));
        }
        if entry.settings.kind != ToolType::BcAgent {
            return Err(Failure::invalid(format!("{tool} is no agent.")));
        }
        // What a BC agent goes on to do cannot be known here, so starting it counts as a write.
        let values = [("task".to_owned(), task)].into();
        let start = Change::new(tool, Operation::Action(Object::START_TASK.to_owned()));
        Ok(Effect::write(Change { values, ..start }, None))
    }
}
