//! `undo`: takes an earlier call's writes back, with the values that the journal holds.

use std::borrow::Cow;

use countersign_config::Role;
use countersign_journal::{
    self as journal, CallId, CallResult, CallState, CallStatus, Intent, Proposal, Run, RunId, Use,
    WriteId, WriteState,
};
use countersign_policy::{Stop, Undoable};
use countersign_table::Worded;
use schemars::JsonSchema;
use serde::Deserialize;
use uuid::Uuid;

use super::{Context, Effect, EffectKind, Execution, Failure, Given, Offer, Verb};
use crate::Error;

pub const UNDO: &str = "undo";

/// The end of an id is random, and this much of it tells a conversation's calls apart.
const SHORT_ID: usize = 8;
const MOST_SUGGESTED: usize = 5;

pub(super) struct Undo;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    /// The call id in its result.
    call: String,
    reason: Option<String>,
    // For a button or a program, which a model's tokens need not pay for.
    #[serde(default)]
    #[schemars(skip)]
    confirm: bool,
}

impl Verb for Undo {
    type Arguments = Arguments;

    const NAME: &'static str = UNDO;
    const DESCRIPTION: &'static str =
        "Take back an earlier write, all its rows at once. Use this rather than retype old values.";
    const EXECUTION: Execution = Execution::Propose;
    const TAKES_COMPANY: bool = false;

    fn title(_: &Given<'_>) -> String {
        "Undo an earlier change".to_owned()
    }

    fn is_offered(&self, offer: &Offer<'_>) -> bool {
        offer.create || offer.modify || offer.delete || offer.actions
    }

    async fn call(&self, context: Context<'_>, arguments: Arguments) -> Result<Effect, Failure> {
        let Arguments { call, reason, confirm } = arguments;
        let id = call.trim();
        let earlier = match in_conversation(context, id) {
            Some(earlier) => earlier,
            None => stored(context, id).await?.ok_or_else(|| unknown(context, id))?,
        };
        let state = earlier.run.call(earlier.call).ok_or_else(|| unknown(context, id))?;
        if state.result.is_none() {
            let cause = "That call has not finished. Wait for it, or stop it, and then undo it.";
            return Err(Stop::Irreversible(cause.into()).into());
        }
        let is_meant = |write: &&WriteState| {
            earlier.write.is_none() || earlier.write == write.intent.as_ref().map(|it| it.id)
        };
        let writes: Vec<&WriteState> = state.writes.iter().filter(is_meant).collect();

        let store = &context.agent.store;
        let undone = store.undone(earlier.call).await.map_err(Error::from)?;
        let proposal = Proposal::new(context.call, Vec::new(), None, store.now());
        let plan = intents(state).next().map(|intent| &intent.plan);
        let company = plan.filter(|_| context.agent.company.is_some()).map(|it| it.company.clone());
        let proposal = Proposal { company, ..proposal };
        let agent = context.agent.for_proposal(&proposal);
        let undoing = agent.consult(context.user, context.call, |gate, facts| {
            gate.undo(&writes, &undone, &proposal, facts)
        });
        let Undoable { changes, notes } = undoing.await?;
        if changes.is_empty() {
            // The notes name records, which decides who else may see this call.
            let uses = Vec::from_iter(intents(state).next().map(reading));
            return Err(Failure::from(nothing_left(&notes)).with(|result| result.uses = uses));
        }
        let undo = Some(journal::Undo { call: earlier.call, notes, needs_confirmation: confirm });
        Ok(Effect(EffectKind::Write {
            changes,
            reason,
            uses: Vec::new(),
            warnings: Vec::new(),
            undo,
            company: proposal.company,
        }))
    }
}

/// The call that is to be undone.
struct Earlier<'a> {
    run: Cow<'a, Run>,
    call: CallId,
    /// Only this row of it.
    write: Option<WriteId>,
}

fn calls<'a>(context: Context<'a>) -> impl Iterator<Item = (&'a Run, CallId, &'a CallState)> {
    let runs = context.history.iter().chain([context.run]);
    runs.flat_map(|run| run.calls().map(move |(call, state)| (run, call.id, state)))
}

fn in_conversation<'a>(context: Context<'a>, id: &str) -> Option<Earlier<'a>> {
    let (run, call, _) =
        calls(context).find(|(_, call, _)| short(*call) == id || call.to_string() == id)?;
    Some(Earlier { run: Cow::Borrowed(run), call, write: None })
}

