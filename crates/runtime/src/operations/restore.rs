//! After a backup is loaded: the original may have gone on from there, so nothing here may.

use countersign_journal::{
    Administration, CallResult, CallStatus, Decision, End, Event, Outcome, Progress, Ruling, Run,
    RunStatus, Stage,
};
use countersign_store::Backup;
use serde::Serialize;

use crate::driver::Outbox;
use crate::{Result, Runtime};

const STOPPED: &str = "This was stopped because a backup was restored. It may have gone on after \
    the backup was made, so look in Business Central before asking again.";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Restored {
    pub stopped_runs: usize,
    pub voided_approvals: usize,
    /// They were in flight, and are now for a person to settle.
    pub unknown_writes: usize,
}

impl Runtime {
    /// Records that the store has loaded `backup`, and ends its unfinished runs. Nothing is sent
    /// to the ERP or to a model.
    pub async fn reopen(&self, by: &str, backup: &Backup) -> Result<Restored> {
        let (store, mut restored) = (self.store(), Restored::default());
        store.record(by, Administration::BackupRestored { made: backup.made }).await?;
        // A schedule makes up for no time from before the latest version, and so repeats none.
        let mut version = 0;
        if let Some(latest) = store.configuration(None).await? {
            let difference = format!("Restored from the backup of {:.0}.\n", backup.made);
            version = store.save_configuration(by, latest.body, difference, latest.version).await?;
        }
        for id in store.unfinished().await? {
            let (mut run, mut outbox) = Outbox::resume(store, self.stored(id).await?, version);
            for event in stopping(&run) {
                restored.voided_approvals += usize::from(matches!(event, Event::Decided(_)));
                restored.unknown_writes += usize::from(matches!(event, Event::Outcome(_)));
                outbox.record(&mut run, event)?;
            }
            outbox.commit(&run).await?;
            restored.stopped_runs += 1;
        }
        Ok(restored)
    }
}

/// Unlike an interrupt, this cannot say that an open call changed nothing.
fn stopping(run: &Run) -> Vec<Event> {
    let mut events = Vec::new();
    if let Some(open) = run.open_approval() {
        events.push(Event::Decided(Decision { approval: open.id, ruling: Ruling::Withdrawn }));
    }
    if let Some((call, seconds)) = run.suspended() {
        events.push(Event::Reached(Progress { call, stage: Stage::Delegated { seconds } }));
    }
    for (call, state) in run.unanswered() {
        let in_flight = state.in_flight();
        events.extend(in_flight.iter().filter_map(|write| write.intent.as_ref()).map(|intent| {
            let outcome = Outcome::new(call.id, intent.row, CallStatus::Unknown, STOPPED);
            Event::Outcome(outcome)
        }));
        let status = if in_flight.is_empty() { CallStatus::Cancelled } else { CallStatus::Unknown };
        events.push(Event::Result(CallResult::new(call.id, status, STOPPED)));
    }
    events
        .push(Event::Ended(End { status: RunStatus::Cancelled, error: Some(STOPPED.to_owned()) }));
    events
}
