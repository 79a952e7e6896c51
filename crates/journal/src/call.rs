//! The state of one call: its approvals, its writes and its result.

use jiff::Timestamp;

use crate::run::ensure;
use crate::{
    Approval, CallResult, CallStatus, Consequence, Illegal, Intent, Outcome, Plan, Proposal,
    Ruling, Settlement, Stage, Subject, Use,
};

#[derive(Debug, Clone, Default)]
pub struct CallState {
    /// An edit or a second rule leads to another approval; only the last can be open.
    pub approvals: Vec<ApprovalState>,
    pub stage: Option<Stage>,
    /// By row, which is the order that they are sent in.
    pub writes: Vec<WriteState>,
    pub result: Option<CallResult>,
}

impl CallState {
    pub fn uses(&self) -> impl Iterator<Item = &Use> {
        let written =
            self.writes.iter().filter_map(|write| write.intent.as_ref()).flat_map(|it| &it.uses);
        self.result.iter().flat_map(|result| &result.uses).chain(written)
    }

    /// Its changes, where they were stored before any was sent.
    pub fn proposal(&self) -> Option<&Proposal> {
        match &self.stage {
            Some(Stage::Frozen(proposal)) => Some(proposal),
            _ => self.approvals.last().map(|last| &last.approval.proposal),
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
        let Some(Ruling::Approved { by, edits, .. }) = &last.ruling else { return None };
        Some((last.approval.signed(by, edits), last.approved_plans()?))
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

    pub(crate) fn intend(&mut self, intent: Intent, at: Timestamp) -> Result<(), Illegal> {
        ensure(intent.row == self.writes.len(), "each row is sent once, in order")?;
        if let Some(last) = self.approvals.last() {
            let approved = last.approved_plans().and_then(|plans| plans.get(intent.row));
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
        (self.writes[row].outcome, self.writes[row].concluded) = (Some(outcome), at);
        Ok(())
    }
}

#[derive(Debug, Clone)]
pub struct ApprovalState {
    pub approval: Approval,
    /// The acting user when it was made.
    pub requester: String,
    pub requested: Timestamp,
    pub ruling: Option<Ruling>,
}

impl ApprovalState {
    pub fn approver(&self) -> Option<&str> {
        match &self.ruling {
            Some(Ruling::Approved { by, .. }) => Some(by),
            _ => None,
        }
    }

    fn approved_plans(&self) -> Option<&[Plan]> {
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

    /// Whether it has changed something, or may have. A header can outlive the refusal of its lines.
    pub fn may_have_happened(&self) -> bool {
        matches!(self.status(), CallStatus::Ok | CallStatus::Unknown | CallStatus::Pending)
            || self.outcome.as_ref().is_some_and(|outcome| !outcome.stored.is_empty())
    }
}

impl CallStatus {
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
