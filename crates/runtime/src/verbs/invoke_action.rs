//! `invoke_action`: a record's bound action, or a codeunit's procedure.

use countersign_journal::{Change, Operation};
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::{Object, RecordKey};
use super::{Context, Effect, Failure, Offer, Tool};

pub(super) struct InvokeAction;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    tool: String,
    action: String,
    key: Option<RecordKey>,
    parameters: Option<Object>,
    reason: Option<String>,
}

impl Tool for InvokeAction {
    type Arguments = Arguments;

    const NAME: &'static str = "invoke_action";
    const DESCRIPTION: &'static str =
        "Run an action, such as post, on a record; or a codeunit's procedure, which takes no key.";
    const ORDERED: bool = true;

    fn is_offered(&self, offer: &Offer<'_>) -> bool {
        offer.actions
    }

    async fn call(&self, _: Context<'_>, arguments: Arguments) -> Result<Effect, Failure> {
        let change = Change {
            key: arguments.key.map(|key| key.0),
            values: arguments.parameters.unwrap_or_default().0,
            ..Change::new(arguments.tool, Operation::Action(arguments.action))
        };
        Ok(Effect::write(change, arguments.reason))
    }
}
