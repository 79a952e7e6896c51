//! The write path: judge, record the intent, commit, send, record the outcome.

use countersign_erp::joins;
use countersign_journal::{
    CallId, CallResult, CallStatus, Event, Intent, Outcome, Plan, Progress, Proposal, Stage,
    Verdict,
};
use countersign_policy::{Confirmation, Judgement, Stop, WritePermit};

use super::Driver;
use super::calls::TRIAL;
use crate::{Error, Failure, Result};

const UNKNOWN: &str = "It is not known whether this was written: no reply from Business Central \
    was recorded. Do not try it again. A person will check and settle it.";

const REPEATED: &str =
    "An earlier attempt at this workload already sent this, so it was not sent again.";

fn bare(call: CallId, row: usize, status: CallStatus, text: impl Into<String>) -> Outcome {
    Outcome {
        call,
        row,
        status,
        text: text.into(),
        table: None,
        stored: Vec::new(),
        differences: Vec::new(),
        detail: None,
    }
}

impl Driver {
    /// Goes as far as it can: to the call's result, to an approval, or to a halt.
    pub(super) async fn write(
        &mut self,
        mut proposal: Proposal,
        approved: Option<Vec<Plan>>,
    ) -> Result<()> {
        let (call, rows) = (proposal.call, proposal.changes.len());
        self.settle_in_flight(call).await?;
        let first = self.rows_done(call);
        if first > 0 && first == rows {
            return self.conclude(call, rows).await;
        }
        let mut earlier = self.runtime.earlier(&self.run, &self.setup).await?;
        let judgement = loop {
            let judging = self.setup.consult(self.acting_user(), call, |gate, facts| {
                gate.judge(&proposal, first, approved.as_deref(), &earlier, facts)
            });
            let judgement = tokio::select! {
                judgement = judging => judgement,
                () = self.halted() => return Ok(()),
            };
            match &judgement {
                Ok(Judgement::Repeats(repeats)) if repeats.len() < proposal.changes.len() => {
                    repeats.iter().rev().for_each(|row| drop(proposal.changes.remove(*row)));
                    // Each earlier write stands for one row only, and has now done so.
                    earlier.attempted.iter_mut().for_each(|(_, effect)| effect.clear());
                }
                _ => break judgement,
            }
        };
        let rows = proposal.changes.len();
        let verdicts = match judgement {
            Ok(Judgement::Repeats(_)) => {
                return self.answer(CallResult::new(call, CallStatus::Ok, REPEATED));
            }
            Ok(judgement) if self.is_trial() => {
                let verdict = Some(if matches!(judgement, Judgement::Confirm(_)) {
                    Verdict::Confirmation
                } else {
                    Verdict::Allowed
                });
                return self.answer(CallResult {
                    verdict,
                    ..CallResult::new(call, CallStatus::Proposed, TRIAL)
                });
            }
            Ok(Judgement::Confirm(confirmation)) => {
                let Confirmation { plans, card, approvers } = *confirmation;
                return self.request(proposal, plans, card, approvers);
            }
            Ok(Judgement::Send(verdicts)) => verdicts,
            Err(stop) if first == 0 => return self.answer(Failure::from(stop).into_result(call)),
            Err(stop) => (first..rows).map(|_| Err(Stop::Unavailable(stop.to_string()))).collect(),
        };
        if rows > 1 && first == 0 && approved.is_none() {
            self.record(Event::Reached(Progress {
                call,
                stage: Stage::Frozen(Box::new(proposal)),
            }))?;
        }
        let version = self.setup.version;
        let mut verdicts = verdicts.into_iter().peekable();
        while let Some(verdict) = verdicts.next() {
            let permit = match verdict {
                Ok(permit) => permit,
                Err(stop) if rows == 1 => {
                    return self.answer(Failure::from(stop).into_result(call));
                }
                Err(stop) => {
                    self.record(Event::Outcome(bare(
                        call,
                        self.rows_done(call),
                        stop.status(),
                        stop.to_string(),
                    )))?;
                    continue;
                }
            };
            // The remaining rows are judged afresh, or withdrawn, on the next step.
            self.refresh().await?;
            if self.setup.version != version
                || self.activity.stop.is_cancelled()
                || self.time_left().is_zero()
            {
                return Ok(());
            }
            let mut batch = vec![permit];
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
            let stored = self.runtime.store().file(file.id).await?;
            attachments.push(
                stored.ok_or_else(|| Error::Internal(format!("{} is gone.", file.name)))?.bytes,
            );
        }
        sent.iter()
            .try_for_each(|(intent, _)| self.record(Event::Intent(Box::new(intent.clone()))))?;
        self.commit().await?;

        let (setup, known): (_, String) =
            (self.setup.clone(), permits.iter().map(|it| it.visible_values()).collect());
        let outcomes = setup
            .erp
            .write_all(permits, attachments, &|message| setup.masked(message, &known))
            .await;
        for (mut outcome, (intent, notes)) in outcomes.into_iter().zip(sent) {
            if outcome.status == CallStatus::Unknown {
                outcome = self.look_for(&intent, outcome.detail).await;
            }
            outcome.text.extend(notes.iter().flat_map(|note| [" ", note]));
            // A change that changes nothing must not be a way to read.
            let may_read = setup.gate(self.acting_user()).readable(&intent.plan.draft.tool).is_ok();
            outcome.table = outcome.table.filter(|_| may_read && !is_bulk);
            self.record(Event::Outcome(outcome))?;
            let done = (intent.call, intent.row as u64 + 1);
            self.activity.live.send_modify(|live| live.progress = is_bulk.then_some(done));
        }
        // What BC said is kept before anything else can go wrong.
        self.commit().await
    }

    /// Gives an outcome to each write that a driver before this one left in flight.
    async fn settle_in_flight(&mut self, call: CallId) -> Result<()> {
        let in_flight = self.run.call(call).map_or(&[][..], |state| state.in_flight());
        let intents: Vec<Intent> =
            in_flight.iter().filter_map(|write| write.intent.clone()).collect();
        for intent in intents {
            let outcome = self
                .look_for(&intent, Some("Countersign stopped before a reply came.".to_owned()))
                .await;
            self.record(Event::Outcome(outcome))?;
        }
        Ok(())
    }

    /// Looks in BC for the effect of a write whose reply was lost. It is never sent again.
    async fn look_for(&self, intent: &Intent, detail: Option<String>) -> Outcome {
        let user = intent.approvers.last().map_or(self.acting_user(), String::as_str);
        let traced = self
            .setup
            .consult(user, intent.call, |gate, facts| gate.trace(&intent.plan, facts))
            .await;
        let found = match traced {
            Ok((tool, permit)) => self.setup.erp.reconcile(intent, &tool, permit).await,
            Err(_) => None,
        };
        Outcome {
            detail,
            ..found.unwrap_or_else(|| bare(intent.call, intent.row, CallStatus::Unknown, UNKNOWN))
        }
    }

    /// Gives a call that has begun to write its result. Rows not reached are withdrawn.
    pub(super) async fn conclude(&mut self, call: CallId, rows: usize) -> Result<()> {
        self.settle_in_flight(call).await?;
        for row in self.rows_done(call)..rows {
            self.record(Event::Outcome(bare(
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
        {
            result.text.extend(self.await_task(intent).await);
        }
        self.answer(result)
    }
}
