//! Taking runs up, waiting for them and stopping them, on whichever node they are driven.

use std::sync::Arc;
use std::time::{Duration, Instant};

use countersign_journal::{Decision, Event, Ruling, Run, RunId, RunStatus};
use countersign_store::StoredRun;
use tokio::task::JoinHandle;

use crate::recorder::Recorder;
use crate::{Driver, Engine, Grounds, Refusal, Result};

/// How often a run that another process drives is looked at.
pub(crate) const POLL: Duration = Duration::from_millis(200);
const MOST_PER_SWEEP: usize = 100;

/// The pause before the next look at such a run, after `waited`. Most steps are short, and the end
/// of one may come before any signal can tell of it.
pub(crate) fn pause_after(waited: Duration) -> Duration {
    (waited / 2).clamp(Duration::from_millis(4), POLL)
}

impl Engine {
    /// Takes over the runs of nodes that died, ends approvals whose time is up, and tries
    /// postponed writes again.
    pub async fn sweep(self: &Arc<Self>) -> Result<()> {
        for id in self.store.abandoned(MOST_PER_SWEEP).await? {
            self.start_taking_over(id);
        }
        for id in self.store.expired_approvals(MOST_PER_SWEEP).await? {
            self.expire(self.runs.stored(id).await?).await?;
        }
        for id in self.store.due_for_retry(MOST_PER_SWEEP).await? {
            let engine = self.clone();
            tokio::spawn(async move { engine.retry(id).await });
        }
        Ok(())
    }

    /// On a task of its own, since taking a run up may wait for a connection that is down.
    pub(crate) fn start_taking_over(self: &Arc<Self>, id: RunId) {
        let engine = self.clone();
        tokio::spawn(async move { engine.take_over(id).await });
    }

    async fn take_over(self: &Arc<Self>, id: RunId) -> Result<()> {
        if let Some(stored) = self.store.take_over(id).await? {
            unless_conflict(self.take_up(stored, vec![Event::Recovered], None).await)?;
        }
        Ok(())
    }

    /// Ends those of the run's open approvals whose time is up.
    pub async fn expire(self: &Arc<Self>, stored: StoredRun) -> Result<()> {
        let expired = stored.run.open_approvals().filter(|it| it.expires <= self.store.now());
        let decisions = expired.map(|it| Decision { approval: it.id, ruling: Ruling::Expired });
        let events = decisions.map(Event::Decided).collect();
        self.end_wait(stored, events).await
    }

    /// Takes up those of the run's postponed writes that are due.
    pub(crate) async fn retry(self: &Arc<Self>, id: RunId) -> Result<()> {
        let stored = self.runs.stored(id).await?;
        let now = Some(self.store.now());
        let due = stored.run.postponed().filter(|(_, state)| state.retry_at() <= now);
        let events = due.map(|(call, _)| Event::Retried { call }).collect();
        self.end_wait(stored, events).await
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
            let endings = stored.run.wait_endings();
            self.end_wait(stored, endings).await?;
        }
    }

    /// Adds events to a run that nobody drives, and sets nothing going.
    pub async fn amend(&self, stored: StoredRun, version: u64, events: Vec<Event>) -> Result<()> {
        let (mut run, mut recorder) = Recorder::resume(self, stored, version);
        events.into_iter().try_for_each(|event| recorder.record(&mut run, event))?;
        recorder.commit(&run).await
    }

    /// Records a person's decision on a run that waits, and drives it on. `grounds` are what was
    /// read to check the decision.
    pub async fn decide(
        self: &Arc<Self>,
        stored: StoredRun,
        decision: Decision,
        grounds: Option<Grounds>,
    ) -> Result<JoinHandle<Result<Run>>> {
        self.take_up(stored, vec![Event::Decided(decision)], grounds).await
    }

    /// Does nothing for a run that is running, or that someone else moves on first.
    async fn end_wait(self: &Arc<Self>, stored: StoredRun, events: Vec<Event>) -> Result<()> {
        if stored.run.status() == RunStatus::Waiting && !events.is_empty() {
            unless_conflict(self.take_up(stored, events, None).await)?;
        }
        Ok(())
    }

    /// Drives a stored run on from `events`, and with it every run that waits for it.
    ///
    /// Those are woken first. If this node dies halfway, they are running, and so are taken over.
    async fn take_up(
        self: &Arc<Self>,
        stored: StoredRun,
        events: Vec<Event>,
        grounds: Option<Grounds>,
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
            let endings = ancestor.run.wait_endings();
            woken.extend(unless_conflict(Driver::resume(self, ancestor, endings).await)?);
        }
        let stops = self.store.pulse(stored.run.id).await?.interrupted;
        let own = Driver::resume(self, stored, events).await.map(|mut driver| {
            driver.grounds = grounds;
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
            let endings = parent.run.wait_endings();
            self.end_wait(parent, endings).await?;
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
