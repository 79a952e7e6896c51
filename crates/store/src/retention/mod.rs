//! Erases what is past its time, and says so on the audit chain.
//!
//! An erased entry keeps its place and its digest. A run's row stays too, so that its tokens still
//! count towards a budget and its idempotency key starts nothing again.

mod files;
mod kin;

use std::collections::HashSet;

use countersign_journal::{Administration, RunId};
use jiff::Timestamp;
use serde::Serialize;
use sqlx::AssertSqlSafe;

use self::kin::Kin;
use crate::chain::Sealed;
use crate::sql::{Statement, Value, sql};
use crate::writer::Update;
use crate::{Digest, Result, Store, writes};

/// About this many runs share a commit and a record, which keeps other writers' waits short.
const BATCH: usize = 100;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Pruned {
    pub runs: usize,
    pub files: usize,
    /// Runs that are old enough, but belong with one that is not, or with an unsettled write.
    pub kept: usize,
}

impl Store {
    /// Erases the conversations and workloads in which nothing has happened since `before`, and
    /// the older files that nothing else names. Others may write meanwhile.
    pub async fn prune(&self, by: &str, before: Timestamp) -> Result<Pruned> {
        let mut pruned = Pruned::default();
        let mut after = Value::from("");
        let mut kept = HashSet::new();
        loop {
            let page = sql!(
                "SELECT id FROM runs WHERE id > $1 AND updated < $2
                     AND status IN ('completed', 'failed', 'cancelled')
                 ORDER BY id LIMIT $3",
                after,
                before,
                BATCH
            );
            let page: Vec<RunId> = self.readers.column(page).await?;
            let Some(&last) = page.last() else { break };
            after = last.into();
            let mut batch = Kin::default();
            for &id in &page {
                if kept.contains(&id) || batch.runs.contains(&id) {
                    continue;
                }
                match self.kin(id, before).await? {
                    kin if kin.is_live => kept.extend(kin.runs),
                    kin => batch.absorb(kin),
                }
            }
            let erased = self.erase(by, before, &batch).await?;
            pruned.runs += if erased { batch.runs.len() } else { 0 };
            pruned.kept += page.iter().filter(|id| !erased || !batch.runs.contains(id)).count();
        }
        if pruned.runs > 0 {
            self.writer.apply(Update::default().and(lookups_of_erased_runs(self.now()))).await?;
        }
        Ok(Pruned { files: self.prune_files(by, before).await?, ..pruned })
    }

    /// Does nothing if one of the conversations or workloads has got another run meanwhile.
    async fn erase(&self, by: &str, before: Timestamp, kin: &Kin) -> Result<bool> {
        if kin.runs.is_empty() {
            return Ok(false);
        }
        let runs = listed(&kin.runs);
        let conversations = listed(&kin.conversations);
        let workloads = listed(&kin.workloads);
        let guard = statement(format!(
            "UPDATE runs SET status = 'erased'
             WHERE id IN ({runs}) AND status <> 'erased' AND NOT EXISTS (
                 SELECT 1 FROM runs other
                 WHERE (other.conversation IN ({conversations}) OR other.workload IN ({workloads}))
                     AND other.status <> 'erased' AND other.id NOT IN ({runs}))"
        ));
        let mut update = Update::guarded(guard).and([
            statement(format!("DELETE FROM conversations WHERE id IN ({conversations})")),
            statement(format!("DELETE FROM workloads WHERE id IN ({workloads})")),
        ]);
        for &run in &kin.runs {
            update = update.and(self.erasures(run).await?);
        }
        let runs = kin.runs.iter().copied().collect();
        let event = Administration::Pruned { before, runs, files: Vec::new() };
        self.writer.apply(update.append([Sealed::administration(by, self.now(), event)])).await
    }

    /// Each salt gives way to the digest of the entry's content, which no guess can be tested on.
    async fn erasures(&self, run: RunId) -> Result<Vec<Statement>> {
        let entries = sql!(
            "SELECT position, salt, payload FROM entries WHERE run = $1 AND payload IS NOT NULL",
            run
        );
        let erasures = self.readers.all(entries, |row| {
            let salt: Vec<u8> = row.get(1)?;
            let payload: String = row.get(2)?;
            Ok(sql!(
                "UPDATE entries SET salt = $2, payload = NULL WHERE position = $1",
                row.get::<i64>(0)?,
                Digest::of_parts(&[&salt, payload.as_bytes()])
            ))
        });
        erasures.await
    }
}

/// These tables have no index by run, so each is gone through once. The last day's writes stay,
/// as digests, for the check on repeats.
fn lookups_of_erased_runs(now: Timestamp) -> [Statement; 3] {
    macro_rules! delete {
        ($table:literal, $condition:literal $(, $value:expr)?) => {
            sql!(
                concat!(
                    "DELETE FROM ", $table, " WHERE ", $condition,
                    " AND (SELECT status FROM runs WHERE runs.id = ", $table, ".run) = 'erased'"
                ) $(, $value)?
            )
        };
    }
    [
        delete!("approvals", "TRUE"),
        delete!("documents", "TRUE"),
        delete!("writes", "at < $1", now - writes::RECENT),
    ]
}

fn statement(text: String) -> Statement {
    sql!(AssertSqlSafe(text))
}

/// For `IN`, which PostgreSQL takes no empty list for. Only for ids, which need no escaping.
fn listed<T: std::fmt::Display>(ids: impl IntoIterator<Item = T>) -> String {
    ids.into_iter().fold("''".to_owned(), |list, id| list + &format!(", '{id}'"))
}
