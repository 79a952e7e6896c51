//! What a node does unasked: it takes over and expires runs, keeps schedules, looks for unknown
//! writes, and erases old work.

use std::sync::Arc;
use std::time::Duration;

use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use crate::schedule::Scheduler;
use crate::{Maintenance, Node, unknown_writes};

/// Who the audit chain says has erased old work.
const RETENTION_AUTHOR: &str = "retention_days";
const INTERVAL: Duration = Duration::from_secs(1);
const RETRY_PRUNING_AFTER: Duration = Duration::from_secs(600);

/// Returns when the node shuts down.
pub(crate) async fn run(node: &Arc<Node>) {
    tokio::select! {
        () = sweep_until_closing(node) => {}
        () = settle_by_reading(node) => {}
        () = prune_daily(node) => {}
    }
}

async fn sweep_until_closing(node: &Arc<Node>) {
    let mut scheduler = Scheduler::new(node.clone());
    while !node.engine.is_closing() {
        if let Err(error) = scheduler.start_due().await {
            tracing::warn!(%error, "a scheduled workload could not be started");
        }
        if let Err(error) = node.engine.sweep().await {
            tracing::warn!(%error, "runs could not be tended");
        }
        let _ = tokio::time::timeout(INTERVAL, node.engine.closing()).await;
    }
}

/// Apart from the sweep, which must not wait for Business Central.
async fn settle_by_reading(node: &Node) {
    loop {
        if let Err(error) = unknown_writes::those_due(node).await {
            tracing::warn!(%error, "unknown writes could not be looked for");
        }
        tokio::time::sleep(INTERVAL).await;
    }
}

/// Prunes whenever the day or the setting changes, for as long as it is awaited.
async fn prune_daily(node: &Arc<Node>) {
    let maintenance = Maintenance::new(node.clone(), node.access.operator(RETENTION_AUTHOR));
    let mut done = None;
    loop {
        let due = retained_from(node).await;
        if let Some(before) = due.filter(|_| due != done) {
            match maintenance.prune(before).await {
                Ok(_) => done = due,
                Err(error) => {
                    tracing::warn!(%error, "old runs could not be erased");
                    tokio::time::sleep(RETRY_PRUNING_AFTER).await;
                }
            }
        }
        tokio::time::sleep(INTERVAL).await;
    }
}

/// The start of the oldest day that is kept, in UTC.
async fn retained_from(node: &Node) -> Option<Timestamp> {
    let days = node.deployment().await.ok()?.config().retention_days?;
    let today = Offset::UTC.to_datetime(node.store.now()).date();
    let kept = SignedDuration::from_hours(24 * i64::from(days.get()));
    Offset::UTC.to_timestamp(today.into()).ok()?.checked_sub(kept).ok()
}
