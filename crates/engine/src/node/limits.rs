//! How much a node takes on. Past a limit on requests or runs it refuses at once, and queues nothing.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::Metrics;
use crate::lock;

/// Each is counted on one node.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// For each user. A second's worth may come at once.
    pub requests_per_second: NonZeroU32,
    /// Under way at once. A run that waits for a person does not count.
    pub runs_per_user: NonZeroU32,
    pub runs_per_node: NonZeroU32,
    /// For all queries and uploads together. They wait their turn for it.
    pub memory_mib: NonZeroU32,
}

impl Default for Limits {
    fn default() -> Self {
        let most = |count| NonZeroU32::new(count).unwrap_or(NonZeroU32::MAX);
        Self {
            requests_per_second: most(10_000),
            runs_per_user: most(1_000),
            runs_per_node: most(4_000),
            memory_mib: most(512),
        }
    }
}

/// Nothing was done, and the same request may succeed shortly.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("You have sent too many requests: the limit is {0} a second. Try again shortly.")]
    Rate(NonZeroU32),
    #[error("You have too many runs under way: the limit is {0}. Wait for one, or stop one.")]
    UserRuns(NonZeroU32),
    #[error("This server has too many runs under way: the limit is {0}. Try again shortly.")]
    NodeRuns(NonZeroU32),
    #[error(
        "Other queries and uploads have held this server's memory too long. Try again shortly."
    )]
    Memory,
    #[error("This server is shutting down. Try again shortly.")]
    Closing,
}

/// Counts what each user has under way. Only configured users get here, which bounds it.
pub struct Admission {
    limits: Limits,
    closing: CancellationToken,
    metrics: Arc<Metrics>,
    loads: Mutex<Loads>,
}

#[derive(Default)]
struct Loads {
    users: HashMap<Arc<str>, Load>,
    runs: u32,
}

#[derive(Default)]
struct Load {
    runs: u32,
    /// When the requests so far would be through, had they come at the limit's pace.
    paid_until: Option<Instant>,
}

impl Loads {
    fn of(&mut self, user: &Arc<str>) -> &mut Load {
        self.users.entry(user.clone()).or_default()
    }

    fn pace(&mut self, user: &str, per_second: NonZeroU32, now: Instant) -> Result<(), Refusal> {
        const SECOND: Duration = Duration::from_secs(1);
        let load = self.of(&user.into());
        let paid_until = load.paid_until.map_or(now, |it| it.max(now)) + SECOND / per_second.get();
        if paid_until > now + SECOND {
            return Err(Refusal::Rate(per_second));
        }
        load.paid_until = Some(paid_until);
        Ok(())
    }
}

/// One run's share of the limits, given back on drop.
pub struct RunSlot {
    admission: Arc<Admission>,
    user: Arc<str>,
    /// How many runs the user had under way once this one was counted.
    user_runs: u32,
    /// The same for the whole node.
    node_runs: u32,
}

impl Admission {
    pub(crate) fn new(
        limits: Limits,
        closing: CancellationToken,
        metrics: Arc<Metrics>,
    ) -> Arc<Self> {
        Arc::new(Self { limits, closing, metrics, loads: Mutex::default() })
    }

    /// Room for a new run, to be held until its driver has a slot of its own.
    pub fn admit(self: &Arc<Self>, user: &str) -> Result<RunSlot, Refusal> {
        let Limits { runs_per_user, runs_per_node, .. } = self.limits;
        let slot = self.slot(user);
        let refusal = if self.closing.is_cancelled() {
            Refusal::Closing
        } else if slot.user_runs > runs_per_user.get() {
            Refusal::UserRuns(runs_per_user)
        } else if slot.node_runs > runs_per_node.get() {
            Refusal::NodeRuns(runs_per_node)
        } else {
            return Ok(slot);
        };
        self.metrics.count_refusal(refusal);
        Err(refusal)
    }

    /// Never refused: a sub-agent, a decision or a takeover goes on with work already accepted.
    pub(crate) fn slot(self: &Arc<Self>, user: &str) -> RunSlot {
        let user = Arc::from(user);
        let mut loads = lock(&self.loads);
        loads.runs += 1;
        let node_runs = loads.runs;
        let load = loads.of(&user);
        load.runs += 1;
        RunSlot { admission: self.clone(), user_runs: load.runs, node_runs, user }
    }

    /// Counts one request of a user who has shown who they are.
    pub fn count_request(&self, user: &str) -> Result<(), Refusal> {
        let paced = lock(&self.loads).pace(user, self.limits.requests_per_second, Instant::now());
        paced.inspect_err(|refusal| self.metrics.count_refusal(*refusal))
    }
}

impl Drop for RunSlot {
    fn drop(&mut self) {
        let mut loads = lock(&self.admission.loads);
        loads.runs -= 1;
        loads.of(&self.user).runs -= 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seconds_worth_passes_at_once_and_then_one_for_each_interval() {
        let mut loads = Loads::default();
        let start = Instant::now();
        let mut passed = |user, milliseconds| {
            let limit = NonZeroU32::new(4).unwrap();
            let now = start + Duration::from_millis(milliseconds);
            (0..10).filter(|_| loads.pace(user, limit, now).is_ok()).count()
        };
        let asked = [("ana", 0), ("ana", 249), ("maria", 249), ("ana", 250), ("ana", 60_000)];
        assert_eq!(asked.map(|(user, at)| passed(user, at)), [4, 0, 4, 1, 4]);
    }
}
