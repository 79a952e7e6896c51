//! Where rows come from.

use std::sync::Arc;

use countersign_books::measures::{is_currency, is_in_row_currency};
use countersign_odata::{Field, Filter};
use countersign_table::{Block, Kind, Table, Value};
use futures::future::{self, BoxFuture};
use futures::stream::{self, BoxStream};
use futures::{FutureExt, StreamExt};

/// An error ends the query.
pub type Rows = BoxStream<'static, Result<Block, String>>;

/// The first so many rows by one column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct First {
    pub rows: usize,
    pub column: usize,
    pub is_descending: bool,
}

/// A table that a query can read.
pub trait Source: Send + Sync {
    /// Already gated: for the query, only these exist.
    fn columns(&self) -> &[Field];

    /// The rows, each holding `columns` in that order; `count(*)` asks for none. Both arguments
    /// refer to positions in [`Self::columns`]. `filter` is a hint: rows are checked again.
    fn scan(&self, columns: Vec<usize>, filter: Filter) -> Rows;

    /// Told, before any of them, of the columns and filter of each scan that the query may make.
    fn expect(&self, _scans: &[(Vec<usize>, Filter)]) {}

    /// Those rows of a scan that seem to be the first, if they are quicker to get than all.
    fn sample(
        &self,
        _columns: Vec<usize>,
        _filter: Filter,
        _first: First,
    ) -> BoxFuture<'static, Option<Block>> {
        future::ready(None).boxed()
    }

    /// Whether a condition on this column only selects rows, and so can be added to save reading.
    fn is_selective(&self, column: usize) -> bool {
        !self.parameters().contains(&column)
    }

    /// Whether it is here already, so that a scan costs no waiting.
    fn is_at_hand(&self) -> bool {
        false
    }

    /// What keeps its amounts from adding up. A total that mixes them gets a warning.
    fn dividers(&self) -> Vec<Divider> {
        Vec::new()
    }

    /// The columns that set what the rows are worked out for, such as a date. A scan gives rows
    /// for each of [`Filter::values_of`] such a column, or else for a default. A query that
    /// compares one with anything but its own row, and names no values for it, is refused.
    fn parameters(&self) -> Vec<usize> {
        Vec::new()
    }
}

/// A column across whose values some amounts do not add up.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Divider {
    /// A position past [`Source::columns`] is a column of text that scans are asked for, but that
    /// no query can name. NULL stands for a value that is not known.
    pub column: usize,
    pub amounts: Vec<usize>,
    pub by: Division,
}

/// Dividers of one division are compared with each other, whichever tables they are in.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Division {
    /// An amount is rid of it once it has been converted.
    Currency,
    /// An invoice's status, of which only whether it counts as posted matters.
    Posting,
    /// A noun that completes "of more than one", such as "budget".
    Other(String),
}

/// A table that is already here, such as an upload.
pub struct InMemory {
    columns: Vec<Field>,
    rows: Arc<Vec<Vec<Value>>>,
    /// Columns, each with why it cannot be read.
    withheld: Vec<(usize, String)>,
}

impl InMemory {
    const BATCH_ROWS: usize = 4096;

    pub fn new(table: Table) -> Self {
        let columns = table.columns.into_iter().map(|column| Field::new(column.name, column.kind));
        Self { columns: columns.collect(), rows: Arc::new(table.rows), withheld: Vec::new() }
    }

    /// A query that needs one of these fails with `why`. It is planned as if they were of `kind`.
    pub fn withhold(&mut self, columns: &[String], kind: Kind, why: &str) {
        for (at, field) in
            self.columns.iter_mut().enumerate().filter(|it| columns.contains(&it.1.name))
        {
            field.kind = kind;
            self.withheld.push((at, why.to_owned()));
        }
    }
}

impl Source for InMemory {
    fn columns(&self) -> &[Field] {
        &self.columns
    }

    fn dividers(&self) -> Vec<Divider> {
        let all = || self.columns.iter().enumerate();
        let currency = all().find(|(_, it)| is_currency(&it.name) && !it.kind.is_number());
        let amounts = all().filter(|(_, it)| is_in_row_currency(it)).map(|(at, _)| at).collect();
        Vec::from_iter(currency.map(|(column, _)| Divider {
            column,
            amounts,
            by: Division::Currency,
        }))
    }

    fn is_at_hand(&self) -> bool {
        true
    }

    fn scan(&self, columns: Vec<usize>, _hint: Filter) -> Rows {
        if let Some((_, why)) = self.withheld.iter().find(|(at, _)| columns.contains(at)) {
            return stream::iter([Err(why.clone())]).boxed();
        }
        let rows = Arc::clone(&self.rows);
        let starts = (0..rows.len()).step_by(Self::BATCH_ROWS);
        let batches = starts.map(move |start| {
            let rows = &rows[start..rows.len().min(start + Self::BATCH_ROWS)];
            let column = |&at: &usize| {
                Vec::from_iter(rows.iter().map(|row| row.get(at).cloned().unwrap_or_default()))
                    .into()
            };
            Ok(Block { rows: rows.len(), columns: columns.iter().map(column).collect() })
        });
        stream::iter(batches).boxed()
    }
}
