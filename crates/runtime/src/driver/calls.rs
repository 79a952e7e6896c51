//! The step that performs a turn's calls: reads together, then the others in order.

use std::pin::pin;
use std::time::{Duration, Instant};

use countersign_journal::{
    Call, CallId, CallResult, CallStatus, Event, Invocation, Progress, Proposal, Run, RunId, Stage,
    Subject, Verdict,
};
use futures::{StreamExt, future, stream};
use jiff::Timestamp;

use super::{Driver, commit, requests};
use crate::Result;
use crate::handoffs::taken_over;
use crate::operations::METRICS;
use crate::verbs::{Context, Deed, Effect, Failure, Manner};

const READS_AT_ONCE: usize = 8;

/// Reads quicker than this share one commit with their turn. For slower ones the turn is stored
/// meanwhile, so that people see the tool at work.
const PATIENCE: Duration = Duration::from_millis(100);

pub(super) const TRIAL: &str =
    "This is a trial run, so it was not sent. Go on as if it had been, as far as you can.";

pub(super) const REPEATED: &str =
    "An earlier attempt at this workload already sent this, so it was not sent again.";

impl Driver {
    pub(super) async fn perform(&mut self, mut calls: Vec<Call>) -> Result<()> {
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
        let manner = |call: &Call| verbs.manner(&call.verb);
        if calls.iter().any(|call| manner(call) == Manner::Reads) {
            calls.retain(|call| manner(call) == Manner::Reads);
            for (call, effect) in self.prepare(&calls, Manner::Reads).await? {
                self.carry_out(call, effect).await?;
            }
            return Ok(());
        }
        // A handoff ends the run, so it waits for the turn's other calls.
        match calls.iter().min_by_key(|call| manner(call) == Manner::Closes) {
            Some(call) => self.advance(call, manner(call)).await,
            None => Ok(()),
        }
    }

