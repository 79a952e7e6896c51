//! The state of one call: its approvals, its writes and its result.

use std::collections::HashSet;

use jiff::Timestamp;

use crate::run::ensure;
use crate::{
    Approval, CallResult, CallStatus, Consequence, Edited, Forwarding, Illegal, Intent, LineEdit,
    Outage, Outcome, Plan, Postponement, Proposal, Ruling, Settlement, Stage, Subject, Use,
    Verdict, WriteId,
};

#[derive(Debug, Clone, Default)]
pub struct CallState {
    /// An edit or a second rule leads to another approval; only the last can be open.
    pub approvals: Vec<ApprovalState>,
    pub stage: Option<Stage>,
    /// By row, which is the order that they are sent in.
    pub writes: Vec<WriteState>,
    pub outage: Option<Outage>,
    /// Its sub-agent has waited for a person or an outage.
    pub(crate) was_suspended: bool,
    /// Its proposal, if the last approver added or removed rows or lines.
    rearranged: Option<Box<Proposal>>,
    /// For each row since then, its place in what the agent proposed.
    origins: Option<Vec<Option<usize>>>,
    pub result: Option<CallResult>,
}

/// What a call that has no result yet needs next.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CallStep {
    /// Its verb is to be run: for the first time, or again now that a person has signed it off.
    Begin,
    /// A person must decide first, or an outage end.
    Wait,
    /// This ruling is its result: an answer to a question, or a request that was not approved.
    Report {
        subject: Subject,
        ruling: Ruling,
    },
    /// Its changes are to be judged and sent, and to equal the plans if any were approved.
    /// Those are of its last rows, since a card that opens midway leaves out the rows that are done.
    Write {
        proposal: Box<Proposal>,
        approved: Option<Vec<Plan>>,
    },
    AwaitSubAgent {
        seconds: u32,
    },
    /// Its one write has been sent, and only the result is missing.
    Conclude,
    /// A program's own tool was started and never heard from. It must not be started again.
    Lost,
}

impl CallState {
    pub fn next(&self) -> CallStep {
        if self.retry_at().is_some() {
            return CallStep::Wait;
        }
        if let Some(last) = self.approvals.last() {
            let subject = last.approval.card.subject;
            match (&last.ruling, subject) {
                (None, _) => return CallStep::Wait,
                (Some(Ruling::Approved { .. }), Subject::Write | Subject::Checkpoint) => {}
                (Some(ruling), _) => return CallStep::Report { subject, ruling: ruling.clone() },
            }
            if let (Some((proposal, plans)), Subject::Write) = (self.approved(), subject) {
                let approved = Some(plans.to_vec());
                return CallStep::Write { proposal: Box::new(proposal), approved };
            }
        }
        match &self.stage {
            Some(Stage::Frozen(proposal)) => {
                CallStep::Write { proposal: proposal.clone(), approved: None }
            }
            Some(Stage::Delegated { seconds } | Stage::Suspended { seconds }) => {
                CallStep::AwaitSubAgent { seconds: *seconds }
            }
            Some(Stage::Begun) => CallStep::Lost,
            None if self.writes.is_empty() => CallStep::Begin,
            None => CallStep::Conclude,
        }
    }

    /// What the gate made of the call, as far as it has got. `None` if it never reached the gate.
    pub fn verdict(&self) -> Option<Verdict> {
        self.verdict_given(self.result.as_ref().and_then(|result| result.verdict))
    }

    /// The verdict once the gate's last word on the call is `last`. A call that was put to a
    /// person needed confirmation, whatever came of it, unless it was denied in the end.
    pub fn verdict_given(&self, last: Option<Verdict>) -> Option<Verdict> {
        match last {
            Some(Verdict::Denied(_)) => last,
            _ if !self.approvals.is_empty() => Some(Verdict::Confirmation),
            None if !self.writes.is_empty() || self.delegates() => Some(Verdict::Allowed),
            _ => last,
        }
    }

    /// The rights that it has used, also in working out changes that were never sent.
    pub fn uses(&self) -> impl Iterator<Item = &Use> {
        let proposed = self.proposal().into_iter().flat_map(|proposal| &proposal.read);
        let written =
            self.writes.iter().filter_map(|write| write.intent.as_ref()).flat_map(|it| &it.uses);
        self.result.iter().flat_map(|result| &result.uses).chain(proposed).chain(written)
    }

