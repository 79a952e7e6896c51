//! `describe_tool`: all that the model may know of one tool.

use countersign_config::ToolType;
use countersign_journal::Consequence;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Context, Effect, Failure, Given, Offer, Verb};
use crate::prompt::tools;

pub(super) struct DescribeTool;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    tool: String,
}

impl Verb for DescribeTool {
    type Arguments = Arguments;

    const NAME: &'static str = "describe_tool";
    const DESCRIPTION: &'static str =
        "A tool's fields, choices, key and rules. Read it before writing with a tool.";

    fn title(given: &Given<'_>) -> String {
        format!("Read about {}", given.noun("tool"))
    }

    fn is_offered(&self, offer: &Offer<'_>) -> bool {
        offer.tools > 0
    }

    async fn call(&self, context: Context<'_>, arguments: Arguments) -> Result<Effect, Failure> {
        let gate = context.gate();
        let entry = gate.usable_entry(&arguments.tool)?;
        let text = tools::in_full(gate, entry);
        Ok(match entry.settings.kind {
            ToolType::Mcp => Effect::concluding(text, Consequence::Described(arguments.tool)),
            _ => text.into(),
        })
    }
}