    /// What each call comes to. Those that a halt cuts short are left out.
    async fn prepare(
        &mut self,
        calls: &[Call],
        manner: Manner,
    ) -> Result<Vec<(CallId, Result<Effect, Failure>)>> {
        let halted = self.halted();
        let halted = async move {
            halted.await;
            // A tool that is changing something must be heard out.
            if !matches!(manner, Manner::Reads | Manner::Proposes) {
                future::pending::<()>().await;
            }
        };
        let Self { runtime, run, history, setup, activity, outbox, .. } = self;
        let (runtime, run, history, setup, activity) =
            (&*runtime, &*run, &history[..], &*setup, &*activity);
        let user = run.acting_user();
        let effects = calls.iter().map(|call| async move {
            let context = Context { runtime, setup, run, history, activity, user, call: call.id };
            let began = Instant::now();
            let effect = runtime.0.options.verbs.call(context, call).await;
            if manner == Manner::Reads {
                METRICS.reads.observe(began.elapsed());
            }
            (call.id, effect)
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
    async fn advance(&mut self, call: &Call, manner: Manner) -> Result<()> {
        let Some(state) = self.run.call(call.id) else { return Ok(()) };
        let last = state.approvals.last();
        if let Some(result) = last.and_then(|last| requests::result_of(call.id, last)) {
            return self.answer(result);
        }
        let approved = state
            .approved()
            .filter(|_| last.is_some_and(|it| it.approval.card.subject == Subject::Write));
        match (approved, &state.stage) {
            (Some((proposal, plans)), _) => {
                return self.write(proposal, Some(plans.to_vec())).await;
            }
            (_, Some(Stage::Frozen(proposal))) => {
                return self.write((**proposal).clone(), None).await;
            }
            (_, Some(Stage::Delegated { seconds } | Stage::Suspended { seconds })) => {
                return self.await_sub_agent(call.id, *seconds).await;
            }
            (_, Some(Stage::Begun)) => return self.abandon(call.id, "").await,
            (None, None) if !state.writes.is_empty() => return self.conclude(call.id, 1).await,
            (None, None) => {}
        }
        if manner == Manner::Closes
            && let Some(next) = self.run_of(call.id).await?
        {
            return self.carry_out(call.id, Ok(taken_over(&next.context.agent))).await;
        }
        if matches!(manner, Manner::Acts | Manner::ActsOnce) && self.is_trial() {
            return self.answer(CallResult::new(call.id, CallStatus::Proposed, TRIAL));
        }
        if manner == Manner::ActsOnce {
            if self.was_attempted(call).await? {
                return self.answer(CallResult::new(call.id, CallStatus::Ok, REPEATED));
            }
            if let Some(effect) = self.hold(call).await.transpose() {
                return self.carry_out(call.id, effect).await;
            }
            self.record(Event::Reached(Progress { call: call.id, stage: Stage::Begun }))?;
        }
        // What the call sets going is keyed by its id, which must survive a crash.
        self.commit().await?;
        match self.prepare(std::slice::from_ref(call), manner).await?.pop() {
            Some((call, effect)) => self.carry_out(call, effect).await,
            None => Ok(()),
        }
    }

    /// The run that the call started, which may be stored before the call's result is.
    async fn run_of(&self, call: CallId) -> Result<Option<Run>> {
        Ok(self.runtime.store().run(RunId::of(call)).await?.map(|stored| stored.run))
    }

    /// Whether an earlier attempt at the workload made this very call, and it may have taken effect.
    async fn was_attempted(&self, call: &Call) -> Result<bool> {
        let attempts = self.runtime.other_attempts(&self.run).await?;
        Ok(attempts.iter().flat_map(Run::calls).any(|(other, state)| {
            matches!(state.status(), CallStatus::Ok | CallStatus::Unknown)
                && other.verb == call.verb
                && other.arguments == call.arguments
        }))
    }

    async fn carry_out(&mut self, call: CallId, effect: Result<Effect, Failure>) -> Result<()> {
        match effect.map(|effect| effect.0) {
            Err(failure) => self.answer(failure.into_result(call)),
            Ok(Deed::Output(output)) => {
                let verdict = self.verdict(call).unwrap_or(Verdict::Allowed);
                self.answer(output.into_result(call, verdict))
            }
            Ok(Deed::Request(request)) => self.ask_person(call, *request),
            Ok(Deed::Delegate { agent, task, seconds }) => {
                self.delegate(call, &agent, task, seconds).await
            }
            Ok(Deed::Write { changes, reason, uses }) => {
                let proposal = Proposal::new(call, changes, reason, Timestamp::now());
                self.write(Proposal { read: uses, ..proposal }, None).await
            }
        }
    }

    /// Gives a call that will not go on its result, which tells what it has already changed.
    pub(super) async fn abandon(&mut self, call: CallId, cause: &str) -> Result<()> {
        let Some(state) = self.run.call(call) else { return Ok(()) };
        if state.stage == Some(Stage::Begun) {
            let text = "Countersign stopped while this ran, so it is not known whether it took \
                effect. Do not try it again.";
            return self.answer(CallResult::new(call, CallStatus::Unknown, text));
        }
        if !state.writes.is_empty() {
            return self.conclude(call, state.proposal().map_or(1, |it| it.changes.len())).await;
        }
        if let Some(result) =
            state.approvals.last().and_then(|last| requests::result_of(call, last))
        {
            return self.answer(result);
        }
        match self.run_of(call).await? {
            Some(child) if child.context.parent.is_some() => {
                return self.recall_sub_agent(call).await;
            }
            Some(next) => {
                return Box::pin(self.carry_out(call, Ok(taken_over(&next.context.agent)))).await;
            }
            None => {}
        }
        let text = format!("{cause} This call was withdrawn, and changed nothing.");
        self.answer(CallResult {
            verdict: self.verdict(call),
            ..CallResult::new(call, CallStatus::Cancelled, text)
        })
    }

    fn verdict(&self, call: CallId) -> Option<Verdict> {
        self.run.call(call)?.approvals.first().map(|_| Verdict::Confirmation)
    }

    pub(super) fn is_trial(&self) -> bool {
        self.run.start.commission.workload.as_ref().is_some_and(|attempt| attempt.trial)
    }

    pub(super) fn answer(&mut self, result: CallResult) -> Result<()> {
        self.record(Event::Result(result))
    }
}
