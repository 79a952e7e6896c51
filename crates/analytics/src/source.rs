//! Where rows come from.

use std::sync::Arc;

use countersign_odata::{Field, Filter};
use countersign_table::{Table, Value};
use futures::StreamExt;
use futures::stream::{self, BoxStream};

/// Batches of rows. An error ends the query.
pub type Rows = BoxStream<'static, Result<Vec<Vec<Value>>, String>>;

/// A table that a query can read.
pub trait Source: Send + Sync {
    /// Already gated: for the query, only these exist.
    fn columns(&self) -> &[Field];

    /// The rows, each holding `columns` in that order; `count(*)` asks for none. Both arguments
    /// refer to positions in [`Self::columns`]. `filter` is a hint: rows are checked again.
    fn scan(&self, columns: Vec<usize>, filter: Filter) -> Rows;
}

/// A table that is already here, such as an upload.
pub struct InMemory {
    columns: Vec<Field>,
    rows: Arc<Vec<Vec<Value>>>,
}

impl InMemory {
    const BATCH_ROWS: usize = 4096;

    pub fn new(table: Table) -> Self {
        let columns = table.columns.into_iter().map(|column| Field::new(column.name, column.kind));
        Self { columns: columns.collect(), rows: Arc::new(table.rows) }
    }
}

impl Source for InMemory {
    fn columns(&self) -> &[Field] {
        &self.columns
    }

    fn scan(&self, columns: Vec<usize>, _hint: Filter) -> Rows {
        let rows = Arc::clone(&self.rows);
        let starts = (0..rows.len()).step_by(Self::BATCH_ROWS);
        let batches = starts.map(move |start| {
            let pick = |row: &Vec<Value>| {
                columns.iter().map(|&at| row.get(at).cloned().unwrap_or_default()).collect()
            };
            Ok(rows[start..].iter().take(Self::BATCH_ROWS).map(pick).collect())
        });
        stream::iter(batches).boxed()
    }
}
