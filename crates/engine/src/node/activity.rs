//! The runs that this node is driving just now: their leases, interrupts and live text.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use countersign_erp::{Deadline, Share};
use countersign_journal::{CallId, RunId};
use countersign_store::Store;
use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;

use super::cluster::{Cluster, Listening};
use super::feed::Tap;
use crate::lock;

/// So a node can miss several beats and keep its runs.
pub(crate) const BEATS_PER_LEASE: u32 = 5;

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

/// The other end of an [`Activity`].
struct Running {
    epoch: u64,
    stop: CancellationToken,
    live: watch::Receiver<Live>,
    tap: Tap,
    deadline: Deadline,
}

pub(crate) struct Activities {
    running: Mutex<HashMap<RunId, Running>>,
    /// Only on PostgreSQL.
    cluster: Option<(Arc<Cluster>, Listening)>,
    /// Signalled when a run is taken up.
    pub begun: Notify,
}

/// A run's place among the activities, given up on drop.
pub(crate) struct Activity {
    run: RunId,
    activities: Arc<Activities>,
    pub stop: CancellationToken,
    pub live: watch::Sender<Live>,
    /// The end of its lease, as far as this node knows. No write leaves after it.
    pub deadline: Deadline,
}

impl Activities {
    pub fn new(store: Store, share: watch::Sender<Share>) -> Arc<Self> {
        let activities = Arc::new_cyclic(|activities| {
            let cluster = store.signals().map(|signals| {
                let cluster = Cluster::join(signals.clone(), store.node(), store.lease(), share);
                let listening = cluster.listen(signals, activities.clone());
                (cluster, listening)
            });
            Self { running: Mutex::default(), cluster, begun: Notify::new() }
        });
        tokio::spawn(keep_leases(Arc::downgrade(&activities), store));
        activities
    }

    pub fn begin(self: &Arc<Self>, run: RunId, epoch: u64, sequence: u64, tap: Tap) -> Activity {
        let stop = CancellationToken::new();
        let (live, watcher) = watch::channel(Live { sequence, ..Live::default() });
        let deadline = Deadline::default();
        let running = Running {
            epoch,
            stop: stop.clone(),
            live: watcher.clone(),
            tap,
            deadline: deadline.clone(),
        };
        lock(&self.running).insert(run, running);
        self.cluster().inspect(|cluster| cluster.offer(run, watcher));
        self.begun.notify_waiters();
        Activity { run, activities: self.clone(), stop, live, deadline }
    }

    /// Closes when the run comes to rest here.
    pub fn watch(&self, run: RunId) -> Option<watch::Receiver<Live>> {
        lock(&self.running).get(&run).map(|running| running.live.clone())
    }

    pub fn tap(&self, run: RunId) -> Option<Tap> {
        lock(&self.running).get(&run).map(|running| running.tap.clone())
    }

    /// Changes while another node drives the run, and on SQLite never.
    pub fn watch_elsewhere(&self, run: RunId) -> watch::Receiver<Live> {
        self.cluster().map_or_else(|| watch::channel(Live::default()).1, |it| it.mirror(run))
    }

    /// On whichever node drives it.
    pub fn stop(&self, run: RunId) {
        if !self.stop_here(run) {
            self.cluster().inspect(|cluster| cluster.stop(run));
        }
    }

    /// Says whether this node drives it.
    pub fn stop_here(&self, run: RunId) -> bool {
        lock(&self.running).get(&run).inspect(|running| running.stop.cancel()).is_some()
    }

    fn cluster(&self) -> Option<&Cluster> {
        self.cluster.as_ref().map(|(cluster, _)| &**cluster)
    }

    pub fn runs(&self) -> Vec<RunId> {
        lock(&self.running).keys().copied().collect()
    }
}

impl Drop for Activity {
    fn drop(&mut self) {
        let mut running = lock(&self.activities.running);
        // A decision may have taken the run up again before this driver was gone.
        if running.get(&self.run).is_some_and(|it| it.live.same_channel(&self.live.subscribe())) {
            running.remove(&self.run);
        }
    }
}

/// Also how an interrupt from another process arrives during a long step, if no signal does.
async fn keep_leases(activities: Weak<Activities>, store: Store) {
    loop {
        tokio::time::sleep(store.lease() / BEATS_PER_LEASE).await;
        let Some(activities) = activities.upgrade() else { return };
        activities.cluster().inspect(|cluster| cluster.beat());
        match store.renew_leases(&activities.runs()).await {
            Ok(held) => {
                let running = lock(&activities.running);
                for held in held {
                    // A node can take a run over from itself, and the earlier driver is then out.
                    let own = running.get(&held.run).filter(|it| it.epoch == held.epoch);
                    let Some(Running { deadline, stop, .. }) = own else { continue };
                    deadline.extend(held.until);
                    if held.interrupted {
                        stop.cancel();
                    }
                }
            }
            Err(error) => tracing::warn!(%error, "leases could not be renewed"),
        }
    }
}
