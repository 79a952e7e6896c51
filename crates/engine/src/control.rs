//! Taking runs up, waiting for them and stopping them, on whichever node they are driven.

use std::sync::Arc;
use std::time::{Duration, Instant};

use countersign_journal::{Event, Ruling, Run, RunId, RunStatus};
use countersign_store::StoredRun;
use tokio::task::JoinHandle;

use crate::recorder::Recorder;
use crate::{Driver, Engine, Refusal, Result};

/// How often a run that another process drives is looked at.
pub(crate) const POLL: Duration = Duration::from_millis(200);
const MOST_PER_SWEEP: usize = 100;

/// The pause before the next look at such a run, after `waited`. Most steps are short, and the end
/// of one may come before any signal can tell of it.
pub(crate) fn pause_after(waited: Duration) -> Duration {
    (waited / 2).clamp(Duration::from_millis(4), POLL)
}

impl Engine {
    /// Takes over the runs of nodes that died, and ends approvals whose time is up.
    pub async fn sweep(self: &Arc<Self>) -> Result<()> {
        for id in self.store.abandoned(MOST_PER_SWEEP).await? {
            // Each on its own, since taking one up may wait for a connection that is down.
            let engine = self.clone();
            tokio::spawn(async move { engine.take_over(id).await });
        }
        for id in self.store.expired_approvals(MOST_PER_SWEEP).await? {
            self.expire(self.runs.stored(id).await?).await?;
        }
        Ok(())
    }

    async fn take_over(self: &Arc<Self>, id: RunId) -> Result<()> {
        if let Some(stored) = self.store.take_over(id).await? {
            unless_conflict(self.take_up(stored, None).await)?;
        }
        Ok(())
    }

    /// Ends the run's open approval if its time is up, and says whether it was.
    pub async fn expire(self: &Arc<Self>, stored: StoredRun) -> Result<bool> {
        let expired = stored.run.open_approval().is_some_and(|it| it.expires <= self.store.now());
        if expired {
            unless_conflict(self.take_up(stored, Some(Ruling::Expired)).await)?;
        }
        Ok(expired)
    }

    /// The run, once it is not running, wherever it is driven.
    pub async fn at_rest(self: &Arc<Self>, id: RunId) -> Result<StoredRun> {
        let began = Instant::now();
        loop {
            if let Some(mut live) = self.activities.watch(id) {
                while live.changed().await.is_ok() {}
            }
            let stored = self.runs.stored(id).await?;
            match (stored.run.status(), stored.abandoned) {
                (RunStatus::Running, _) if self.is_closing() => return Err(Refusal::Closing.into()),
                (RunStatus::Running, true) => self.take_over(id).await?,
                (RunStatus::Running, false) => {
                    tokio::time::sleep(pause_after(began.elapsed())).await
                }
                _ => return Ok(stored),
            }
        }
    }

    /// Returns once the run has ended. A write in flight finishes first.
    pub async fn halt(self: &Arc<Self>, id: RunId) -> Result<StoredRun> {
        self.store.request_interrupt(id).await?;
        loop {
            self.activities.stop(id);
            let stored = self.at_rest(id).await?;
            if stored.run.status().has_ended() {
                return Ok(stored);
            }
            unless_conflict(self.take_up(stored, Some(Ruling::Withdrawn)).await)?;
        }
    }

    /// Adds events to a run that nobody drives, and sets nothing going.
    pub async fn amend(&self, stored: StoredRun, version: u64, events: Vec<Event>) -> Result<()> {
        let (mut run, mut recorder) = Recorder::resume(self, stored, version);
        events.into_iter().try_for_each(|event| recorder.record(&mut run, event))?;
        recorder.commit(&run).await
    }

    /// Drives a stored run on, and with it every run that waits for it.
    ///
    /// Those are woken first. If this node dies halfway, they are running, and so are taken over.
    pub async fn take_up(
        self: &Arc<Self>,
        stored: StoredRun,
        ruling: Option<Ruling>,
    ) -> Result<JoinHandle<Result<Run>>> {
        let mut waiting = Vec::new();
        let mut child = stored.run.id;
        for ancestor in self.runs.ancestors(&stored.run).await? {
            if !waits_for(&ancestor.run, std::mem::replace(&mut child, ancestor.run.id)) {
                break;
            }
            waiting.push(ancestor);
        }
        let mut woken = Vec::new();
        for ancestor in waiting.into_iter().rev() {
            woken.extend(unless_conflict(Driver::resume(self, ancestor, None).await)?);
        }
        let stops =
            ruling == Some(Ruling::Withdrawn) || self.store.pulse(stored.run.id).await?.interrupted;
        let own = Driver::resume(self, stored, ruling).await.map(|driver| {
            if stops {
                driver.interrupt();
            }
            driver.spawn()
        });
        woken.into_iter().for_each(|driver| drop(driver.spawn()));
        own
    }

    /// Once a run has come to rest: a decision may have moved a sub-agent on just as its parent
    /// began to wait for it, and then nobody else would wake the parent.
    pub(crate) async fn wake_parent(self: &Arc<Self>, run: &Run) -> Result<()> {
        let as_parent = run.suspended().map(|(call, _)| (run.id, RunId::of(call)));
        let as_child =
            run.context.parent.filter(|_| run.status().has_ended()).map(|parent| (parent, run.id));
        let Some((parent, child)) = as_parent.or(as_child) else { return Ok(()) };
        let parent = self.runs.stored(parent).await?;
        if waits_for(&parent.run, child)
            && self.runs.stored(child).await?.run.status() != RunStatus::Waiting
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
pub fn unless_conflict<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_conflict() => Ok(None),
        other => other.map(Some),
    }
}