    /// Its changes, where they were stored before any was sent.
    pub fn proposal(&self) -> Option<&Proposal> {
        match &self.stage {
            Some(Stage::Frozen(proposal)) => Some(proposal),
            _ => {
                self.rearranged.as_deref().or(self.approvals.last().map(|it| &it.approval.proposal))
            }
        }
    }

    pub fn delegates(&self) -> bool {
        matches!(self.stage, Some(Stage::Delegated { .. } | Stage::Suspended { .. }))
    }

    /// The result's status, brought up to date by people's findings on unknown writes.
    pub fn status(&self) -> CallStatus {
        match self.result.as_ref().map_or(CallStatus::Pending, |result| result.status) {
            CallStatus::Unknown if !self.writes.is_empty() => {
                CallStatus::of(self.writes.iter().map(WriteState::status))
            }
            other => other,
        }
    }

    /// The signed proposal and the plans that may be sent, if the last ruling was to approve.
    pub fn approved(&self) -> Option<(Proposal, &[Plan])> {
        let last = self.approvals.last()?;
        let ruling = last.ruling.as_ref()?;
        let Ruling::Approved { edits, .. } = ruling else { return None };
        Some((last.approval.signed(ruling.signature()?, edits).proposal, last.approved_plans()?))
    }

    /// Who answered it, of those who may answer the run. A write counts only once it is done, since
    /// until then it is judged on its requester's rights.
    pub(crate) fn answered_by(&self) -> Option<&str> {
        let result = self.result.as_ref();
        if let Some(Consequence::AnsweredBy(user)) = result.and_then(|it| it.consequence.as_ref()) {
            return Some(user);
        }
        let counts = |approval: &Approval| {
            approval.is_for_responders
                && (result.is_some() || approval.card.subject != Subject::Write)
        };
        self.approvals.iter().filter(|it| counts(&it.approval)).find_map(ApprovalState::approver)
    }

    /// The writes that were sent, or were about to be, and have no outcome.
    pub fn in_flight(&self) -> &[WriteState] {
        &self.writes[self.writes.partition_point(|write| write.outcome.is_some())..]
    }

    /// The effect that the agent proposed for a row, before any person edited it.
    pub fn proposed_effect(&self, row: usize) -> Option<&str> {
        let first = &self.approvals.first()?.approval;
        let row = self.origins.as_ref().map_or(Some(row), |origins| *origins.get(row)?)?;
        Some(&first.plans.get(row.checked_sub(first.first_row())?)?.effect)
    }

    pub(crate) fn reach(&mut self, stage: Stage) {
        self.was_suspended |= matches!(stage, Stage::Suspended { .. });
        self.stage = Some(stage);
    }

    pub(crate) fn request(
        &mut self,
        approval: Approval,
        requester: String,
        at: Timestamp,
    ) -> Result<(), Illegal> {
        ensure(!self.waits() && self.in_flight().is_empty(), "the call is not at a stand")?;
        ensure(approval.first_row() == self.writes.len(), "a card is for all the unsent rows")?;
        let forwardings = Vec::new();
        self.approvals.push(ApprovalState {
            approval,
            requester,
            requested: at,
            forwardings,
            ruling: None,
        });
        self.outage = None;
        self.rearranged = None;
        Ok(())
    }

    pub(crate) fn decide(&mut self, ruling: Ruling) {
        let Some(last) = self.approvals.last_mut() else { return };
        if let (Ruling::Approved { edits, .. }, Some(signature)) = (&ruling, ruling.signature())
            && edits.iter().any(|(path, text)| LineEdit::of(path, text).is_some())
        {
            let Edited { proposal, origins, .. } = last.approval.signed(signature, edits);
            let earlier = |row: usize| self.origins.as_ref().map_or(Some(row), |it| it[row]);
            self.origins = Some(origins.into_iter().map(|row| earlier(row?)).collect());
            self.rearranged = Some(Box::new(proposal));
        }
        last.ruling = Some(ruling);
    }

    pub(crate) fn postpone(&mut self, put_off: Postponement, at: Timestamp) -> Result<(), Illegal> {
        ensure(matches!(self.next(), CallStep::Write { .. }), "only a stored write can wait")?;
        self.writes.truncate(self.writes.len() - self.in_flight().len());
        self.outage = Some(Outage {
            since: self.outage.as_ref().map_or(at, |outage| outage.since),
            cause: put_off.cause,
            retry_at: Some(put_off.retry_at),
        });
        Ok(())
    }

    pub(crate) fn retry(&mut self) -> Result<(), Illegal> {
        let retry_at = self.outage.as_mut().and_then(|outage| outage.retry_at.take());
        ensure(retry_at.is_some(), "the call is not postponed")
    }

