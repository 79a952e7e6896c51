//! Waiting out an outage: a stored write that cannot be sent is put off, and judged afresh later.

use std::sync::Arc;

use countersign_journal::{CallId, CallState, CallStatus, Event, Outcome, Postponement, Remark};
use jiff::{SignedDuration, Timestamp};

use super::Driver;
use crate::Result;

const SHORTEST_PAUSE: SignedDuration = SignedDuration::from_secs(1);
/// Each try adds two entries to the run, and an outage can last for days.
const LONGEST_PAUSE: SignedDuration = SignedDuration::from_mins(5);
/// A pause is this part of the time that the outage has lasted.
const PAUSE_DIVISOR: i32 = 4;

pub(super) const NO_REPLY: &str = "Business Central gave no clear answer to the last rows sent.";

/// Why the row never left, if that was an outage.
pub(super) fn held_up_by(outcome: &Outcome) -> Option<&str> {
    outcome.remarks.iter().find_map(|remark| match remark {
        Remark::NotSent { cause, is_outage: true } => Some(cause.as_str()),
        _ => None,
    })
}

impl Driver {
    /// Only what is stored can wait: an approved write, or a bulk write that has begun. Of any
    /// other, the model is told at once, and nobody's decision is lost.
    pub(super) fn can_wait(&self, call: CallId) -> bool {
        self.run.call(call).is_some_and(|state| state.proposal().is_some())
    }

    pub(super) fn has_met_outage(&self, call: CallId) -> bool {
        self.run.call(call).is_some_and(|state| state.outage.is_some())
    }

    pub(super) fn postpone(&mut self, call: CallId, cause: &str) -> Result<()> {
        let Some(state) = self.run.call(call) else { return Ok(()) };
        let now = self.engine.store.now();
        let lasted = now.duration_since(state.outage.as_ref().map_or(now, |outage| outage.since));
        let pause = (lasted / PAUSE_DIVISOR).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        let retry_at = self.end_of_waiting(state).min(now + pause);
        self.record(Event::Postponed(Postponement { call, cause: cause.to_owned(), retry_at }))
    }

    /// Ends a call whose outage has outlasted its approval, and says whether it did.
    pub(super) async fn give_up_if_expired(&mut self, call: CallId) -> Result<bool> {
        let now = self.engine.store.now();
        let state = self.run.call(call).filter(|state| self.end_of_waiting(state) <= now);
        let Some(outage) = state.and_then(|state| state.outage.as_ref()) else { return Ok(false) };
        let cause = format!("The approval expired during an outage. {}", outage.cause);
        self.leave_unsent(call, CallStatus::Cancelled, &cause).await?;
        Ok(true)
    }

    /// For a run that has come to rest. Every node's sweep does the same, but a command or a
    /// program may have none.
    pub(super) fn plan_retry(&self) {
        let next = self.run.postponed().filter_map(|(_, state)| state.retry_at()).min();
        let Some(next) = next else { return };
        let pause = next.duration_since(self.engine.store.now()).try_into().unwrap_or_default();
        let engine = Arc::downgrade(&self.engine);
        let run = self.run.id;
        tokio::spawn(async move {
            tokio::time::sleep(pause).await;
            if let Some(engine) = engine.upgrade().filter(|engine| !engine.is_closing())
                && let Err(error) = engine.retry(run).await
            {
                tracing::warn!(%run, %error, "a postponed write could not be taken up");
            }
        });
    }

    fn end_of_waiting(&self, state: &CallState) -> Timestamp {
        match (state.approvals.last(), state.proposal()) {
            (Some(last), _) => last.approval.expires,
            (None, proposal) => proposal.map_or(Timestamp::MIN, |it| self.expiry_from(it.made)),
        }
    }
}
