//! `set_state`: the next stage of an agent's work, behind a checkpoint where it has one.

use countersign_journal::Consequence;
use countersign_table::unknown;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Context, Effect, Execution, Failure, Given, McpUse, Offer, Verb};
use crate::handoffs;

pub(super) struct SetState;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    state: String,
    /// For whoever signs off
    reason: Option<String>,
}

impl Verb for SetState {
    type Arguments = Arguments;

    const NAME: &'static str = "set_state";
    const DESCRIPTION: &'static str = "Move to another of your states.";
    const EXECUTION: Execution = Execution::Propose;
    const MCP_USE: McpUse = McpUse::Withheld;

    fn title(given: &Given<'_>) -> String {
        format!("Move on to {}", given.text("state"))
    }

    fn is_offered(&self, offer: &Offer<'_>) -> bool {
        !offer.agent.states.is_empty()
    }

    async fn call(&self, context: Context<'_>, arguments: Arguments) -> Result<Effect, Failure> {
        let states = &context.agent.settings.states;
        let config = &context.agent.policy.config;
        let wanted =
            states.iter().position(|state| state.name.eq_ignore_ascii_case(&arguments.state));
        let wanted = wanted.ok_or_else(|| {
            Failure::invalid(unknown("state", &arguments.state, states.iter().map(|it| &*it.name)))
        })?;
        let current = context.state_progress().position();
        if let Some(skipped) = states
            .get(current + 1..wanted)
            .and_then(|between| between.iter().find(|it| it.checkpoint))
        {
            return Err(Failure::invalid(format!(
                "The state {} comes first, and a person must sign it off.",
                skipped.name
            )));
        }
        let state = &states[wanted];
        if state.checkpoint && wanted != current {
            let title = format!("Sign off: {} moves to {}", context.agent(), state.name);
            let is_same = |earlier: Arguments| state.name.eq_ignore_ascii_case(&earlier.state);
            if let Some(request) =
                context.sign_off_work(title, arguments.reason.as_deref(), Some(state), is_same)?
            {
                return Ok(request);
            }
        }
        let opened = handoffs::of_run(config, context.run)
            .into_iter()
            .filter(|it| it.state.as_ref() == Some(&state.name));
        let opened: String =
            opened.map(|it| format!(" The handoff to {} is now open.", it.agent)).collect();
        let text = format!("Your state is {}.{opened}", state.name);
        Ok(Effect::concluding(text, Consequence::State(state.name.clone())))
    }
}
