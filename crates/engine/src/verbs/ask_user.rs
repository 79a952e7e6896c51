//! `ask_user`: a question, on which the run waits.

use countersign_journal::{Card, CardField, Subject};
use countersign_table::Kind;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Context, Effect, Execution, Failure, Given, McpUse, Request, Verb};

pub(super) struct AskUser;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    question: String,
    choices: Option<Vec<String>>,
}

impl Verb for AskUser {
    type Arguments = Arguments;

    const NAME: &'static str = "ask_user";
    const DESCRIPTION: &'static str = "Ask the person, and wait for the answer.";
    const EXECUTION: Execution = Execution::Propose;
    const MCP_USE: McpUse = McpUse::Withheld;

    fn title(_: &Given<'_>) -> String {
        "Ask a question".to_owned()
    }

    async fn call(&self, _: Context<'_>, arguments: Arguments) -> Result<Effect, Failure> {
        let card = Card {
            subject: Subject::Question,
            title: arguments.question,
            choices: arguments.choices.unwrap_or_default(),
            fields: vec![CardField {
                name: ANSWER.to_owned(),
                kind: Kind::Text,
                old: None,
                new: None,
                asked: true,
            }],
            ..Card::default()
        };
        Ok(Request { card, ..Request::default() }.into())
    }
}

/// The one field of a question's card.
pub const ANSWER: &str = "answer";
