//! Hands a run's entries from its driver to its followers on the same node, once they are on
//! disk. It only spares reading them back: whatever it misses comes from the store.

use std::mem;

use countersign_journal::RunEntry;
use tokio::sync::broadcast;

/// How many commits a follower may lag before it has to read the store.
const COMMITS_KEPT: usize = 4;

pub(crate) type Tap = broadcast::Sender<Vec<RunEntry>>;

/// The driver's end. A follower's is its [`super::Tail`].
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
