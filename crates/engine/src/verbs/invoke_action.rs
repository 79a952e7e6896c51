//! `invoke_action`: a record's bound action, a codeunit's procedure, or an MCP server's tool.

use countersign_journal::{Change, Operation};
use countersign_policy::Access;
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::{Parameters, RecordKey};
use super::{Context, Effect, Execution, Failure, Given, McpUse, Offer, Verb};

pub(super) struct InvokeAction;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    tool: String,
    action: String,
    key: Option<RecordKey>,
    parameters: Option<Parameters>,
    reason: Option<String>,
}

impl Verb for InvokeAction {
    type Arguments = Arguments;

    const NAME: &'static str = "invoke_action";
    const DESCRIPTION: &'static str =
        "Run an action, such as post, on a record; or a codeunit's procedure, which takes no key.";
    const EXECUTION: Execution = Execution::Propose;
    const MCP_USE: McpUse = McpUse::ReachesOut;

    fn title(given: &Given<'_>) -> String {
        format!("{} on {}", given.words("action"), given.noun("tool"))
    }

    fn operation(given: &Given<'_>) -> Option<String> {
        Some(given.text("action").into_owned())
    }

    fn is_offered(&self, offer: &Offer<'_>) -> bool {
        offer.actions
    }

    async fn call(&self, context: Context<'_>, arguments: Arguments) -> Result<Effect, Failure> {
        let operation = Operation::Action(arguments.action.clone());
        let (tool, _) = context.gate().admit(&arguments.tool, Access::Write(&operation))?;
        let mcp = tool.object.mcp_tool(&arguments.action);
        let is_json = |name: &str| mcp.is_some_and(|tool| !tool.takes_text(name));
        let change = Change {
            key: arguments.key.map(|key| key.0),
            values: arguments.parameters.unwrap_or_default().into_values(is_json)?,
            ..Change::new(arguments.tool, operation)
        };
        Ok(Effect::write(change, arguments.reason))
    }
}
