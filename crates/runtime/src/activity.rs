//! The runs that this node is driving just now: their leases, interrupts and live text.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use countersign_journal::{CallId, RunId};
use countersign_store::{LEASE, Store};
use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;

use crate::lock;

/// What a run shows between two commits. It is never journalled.
#[derive(Debug, Clone, Default)]
pub(crate) struct Live {
    /// Of the last committed entry.
    pub sequence: u64,
    /// Text of the turn that will be entry `turn`.
    pub text: String,
    pub turn: u64,
    /// Rows read or written so far by a long call.
    pub progress: Option<(CallId, u64)>,
}

pub(crate) struct Activities {
    running: Mutex<HashMap<RunId, (CancellationToken, watch::Receiver<Live>)>>,
    /// Signalled when a run is taken up.
    pub begun: Notify,
}

/// A run's place among the activities, given up on drop.
pub(crate) struct Activity {
    run: RunId,
    activities: Arc<Activities>,
    pub stop: CancellationToken,
    pub live: watch::Sender<Live>,
}

impl Activities {
    pub fn new(store: Store) -> Arc<Self> {
        let activities = Arc::new(Self { running: Mutex::default(), begun: Notify::new() });
        tokio::spawn(keep_leases(Arc::downgrade(&activities), store));
        activities
    }

    pub fn begin(self: &Arc<Self>, run: RunId, sequence: u64) -> Activity {
        let (stop, (live, watcher)) =
            (CancellationToken::new(), watch::channel(Live { sequence, ..Live::default() }));
        lock(&self.running).insert(run, (stop.clone(), watcher));
        self.begun.notify_waiters();
        Activity { run, activities: self.clone(), stop, live }
    }

    /// Closes when the run comes to rest here.
    pub fn watch(&self, run: RunId) -> Option<watch::Receiver<Live>> {
        lock(&self.running).get(&run).map(|(_, watcher)| watcher.clone())
    }

    pub fn stop(&self, run: RunId) {
        if let Some((stop, _)) = lock(&self.running).get(&run) {
            stop.cancel();
        }
    }

    pub fn runs(&self) -> Vec<RunId> {
        lock(&self.running).keys().copied().collect()
    }
}

impl Drop for Activity {
    fn drop(&mut self) {
        let mut running = lock(&self.activities.running);
        // A decision may have taken the run up again before this driver was gone.
        if running.get(&self.run).is_some_and(|(_, it)| it.same_channel(&self.live.subscribe())) {
            running.remove(&self.run);
        }
    }
}

/// Also how an interrupt from another process arrives during a long step.
async fn keep_leases(activities: Weak<Activities>, store: Store) {
    loop {
        tokio::time::sleep(LEASE / 5).await;
        let Some(activities) = activities.upgrade() else { return };
        let runs = activities.runs();
        if runs.is_empty() {
            continue;
        }
        match store.renew_leases(&runs).await {
            Ok(interrupted) => interrupted.into_iter().for_each(|run| activities.stop(run)),
            Err(error) => tracing::warn!(%error, "leases could not be renewed"),
        }
    }
}
