//! Workloads that start by the clock.

use std::str::FromStr;

use countersign_config::WorkloadType;
use countersign_journal::WorkloadId;
use countersign_store::{Idempotency, Workload};
use croner::Cron;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::{Error, Result, Runtime, lock};

/// The latest time in the type's schedule that has come.
fn last_due(kind: &WorkloadType, now: Timestamp) -> Option<Timestamp> {
    let cron = Cron::from_str(kind.schedule.as_deref()?).ok()?;
    let zone =
        kind.time_zone.as_ref().map_or(Ok(TimeZone::UTC), |name| TimeZone::get(name)).ok()?;
    let second = Timestamp::from_second(now.as_second()).ok()?;
    Some(cron.find_previous_occurrence(&second.to_zoned_datetime(zone), true).ok()?.timestamp())
}

impl Runtime {
    /// Starts the workloads that are due at `now`, each once, however many nodes ask.
    ///
    /// Of the times missed while no server ran, only the latest is made up for, and none from
    /// before the configuration last changed.
    pub async fn start_scheduled(&self, now: Timestamp) -> Result<()> {
        let deployment = self.deployment().await?;
        for (name, kind) in &deployment.config().workload_types {
            let Some((due, user)) = last_due(kind, now).zip(kind.run_as.as_ref()) else {
                continue;
            };
            if lock(&deployment.scheduled).insert(name.clone(), due) == Some(due) {
                continue;
            }
            match self.start_due(name, user, due).await {
                Ok(()) | Err(Error::Conflict(_)) => {}
                // These pass, so the next sweep tries again.
                Err(Error::Refused(_) | Error::Store(_)) => {
                    lock(&deployment.scheduled).remove(name);
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    async fn start_due(&self, kind: &str, user: &str, due: Timestamp) -> Result<()> {
        let applied = self.store().configuration_history(1).await?.pop();
        if applied.is_none_or(|applied| due < applied.at) {
            return Ok(());
        }
        // Every node comes to the same key, so that there is one workload and one attempt.
        let key = Idempotency {
            user: user.to_owned(),
            key: format!("schedule {kind} {due}"),
            body: String::new(),
        };
        // Its workload may have been erased since, and must not come back.
        if self.store().idempotent(&key).await?.is_some() {
            return Ok(());
        }
        let new = Workload {
            id: WorkloadId::fresh(),
            kind: kind.to_owned(),
            user: user.to_owned(),
            description: format!("Scheduled for {due}."),
            files: Vec::new(),
            created: Timestamp::now(),
        };
        let workload = self.store().add_workload(new, Some(&key)).await?;
        self.process(user, workload.id, false, Some(&key.key)).await.map(drop)
    }
}
