//! Putting a request to a person, and telling the model what they ruled.

use countersign_journal::{
    Approval, ApprovalId, ApprovalState, Approvers, CallId, CallResult, CallStatus, Card, Event,
    Plan, Proposal, Ruling, Subject, Verdict,
};
use jiff::{SignedDuration, Timestamp};

use super::Driver;
use crate::Result;
use crate::verbs::ANSWER;

const DEFAULT_APPROVAL_HOURS: u32 = 7 * 24;

impl Driver {
    pub(super) fn request(
        &mut self,
        proposal: Proposal,
        plans: Vec<Plan>,
        card: Card,
        approvers: Approvers,
    ) -> Result<()> {
        let hours = self.setup.agent.approval_hours.unwrap_or(DEFAULT_APPROVAL_HOURS);
        let expires = Timestamp::now()
            .checked_add(SignedDuration::from_hours(hours.into()))
            .unwrap_or(Timestamp::MAX);
        self.record(Event::Requested(Box::new(Approval {
            id: ApprovalId::fresh(),
            proposal,
            plans,
            card,
            approvers,
            expires,
        })))
    }

    /// A question or a sign-off, for `users`, or else for whoever may answer the run.
    pub(super) fn ask_person(
        &mut self,
        call: CallId,
        card: Card,
        mut users: Vec<String>,
    ) -> Result<()> {
        if users.is_empty() {
            users = crate::earlier::people(&self.run, &self.setup).confirmers(self.acting_user());
        }
        let proposal = Proposal::new(call, Vec::new(), None, Timestamp::now());
        self.request(proposal, Vec::new(), card, Approvers { users, except: Vec::new() })
    }
}

/// The result that a ruling gives its call; none if the call is now to be carried out.
pub(super) fn result_of(call: CallId, state: &ApprovalState) -> Option<CallResult> {
    let is_question = state.approval.card.subject == Subject::Question;
    let (status, text) = match state.ruling.as_ref()? {
        Ruling::Approved { by, edits, .. } if is_question => {
            (CallStatus::Ok, format!("{by} answered: {}", edits.get(ANSWER)?))
        }
        Ruling::Approved { .. } => return None,
        Ruling::Rejected { by, reason } => {
            let what = if is_question {
                "declined to answer."
            } else {
                "rejected this, and nothing was changed. Do not offer it again."
            };
            let reason = reason
                .as_ref()
                .map(|reason| format!(" Their reason: {reason}"))
                .unwrap_or_default();
            (CallStatus::Rejected, format!("{by} {what}{reason}"))
        }
        Ruling::Expired => (
            CallStatus::Cancelled,
            "Nobody responded in time, and nothing was changed. Say so, and do not ask again."
                .to_owned(),
        ),
        Ruling::Withdrawn if is_question => {
            (CallStatus::Cancelled, "The person sent a new message instead.".to_owned())
        }
        Ruling::Withdrawn => {
            (CallStatus::Cancelled, "This was withdrawn, and nothing was changed.".to_owned())
        }
    };
    Some(CallResult { verdict: Some(Verdict::Confirmation), ..CallResult::new(call, status, text) })
}
