//! The step that performs a turn's calls: reads together, then the others in order.

use std::pin::pin;
use std::time::Duration;

use countersign_journal::{
    Call, CallId, CallResult, CallStatus, Event, Invocation, Proposal, Ruling, Stage, Verdict,
};
use futures::{StreamExt, future, stream};
use jiff::Timestamp;

use super::{Driver, commit};
use crate::Result;
use crate::verbs::{Context, Deed, Effect, Failure};

const READS_AT_ONCE: usize = 8;

/// Reads quicker than this share one commit with their turn. For slower ones the turn is stored
/// meanwhile, so that people see the tool at work.
const PATIENCE: Duration = Duration::from_millis(100);

impl Driver {
    pub(super) async fn perform(&mut self, calls: Vec<Call>) -> Result<()> {
        if self.run.start.invocation == Invocation::Manual {
            let text = "Proposed only: it was not run.";
            return calls.iter().try_for_each(|call| {
                self.answer(CallResult::new(call.id, CallStatus::Proposed, text))
            });
        }
        self.refresh().await?;
        if self.activity.stop.is_cancelled() {
            return Ok(());
        }
        let verbs = &self.runtime.0.options.verbs;
        let (ordered, reads): (Vec<Call>, Vec<Call>) =
            calls.into_iter().partition(|call| verbs.is_ordered(&call.verb));
        match ordered.first() {
            Some(call) if reads.is_empty() => self.advance(call).await,
            _ => self.prepare(&reads).await?.into_iter().try_for_each(
                |(call, effect)| match effect {
                    Ok(Effect(Deed::Write { .. })) => {
                        self.answer(Failure::new("This tool may not write.").into_result(call))
                    }
                    Ok(Effect(Deed::Output(output))) => self.answer(output.into_result(call)),
                    Err(failure) => self.answer(failure.into_result(call)),
                },
            ),
        }
    }

    /// What each call comes to. Those that a halt cuts short are left out.
    async fn prepare(&mut self, calls: &[Call]) -> Result<Vec<(CallId, Result<Effect, Failure>)>> {
        let halted = self.halted();
        let user = self.outbox.context.acting_user.clone();
        let Self { runtime, run, history, setup, activity, outbox, .. } = self;
        let (runtime, run, history, setup, activity) =
            (&*runtime, &*run, &history[..], &*setup, &*activity);
        let user = user.as_str();
        let effects = calls.iter().map(|call| async move {
            let context = Context { runtime, setup, run, history, activity, user, call: call.id };
            (call.id, runtime.0.options.verbs.call(context, call).await)
        });
        let effects = stream::iter(effects.collect::<Vec<_>>()).buffer_unordered(READS_AT_ONCE);
        let mut effects = pin!(effects.take_until(halted).collect::<Vec<_>>());
        if let Ok(effects) = tokio::time::timeout(PATIENCE, &mut effects).await {
            return Ok(effects);
        }
        let (effects, committed) = future::join(effects, commit(outbox, run, activity)).await;
        committed.map(|()| effects)
    }

    /// Takes an ordered call on from wherever the journal has it.
    async fn advance(&mut self, call: &Call) -> Result<()> {
        let Some(state) = self.run.call(call.id) else { return Ok(()) };
        if let Some((proposal, plans)) = state.approved() {
            let plans = plans.to_vec();
            return self.write(proposal, Some(plans)).await;
        }
        if let Some(ruling) = state.approvals.last().and_then(|last| last.ruling.as_ref()) {
            return self.answer(unapproved(call.id, ruling));
        }
        if let Some(Stage::Frozen(proposal)) = &state.stage {
            return self.write((**proposal).clone(), None).await;
        }
        if !state.writes.is_empty() {
            return self.conclude(call.id, 1).await;
        }
        match self.prepare(std::slice::from_ref(call)).await?.pop() {
            None => Ok(()),
            Some((call, Err(failure))) => self.answer(failure.into_result(call)),
            Some((call, Ok(Effect(Deed::Output(output))))) => self.answer(output.into_result(call)),
            Some((call, Ok(Effect(Deed::Write { changes, reason, uses })))) => {
                let proposal = Proposal::new(call, changes, reason, Timestamp::now());
                self.write(Proposal { read: uses, ..proposal }, None).await
            }
        }
    }

    /// Gives a call that will not go on its result, which tells what it has already changed.
    pub(super) async fn abandon(&mut self, call: CallId, cause: &str) -> Result<()> {
        let Some(state) = self.run.call(call) else { return Ok(()) };
        if !state.writes.is_empty() {
            let rows = match (&state.stage, state.approvals.last()) {
                (Some(Stage::Frozen(proposal)), _) => proposal.changes.len(),
                (_, Some(last)) => last.approval.plans.len(),
                _ => 1,
            };
            return self.conclude(call, rows).await;
        }
        let verdict = state.approvals.first().map(|_| Verdict::Confirmation);
        let text = format!("{cause} This call was withdrawn, and changed nothing.");
        self.answer(CallResult { verdict, ..CallResult::new(call, CallStatus::Cancelled, text) })
    }

    pub(super) fn answer(&mut self, result: CallResult) -> Result<()> {
        self.record(Event::Result(result))
    }
}

fn unapproved(call: CallId, ruling: &Ruling) -> CallResult {
    let (status, text) = match ruling {
        Ruling::Rejected { by, reason } => {
            let reason = reason
                .as_ref()
                .map(|reason| format!(" Their reason: {reason}"))
                .unwrap_or_default();
            (
                CallStatus::Rejected,
                format!(
                    "{by} rejected this, and nothing was changed. Do not offer it again.{reason}"
                ),
            )
        }
        Ruling::Expired => (
            CallStatus::Cancelled,
            "Nobody approved this in time, and nothing was changed.".to_owned(),
        ),
        Ruling::Approved { .. } | Ruling::Withdrawn => {
            (CallStatus::Cancelled, "This was withdrawn, and nothing was changed.".to_owned())
        }
    };
    CallResult { verdict: Some(Verdict::Confirmation), ..CallResult::new(call, status, text) }
}
