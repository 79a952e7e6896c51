//! What a run waits for: people, a sub-agent, or the end of an outage.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Approval, CallId, CallState, Decision, Event, Progress, Ruling, Run, Stage};

/// A write is put off until Business Central can be reached. Intents that have no outcome are
/// taken back, so a driver records this only where it knows that their request never left.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Postponement {
    pub call: CallId,
    /// In words for a person, which hold nothing hidden.
    pub cause: String,
    pub retry_at: Timestamp,
}

/// The outage that a call has met. It lasts until Business Central answers one of its writes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outage {
    pub since: Timestamp,
    pub cause: String,
    /// Absent while it is being tried.
    pub retry_at: Option<Timestamp>,
}

impl CallState {
    pub fn open_approval(&self) -> Option<&Approval> {
        self.approvals.last().filter(|last| last.ruling.is_none()).map(|last| &last.approval)
    }

    /// When its write is to be tried again, if it is waiting out an outage.
    pub fn retry_at(&self) -> Option<Timestamp> {
        self.outage.as_ref()?.retry_at
    }

    pub(crate) fn waits(&self) -> bool {
        self.open_approval().is_some()
            || self.retry_at().is_some()
            || matches!(self.stage, Some(Stage::Suspended { .. }))
    }

    fn is_approved_write(&self) -> bool {
        let plans = self.approvals.last().and_then(|last| last.approved_plans());
        plans.is_some_and(|plans| !plans.is_empty())
    }

    /// It has had its decision, and so goes on even while the cards beside it are open.
    pub(crate) fn is_decided(&self) -> bool {
        !self.approvals.is_empty() && !self.waits()
    }
}

impl Run {
    /// In the order of their calls. There are several where a turn's writes are independent.
    pub fn open_approvals(&self) -> impl Iterator<Item = &Approval> {
        self.unanswered().filter_map(|(_, state)| state.open_approval())
    }

    /// The calls that are waiting out an outage.
    pub fn postponed(&self) -> impl Iterator<Item = (CallId, &CallState)> {
        let waiting = self.unanswered().filter(|(_, state)| state.retry_at().is_some());
        waiting.map(|(call, state)| (call.id, state))
    }

    /// The call whose sub-agent waits, with the seconds that it was given.
    pub fn suspended(&self) -> Option<(CallId, u32)> {
        self.unanswered().find_map(|(call, state)| match state.stage {
            Some(Stage::Suspended { seconds }) => Some((call.id, seconds)),
            _ => None,
        })
    }

    /// The events after which it waits for nothing. Open approvals are withdrawn.
    pub fn wait_endings(&self) -> Vec<Event> {
        let withdrawn = self
            .open_approvals()
            .map(|open| Event::Decided(Decision { approval: open.id, ruling: Ruling::Withdrawn }));
        let retried = self.postponed().map(|(call, _)| Event::Retried { call });
        let resumed = self.suspended().map(|(call, seconds)| {
            Event::Reached(Progress { call, stage: Stage::Delegated { seconds } })
        });
        withdrawn.chain(retried).chain(resumed).collect()
    }

    /// Whether a write that a person has approved is under way, or a sub-agent that may be sending
    /// one, and has a cap of its own. That time counts towards no cap of this run.
    pub fn is_carrying_out_approval(&self) -> bool {
        self.unanswered()
            .any(|(_, state)| !state.waits() && (state.is_approved_write() || state.was_suspended))
    }

    /// The rounds since a person last approved one of its writes, and so saw that it is of use.
    pub fn rounds_unattended(&self) -> usize {
        let rounds = self.rounds.iter().rev();
        rounds.take_while(|round| !round.iter().any(|(_, state)| state.is_approved_write())).count()
    }

    pub(crate) fn has_waiting_call(&self) -> bool {
        self.unanswered().any(|(_, state)| state.waits())
    }

    pub(crate) fn waits(&self) -> bool {
        self.has_waiting_call() && !self.unanswered().any(|(_, state)| state.is_decided())
    }

    /// Whether `event` may come while it waits.
    pub(crate) fn takes_while_waiting(&self, event: &Event) -> bool {
        match event {
            Event::Forwarded(_) | Event::Decided(_) | Event::Retried { .. } | Event::Settled(_) => {
                true
            }
            Event::Requested(_) => self.open_approvals().next().is_some(),
            Event::Reached(Progress { call, stage: Stage::Delegated { .. } }) => {
                self.suspended().is_some_and(|(on, _)| on == *call)
            }
            _ => false,
        }
    }
}
