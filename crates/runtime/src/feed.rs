//! Hands a run's entries from its driver to its followers on the same node, once they are on
//! disk. It only spares reading them back: whatever it misses comes from the store.

use std::{iter, mem};

use countersign_journal::{RunEntry, RunId};
use tokio::sync::broadcast;

use crate::{Result, Runtime};

/// How many commits a follower may lag before it has to read the store.
const COMMITS_KEPT: usize = 4;

pub(crate) type Tap = broadcast::Sender<Vec<RunEntry>>;

/// The driver's end.
pub(crate) struct Feed {
    tap: Tap,
    uncommitted: Vec<RunEntry>,
}

impl Feed {
    pub fn new() -> Self {
        Self { tap: Tap::new(COMMITS_KEPT), uncommitted: Vec::new() }
    }

    pub fn tap(&self) -> Tap {
        self.tap.clone()
    }

    /// None if nobody follows.
    pub fn copy(&self, entry: &RunEntry) -> Option<RunEntry> {
        (self.tap.receiver_count() > 0).then(|| entry.clone())
    }

    pub fn hold(&mut self, copy: Option<RunEntry>) {
        self.uncommitted.extend(copy);
    }

    /// Passes on what it holds if `commit` stores it, and otherwise forgets it.
    pub async fn after<E>(&mut self, commit: impl Future<Output = Result<(), E>>) -> Result<(), E> {
        let entries = mem::take(&mut self.uncommitted);
        commit.await.inspect(|()| drop(self.tap.send(entries)))
    }
}

/// A follower's end.
pub(crate) struct Reader {
    runtime: Runtime,
    run: RunId,
    commits: Option<broadcast::Receiver<Vec<RunEntry>>>,
}

impl Reader {
    pub fn new(runtime: &Runtime, run: RunId) -> Self {
        let mut reader = Self { runtime: runtime.clone(), run, commits: None };
        reader.subscribe();
        reader
    }

    fn subscribe(&mut self) {
        self.commits = self.runtime.0.activities.tap(self.run).map(|tap| tap.subscribe());
    }

    /// The stored entries that come next after `sequence`.
    pub async fn after(&mut self, sequence: u64) -> Result<Vec<RunEntry>> {
        let commits = iter::from_fn(|| self.commits.as_mut()?.try_recv().ok());
        let handed: Vec<RunEntry> = commits.flatten().filter(|it| it.sequence > sequence).collect();
        let has_no_gap = handed.iter().zip(sequence + 1..).all(|(it, next)| it.sequence == next);
        if has_no_gap && !handed.is_empty() {
            return Ok(handed);
        }
        self.subscribe();
        Ok(self.runtime.store().entries(self.run, sequence).await?)
    }
}
