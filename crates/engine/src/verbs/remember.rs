//! `remember`: a note for this user's later conversations.

use countersign_journal::{Card, Layer};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Context, Effect, Execution, Failure, McpUse, Offer, Verb};
use crate::Error;

pub(super) struct Remember;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    text: String,
}

impl Verb for Remember {
    type Arguments = Arguments;

    const NAME: &'static str = "remember";
    const DESCRIPTION: &'static str =
        "Keep a short note for your later conversations with this person.";
    const EXECUTION: Execution = Execution::Repeatable;
    const MCP_USE: McpUse = McpUse::Withheld;

    fn is_offered(&self, offer: &Offer<'_>) -> bool {
        offer.agent.memory
    }

    async fn call(&self, context: Context<'_>, arguments: Arguments) -> Result<Effect, Failure> {
        let agent = &context.agent.settings;
        let store = &context.agent.store;
        let text = arguments.text.trim();
        if !agent.memory {
            return Err(Failure::denied(Layer::ToolConfiguration, "This agent has no memory."));
        }

        if text.is_empty() || text.chars().count() > MOST_CHARACTERS {
            return Err(Failure::invalid(format!("A note has 1 to {MOST_CHARACTERS} characters.")));
        }
        // In a workload, whoever signs the note off has become the acting user by now.
        let asked = context.run.call(context.call).and_then(|call| call.approvals.first());
        let user = asked.map_or(context.user, |request| &request.requester);
        if store.memories(user, context.agent()).await.map_err(Error::from)?.len() >= MOST_NOTES {
            return Err(Failure::new(format!(
                "The memory holds {MOST_NOTES} notes and is full. The person can erase some."
            )));
        }
        // A planted instruction would otherwise outlive the conversation, and its checks.
        let card = Card { title: format!("Remember: {text}"), ..Card::default() };
        let is_same = |earlier: Arguments| earlier.text.trim() == text;
        if let Some(request) = context.sign_off_if_misled(card, is_same).await? {
            return Ok(request);
        }
        store.remember(user, context.agent(), context.call, text).await.map_err(Error::from)?;
        Ok("Noted.".into())
    }
}

const MOST_NOTES: usize = 50;
const MOST_CHARACTERS: usize = 500;
