//! Erasing old work: when an administrator asks, and each day by `retention_days`.

use std::time::Duration;

use countersign_store::Pruned;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use crate::{Error, Result, Runtime};

/// Who the audit chain says did it.
const AUTHOR: &str = "retention_days";
const LOOK: Duration = Duration::from_secs(1);
const RETRY: Duration = Duration::from_secs(600);

impl Runtime {
    /// Erases for good the conversations and workloads that have been at rest since `before`.
    pub async fn prune(&self, by: &str, before: Timestamp) -> Result<Pruned> {
        if before > Timestamp::now() {
            return Err(Error::Invalid(format!("{before} is in the future. Give a past date.")));
        }
        let pruned = self.store().prune(by, before).await?;
        tracing::info!(%before, runs = pruned.runs, files = pruned.files, kept = pruned.kept, "pruned");
        Ok(pruned)
    }

    /// Prunes whenever the day or the setting changes, for as long as it is awaited.
    pub(crate) async fn retain(&self) {
        let mut done = None;
        loop {
            let due = self.retained_from().await;
            if let Some(before) = due.filter(|_| due != done) {
                match self.prune(AUTHOR, before).await {
                    Ok(_) => done = due,
                    Err(error) => {
                        tracing::warn!(%error, "old runs could not be erased");
                        tokio::time::sleep(RETRY).await;
                    }
                }
            }
            tokio::time::sleep(LOOK).await;
        }
    }

    /// The start of the oldest day that is kept, in UTC.
    async fn retained_from(&self) -> Option<Timestamp> {
        let days = self.deployment().await.ok()?.config().retention_days?;
        let today = Offset::UTC.to_datetime(Timestamp::now()).date();
        let kept = SignedDuration::from_hours(24 * i64::from(days.get()));
        Offset::UTC.to_timestamp(today.into()).ok()?.checked_sub(kept).ok()
    }
}
