//! Workloads that start by the clock.

use std::collections::HashMap;
use std::str::FromStr;
use std::sync::Arc;

use countersign_config::WorkloadType;
use countersign_journal::WorkloadId;
use countersign_store::{Idempotency, Workload};
use croner::Cron;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::{Class, Node, Result, Work};

/// The latest time in the type's schedule that has come.
fn last_due(kind: &WorkloadType, now: Timestamp) -> Option<Timestamp> {
    let cron = Cron::from_str(kind.schedule.as_deref()?).ok()?;
    let zone =
        kind.time_zone.as_ref().map_or(Ok(TimeZone::UTC), |name| TimeZone::get(name)).ok()?;
    let second = Timestamp::from_second(now.as_second()).ok()?;
    Some(cron.find_previous_occurrence(&second.to_zoned_datetime(zone), true).ok()?.timestamp())
}

pub(crate) struct Scheduler {
    node: Arc<Node>,
    /// By workload type: the version of the configuration and the time last dealt with.
    dealt_with: HashMap<String, (u64, Timestamp)>,
}

impl Scheduler {
    pub fn new(node: Arc<Node>) -> Self {
        Self { node, dealt_with: HashMap::new() }
    }

    /// Starts the workloads that are due, each once, however many nodes ask.
    ///
    /// Of the times missed while no server ran, only the latest is made up for, and none from
    /// before the configuration last changed.
    pub async fn start_due(&mut self) -> Result<()> {
        let deployment = self.node.deployment().await?;
        let now = self.node.store.now();
        for (name, kind) in &deployment.config().workload_types {
            let Some((due, user)) = last_due(kind, now).zip(kind.run_as.as_ref()) else {
                continue;
            };
            let occasion = (deployment.version, due);
            if self.dealt_with.insert(name.clone(), occasion) == Some(occasion) {
                continue;
            }
            let Err(error) = self.start(name, user, due).await else { continue };
            match error.class() {
                // Another node has started it.
                Class::Conflict => {}
                // These pass, so the next sweep tries again.
                Class::TooMany | Class::Busy => {
                    self.dealt_with.remove(name);
                }
                _ => return Err(error),
            }
        }
        Ok(())
    }

    async fn start(&self, kind: &str, user: &str, due: Timestamp) -> Result<()> {
        let applied = self.node.store.configuration_history(None, 1).await?.pop();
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
        if self.node.store.idempotent(&key).await?.is_some() {
            return Ok(());
        }
        let new = Workload {
            id: WorkloadId::fresh(),
            kind: kind.to_owned(),
            user: user.to_owned(),
            description: format!("Scheduled for {due}."),
            untrusted: false,
            files: Vec::new(),
            created: self.node.store.now(),
        };
        let workload = self.node.store.add_workload(new, Some(&key)).await?;
        let work = Work::new(self.node.clone(), self.node.access.operator(user));
        work.process(workload.id, false, Some(&key.key)).await.map(drop)
    }
}
