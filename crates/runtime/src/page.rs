//! Lists that come a page at a time.
//!
//! A cursor names a place in the list's order, and not a number of entries. So an entry that comes
//! or goes between two pages never makes another appear twice, or not at all.

use std::fmt::{self, Display};
use std::str::FromStr;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Error, Result};

pub(crate) const MOST_PER_PAGE: usize = 500;
/// How many entries are read from the store at once, for a list that leaves some out.
pub(crate) const BATCH: usize = 200;

/// Which page of a list is wanted. The default is the first, at the list's usual length.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
pub struct Paging {
    /// The cursor that the page before gave.
    pub after: Option<String>,
    /// The most entries on the page, from 1 to 500.
    pub limit: Option<usize>,
}

#[derive(Debug, Clone)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// The cursor of the next page; absent on the last.
    pub next: Option<String>,
}

impl Paging {
    pub fn new(after: Option<String>, limit: usize) -> Self {
        Self { after, limit: Some(limit) }
    }

    /// The place that it begins after, and its length.
    pub(crate) fn read<Place: FromStr>(&self, usual: usize) -> Result<(Option<Place>, usize)> {
        let after = self.after.as_deref().map(str::parse).transpose();
        match self.limit.unwrap_or(usual) {
            limit @ 1..=MOST_PER_PAGE => Ok((after.map_err(|_| Error::Cursor)?, limit)),
            _ => Err(Error::PageLength),
        }
    }
}

impl<T> Page<T> {
    /// `found` has more than `limit` entries if the list goes on.
    pub(crate) fn cut<Place: Display>(
        mut found: Vec<T>,
        limit: usize,
        place: impl Fn(&T) -> Place,
    ) -> Self {
        let goes_on = found.len() > limit;
        found.truncate(limit);
        let next = found.last().filter(|_| goes_on).map(|last| place(last).to_string());
        Self { items: found, next }
    }
}

/// A place in a list that is ordered by a time, which several entries may share.
#[derive(Clone, Copy)]
pub(crate) struct Timed<Id>(pub (Timestamp, Id));

impl<Id: Display> Display for Timed<Id> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self((time, id)) = self;
        write!(f, "{}_{id}", time.as_nanosecond())
    }
}

impl<Id: FromStr> FromStr for Timed<Id> {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let place = text.split_once('_').and_then(|(time, id)| {
            let nanoseconds: i64 = time.parse().ok()?;
            Some((Timestamp::from_nanosecond(nanoseconds.into()).ok()?, id.parse().ok()?))
        });
        place.map(Self).ok_or(Error::Cursor)
    }
}
