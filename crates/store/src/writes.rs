//! Finding writes across runs: the unsettled, the repeated, and those to one document.

use std::collections::BTreeSet;

use countersign_journal::{
    CallId, CallStatus, Intent, Outcome, RunEntry, RunId, Settlement, SimilarWrites, WriteId,
};
use jiff::SignedDuration;

use crate::sql::{Statement, sql};
use crate::{Digest, Result, Store};

pub(crate) const RECENT: SignedDuration = SignedDuration::from_hours(24);

pub(crate) fn intended(entry: &RunEntry, intent: &Intent) -> Statement {
    sql!(
        "INSERT INTO writes (call_id, call_row, id, run, at, status, target, effect, undoes)
         VALUES ($1, $2, $3, $4, $5, 'pending', $6, $7, $8)",
        intent.call,
        intent.row,
        intent.id,
        entry.run,
        entry.at,
        Digest::of(&intent.plan.target),
        Digest::of(&intent.plan.effect),
        intent.undoes
    )
}

pub(crate) fn concluded(run: RunId, outcome: &Outcome) -> Vec<Statement> {
    let mut statements = vec![sql!(
        "UPDATE writes SET status = $1 WHERE call_id = $2 AND call_row = $3",
        outcome.status.name(),
        outcome.call,
        outcome.row
    )];
    statements.extend(documents(outcome).into_iter().map(|document| {
        sql!(
            "INSERT INTO documents (document, run) VALUES ($1, $2) ON CONFLICT DO NOTHING",
            document,
            run
        )
    }));
    statements
}

pub(crate) fn settled(settlement: &Settlement) -> Statement {
    let status = if settlement.happened { CallStatus::Ok } else { CallStatus::Failed };
    sql!("UPDATE writes SET status = $1 WHERE id = $2", status.name(), settlement.write)
}

/// Every name under which the records of an outcome are found.
pub(crate) fn documents(outcome: &Outcome) -> BTreeSet<Digest> {
    let records = outcome.stored.iter();
    let names =
        records.flat_map(|it| [&it.key].into_iter().chain(&it.number).chain(&it.parent_number));
    names.map(|name| document(name)).collect()
}

/// BC's numbers and ids are the same in any case.
pub(crate) fn document(name: &str) -> Digest {
    Digest::of(name.trim().to_uppercase())
}

impl Store {
    pub async fn write_run(&self, write: WriteId) -> Result<Option<RunId>> {
        self.readers.value(sql!("SELECT run FROM writes WHERE id = $1", write)).await
    }

    /// Writes whose outcome is unknown and that nobody has settled, oldest first.
    pub async fn unsettled(&self, limit: usize) -> Result<Vec<(RunId, WriteId)>> {
        let query = sql!(
            "SELECT run, id FROM writes WHERE status = 'unknown' ORDER BY at, id LIMIT $1",
            limit
        );
        self.readers.all(query, |row| Ok((row.get(0)?, row.get(1)?))).await
    }

    /// Looks among the writes of all calls but `except` for a plan's target and effect.
    pub async fn similar_writes(
        &self,
        target: &str,
        effect: &str,
        except: CallId,
    ) -> Result<SimilarWrites> {
        let query = sql!(
            "SELECT
                 CAST(EXISTS (SELECT 1 FROM writes WHERE effect = $1 AND at > $2 AND call_id <> $3
                     AND status IN ('ok', 'unknown', 'pending')) AS INTEGER),
                 CAST(EXISTS (SELECT 1 FROM writes WHERE target = $4 AND call_id <> $3
                     AND status = 'unknown') AS INTEGER)",
            Digest::of(effect),
            self.now() - RECENT,
            except,
            Digest::of(target)
        )
        .brief();
        let similar = self.readers.first(query, |row| {
            Ok(SimilarWrites { repeated: row.get(0)?, unsettled: row.get(1)? })
        });
        Ok(similar.await?.unwrap_or_default())
    }
}
