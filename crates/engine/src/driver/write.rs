//! The write path: judge, record the intent, commit, send, record the outcome.

use std::time::Instant;

use countersign_erp::joins;
use countersign_journal::{
    CallId, CallResult, CallStatus, Event, Outcome, Plan, Progress, Proposal, Remark, Stage, Use,
    Verdict,
};
use countersign_policy::{Judgement, PriorWork, Stop, WritePermit};

use super::Driver;
use super::calls::{REPEATED, TRIAL};
use crate::{Error, Failure, Result, prior_work};

/// The result of a write in a trial run.
fn tried(call: CallId, judgement: &Judgement) -> CallResult {
    let needs_person = matches!(judgement, Judgement::Confirm(_));
    let verdict = Some(if needs_person { Verdict::Confirmation } else { Verdict::Allowed });
    CallResult { verdict, ..CallResult::new(call, CallStatus::Proposed, TRIAL) }
}

/// The outcome of a row that the gate would not let go.
fn refused(call: CallId, row: usize, stop: &Stop) -> Outcome {
    let remarks =
        Vec::from_iter(stop.for_people().map(|cause| Remark::NotSent { cause, is_outage: false }));
    Outcome { remarks, ..Outcome::new(call, row, stop.status(), stop.to_string()) }
}

fn lacks_an_answer(judgement: &Result<Judgement, Stop>) -> bool {
    match judgement {
        Ok(Judgement::Send(rows)) => rows.iter().any(|it| matches!(it, Err(Stop::Unavailable(_)))),
        other => matches!(other, Err(Stop::Unavailable(_))),
    }
}

impl Driver {
    /// Goes as far as it can: to the call's result, to an approval, or to a halt.
    pub(super) async fn write(
        &mut self,
        mut proposal: Proposal,
        approved: Option<Vec<Plan>>,
    ) -> Result<()> {
        let call = proposal.call;
        self.settle_in_flight(call).await?;
        let first = self.rows_done(call);
        if first > 0 && first == proposal.changes.len() {
            return self.conclude(call, first).await;
        }
        let prior = prior_work(&self.engine.runs, &self.run, &self.agent).await?;
        let judgement = tokio::select! {
            judgement = self.judge(&mut proposal, first, approved.as_deref(), prior) => judgement?,
            () = self.halted() => return Ok(()),
        };
        if lacks_an_answer(&judgement) {
            // BC's secret may be in our database. While that is down, the run stops here to be
            // taken up again, and an approval is not spent.
            self.engine.store.pulse(self.run.id).await?;
        }
        let rows = proposal.changes.len();
        let read = proposal.read.clone();
        let verdicts = match judgement {
            Ok(Judgement::Repeats(_)) => {
                return self.answer_unsent(CallResult::new(call, CallStatus::Ok, REPEATED), &read);
            }
            Ok(judgement) if self.is_trial() => {
                return self.answer_unsent(tried(call, &judgement), &read);
            }
            Ok(Judgement::Confirm(confirmation)) => return self.request(proposal, *confirmation),
            Ok(Judgement::Send(verdicts)) => verdicts,
            Err(stop) if first == 0 => {
                return self.answer_unsent(Failure::from(stop).into_result(call), &read);
            }
            Err(stop) => (first..rows).map(|_| Err(Stop::Unavailable(stop.to_string()))).collect(),
        };
        // The result is worded from what a stored proposal says of the rows left out.
        if (rows + proposal.repeated > 1 || proposal.undo.is_some())
            && first == 0
            && approved.is_none()
        {
            let stage = Stage::Frozen(Box::new(proposal));
            self.record(Event::Reached(Progress { call, stage }))?;
        }
        self.send_all(call, rows, verdicts, &read).await
    }

    /// No intent records the rights used in working the changes out, so the result does.
    fn answer_unsent(&mut self, mut result: CallResult, read: &[Use]) -> Result<()> {
        result.uses.extend_from_slice(read);
        self.answer(result)
    }

    /// Takes out of `proposal` the rows that an earlier attempt sent, unless that is all of them.
    async fn judge(
        &self,
        proposal: &mut Proposal,
        first: usize,
        approved: Option<&[Plan]>,
        mut prior: PriorWork,
    ) -> Result<Result<Judgement, Stop>> {
        loop {
            // Each earlier write stands for one row only.
            if proposal.repeated > 0 {
                prior.attempted.iter_mut().for_each(|(_, effect)| effect.clear());
            }
            let judging =
                self.agent.try_consult(self.acting_user(), proposal.call, |gate, facts| {
                    gate.judge(proposal, first, approved, &prior, facts)
                });
            match judging.await? {
                Ok(Judgement::Repeats(rows)) if rows.len() < proposal.changes.len() => {
                    proposal.repeated = rows.len();
                    rows.into_iter().rev().for_each(|row| drop(proposal.changes.remove(row)));
                }
                judgement => return Ok(judgement),
            }
        }
    }

