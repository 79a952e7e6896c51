//! A [`Source`] as a table of the engine, and what is noted about the rows that it gave.

mod batches;
mod conditions;
mod first;
mod keys;
mod pushdown;
mod reading;
mod sides;

use std::any::Any;
use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use async_trait::async_trait;
use countersign_odata::{Field, Filter};
use countersign_table::Kind;
use datafusion::arrow::datatypes::{self, Schema, SchemaRef};
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::{Result, internal_err};
use datafusion::datasource::source_as_provider;
use datafusion::logical_expr::{Expr, TableProviderFilterPushDown, TableSource, TableType};
use datafusion::physical_plan::ExecutionPlan;
use futures::stream::{self, BoxStream, StreamExt};
use tokio::runtime::Handle;

use self::batches::data_type;
use self::reading::Reading;
pub(crate) use self::reading::read_ahead;
pub(crate) use self::sides::HoldSmallSide;
use crate::syntax::fold;
use crate::{Divider, Progress, Source};

/// What the scans of one query share.
pub(crate) struct Reader {
    /// The caller's runtime, where a source's connections and tasks belong.
    pub runtime: Handle,
    pub progress: Progress,
    pub rows: AtomicU64,
    /// Whether the source that was last asked had nothing yet.
    pub is_waiting: AtomicBool,
}

impl Reader {
    fn await_source<T: 'static>(
        self: &Arc<Self>,
        mut pages: BoxStream<'static, T>,
    ) -> BoxStream<'static, T> {
        let reader = Arc::clone(self);
        Box::pin(stream::poll_fn(move |context| {
            let _callers = reader.runtime.enter();
            let page = pages.poll_next_unpin(context);
            reader.is_waiting.store(page.is_pending(), Relaxed);
            page
        }))
    }
}

/// Its clones share their notes.
#[derive(Clone)]
pub(crate) struct SourceTable {
    pub name: String,
    pub dividers: Arc<[Divider]>,
    pub parameters: Vec<usize>,
    source: Arc<dyn Source>,
    /// The source's columns, and then the dividers that it does not list.
    fields: Arc<[Field]>,
    schema: SchemaRef,
    /// For each field, whether some number was written with decimal places.
    fractional: Arc<[AtomicBool]>,
    rows: Arc<AtomicU64>,
    reader: Arc<Reader>,
    /// Of the one scan that this clone stands for.
    reading: Option<Arc<Reading>>,
}

fn schema_of(fields: &[Field]) -> SchemaRef {
    let mut taken = HashSet::new();
    let fields = fields.iter().map(|field| {
        let mut name = fold(&field.name);
        // Headings of an upload may differ in case alone.
        while !taken.insert(name.clone()) {
            name.push('_');
        }
        datatypes::Field::new(name, data_type(field.kind), true)
    });
    Arc::new(Schema::new(fields.collect::<Vec<_>>()))
}

impl SourceTable {
    pub fn new(name: String, source: Arc<dyn Source>, reader: &Arc<Reader>) -> Arc<Self> {
        let (mut fields, dividers) = (source.columns().to_vec(), source.dividers());
        let width = dividers.iter().map(|it| it.column + 1).fold(fields.len(), usize::max);
        fields.resize(width, Field::new("divider", Kind::Text));
        Arc::new(Self {
            name,
            dividers: dividers.into(),
            parameters: source.parameters(),
            schema: schema_of(source.columns()),
            fractional: fields.iter().map(|_| AtomicBool::default()).collect(),
            fields: fields.into(),
            source,
            rows: Arc::default(),
            reader: Arc::clone(reader),
            reading: None,
        })
    }

    /// The same table, with the dividers that no query can name.
    pub fn with_unlisted(&self) -> Self {
        Self { schema: schema_of(&self.fields), ..self.clone() }
    }

    /// What a plan calls a column.
    pub fn name_of(&self, at: usize) -> &str {
        self.schema.field(at).name()
    }

    /// What the source is told of a scan's conditions.
    pub fn filter(&self, conditions: &[Expr]) -> Filter {
        pushdown::hint(conditions, self)
    }

    /// `None` for the table that a recursive query refers to itself by.
    pub fn behind(source: &Arc<dyn TableSource>) -> Option<Arc<Self>> {
        let provider: Arc<dyn Any + Send + Sync> = source_as_provider(source).ok()?;
        provider.downcast().ok()
    }

    pub fn fields(&self) -> &[Field] {
        &self.fields[..self.schema.fields().len()]
    }

    fn count(&self, rows: usize) {
        self.rows.fetch_add(rows as u64, Relaxed);
        if rows > 0 {
            (self.reader.progress)(self.reader.rows.fetch_add(rows as u64, Relaxed) + rows as u64);
        }
    }

    pub fn rows_read(&self) -> u64 {
        self.rows.load(Relaxed)
    }
}

impl fmt::Debug for SourceTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

#[async_trait]
impl TableProvider for SourceTable {
    fn schema(&self) -> SchemaRef {
        Arc::clone(&self.schema)
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    /// A source's filter is only a hint, so every row is checked again, by the scan or after it.
    fn supports_filters_pushdown(&self, all: &[&Expr]) -> Result<Vec<TableProviderFilterPushDown>> {
        let how = |condition: &&Expr| match conditions::is_for_scan(condition, self) {
            true => TableProviderFilterPushDown::Exact,
            false => TableProviderFilterPushDown::Inexact,
        };
        Ok(all.iter().map(how).collect())
    }

    async fn scan(
        &self,
        _: &dyn Session,
        _: Option<&[usize]>,
        _: &[Expr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let Some(reading) = &self.reading else { return internal_err!("a scan was not prepared") };
        reading.plan(limit)
    }
}

#[derive(Debug, Clone)]
pub(crate) struct SourceColumn {
    pub table: Arc<SourceTable>,
    pub at: usize,
}

impl SourceColumn {
    pub fn field(&self) -> &Field {
        &self.table.fields()[self.at]
    }

    pub fn is_fractional(&self) -> bool {
        self.table.fractional[self.at].load(Relaxed)
    }
}

impl PartialEq for SourceColumn {
    fn eq(&self, other: &Self) -> bool {
        self.at == other.at && Arc::ptr_eq(&self.table, &other.table)
    }
}
