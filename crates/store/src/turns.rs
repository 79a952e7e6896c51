//! Turns: runs whose writes are judged together write one after another, on every node.
//!
//! A run is judged first and queues afterwards, since only the judgement tells what it touches. A
//! [`Stamp`] from before the judgement shows whether anyone has written there meanwhile. Tickets
//! are served in order, so two runs never wait for each other.

use std::collections::BTreeSet;

use countersign_journal::RunId;
use jiff::Timestamp;
use sqlx::AssertSqlSafe;

use crate::sql::{Statement, Value, sql};
use crate::writer::Update;
use crate::{Clock, Digest, Result, Store};

/// The `ended` of a turn that has not.
const OPEN: i64 = i64::MAX;
/// A turn is forgotten this many entries of the audit chain after its end.
const REMEMBERED_FOR: i64 = 10_000;
const MOST_NAMES_PER_INSERT: usize = 256;

/// A moment, as a position on the audit chain, which unlike a clock is the same on every node.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stamp(i64);

/// Where a run stands in the queue.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// It may write, and what it has read since the stamp still holds.
    First,
    /// It may write once it has been judged again, since another turn has ended after the stamp.
    FirstAfterOthers,
    Behind {
        run: RunId,
        /// That run's node has gone, so it moves on only once it is taken over.
        is_abandoned: bool,
    },
}

pub(crate) fn end(run: RunId) -> Statement {
    sql!(
        "UPDATE turns SET ended = (SELECT MAX(position) FROM entries) WHERE ended = $1 AND run = $2",
        OPEN,
        run
    )
}

impl Store {
    pub async fn stamp(&self) -> Result<Stamp> {
        let query = sql!("SELECT COALESCE(MAX(position), 0) FROM entries").brief();
        Ok(Stamp(self.readers.value(query).await?.unwrap_or_default()))
    }

    /// Puts the run last in the queue for `names`, and ends any turn that it had. The turn lasts
    /// until an entry that [ends it](crate::Encoded::end_turn) is stored.
    pub async fn queue(&self, run: RunId, epoch: u64, names: &BTreeSet<String>) -> Result<()> {
        let is_ours = sql!(
            "UPDATE runs SET epoch = epoch WHERE id = $1 AND epoch = $2 AND lease > 0",
            run,
            epoch
        );
        let ticket = sql!(
            "INSERT INTO turns (ticket, run, ended)
             SELECT COALESCE(MAX(ticket), 0) + 1, $1, $2 FROM turns",
            run,
            OPEN
        );
        let names: Vec<i64> = names.iter().map(|name| shorten(name)).collect();
        let update = Update::guarded(is_ours)
            .and(forget_old())
            .and([end(run), ticket])
            .and(names.chunks(MOST_NAMES_PER_INSERT).map(name_last_ticket));
        self.writer.apply_or_conflict(update).await
    }

    /// For a run that has queued, and whose judgement read nothing before `stamp`.
    pub async fn place(&self, run: RunId, stamp: Stamp) -> Result<Place> {
        // With `+ 0`, neither engine goes through all earlier tickets in place of the recent ends.
        let query = sql!(
            "SELECT other.run, other.ended, (SELECT lease FROM runs WHERE id = other.run)
             FROM turns own JOIN turns other ON other.ended >= $3 AND other.ticket + 0 < own.ticket
             WHERE own.ended = $1 AND own.run = $2 AND EXISTS (
                 SELECT 1 FROM turn_names theirs JOIN turn_names ours ON ours.name = theirs.name
                 WHERE theirs.ticket = other.ticket AND ours.ticket = own.ticket)
             ORDER BY other.ticket + 0",
            OPEN,
            run,
            stamp.0
        );
        let earlier: Vec<(RunId, i64, Option<Timestamp>)> =
            self.readers.all(query, |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?))).await?;
        // Only a running run has a lease, and no other can be writing.
        let mut ahead = earlier.iter().filter(|(_, ended, _)| *ended == OPEN);
        if let Some((run, lease)) = ahead.find_map(|(run, _, lease)| Some((*run, (*lease)?))) {
            return Ok(Place::Behind { run, is_abandoned: lease < Clock::system() });
        }
        let may_be_forgotten = self.stamp().await?.0 - stamp.0 >= REMEMBERED_FOR;
        Ok(if earlier.is_empty() && !may_be_forgotten {
            Place::First
        } else {
            Place::FirstAfterOthers
        })
    }

    /// Resolves when a run of this node next ends a turn. Other nodes' turns must be polled for.
    pub fn turn_ended(&self) -> impl Future<Output = ()> + use<'_> {
        self.turn_endings.notified()
    }
}

/// Two names that come out the same only make their runs take turns needlessly.
fn shorten(name: &str) -> i64 {
    let [a, b, c, d, e, f, g, h, ..] = Digest::of(name).0;
    i64::from_be_bytes([a, b, c, d, e, f, g, h])
}

/// A list is filled up with repeats to a power of two, so that few statements are prepared.
fn name_last_ticket(names: &[i64]) -> Statement {
    let count = names.len().next_power_of_two();
    let rows: Vec<_> =
        (1..=count).map(|number| format!("((SELECT MAX(ticket) FROM turns), ${number})")).collect();
    let text = format!(
        "INSERT INTO turn_names (ticket, name) VALUES {} ON CONFLICT DO NOTHING",
        rows.join(", ")
    );
    let values = names.iter().cycle().take(count).map(|name| Value::from(*name));
    Statement::new(AssertSqlSafe(text), values.collect())
}

fn forget_old() -> [Statement; 2] {
    [
        sql!(
            "DELETE FROM turn_names WHERE ticket IN
                 (SELECT ticket FROM turns WHERE ended < (SELECT MAX(position) FROM entries) - $1)",
            REMEMBERED_FOR
        ),
        sql!(
            "DELETE FROM turns WHERE ended < (SELECT MAX(position) FROM entries) - $1",
            REMEMBERED_FOR
        ),
    ]
}
