//! Breaks things while the clerks work.

use std::time::Duration;

use anyhow::Result;
use countersign::sandbox::Quirk;
use fastrand::Rng;
use jiff::Timestamp;
use tokio::time::{Instant, sleep, timeout};

use super::nodes::{LEASE, PAUSE, shell};
use super::{Load, Rig};

const KILLS_PER_OUTAGE: usize = 50;
const KILLS_PER_PAUSE: usize = 25;
const CUT_CONNECTIONS: &str = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity \
    WHERE datname = current_database() AND pid <> pg_backend_pid()";
/// Stands in for people who settle unknown writes, which takes ten minutes. Until then every like
/// write needs confirmation, and the load would soon have no Allowed ones. The journal is untouched.
/// Payments stay, since nothing else would tell that one whose reply was lost is being repeated.
const LOOK_PAST_UNKNOWN_WRITES: &str = "UPDATE writes SET status = 'failed' \
    WHERE status = 'unknown' AND (SELECT agent FROM runs WHERE runs.id = writes.run) <> 'cashier'";
/// However late the proof is, a server gets this long for some work.
const SHORTEST_WAIT: Duration = Duration::from_millis(100);

impl Rig {
    /// Also gives when it broke something.
    pub(super) async fn wreak(&self, mut random: Rng) -> Result<(Load, Vec<Timestamp>)> {
        let start = Instant::now();
        let mut breaks = Vec::new();
        let (mut load, mut steps) = (Load::default(), self.jobs.steps.subscribe());
        for kill in 0..self.plan.kills {
            self.sandbox.set_quirks(&[]);
            self.restock(&mut random.fork()).await?;
            self.sandbox.set_quirks(match random.u8(..6) {
                0 => &[Quirk::LostReply],
                1 => &[Quirk::Throttling],
                _ => &[],
            });
            self.execute(LOOK_PAST_UNKNOWN_WRITES).await?;
            let within = |longest: Duration| match self.plan.due(kill) {
                Some(due) => due.saturating_sub(start.elapsed()).clamp(SHORTEST_WAIT, longest),
                None => longest,
            };
            let goal = *steps.borrow() + random.u64(1..20);
            let _ = timeout(within(LEASE * 3), steps.wait_for(|steps| *steps >= goal)).await;
            if self.plan.database.is_some() && kill % KILLS_PER_OUTAGE == 5 {
                breaks.push(Timestamp::now());
                match &self.plan.restart {
                    Some(command) => shell(command).await?,
                    None => self.execute(CUT_CONNECTIONS).await?,
                }
                load.database_outages += 1;
            }
            if self.plan.nodes == 1 && kill % KILLS_PER_PAUSE == 3 {
                // A lone server would seldom live long enough for two writes to race.
                sleep(PAUSE).await;
            } else if kill % KILLS_PER_PAUSE == 3 {
                breaks.push(Timestamp::now());
                self.nodes.pause(&mut random).await?;
                load.pauses += 1;
            }
            // Chance alone would seldom hit the moment between BC's commit and its reply.
            let hold = (random.u8(..3) == 0).then(|| self.sandbox.hold_writes());
            match &hold {
                Some(hold) => {
                    load.kills_with_a_reply_held +=
                        usize::from(timeout(within(LEASE), hold.reached()).await.is_ok());
                }
                None => sleep(Duration::from_micros(random.u64(..50_000))).await,
            }
            breaks.push(Timestamp::now());
            self.nodes.kill(&mut random).await?;
            load.kills += 1;
            if load.kills % 100 == 0 {
                eprintln!("{} kills, {} jobs", load.kills, self.jobs.begun());
            }
        }
        self.sandbox.set_quirks(&[]);
        self.calm.send_replace(true);
        load.seconds_of_kills = start.elapsed().as_secs();
        Ok((load, breaks))
    }
}