/// By the id of a call, of one of its writes, or of a direct call's run, which is the id that an
/// MCP client is given. Whoever may not see it is not told that it exists.
async fn stored<'a>(context: Context<'a>, id: &str) -> Result<Option<Earlier<'a>>, Error> {
    let Ok(id) = id.parse::<Uuid>() else { return Ok(None) };
    let store = &context.agent.store;
    let run = match store.call_run(CallId(id)).await? {
        Some(run) => run,
        None => store.write_run(WriteId(id)).await?.unwrap_or(RunId(id)),
    };
    let Some(run) = store.run(run).await?.map(|stored| stored.run) else { return Ok(None) };
    let is_direct_call = run.id == RunId(id) && run.start.message.is_none();
    let found = run.calls().find_map(|(call, state)| {
        let write = intents(state).map(|intent| intent.id).find(|write| write.0 == id);
        let is_named = call.id == CallId(id) || write.is_some() || is_direct_call;
        (is_named && may_see(context, &run, state)).then_some((call.id, write))
    });
    Ok(found.map(|(call, write)| Earlier { run: Cow::Owned(run), call, write }))
}

/// Its own user, an approver of it and an auditor may. In a workload, so may whoever has a part in
/// it and may read the records.
fn may_see(context: Context<'_>, run: &Run, call: &CallState) -> bool {
    let (user, policy) = (context.user, &context.agent.policy);
    let config = &policy.config;
    let is_auditor = config.roles_of(user).contains(&Role::Auditor);
    let was_asked =
        call.approvals.iter().any(|it| it.requester == user || it.approver() == Some(user));
    let is_own = run.context.user == user;
    let takes_part = match run.attempt() {
        None => is_own,
        Some(attempt) => {
            let kind = config.workload_types.get(&attempt.kind);
            let responds = kind.is_some_and(|kind| config.lists(&kind.responders, user));
            (is_own || responds) && intents(call).all(|it| policy.covers(user, &reading(it)))
        }
    };
    takes_part || was_asked || is_auditor
}

fn intents(call: &CallState) -> impl Iterator<Item = &Intent> {
    call.writes.iter().filter_map(|write| write.intent.as_ref())
}

fn reading(Intent { plan, .. }: &Intent) -> Use {
    Use { object: plan.draft.object.clone(), right: 'R', company: plan.company.clone() }
}

/// Lists the latest writes, whose ids a summary may have dropped.
fn unknown(context: Context<'_>, id: &str) -> Failure {
    let writes = calls(context).filter_map(|(_, call, state)| {
        let plan = &intents(state).next()?.plan;
        let rows = state.writes.len();
        Some(format!("\n{}: {} on {}, {rows} row(s)", short(call), plan.operation, plan.draft.tool))
    });
    let writes: Vec<String> = writes.collect();
    let id: String = id.chars().take(40).collect();
    let cause = Worded::from(format!("{} has no write with the id `{id}` to undo.", context.user));
    Stop::Irreversible(match writes[writes.len().saturating_sub(MOST_SUGGESTED)..].concat() {
        latest if latest.is_empty() => cause,
        latest => cause.advising(&format!("The latest of this conversation are:{latest}")),
    })
    .into()
}

fn nothing_left(notes: &[Worded]) -> Stop {
    let join = |text: fn(&Worded) -> &str| Vec::from_iter(notes.iter().map(text)).join(" ");
    Stop::Conflict(Worded {
        for_model: format!("Nothing was undone. {}", join(|note| &note.for_model)),
        for_people: join(|note| &note.for_people),
    })
}

fn short(call: CallId) -> String {
    let id = call.to_string();
    id[id.len() - SHORT_ID..].to_owned()
}

/// Adds to a write's result what an undo left out, and the id by which a model can undo the write.
pub(crate) fn amend(result: &mut CallResult, run: &Run) {
    let Some(state) = run.call(result.call) else { return };
    for note in state.proposal().iter().flat_map(|it| &it.undo).flat_map(|undo| &undo.notes) {
        result.text.extend(["\n", &note.for_model]);
        result.notes.push(note.for_people.clone());
    }
    let has_written = state.writes.iter().any(WriteState::may_have_happened);
    if !has_written || intents(state).any(|intent| intent.plan.is_mcp) {
        return;
    }
    // An outside model and a sub-agent have no conversation in which to look a short id up later.
    let id = match run.start.message {
        _ if run.start.assignment.is_mcp_call || run.context.parent.is_some() => {
            result.call.to_string()
        }
        Some(_) => short(result.call),
        None => return,
    };
    result.text.extend(["\nCall id: ", &id]);
}

/// For the agent that delegated to `runs`, the ids by which their writes can be undone.
pub(crate) fn call_ids<'a>(runs: impl Iterator<Item = &'a Run>) -> String {
    let calls = runs.flat_map(Run::calls).filter_map(|(call, state)| {
        let write = state.writes.iter().find(|write| write.status() == CallStatus::Ok)?;
        let plan = &write.intent.as_ref().filter(|intent| !intent.plan.is_mcp)?.plan;
        Some(format!("\nCall id of {} on {}: {}", plan.operation, plan.draft.tool, call.id))
    });
    let calls: Vec<String> = calls.collect();
    calls[calls.len().saturating_sub(MOST_SUGGESTED)..].concat()
}
