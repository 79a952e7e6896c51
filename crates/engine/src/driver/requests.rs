//! Putting a request to a person, and telling the model what they ruled.

use countersign_journal::{
    Approval, ApprovalId, Approvers, Call, CallId, CallResult, CallStatus, Event, Proposal, Ruling,
    Subject,
};
use countersign_policy::{Confirmation, confirmers, responders};
use jiff::{SignedDuration, Timestamp};

use super::Driver;
use crate::Result;
use crate::verbs::{ANSWER, CallScope, Effect, Failure, Request};

const DEFAULT_APPROVAL_HOURS: u32 = 7 * 24;

impl Driver {
    pub(super) fn request(&mut self, proposal: Proposal, confirmation: Confirmation) -> Result<()> {
        let Confirmation { plans, mut card, repeats, approvers, stake, is_for_responders, .. } =
            confirmation;
        card.notes.extend(proposal.warnings.iter().cloned());
        self.record(Event::Requested(Box::new(Approval {
            id: ApprovalId::fresh(),
            proposal: Proposal { known_repeats: repeats, ..proposal },
            plans,
            card,
            approvers,
            stake,
            state: None,
            is_for_responders,
            expires: self.expiry_from(self.engine.store.now()),
        })))
    }

    /// When a request that is made at `made` runs out.
    pub(super) fn expiry_from(&self, made: Timestamp) -> Timestamp {
        let hours = self.agent.settings.approval_hours.unwrap_or(DEFAULT_APPROVAL_HOURS);
        made.checked_add(SignedDuration::from_hours(hours.into())).unwrap_or(Timestamp::MAX)
    }

    /// Gives a call the result of a ruling that ends it. Rows may have gone before its last card.
    pub(super) async fn report(
        &mut self,
        call: CallId,
        subject: Subject,
        ruling: &Ruling,
    ) -> Result<()> {
        if self.rows_done(call) == 0 {
            return self.answer(result_of(call, subject, ruling));
        }
        let (status, cause) = match ruling {
            Ruling::Rejected { by, reason } => {
                let reason = reason.as_ref().map(|it| format!(" Their reason: {it}"));
                (CallStatus::Rejected, format!("{by} rejected it.{}", reason.unwrap_or_default()))
            }
            Ruling::Expired => (CallStatus::Cancelled, "Nobody responded in time.".to_owned()),
            _ => (CallStatus::Cancelled, "The request was withdrawn.".to_owned()),
        };
        self.leave_unsent(call, status, &cause).await
    }

    pub(super) fn ask_person(&mut self, call: CallId, request: Request) -> Result<()> {
        let Request { card, state, files } = request;
        let mut users = state.as_ref().map(|it| it.approvers.clone()).unwrap_or_default();
        let is_for_responders = users.is_empty();
        if is_for_responders {
            let responders = responders(&self.agent.policy.config, &self.run).unwrap_or_default();
            users = confirmers(self.run.acting_user(), &responders);
        }
        let proposal =
            Proposal { files, ..Proposal::new(call, Vec::new(), None, self.engine.store.now()) };
        let approvers = Approvers { users, except: Vec::new() };
        self.record(Event::Requested(Box::new(Approval {
            id: ApprovalId::fresh(),
            expires: self.expiry_from(proposal.made),
            proposal,
            plans: Vec::new(),
            card,
            approvers,
            stake: None,
            state: state.map(|it| it.name),
            is_for_responders,
        })))
    }

    /// The request that must come before a registered tool changes anything, if one must.
    pub(super) async fn hold(&self, call: &Call) -> Result<Option<Effect>, Failure> {
        let Self { engine, run, history, agent, activity, .. } = self;
        engine.verbs.hold(CallScope::new(engine, agent, run, history, activity), call).await
    }
}

/// What the model is told of a ruling that ends its call. Only a question ends by being approved.
fn result_of(call: CallId, subject: Subject, ruling: &Ruling) -> CallResult {
    let is_question = subject == Subject::Question;
    let (status, text) = match ruling {
        Ruling::Approved { by, edits, .. } => {
            let answer = edits.get(ANSWER).map_or("", String::as_str);
            (CallStatus::Ok, format!("{by} answered: {answer}"))
        }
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
    CallResult::new(call, status, text)
}
