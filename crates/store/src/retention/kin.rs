//! The runs that are erased together or not at all: those of one conversation or workload, with
//! their sub-agents'.

use std::collections::BTreeSet;

use countersign_journal::{CallStatus, ConversationId, Run, RunId, WorkloadId};
use jiff::Timestamp;

use crate::{Result, Store};

#[derive(Default)]
pub(super) struct Kin {
    pub runs: BTreeSet<RunId>,
    pub conversations: BTreeSet<ConversationId>,
    pub workloads: BTreeSet<WorkloadId>,
    /// One of the runs must be kept, and so all are.
    pub is_live: bool,
}

impl Kin {
    pub fn absorb(&mut self, other: Self) {
        self.runs.extend(other.runs);
        self.conversations.extend(other.conversations);
        self.workloads.extend(other.workloads);
    }
}

fn is_live(run: &Run, before: Timestamp) -> bool {
    !run.status().has_ended()
        || run.updated >= before
        || run.writes().any(|write| write.status() == CallStatus::Unknown)
}

impl Store {
    pub(super) async fn kin(&self, of: RunId, before: Timestamp) -> Result<Kin> {
        let mut kin = Kin::default();
        let mut found = Vec::from_iter(self.run(of).await?);
        while let Some(run) = found.pop().map(|stored| stored.run) {
            if !kin.runs.insert(run.id) {
                continue;
            }
            kin.is_live |= is_live(&run, before);
            if kin.conversations.insert(run.start.conversation) {
                found.extend(self.conversation(run.start.conversation).await?);
            }
            if let Some(attempt) = &run.start.assignment.workload
                && kin.workloads.insert(attempt.workload)
            {
                found.extend(self.workload_runs(attempt.workload).await?);
            }
            let family: Vec<RunId> = run.delegations().chain(run.context.parent).collect();
            for id in family.into_iter().filter(|id| !kin.runs.contains(id)) {
                found.extend(self.run(id).await?);
            }
        }
        Ok(kin)
    }
}
