//! The write path: judge, record the intent, commit, send, record the outcome.

use countersign_journal::{
    Approval, ApprovalId, CallId, CallResult, CallStatus, Event, Intent, Movement, Outcome, Plan,
    Progress, Proposal, Ruling, Run, Stage,
};
use countersign_policy::{Confirmation, Earlier, Judgement, Stop, WritePermit};
use jiff::{SignedDuration, Timestamp};

use super::Driver;
use crate::setup::Setup;
use crate::{Error, Failure, Result};

const DEFAULT_APPROVAL_HOURS: u32 = 7 * 24;

const UNKNOWN: &str = "It is not known whether this was written: no reply from Business Central \
    was recorded. Do not try it again. A person will check and settle it.";

/// What the gate needs to know of the run so far.
pub(crate) fn earlier(run: &Run, setup: &Setup) -> Earlier {
    let untrusted = run.start.untrusted && setup.agent.confirm_after_uploads;
    let mut earlier = Earlier { untrusted, ..Earlier::default() };
    for write in
        run.writes().filter(|it| matches!(it.status(), CallStatus::Ok | CallStatus::Unknown))
    {
        let stored = write.outcome.as_ref().map_or(&[][..], |outcome| &outcome.stored);
        earlier.written.extend(stored.iter().map(|record| record.key.clone()));
        if let Some(movement) = write.intent.as_ref().and_then(|intent| intent.movement.clone()) {
            let document = movement.document.or_else(|| Some(stored.first()?.key.clone()));
            earlier.movements.push(Movement { document, ..movement });
        }
    }
    for (_, call) in run.calls() {
        if let Some(Ruling::Rejected { .. }) =
            call.approvals.last().and_then(|it| it.ruling.as_ref())
        {
            let effects = call
                .approvals
                .iter()
                .map(|it| it.approval.plans.iter().map(|plan| plan.effect.clone()));
            earlier.rejected.extend(effects.map(Iterator::collect));
        }
    }
    earlier
}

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
        proposal: Proposal,
        approved: Option<Vec<Plan>>,
    ) -> Result<()> {
        let (call, rows) = (proposal.call, proposal.changes.len());
        self.settle_in_flight(call).await?;
        let first = self.rows_done(call);
        if first > 0 && first == rows {
            return self.conclude(call, rows).await;
        }
        let earlier = earlier(&self.run, &self.setup);
        let judging = self.setup.consult(self.acting_user(), call, |gate, facts| {
            gate.judge(&proposal, first, approved.as_deref(), &earlier, facts)
        });
        let judgement = tokio::select! {
            judgement = judging => judgement,
            () = self.halted() => return Ok(()),
        };
        let verdicts = match judgement {
            Ok(Judgement::Confirm(confirmation)) => return self.request(proposal, *confirmation),
            Ok(Judgement::Send(verdicts)) => verdicts,
            Ok(Judgement::Repeats(_)) => Vec::new(),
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
        for verdict in verdicts {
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
            self.send(permit, rows > 1).await?;
        }
        self.conclude(call, rows).await
    }

    fn rows_done(&self, call: CallId) -> usize {
        self.run.call(call).map_or(0, |state| state.writes.len())
    }

    fn request(
        &mut self,
        proposal: Proposal,
        Confirmation { plans, card, approvers }: Confirmation,
    ) -> Result<()> {
        let expires = self.approval_expiry();
        self.record(Event::Requested(Box::new(Approval {
            id: ApprovalId::fresh(),
            proposal,
            plans,
            card,
            approvers,
            expires,
        })))
    }

    fn approval_expiry(&self) -> Timestamp {
        let hours = self.setup.agent.approval_hours.unwrap_or(DEFAULT_APPROVAL_HOURS);
        Timestamp::now()
            .checked_add(SignedDuration::from_hours(hours.into()))
            .unwrap_or(Timestamp::MAX)
    }

    async fn send(&mut self, permit: WritePermit, is_bulk: bool) -> Result<()> {
        let (intent, notes) = (permit.intent.clone(), permit.notes.clone());
        let mut attachments = Vec::new();
        for file in &intent.plan.attachments {
            let stored = self.runtime.store().file(file.id).await?;
            attachments.push(
                stored.ok_or_else(|| Error::Internal(format!("{} is gone.", file.name)))?.bytes,
            );
        }
        self.record(Event::Intent(Box::new(intent.clone())))?;
        self.commit().await?;

        let (setup, known) = (self.setup.clone(), permit.visible_values());
        let mask = |message: &str| setup.masked(message, &known);
        let mut outcome = setup.erp.write(permit, attachments, &mask).await;
        if outcome.status == CallStatus::Unknown {
            outcome = self.look_for(&intent, outcome.detail).await;
        }
        outcome.text.extend(notes.iter().flat_map(|note| [" ", note]));
        outcome.table = outcome.table.filter(|_| !is_bulk);
        self.record(Event::Outcome(outcome))?;
        let done = (intent.call, intent.row as u64 + 1);
        self.activity.live.send_modify(|live| live.progress = is_bulk.then_some(done));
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