    async fn send_all(
        &mut self,
        call: CallId,
        rows: usize,
        mut verdicts: Vec<Result<WritePermit, Stop>>,
        read: &[Use],
    ) -> Result<()> {
        self.take_baselines(&mut verdicts).await;
        let version = self.agent.version;
        let mut verdicts = verdicts.into_iter().peekable();
        while let Some(verdict) = verdicts.next() {
            let mut batch = match verdict {
                Ok(permit) => vec![permit],
                Err(stop) if rows == 1 => {
                    return self.answer_unsent(Failure::from(stop).into_result(call), read);
                }
                Err(stop) => {
                    let refused = refused(call, self.rows_done(call), &stop);
                    self.record(Event::Outcome(refused))?;
                    continue;
                }
            };
            self.refresh().await?;
            let is_halted = self.activity.stop.is_cancelled() || self.time_left().is_zero();
            if is_halted || self.engine.is_closing() || self.agent.version != version {
                // The next step withdraws the remaining rows, or judges them afresh.
                return Ok(());
            }
            while let Some(Ok(next)) =
                verdicts.next_if(|next| next.as_ref().is_ok_and(|next| joins(&batch, next)))
            {
                batch.push(next);
            }
            self.send(batch, rows > 1).await?;
        }
        self.conclude(call, rows).await
    }

    fn rows_done(&self, call: CallId) -> usize {
        self.run.call(call).map_or(0, |state| state.writes.len())
    }

    /// Sends one write, or a batch of rows as one request.
    async fn send(&mut self, permits: Vec<WritePermit>, is_bulk: bool) -> Result<()> {
        let sent: Vec<_> = permits.iter().map(|it| (it.intent.clone(), it.notes.clone())).collect();
        let mut attachments = Vec::new();
        for file in sent.iter().flat_map(|(intent, _)| &intent.plan.attachments) {
            let stored = self.engine.store.file(file.id).await?;
            attachments.push(
                stored.ok_or_else(|| Error::Internal(format!("{} is gone.", file.name)))?.bytes,
            );
        }
        sent.iter()
            .try_for_each(|(intent, _)| self.record(Event::Intent(Box::new(intent.clone()))))?;
        let lease_end = self.engine.store.lease_end();
        self.commit().await?;
        self.activity.deadline.extend(lease_end);

        let agent = self.agent.clone();
        let known: String = permits.iter().map(|it| it.visible_values()).collect();
        let mask = |message: &str| agent.masked(message, &known);
        let sending = agent.erp.write(permits, attachments, &mask);
        let began = Instant::now();
        let mut outcomes = self.activity.deadline.bounds(sending).await;
        self.engine.metrics.sends.observe(began.elapsed());
        self.look_for_unknown(sent.iter().map(|(intent, _)| intent), &mut outcomes).await;
        for (mut outcome, (intent, notes)) in outcomes.into_iter().zip(sent) {
            outcome.text.extend(notes.iter().flat_map(|note| [" ", &note.for_model]));
            outcome.notes = notes.into_iter().map(|note| note.for_people).collect();
            // A change that changes nothing must not be a way to read.
            let may_read = agent.gate(self.acting_user()).readable(&intent.plan.draft.tool).is_ok();
            outcome.table = outcome.table.filter(|_| may_read && !is_bulk);
            self.record(Event::Outcome(outcome))?;
            let done = (intent.call, intent.row as u64 + 1);
            self.activity.live.send_modify(|live| live.progress = is_bulk.then_some(done));
        }
        // What BC said is kept before anything else can go wrong.
        self.commit().await
    }

    /// Gives a call that has begun to write its result. Rows not reached are withdrawn.
    pub(super) async fn conclude(&mut self, call: CallId, rows: usize) -> Result<()> {
        self.settle_in_flight(call).await?;
        for row in self.rows_done(call)..rows {
            self.record(Event::Outcome(Outcome::new(
                call,
                row,
                CallStatus::Cancelled,
                "Not sent: the run was stopped.",
            )))?;
        }
        let Some(state) = self.run.call(call) else { return Ok(()) };
        let mut result: CallResult = super::report::of_writes(call, state);
        if let (CallStatus::Ok, Some(intent)) =
            (result.status, state.writes.first().and_then(|it| it.intent.as_ref()))
            && let Some(report) = self.await_task(intent).await
        {
            // A BC agent works from e-mail, which its messages may repeat.
            result.untrusted = true;
            result.text += &report;
        }
        crate::verbs::undo::amend(&mut result, &self.run);
        self.answer(result)
    }
}
