//! What a workload's agents set out to do and did not get done.
//!
//! It goes by the calls in the journal and their outcomes, and never by what a model says. Where it
//! is in doubt whether a later call made good an earlier one, it takes it that it did not.

mod task;

use std::collections::HashSet;

use countersign_journal::{
    Call, CallState, CallStatus, Remark, Round, Ruling, Run, WriteId, WriteState,
};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Verbs;
use task::Task;

/// A call is compared loosely with only this many that went wrong, so that a bulk write that failed
/// costs time by its rows and not by their square.
const MOST_COMPARED: usize = 100;

/// Why a part of the work is not done. The gravest come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Shortfall {
    /// A write was sent, and nobody knows what came of it.
    Unknown,
    /// Business Central refused a write.
    Refused,
    /// A write did not reach Business Central.
    NotSent,
    /// A write's record changed after it was read.
    Conflict,
    /// The rules forbid a write.
    Denied,
    /// A write named a record or a value that is not valid.
    Invalid,
    /// A person said no to a write, a question or a sign-off.
    Rejected,
    /// Nobody responded to one in time.
    Expired,
    /// A write was made, and has since been undone.
    Undone,
    /// A lookup, a query or a report failed.
    ReadFailed,
    /// Another call failed, such as a sub-agent's task.
    StepFailed,
    /// A call was withdrawn, or was past the cap on calls.
    Cancelled,
}

/// A call, or one row of a bulk write.
struct Step {
    task: Task,
    attempt: u32,
    end: End,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Done,
    /// An earlier attempt had sent it, so it is nothing new.
    Repeated,
    Short(Shortfall),
}

/// One for each call or row that went wrong and was not made good, over all attempts but trials.
pub fn shortfalls(verbs: &Verbs, runs: &[Run], undone: &HashSet<WriteId>) -> Vec<Shortfall> {
    let mut rounds: Vec<(u32, &Round)> = Vec::new();
    for run in runs {
        let Some(attempt) = run.attempt().filter(|it| !it.trial) else { continue };
        rounds.extend(run.rounds.iter().map(|round| (attempt.number, round)));
    }
    // A sub-agent's rounds lie between those of the agent above it, and ids sort by time.
    rounds.sort_by_key(|(attempt, round)| (*attempt, round.turn.calls.first().map(|it| it.id)));
    let mut open = Vec::new();
    for (attempt, round) in rounds {
        let is_all_ok = round.calls.iter().all(|it| it.status() == CallStatus::Ok);
        if is_all_ok && open.is_empty() && undone.is_empty() {
            continue;
        }
        let steps =
            round.iter().flat_map(|(call, state)| steps(verbs, attempt, call, state, undone));
        let steps = Vec::from_iter(steps);
        // Only a later round can make one good, since only then has the model heard of it.
        supersede(&mut open, &steps);
        open.extend(steps.into_iter().filter(|step| step.shortfall().is_some()));
    }
    open.iter().filter_map(Step::shortfall).collect()
}

/// Each step takes the place of at most one that went wrong: the very same if there is one, and
/// otherwise one like it.
fn supersede(open: &mut Vec<Step>, steps: &[Step]) {
    let mut unmatched: IndexMap<&Task, Vec<&Step>> = IndexMap::new();
    steps.iter().for_each(|step| unmatched.entry(&step.task).or_default().push(step));
    open.retain(|old| {
        let same = unmatched.get_mut(&old.task);
        same.and_then(|same| same.pop_if(|new| !old.outlasts(new))).is_none()
    });
    for new in unmatched.into_values().flatten() {
        if let Some(at) = open.iter().take(MOST_COMPARED).position(|old| old.gives_way_to(new)) {
            open.remove(at);
        }
    }
    // A new attempt finds its own way, so once that works, only the writes are still owed.
    if let Some(done) = steps.iter().find(|step| step.end == End::Done) {
        open.retain(|old| {
            old.attempt == done.attempt
                || old.task.is_write()
                || old.shortfall() == Some(Shortfall::Unknown)
        });
    }
}

impl Step {
    fn shortfall(&self) -> Option<Shortfall> {
        match self.end {
            End::Short(shortfall) => Some(shortfall),
            End::Done | End::Repeated => None,
        }
    }

    /// Whether it stands, even if `new` is the very same.
    fn outlasts(&self, new: &Self) -> bool {
        match self.shortfall() {
            // Only a person's finding settles it.
            Some(Shortfall::Unknown) => true,
            // A header that outlived its lines counts as sent, and is as incomplete as before.
            Some(Shortfall::Refused) => new.end == End::Repeated,
            _ => false,
        }
    }

    fn gives_way_to(&self, new: &Self) -> bool {
        match self.shortfall() {
            _ if self.outlasts(new) => false,
            // People correct a workload's files between attempts, and so any value may differ.
            _ if self.attempt < new.attempt && new.end == End::Done => {
                self.task.is_of_a_kind_with(&new.task)
            }
            Some(Shortfall::Invalid) => self.task.is_repaired_by(&new.task),
            _ => self.task.is_retried_by(&new.task),
        }
    }
}

fn steps(
    verbs: &Verbs,
    attempt: u32,
    call: &Call,
    state: &CallState,
    undone: &HashSet<WriteId>,
) -> Vec<Step> {
    let tasks = Task::all_of(verbs, call, state).into_iter().enumerate();
    let steps = tasks.filter_map(|(row, task)| {
        let end = match state.writes.get(row) {
            Some(write) if write.is_among(undone) => End::Short(Shortfall::Undone),
            write => end_of(&task, state, write)?,
        };
        Some(Step { task, attempt, end })
    });
    steps.collect()
}

/// `None` for what is under way, and for a wrong turn that leaves nothing undone, such as a lookup
/// with a misspelt field.
fn end_of(task: &Task, call: &CallState, write: Option<&WriteState>) -> Option<End> {
    let ruling = call.approvals.last().and_then(|last| last.ruling.as_ref());
    let is_write = task.is_write();
    Some(End::Short(match write.map_or_else(|| call.status(), WriteState::status) {
        CallStatus::Ok if is_write && write.is_none() => return Some(End::Repeated),
        CallStatus::Ok => return Some(End::Done),
        CallStatus::Pending | CallStatus::Proposed => return None,
        CallStatus::Denied | CallStatus::Invalid if !is_write => return None,
        CallStatus::Denied => Shortfall::Denied,
        CallStatus::Invalid => Shortfall::Invalid,
        CallStatus::Unknown => Shortfall::Unknown,
        CallStatus::Conflict => Shortfall::Conflict,
        CallStatus::Rejected => Shortfall::Rejected,
        CallStatus::Cancelled if ruling == Some(&Ruling::Expired) => Shortfall::Expired,
        CallStatus::Cancelled => Shortfall::Cancelled,
        CallStatus::Failed if is_write => write.map_or(Shortfall::NotSent, failure),
        CallStatus::Failed if matches!(task, Task::Read { .. }) => Shortfall::ReadFailed,
        CallStatus::Failed => Shortfall::StepFailed,
    }))
}

fn failure(write: &WriteState) -> Shortfall {
    let mut remarks = write.outcome.iter().flat_map(|outcome| &outcome.remarks);
    let never_left = remarks.any(|remark| matches!(remark, Remark::NotSent { .. }));
    match &write.intent {
        Some(intent) if intent.plan.is_mcp => Shortfall::StepFailed,
        Some(_) if !never_left && write.settlement.is_none() => Shortfall::Refused,
        _ => Shortfall::NotSent,
    }
}
