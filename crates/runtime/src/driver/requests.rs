//! Putting a request to a person, and telling the model what they ruled.

use countersign_journal::{
    Approval, ApprovalId, ApprovalState, Approvers, Call, CallId, CallResult, CallStatus, Event,
    Proposal, Ruling, Subject, Verdict,
};
use countersign_policy::Confirmation;
use jiff::{SignedDuration, Timestamp};

use super::Driver;
use crate::Result;
use crate::earlier::confirmers;
use crate::verbs::{ANSWER, Context, Effect, Failure, Request};

const DEFAULT_APPROVAL_HOURS: u32 = 7 * 24;

impl Driver {
    pub(super) fn request(&mut self, proposal: Proposal, confirmation: Confirmation) -> Result<()> {
        let Confirmation { plans, card, approvers, is_for_responders } = confirmation;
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
            is_for_responders,
            expires,
        })))
    }

    pub(super) fn ask_person(&mut self, call: CallId, request: Request) -> Result<()> {
        let Request { card, approvers: mut users, files } = request;
        let is_for_responders = users.is_empty();
        if is_for_responders {
            users = confirmers(&self.run, &self.setup);
        }
        let proposal =
            Proposal { files, ..Proposal::new(call, Vec::new(), None, Timestamp::now()) };
        let approvers = Approvers { users, except: Vec::new() };
        self.request(
            proposal,
            Confirmation { plans: Vec::new(), card, approvers, is_for_responders },
        )
    }

    /// The request that must come before a registered tool changes anything, if one must.
    pub(super) async fn hold(&self, call: &Call) -> Result<Option<Effect>, Failure> {
        let Self { runtime, run, history, setup, activity, .. } = self;
        let user = run.acting_user();
        let context = Context { runtime, setup, run, history, activity, user, call: call.id };
        runtime.0.options.verbs.hold(context, call).await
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
