//! After a backup is loaded: the original may have gone on from there, so nothing here may.

use countersign_journal::{CallResult, CallStatus, End, EndCause, Event, Outcome, Run};
use serde::Serialize;

use crate::{Engine, Result};

const STOPPED: &str = "This was stopped because a backup was restored. It may have gone on after \
    the backup was made, so look in Business Central before asking again.";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Restored {
    pub stopped_runs: usize,
    pub voided_approvals: usize,
    /// They were in flight, and are now for a person to settle.
    pub unknown_writes: usize,
}

impl Restored {
    /// Ends every unfinished run. Nothing is sent to the ERP or to a model.
    pub async fn stop_all(engine: &Engine, configuration: u64) -> Result<Self> {
        let mut restored = Self::default();
        for id in engine.store.unfinished().await? {
            let stored = engine.runs.stored(id).await?;
            let events = stopping(&stored.run);
            for event in &events {
                restored.voided_approvals += usize::from(matches!(event, Event::Decided(_)));
                let is_unknown =
                    matches!(event, Event::Outcome(it) if it.status == CallStatus::Unknown);
                restored.unknown_writes += usize::from(is_unknown);
            }
            engine.amend(stored, configuration, events).await?;
            restored.stopped_runs += 1;
        }
        Ok(restored)
    }
}

/// Unlike an interrupt, this cannot say that an open call changed nothing.
fn stopping(run: &Run) -> Vec<Event> {
    let mut events = run.wait_endings();
    for (call, state) in run.unanswered() {
        let in_flight = state.in_flight();
        events.extend(in_flight.iter().filter_map(|write| write.intent.as_ref()).map(|intent| {
            let outcome = Outcome::new(call.id, intent.row, CallStatus::Unknown, STOPPED);
            Event::Outcome(outcome)
        }));
        if let Some(proposal) = state.proposal().filter(|_| !state.writes.is_empty()) {
            let stopped = |row| Outcome::new(call.id, row, CallStatus::Cancelled, STOPPED);
            events.extend(
                (state.writes.len()..proposal.changes.len()).map(stopped).map(Event::Outcome),
            );
        }
        let status = if in_flight.is_empty() { CallStatus::Cancelled } else { CallStatus::Unknown };
        events.push(Event::Result(CallResult::new(call.id, status, STOPPED)));
    }
    events.push(Event::Ended(End::early(EndCause::BackupRestored, STOPPED)));
    events
}
