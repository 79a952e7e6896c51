//! Walks the stored chain and checks each link.

use async_stream::try_stream;
use futures::Stream;
use sqlx::AssertSqlSafe;

use super::erasures::Erased;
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
    /// Absent unless it is as it was written, or as erasing left it.
    pub found: Option<Found>,
}

pub(super) enum Found {
    Whole(Sound),
    Erased(Erased, Head),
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
        try_stream! {
            let (condition, values) = filter.condition(self).await?;
            let text = format!(
                "SELECT e.position, e.run, e.sequence, e.at, e.salt, e.digest, e.payload,
                     e.previous, e.hash, r.user_name, r.agent, r.started, r.updated,
                     CASE WHEN {condition} THEN 1 ELSE 0 END
                 FROM entries e LEFT JOIN runs r ON r.id = e.run
                 WHERE e.position >= $1 ORDER BY e.position LIMIT {PAGE}"
            );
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
            return Ok(Link { position, problems: vec![Problem::Moved { position }], found: None });
        }
        if position - 1 > self.position {
            problems.push(Problem::Removed { from: self.position + 1, to: position - 1 });
            self.hash = None;
        }
        let sound = match read(row).ok().filter(|(it, digest, ..)| it.true_digest() == *digest) {
            None => {
                problems.push(Problem::Edited { position });
                None
            }
            Some((content, digest, previous, hash)) => {
                let head = Head { position: position - 1, hash: previous }.then(digest);
                if head.hash == hash {
                    if self.hash.is_some_and(|last| last != previous) {
                        problems.push(Problem::Replaced { position: self.position.max(1) });
                    }
                    Some((content, head))
                } else {
                    problems.push(Problem::Moved { position });
                    None
                }
            }
        };
        *self = Self { position, hash: sound.as_ref().map(|(_, head)| head.hash) };
        let found = sound.map(|(content, head)| match content {
            Content::Whole(sealed) => {
                Found::Whole(Sound { sealed, head, listing: listing(row).ok() })
            }
            Content::Erased(erased) => Found::Erased(erased, head),
        });
        Ok(Link { position, problems, found })
    }
}

enum Content {
    Whole(Sealed),
    Erased(Erased),
}

impl Content {
    fn true_digest(&self) -> Digest {
        match self {
            Self::Whole(sealed) => sealed.true_digest(),
            Self::Erased(erased) => erased.digest(),
        }
    }
}

/// The entry, its digest, the hash before it and its own.
fn read(row: &Row) -> Result<(Content, Digest, Digest, Digest)> {
    let sequence = row.get(2)?;
    let at = row.get(3)?;
    let digest = row.get(5)?;
    let content = match row.get(6)? {
        Some(payload) => {
            let salt = row.get::<Vec<u8>>(4)?.as_slice().try_into().map_err(StoreError::damaged)?;
            Content::Whole(Sealed { run: row.get(1)?, sequence, at, salt, digest, payload })
        }
        None => Content::Erased(Erased { run: row.get(1)?, sequence, at, content: row.get(4)? }),
    };
    Ok((content, digest, row.get(7)?, row.get(8)?))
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
