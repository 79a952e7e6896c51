//! Which node drives a running run, and how it hears of an interrupt.
//!
//! A lease only says when another node may step in. The epoch is what shuts the old node out, so
//! a wrong clock can cost time but never lets two nodes append. Leases go by the system's time,
//! however far the store's [`Clock`] has been advanced.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use countersign_journal::RunId;
use jiff::Timestamp;
use sqlx::AssertSqlSafe;

use crate::sql::{Statement, Value, placeholders, sql};
use crate::writer::Update;
use crate::{Clock, Result, Store, StoredRun};

/// The default for [`crate::Options::lease`].
pub const LEASE: Duration = Duration::from_secs(10);

const RUNS_PER_RENEWAL: usize = 32;

/// What a running run must know before its next step.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Pulse {
    /// The latest version, or 0 if there is none.
    pub configuration: u64,
    pub interrupted: bool,
}

/// A run whose lease this node holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Held {
    pub run: RunId,
    pub epoch: u64,
    /// No node takes it over before this.
    pub until: Timestamp,
    pub interrupted: bool,
}

impl Store {
    pub fn lease(&self) -> Duration {
        self.lease
    }

    /// A commit that begins after this call holds its run at least until this system time.
    pub fn lease_end(&self) -> Timestamp {
        Clock::system() + self.lease
    }

    pub async fn pulse(&self, run: RunId) -> Result<Pulse> {
        let query = sql!(
            "SELECT COALESCE((SELECT MAX(version) FROM configurations), 0),
                    COALESCE((SELECT interrupted FROM runs WHERE id = $1), 0)",
            run
        )
        .brief();
        let pulse = self
            .readers
            .first(query, |row| Ok(Pulse { configuration: row.get(0)?, interrupted: row.get(1)? }));
        Ok(pulse.await?.unwrap_or_default())
    }

    /// Sets the flag that [`Self::pulse`] and [`Self::renew_leases`] report. It stays set.
    pub async fn request_interrupt(&self, run: RunId) -> Result<()> {
        self.writer.execute(sql!("UPDATE runs SET interrupted = 1 WHERE id = $1", run)).await
    }

    /// Renews those of the leases that this node holds, and returns all that it holds.
    pub async fn renew_leases(&self, runs: &[RunId]) -> Result<Vec<Held>> {
        if runs.is_empty() {
            return Ok(Vec::new());
        }
        let renewals = runs.chunks(RUNS_PER_RENEWAL).map(|runs| self.renewal(runs));
        self.writer.apply(Update::default().and(renewals)).await?;
        let query = sql!(
            "SELECT id, epoch, lease, interrupted FROM runs WHERE lease > 0 AND node = $1",
            &*self.node
        );
        let held = self.readers.all(query, |row| {
            let until = row.get(2)?;
            let interrupted = row.get(3)?;
            Ok(Held { run: row.get(0)?, epoch: row.get(1)?, until, interrupted })
        });
        held.await
    }

    /// Ends the lease at once, if this node holds it in that epoch.
    pub async fn release(&self, run: RunId, epoch: u64) -> Result<()> {
        let release = sql!(
            "UPDATE runs SET node = NULL, lease = 0 WHERE id = $1 AND epoch = $2 AND node = $3",
            run,
            epoch,
            &*self.node
        );
        self.writer.execute(release).await
    }

    /// Running runs whose lease has expired, the longest expired first.
    pub async fn abandoned(&self, limit: usize) -> Result<Vec<RunId>> {
        let query = sql!(
            "SELECT id FROM runs WHERE lease < $1 ORDER BY lease, id LIMIT $2",
            Clock::system(),
            limit
        );
        self.readers.column(query).await
    }

    /// Makes an abandoned run this node's, in a new epoch. Of nodes that race, one gets it.
    pub async fn take_over(&self, run: RunId) -> Result<Option<StoredRun>> {
        let now = Clock::system();
        let query = sql!("SELECT epoch FROM runs WHERE id = $1 AND lease < $2", run, now);
        let Some(epoch) = self.readers.value::<u64>(query).await? else { return Ok(None) };
        let claim = sql!(
            "UPDATE runs SET epoch = epoch + 1, node = $1, lease = $2
             WHERE id = $3 AND epoch = $4 AND lease < $5",
            &*self.node,
            self.lease_end(),
            run,
            epoch,
            now
        );
        if !self.writer.apply(Update::guarded(claim)).await? {
            return Ok(None);
        }
        Ok(self.run(run).await?.filter(|stored| stored.epoch == epoch + 1))
    }

    /// A short list is filled up with repeats, so that one prepared statement serves all.
    fn renewal(&self, runs: &[RunId]) -> Statement {
        static TEXT: LazyLock<Arc<str>> = LazyLock::new(|| {
            let ids = placeholders(3, RUNS_PER_RENEWAL);
            format!("UPDATE runs SET lease = $1 WHERE node = $2 AND id IN ({ids})").into()
        });
        let mut values = vec![self.lease_end().into(), Value::from(&*self.node)];
        values.extend(runs.iter().cycle().take(RUNS_PER_RENEWAL).map(|run| Value::from(*run)));
        Statement::new(AssertSqlSafe(TEXT.clone()), values)
    }
}
