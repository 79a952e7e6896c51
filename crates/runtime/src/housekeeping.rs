//! What a node does unasked: it takes over and expires runs, keeps schedules, looks for unknown
//! writes, sends notices, reads users' rights, and erases old work.

use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, stream};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use crate::schedule::Scheduler;
use crate::{Maintenance, Node, Result, Setup, notices, unknown_writes};

/// Who the audit chain says has erased old work.
const RETENTION_AUTHOR: &str = "retention_days";
const MOST_ROUNDS_AT_ONCE: usize = 8;
const RIGHTS_AUTHOR: &str = "business_central_rights";
const RIGHTS_INTERVAL: Duration = Duration::from_secs(15 * 60);
const INTERVAL: Duration = Duration::from_secs(1);
const RETRY_PRUNING_AFTER: Duration = Duration::from_secs(600);

/// Returns when the node shuts down.
pub(crate) async fn run(node: &Arc<Node>) {
    let reader = Setup::new(node.clone(), node.access.operator(RIGHTS_AUTHOR));
    tokio::select! {
        () = sweep_until_closing(node) => {}
        // Each apart from the sweep and from the others, since it may wait long for another system.
        () = repeat("unknown writes could not be looked for", INTERVAL, || unknown_writes::those_due(node)) => {}
        () = repeat("requests could not be announced", INTERVAL, || notices::announce_due(node)) => {}
        () = repeat("mail could not be sent", INTERVAL, || notices::deliver_mail(node)) => {}
        () = call_webhooks(node) => {}
        () = repeat("users' rights could not be read", RIGHTS_INTERVAL, || reader.read_rights_from_erp()) => {}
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

/// A round does not wait for the one before, whose slow webhooks are still claimed.
async fn call_webhooks(node: &Node) {
    let rounds = stream::repeat(()).then(|()| tokio::time::sleep(INTERVAL));
    let round = async |()| {
        if let Err(error) = notices::deliver_webhooks(node).await {
            tracing::warn!(%error, "webhooks could not be called");
        }
    };
    rounds.for_each_concurrent(MOST_ROUNDS_AT_ONCE, round).await;
}

async fn repeat<F: Future<Output = Result<()>>>(
    failure: &str,
    pause: Duration,
    work: impl Fn() -> F,
) {
    loop {
        if let Err(error) = work().await {
            tracing::warn!(%error, "{failure}");
        }
        tokio::time::sleep(pause).await;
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
