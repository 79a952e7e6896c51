//! Stored runs, and how they belong together: by conversation, delegation, handoff or workload.

use std::collections::HashSet;
use std::fmt::Write;

use countersign_journal::{Run, RunId, WorkloadId, WriteId};
use countersign_store::{Store, StoredRun};
use jiff::SignedDuration;

use crate::verbs::undo;
use crate::{Error, Result, prompt};

/// For this long, the changes that a user's MCP clients ask for count together.
const MCP_CALLS_COUNT_FOR: SignedDuration = SignedDuration::from_hours(1);

/// It only reads.
pub struct Runs {
    store: Store,
}

impl Runs {
    pub(crate) fn new(store: Store) -> Self {
        Self { store }
    }

    /// With its lease, which whoever takes it up needs.
    pub async fn stored(&self, id: RunId) -> Result<StoredRun> {
        self.store.run(id).await?.ok_or(Error::NoRun(id))
    }

    pub async fn load(&self, id: RunId) -> Result<Run> {
        Ok(self.stored(id).await?.run)
    }

    /// The conversation's runs before this one.
    pub async fn history_of(&self, run: &Run) -> Result<Vec<Run>> {
        if run.start.ordinal == 0 {
            return Ok(Vec::new());
        }
        let runs =
            self.store.conversation(run.start.conversation).await?.into_iter().map(|it| it.run);
        Ok(runs.filter(|other| other.start.ordinal < run.start.ordinal).collect())
    }

    /// The runs that delegated to it, nearest first.
    pub async fn ancestors(&self, run: &Run) -> Result<Vec<StoredRun>> {
        let mut ancestors = Vec::new();
        let mut parent = run.context.parent;
        while let Some(id) = parent {
            let stored = self.stored(id).await?;
            parent = stored.run.context.parent;
            ancestors.push(stored);
        }
        Ok(ancestors)
    }

    /// Its sub-agents' runs, and theirs.
    pub async fn descendants(&self, run: &Run) -> Result<Vec<Run>> {
        let mut found = Vec::new();
        let mut next = run.delegations().collect::<Vec<_>>();
        while found.len() < next.len() {
            let child = self.load(next[found.len()]).await?;
            next.extend(child.delegations());
            found.push(child);
        }
        Ok(found)
    }

    /// The other runs that work on the same request: those under its outermost one, and before
    /// them those that handed it on with no person in between.
    pub(crate) async fn family(&self, run: &Run) -> Result<Vec<Run>> {
        let handed_by = |run: &Run| {
            let assignment = &run.start.assignment;
            assignment.predecessor.filter(|_| !assignment.handed_on_by.is_empty())
        };
        let outermost = self.ancestors(run).await?.pop().map(|it| it.run);
        let head = outermost.as_ref().unwrap_or(run);
        let mut family = self.descendants(head).await?;
        let mut before = handed_by(head);
        family.retain(|relative| relative.id != run.id);
        family.extend(outermost);
        while let Some(id) = before {
            // Retention may have erased it while this run waited.
            let Some(StoredRun { run, .. }) = self.store.run(id).await? else { break };
            before = handed_by(&run);
            let descendants = self.descendants(&run).await?;
            family.splice(..0, descendants.into_iter().chain([run]));
        }
        Ok(family)
    }

    /// Whether any of these sub-agents' runs, or any beneath them, holds text from outside.
    pub(crate) async fn any_untrusted(&self, runs: Vec<RunId>) -> Result<bool> {
        for id in runs {
            let run = self.load(id).await?;
            if run.is_untrusted() || self.descendants(&run).await?.iter().any(Run::is_untrusted) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// What an ended run has to tell the agent that delegated it. Its changes are listed from
    /// the journal, whatever it says itself.
    pub(crate) async fn report_of(&self, run: &Run) -> Result<String> {
        let agent = &run.context.agent;
        let mut text = match run.end.as_ref().and_then(|end| end.error.as_ref()) {
            Some(error) => format!("{agent} did not finish. {error}"),
            None => format!("{agent} answers: {}", run.answer().unwrap_or_default()),
        };
        if let unsupported @ [_, ..] = &run.unsupported()[..] {
            let _ = write!(
                text,
                "\nNothing backs these in it: {}.",
                crate::list_unsupported(unsupported)
            );
        }
        let descendants = self.descendants(run).await?;
        text += &prompt::changes([run].into_iter().chain(&descendants).flat_map(Run::writes));
        text += &undo::call_ids([run].into_iter().chain(&descendants));
        for file in run.files().skip(run.start.files.len()) {
            let _ = write!(text, "\nIt made {}.", file.name);
        }
        Ok(text)
    }

    /// The runs of the recent changes that the user's MCP clients asked for, sub-agents' included.
    pub async fn recent_mcp_changes(&self, user: &str) -> Result<Vec<Run>> {
        let keyed = self.store.keyed_runs(user, self.store.now() - MCP_CALLS_COUNT_FOR).await?;
        let mut runs = Vec::new();
        for run in keyed.into_iter().map(|it| it.run).filter(|it| it.start.assignment.is_mcp_call) {
            runs.extend(self.descendants(&run).await?);
            runs.push(run);
        }
        Ok(runs)
    }

    /// Of every attempt, oldest first.
    pub async fn of_workload(&self, id: WorkloadId) -> Result<Vec<Run>> {
        Ok(self.store.workload_runs(id).await?.into_iter().map(|stored| stored.run).collect())
    }

    /// The writes of `runs` that some other run has undone.
    pub async fn undone(&self, runs: &[Run]) -> Result<HashSet<WriteId>> {
        let mut undone = HashSet::new();
        for (call, state) in runs.iter().flat_map(Run::calls) {
            if !state.writes.is_empty() {
                undone.extend(self.store.undone(call.id).await?);
            }
        }
        for write in runs.iter().flat_map(Run::writes) {
            write.intent.iter().flat_map(|it| &it.undoes).for_each(|own| _ = undone.remove(own));
        }
        Ok(undone)
    }

    /// The runs of its workload's other attempts; none in a chat.
    pub(crate) async fn other_attempts(&self, run: &Run) -> Result<Vec<Run>> {
        let Some(own) = run.attempt() else { return Ok(Vec::new()) };
        let mut runs = self.of_workload(own.workload).await?;
        runs.retain(|other| other.attempt() != Some(own));
        Ok(runs)
    }
}
