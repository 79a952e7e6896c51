//! `handoff`: passing the work on to the next agent.

use countersign_journal::{CallStatus, Layer, RunId};
use countersign_table::Worded;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Context, Effect, EffectKind, Execution, Failure, Given, McpUse, Offer, Verb};
use crate::handoffs;

pub(super) struct Handoff;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    agent: String,
    note: Option<String>,
}

impl Verb for Handoff {
    type Arguments = Arguments;

    const NAME: &'static str = "handoff";
    const DESCRIPTION: &'static str = "Pass the work on to another agent, which gets your note and the files but not this conversation.";
    const EXECUTION: Execution = Execution::Last;
    const MCP_USE: McpUse = McpUse::Withheld;

    fn title(given: &Given<'_>) -> String {
        format!("Hand over to {}", given.words("agent"))
    }

    fn is_offered(&self, offer: &Offer<'_>) -> bool {
        offer.handoffs
    }

    async fn call(&self, context: Context<'_>, arguments: Arguments) -> Result<Effect, Failure> {
        let policy = &context.agent.policy;
        let history = context.history;
        let run = context.run;
        let handoff = handoffs::find(&policy.config, run, &arguments.agent)?;
        let agent = &handoff.agent;
        let note = arguments.note.as_deref();
        let handed =
            [&run.start.assignment.handed_on_by[..], std::slice::from_ref(&run.context.agent)]
                .concat();
        let is_loop = handed.len() >= MOST_HANDOFFS
            || handed.iter().filter(|it| *it == agent).count() >= MOST_TURNS_EACH;
        // Work that nobody has touched would only come back again.
        let is_untouched = run.calls().all(|(_, call)| call.status() != CallStatus::Ok);
        let is_passed_back = handoff.prompt.trim().is_empty()
            && run.attempt().is_none()
            && is_untouched
            && handed.contains(agent);
        let obstacle = match run.handed_to() {
            Some((other, _)) => Some(format!("The work has already gone to {other}.").into()),
            None if is_loop => {
                let circle = format!("The work is going in circles ({}).", handed.join(", "));
                Some(Worded::from(circle).advising("Tell the person where it stands."))
            }
            None if is_passed_back => {
                let cause = format!("{agent} has already passed this work on.");
                Some(Worded::from(cause).advising("Do it, or tell the person why nobody can."))
            }
            None => {
                handoffs::obstacle(policy, &handoff, history, run, context.user).map(Worded::from)
            }
        };
        if let Some(reason) = obstacle {
            return Err(Failure::denied(Layer::Delegation, reason));
        }
        if !handoff.send {
            let label = &handoff.label;
            return Ok(format!("Only a person starts this handoff: they are offered \"{label}\". Close with what {agent} should know.").into());
        }
        let title = format!("Sign off: {} hands the work to {agent}", context.agent());
        let is_same = |earlier: Arguments| {
            handoffs::find(&policy.config, run, &earlier.agent).is_ok_and(|it| it.agent == *agent)
        };
        if handoff.checkpoint
            && let Some(request) = context.sign_off_work(title, note, None, is_same)?
        {
            return Ok(request);
        }
        let id = RunId::of(context.call);
        let mut opening = handoffs::opening(id, &policy.config, &handoff, history, run, note);
        opening.assignment.handed_on_by = handed;
        Ok(Effect(EffectKind::HandOff(Box::new(opening))))
    }
}

/// Without a person in between. Two turns each leave room for a review and its rework.
const MOST_HANDOFFS: usize = 8;
const MOST_TURNS_EACH: usize = 2;
