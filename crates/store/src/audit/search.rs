//! The audit trail a page at a time, latest first.

use countersign_journal::{AdministrationEntry, CallStatus, Entry, Event, RunEntry, RunId};
use sqlx::AssertSqlSafe;

use super::trail::records;
use super::{CallRecord, Filter};
use crate::sql::{Statement, Value, sql};
use crate::{Result, Store, StoreError};

/// A record's place in the trail: its run, and how many of that run's records precede it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub run: RunId,
    pub record: usize,
}

impl Store {
    /// Up to `limit` records, of those `before` a place.
    pub async fn search(
        &self,
        filter: &Filter,
        before: Option<Place>,
        limit: usize,
    ) -> Result<Vec<(Place, CallRecord)>> {
        let (condition, values) = filter.condition(self).await?;
        let text = format!(
            "SELECT id FROM runs r WHERE id <= $1 AND {condition} ORDER BY id DESC LIMIT {}",
            limit + 1
        );
        let mut before = before.unwrap_or(Place { run: RunId(uuid::Uuid::max()), record: 0 });
        let mut found = Vec::new();
        loop {
            let values = [Value::from(before.run)].into_iter().chain(values.clone()).collect();
            let page = Statement::new(AssertSqlSafe(&*text), values);
            let runs = self.readers.column::<RunId>(page).await?;
            for &run in &runs {
                let all =
                    records(self.entries_as_stored(run, 0).await?)?.into_iter().enumerate().rev();
                let placed = all.map(|(record, it)| (Place { run, record }, it));
                let wanted = placed.filter(|(place, it)| *place < before && filter.admits(it));
                found.extend(wanted.take(limit - found.len()));
                if found.len() == limit {
                    return Ok(found);
                }
                before = Place { run, record: 0 };
            }
            if runs.len() <= limit {
                return Ok(found);
            }
        }
    }

    /// What has happened outside runs, latest first, from before a position of the chain.
    pub async fn administration(
        &self,
        before: Option<u64>,
        limit: usize,
    ) -> Result<Vec<(u64, AdministrationEntry)>> {
        // With `+ 0`, the few that have no run are sorted, and the whole chain is not walked.
        let query = sql!(
            "SELECT position, payload FROM entries WHERE position IN (
                 SELECT position FROM entries WHERE run IS NULL AND position < $1
                 ORDER BY position + 0 DESC LIMIT $2)
             ORDER BY position DESC",
            before.unwrap_or(u64::MAX),
            limit
        );
        let entries = self.readers.all(query, |row| match Entry::read(&row.get::<String>(1)?) {
            Ok(Entry::Administration(entry)) => Ok((row.get(0)?, entry)),
            _ => Err(StoreError::damaged("an entry of the administration")),
        });
        entries.await
    }
}

/// Notes an outcome other than `ok`, so that a search finds a rare one without reading every run.
pub(crate) fn note_outcome(entry: &RunEntry) -> Option<Statement> {
    let status = match &entry.event {
        Event::Result(result) => result.status,
        Event::Outcome(outcome) => outcome.status,
        Event::Settled(settlement) if !settlement.happened => CallStatus::Failed,
        _ => return None,
    };
    let note = "INSERT INTO outcomes (status, run) VALUES ($1, $2) ON CONFLICT DO NOTHING";
    (status != CallStatus::Ok).then(|| sql!(note, status.name(), entry.run))
}
