//! `handoff`: passing the work on to the next agent.

use countersign_journal::{Layer, RunId};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Context, Effect, Failure, Offer, Tool};
use crate::handoffs;

pub(super) struct Handoff;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    agent: String,
    note: Option<String>,
}

impl Tool for Handoff {
    type Arguments = Arguments;

    const NAME: &'static str = "handoff";
    const DESCRIPTION: &'static str = "Pass the work on to another agent, which gets your note and the files but not this conversation.";
    const ORDERED: bool = true;

    fn is_offered(&self, offer: &Offer<'_>) -> bool {
        offer.handoffs
    }

    async fn call(&self, context: Context<'_>, arguments: Arguments) -> Result<Effect, Failure> {
        let (policy, history, run) = (&context.setup.policy, context.history, context.run);
        let handoff = handoffs::find(&policy.config, run, &arguments.agent)?;
        let (agent, note) = (&handoff.agent, arguments.note.as_deref());
        let handed =
            [&run.start.commission.handed[..], std::slice::from_ref(&run.context.agent)].concat();
        let is_loop = handed.len() >= MOST_HANDOFFS
            || handed.iter().filter(|it| *it == agent).count() >= MOST_TURNS_EACH;
        let obstacle = match run.handed_to() {
            Some((other, _)) => Some(format!("The work has already gone to {other}.")),
            None if is_loop => Some(format!(
                "The work is going in circles ({}). Tell the person where it stands.",
                handed.join(", ")
            )),
            None => handoffs::obstacle(policy, &handoff, history, run, context.user),
        };
        if let Some(reason) = obstacle {
            return Err(Failure::denied(Layer::Delegation, reason));
        }
        if !handoff.send {
            let label = &handoff.label;
            return Ok(format!("Only a person starts this handoff: they are offered \"{label}\". Close with what {agent} should know.").into());
        }
        let title = format!("Sign off: {} hands the work to {agent}", context.agent());
        if handoff.checkpoint
            && let Some(request) = context.sign_off_work(title, note, &[])?
        {
            return Ok(request);
        }
        let mut opening = handoffs::opening(&policy.config, &handoff, history, run, note);
        (opening.id, opening.commission.handed) = (RunId::of(context.call), handed);
        context.runtime.open_once(opening).await?;
        Ok(handoffs::taken_over(agent))
    }
}

/// Without a person in between. Two turns each leave room for a review and its rework.
const MOST_HANDOFFS: usize = 8;
const MOST_TURNS_EACH: usize = 2;