    pub(crate) fn intend(&mut self, intent: Intent, at: Timestamp) -> Result<(), Illegal> {
        ensure(self.retry_at().is_none(), "the call is postponed")?;
        ensure(intent.row == self.writes.len(), "each row is sent once, in order")?;
        if let Some(last) = self.approvals.last() {
            let position = intent.row.checked_sub(last.approval.first_row());
            let approved =
                last.approved_plans().zip(position).and_then(|(plans, at)| plans.get(at));
            ensure(approved == Some(&intent.plan), "only what was approved is sent")?;
        }
        self.writes.push(WriteState::new(Some(intent), at));
        Ok(())
    }

    pub(crate) fn conclude(&mut self, outcome: Outcome, at: Timestamp) -> Result<(), Illegal> {
        let row = self.writes.len() - self.in_flight().len();
        ensure(outcome.row == row, "outcomes come in the order of their rows")?;
        if row == self.writes.len() {
            let unsent = !matches!(outcome.status, CallStatus::Ok | CallStatus::Unknown);
            ensure(unsent, "an outcome without its intent")?;
            self.writes.push(WriteState::new(None, at));
        }
        if self.writes[row].intent.is_some() && outcome.status != CallStatus::Unknown {
            self.outage = None;
        }
        self.writes[row].outcome = Some(outcome);
        self.writes[row].concluded = at;
        Ok(())
    }
}

#[derive(Debug, Clone)]
pub struct ApprovalState {
    pub approval: Approval,
    /// The acting user when it was made.
    pub requester: String,
    pub requested: Timestamp,
    pub forwardings: Vec<Forwarding>,
    pub ruling: Option<Ruling>,
}

impl ApprovalState {
    pub fn approver(&self) -> Option<&str> {
        match &self.ruling {
            Some(Ruling::Approved { by, .. }) => Some(by),
            _ => None,
        }
    }

    pub(crate) fn approved_plans(&self) -> Option<&[Plan]> {
        let Some(Ruling::Approved { plans, .. }) = &self.ruling else { return None };
        Some(if plans.is_empty() { &self.approval.plans } else { plans })
    }
}

#[derive(Debug, Clone)]
pub struct WriteState {
    pub intent: Option<Intent>,
    /// When the intent, or without one the outcome, was recorded.
    pub at: Timestamp,
    /// When the outcome was recorded, or until then the intent. No request leaves after an outcome.
    pub concluded: Timestamp,
    pub outcome: Option<Outcome>,
    pub settlement: Option<Settlement>,
}

impl WriteState {
    fn new(intent: Option<Intent>, at: Timestamp) -> Self {
        Self { intent, at, concluded: at, outcome: None, settlement: None }
    }

    pub fn status(&self) -> CallStatus {
        match (&self.settlement, &self.outcome) {
            (Some(settlement), _) if settlement.happened => CallStatus::Ok,
            (Some(_), _) => CallStatus::Failed,
            (None, Some(outcome)) => outcome.status,
            (None, None) => CallStatus::Pending,
        }
    }

    pub fn is_among(&self, writes: &HashSet<WriteId>) -> bool {
        self.intent.as_ref().is_some_and(|intent| writes.contains(&intent.id))
    }

    /// Whether it has changed something, or may have. A header can outlive the refusal of its lines.
    pub fn may_have_happened(&self) -> bool {
        matches!(self.status(), CallStatus::Ok | CallStatus::Unknown | CallStatus::Pending)
            || self.outcome.as_ref().is_some_and(|outcome| !outcome.stored.is_empty())
    }
}

impl CallStatus {
    /// Such as "3 rows: 2 ok, 1 failed."
    pub fn tally(rows: impl ExactSizeIterator<Item = Self> + Clone) -> String {
        let counts = Self::ALL.iter().filter_map(|status| {
            let count = rows.clone().filter(|row| row == status).count();
            (count > 0).then(|| format!("{count} {status}"))
        });
        format!("{} rows: {}.", rows.len(), Vec::from_iter(counts).join(", "))
    }

    /// The status of a call from those of its rows: ok only if all are, and unknown if any is.
    pub fn of(rows: impl Iterator<Item = Self>) -> Self {
        rows.reduce(|a, b| match (a, b) {
            (Self::Unknown, _) | (_, Self::Unknown) => Self::Unknown,
            _ if a == b => a,
            _ => Self::Failed,
        })
        .unwrap_or(Self::Ok)
    }
}
