//! Walks the stored chain and checks each link.

use async_stream::try_stream;
use futures::Stream;
use sqlx::AssertSqlSafe;

use super::{Filter, Problem};
use crate::chain::{Head, Sealed};
use crate::sql::{Row, Statement, Value};
use crate::{Digest, Result, Store, StoreError};

const PAGE: usize = 256;

/// One row of the chain.
pub(super) struct Link {
    pub position: i64,
    /// What is wrong with it, or with the chain just before it.
    pub problems: Vec<Problem>,
    /// Absent unless it is as it was written.
    pub sound: Option<Sound>,
}

pub(super) struct Sound {
    pub sealed: Sealed,
    pub head: Head,
    /// The row by which its run is found.
    pub listing: Option<Listing>,
}

pub(super) struct Listing {
    pub user: String,
    pub agent: String,
    pub started: i64,
    pub updated: i64,
    /// The run passes the filter.
    pub selected: bool,
}

impl Store {
    /// Every row in order. The filter leaves none out: it only sets [`Listing::selected`].
    pub(super) fn links(&self, filter: &Filter) -> impl Stream<Item = Result<Link>> {
        let (condition, values) = filter.condition();
        let text = format!(
            "SELECT e.position, e.run, e.sequence, e.at, e.salt, e.digest, e.payload, e.previous,
                 e.hash, r.user_name, r.agent, r.started, r.updated,
                 CASE WHEN {condition} THEN 1 ELSE 0 END
             FROM entries e LEFT JOIN runs r ON r.id = e.run
             WHERE e.position >= $1 ORDER BY e.position LIMIT {PAGE}"
        );
        try_stream! {
            let mut walk = Walk { position: 0, hash: Some(Head::EMPTY.hash) };
            // From the very bottom, so that no row can hide below position 1.
            let mut next = Some(i64::MIN);
            while let Some(from) = next.take() {
                let values = [Value::from(from)].into_iter().chain(values.clone()).collect();
                for row in self.readers.rows(Statement::new(AssertSqlSafe(&*text), values)).await? {
                    let link = walk.step(&row)?;
                    next = link.position.checked_add(1);
                    yield link;
                }
            }
        }
    }
}

/// The last row seen.
struct Walk {
    position: i64,
    /// Absent if the row was unsound, so that one fault is not blamed on its neighbour too.
    hash: Option<Digest>,
}

impl Walk {
    fn step(&mut self, row: &Row) -> Result<Link> {
        let position: i64 = row.get(0)?;
        let mut problems = Vec::new();
        if position < 1 {
            return Ok(Link { position, problems: vec![Problem::Moved { position }], sound: None });
        }
        if position - 1 > self.position {
            problems.push(Problem::Removed { from: self.position + 1, to: position - 1 });
            self.hash = None;
        }
        let sound = match read(row).ok().filter(|(it, ..)| it.true_digest() == it.digest) {
            None => {
                problems.push(Problem::Edited { position });
                None
            }
            Some((sealed, previous, hash)) => {
                let head = Head { position: position - 1, hash: previous }.then(sealed.digest);
                if head.hash == hash {
                    if self.hash.is_some_and(|last| last != previous) {
                        problems.push(Problem::Replaced { position: self.position.max(1) });
                    }
                    Some(Sound { sealed, head, listing: listing(row).ok() })
                } else {
                    problems.push(Problem::Moved { position });
                    None
                }
            }
        };
        *self = Self { position, hash: sound.as_ref().map(|sound| sound.head.hash) };
        Ok(Link { position, problems, sound })
    }
}

/// The entry, the hash before it and its own.
fn read(row: &Row) -> Result<(Sealed, Digest, Digest)> {
    let sealed = Sealed {
        run: row.get(1)?,
        sequence: row.get(2)?,
        at: row.get(3)?,
        salt: row.get::<Vec<u8>>(4)?.as_slice().try_into().map_err(StoreError::damaged)?,
        digest: row.get(5)?,
        payload: row.get(6)?,
    };
    Ok((sealed, row.get(7)?, row.get(8)?))
}

fn listing(row: &Row) -> Result<Listing> {
    Ok(Listing {
        user: row.get(9)?,
        agent: row.get(10)?,
        started: row.get(11)?,
        updated: row.get(12)?,
        selected: row.get(13)?,
    })
}
