//! Waiting for runs, stopping them, and taking up those that nobody drives.

use std::time::{Duration, Instant};

use countersign_journal::{Ruling, RunId, RunStatus};
use countersign_store::StoredRun;

use crate::family::unless_conflict;
use crate::{Error, Refusal, Result, RunView, Runtime};

/// How often a run that another process drives is looked at.
pub(crate) const POLL: Duration = Duration::from_millis(200);
const SWEEP: Duration = Duration::from_secs(1);
const MOST_PER_SWEEP: usize = 100;

/// The pause before the next look at such a run, after `waited`. Most steps are short, and the end
/// of one may come before any signal can tell of it.
pub(crate) fn pause_after(waited: Duration) -> Duration {
    (waited / 2).clamp(Duration::from_millis(4), POLL)
}

impl Runtime {
    /// Takes over the runs of nodes that died, expires approvals, starts scheduled workloads and
    /// erases what is past its time, until the node shuts down.
    pub async fn tend(&self) {
        tokio::select! {
            () = self.sweep_until_closing() => {}
            () = self.retain() => {}
        }
    }

    async fn sweep_until_closing(&self) {
        while !self.is_closing() {
            if let Err(error) = self.start_scheduled(jiff::Timestamp::now()).await {
                tracing::warn!(%error, "a scheduled workload could not be started");
            }
            if let Err(error) = self.sweep().await {
                tracing::warn!(%error, "runs could not be tended");
            }
            let _ = tokio::time::timeout(SWEEP, self.closing()).await;
        }
    }

    async fn sweep(&self) -> Result<()> {
        for id in self.store().abandoned(MOST_PER_SWEEP).await? {
            // Each on its own, since taking one up may wait for a connection that is down.
            let runtime = self.clone();
            tokio::spawn(async move { runtime.take_over(id).await });
        }
        for id in self.store().expired_approvals(MOST_PER_SWEEP).await? {
            self.expire(self.stored(id).await?).await?;
        }
        Ok(())
    }

    async fn take_over(&self, id: RunId) -> Result<()> {
        if let Some(stored) = self.store().take_over(id).await? {
            unless_conflict(self.take_up(stored, None).await)?;
        }
        Ok(())
    }

    /// Ends the run's open approval if its time is up, and says whether it was.
    pub(crate) async fn expire(&self, stored: StoredRun) -> Result<bool> {
        let expired =
            stored.run.open_approval().is_some_and(|it| it.expires <= jiff::Timestamp::now());
        if expired {
            unless_conflict(self.take_up(stored, Some(Ruling::Expired)).await)?;
        }
        Ok(expired)
    }

    pub(crate) async fn stored(&self, id: RunId) -> Result<StoredRun> {
        self.store().run(id).await?.ok_or_else(|| no_run(id))
    }

    /// The run, once it is not running, wherever it is driven.
    pub(crate) async fn at_rest(&self, id: RunId) -> Result<StoredRun> {
        let began = Instant::now();
        loop {
            if let Some(mut live) = self.0.activities.watch(id) {
                while live.changed().await.is_ok() {}
            }
            let stored = self.stored(id).await?;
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
    pub(crate) async fn halt(&self, id: RunId) -> Result<StoredRun> {
        self.store().request_interrupt(id).await?;
        loop {
            self.0.activities.stop(id);
            let stored = self.at_rest(id).await?;
            if stored.run.status().has_ended() {
                return Ok(stored);
            }
            unless_conflict(self.take_up(stored, Some(Ruling::Withdrawn)).await)?;
        }
    }

    /// Stops a run of the user's own: reads are cancelled, and unsent writes withdrawn.
    pub async fn cancel(&self, user: &str, id: RunId) -> Result<RunView> {
        if self.stored(id).await?.run.context.user != user {
            return Err(no_run(id));
        }
        self.view(&self.halt(id).await?.run, user).await
    }

    /// Returns when this node drives no run.
    pub async fn drain(&self) {
        while let Some(mut live) =
            self.0.activities.runs().pop().and_then(|id| self.0.activities.watch(id))
        {
            while live.changed().await.is_ok() {}
        }
    }
}

pub(crate) fn no_run(id: RunId) -> Error {
    Error::NotFound(format!("There is no run {id} that you may see."))
}
