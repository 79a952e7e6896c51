//! Runs that belong together through delegation.

use std::fmt::Write;

use countersign_journal::{Ruling, Run, RunId, RunStatus};
use countersign_store::StoredRun;
use tokio::task::JoinHandle;

use crate::driver::Driver;
use crate::{ChangeView, Result, Runtime};

impl Runtime {
    /// The conversation's runs before this one.
    pub(crate) async fn history_of(&self, run: &Run) -> Result<Vec<Run>> {
        if run.start.ordinal == 0 {
            return Ok(Vec::new());
        }
        let runs =
            self.store().conversation(run.start.conversation).await?.into_iter().map(|it| it.run);
        Ok(runs.filter(|other| other.start.ordinal < run.start.ordinal).collect())
    }

    /// The runs that delegated to it, nearest first.
    pub(crate) async fn ancestors(&self, run: &Run) -> Result<Vec<StoredRun>> {
        let (mut ancestors, mut parent) = (Vec::new(), run.context.parent);
        while let Some(id) = parent {
            let stored = self.stored(id).await?;
            parent = stored.run.context.parent;
            ancestors.push(stored);
        }
        Ok(ancestors)
    }

    /// Its sub-agents' runs, and theirs.
    pub(crate) async fn descendants(&self, run: &Run) -> Result<Vec<Run>> {
        let (mut found, mut next) = (Vec::new(), run.delegations().collect::<Vec<_>>());
        while found.len() < next.len() {
            let child = self.stored(next[found.len()]).await?.run;
            next.extend(child.delegations());
            found.push(child);
        }
        Ok(found)
    }

    /// The other runs that work on the same request: those under its outermost one, and before
    /// them those that handed it on with no person in between.
    pub(crate) async fn family(&self, run: &Run) -> Result<Vec<Run>> {
        let handed_by = |run: &Run| {
            let commission = &run.start.commission;
            commission.predecessor.filter(|_| !commission.handed.is_empty())
        };
        let outermost = self.ancestors(run).await?.pop().map(|it| it.run);
        let head = outermost.as_ref().unwrap_or(run);
        let (mut family, mut before) = (self.descendants(head).await?, handed_by(head));
        family.retain(|relative| relative.id != run.id);
        family.extend(outermost);
        while let Some(id) = before {
            // Retention may have erased it while this run waited.
            let Some(StoredRun { run, .. }) = self.store().run(id).await? else { break };
            before = handed_by(&run);
            let descendants = self.descendants(&run).await?;
            family.splice(..0, descendants.into_iter().chain([run]));
        }
        Ok(family)
    }

    /// Whether any of these sub-agents' runs, or any beneath them, holds text from outside.
    pub(crate) async fn any_untrusted(&self, runs: Vec<RunId>) -> Result<bool> {
        for id in runs {
            let run = self.stored(id).await?.run;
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
        let descendants = self.descendants(run).await?;
        let changes: Vec<ChangeView> = [run]
            .into_iter()
            .chain(&descendants)
            .flat_map(Run::writes)
            .filter_map(ChangeView::new)
            .collect();
        text.push_str(&crate::view::listed(&changes));
        for file in run.files().skip(run.start.files.len()) {
            let _ = write!(text, "\nIt made {}.", file.name);
        }
        Ok(text)
    }

    /// Drives a stored run on, and with it every run that waits for it.
    ///
    /// Those are woken first. If this node dies halfway, they are running, and so are taken over.
    pub(crate) async fn take_up(
        &self,
        stored: StoredRun,
        ruling: Option<Ruling>,
    ) -> Result<JoinHandle<Result<Run>>> {
        let (mut waiting, mut child) = (Vec::new(), stored.run.id);
        for ancestor in self.ancestors(&stored.run).await? {
            if !waits_for(&ancestor.run, std::mem::replace(&mut child, ancestor.run.id)) {
                break;
            }
            waiting.push(ancestor);
        }
        let mut woken = Vec::new();
        for ancestor in waiting.into_iter().rev() {
            woken.extend(unless_conflict(Driver::resume(self, ancestor, None).await)?);
        }
        let stops = ruling == Some(Ruling::Withdrawn)
            || self.store().pulse(stored.run.id).await?.interrupted;
        let own = Driver::resume(self, stored, ruling).await.map(|driver| {
            if stops {
                driver.activity.stop.cancel();
            }
            driver.spawn()
        });
        woken.into_iter().for_each(|driver| drop(driver.spawn()));
        own
    }

    /// Once a run has come to rest: a decision may have moved a sub-agent on just as its parent
    /// began to wait for it, and then nobody else would wake the parent.
    pub(crate) async fn reconcile_family(&self, run: &Run) -> Result<()> {
        let as_parent = run.suspended().map(|(call, _)| (run.id, RunId::of(call)));
        let as_child =
            run.context.parent.filter(|_| run.status().has_ended()).map(|parent| (parent, run.id));
        let Some((parent, child)) = as_parent.or(as_child) else { return Ok(()) };
        let parent = self.stored(parent).await?;
        if waits_for(&parent.run, child)
            && self.stored(child).await?.run.status() != RunStatus::Waiting
        {
            unless_conflict(self.take_up(parent, None).await)?;
        }
        Ok(())
    }
}

fn waits_for(parent: &Run, child: RunId) -> bool {
    parent.suspended().is_some_and(|(call, _)| RunId::of(call) == child)
}

/// A conflict means that someone else has done it.
pub(crate) fn unless_conflict<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_conflict() => Ok(None),
        other => other.map(Some),
    }
}
