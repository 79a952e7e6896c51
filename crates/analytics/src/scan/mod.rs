//! A [`Source`] as a table of the engine, and what is noted about the rows that it gave.

mod batches;
mod preload;
mod pushdown;

use std::any::Any;
use std::collections::HashSet;
use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use countersign_books::conventions::divides_amounts;
use countersign_odata::{Field, Filter};
use countersign_table::Value;
use datafusion::arrow::datatypes::{self, Schema, SchemaRef};
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::Result;
use datafusion::datasource::source_as_provider;
use datafusion::logical_expr::{Expr, TableProviderFilterPushDown, TableSource, TableType};
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::streaming::StreamingTableExec;
use tokio::runtime::Handle;

use self::batches::{Scan, data_type};
pub(crate) use self::preload::{HoldSmallSide, Preload};
use crate::syntax::fold;
use crate::{Progress, Source};

/// What the scans of one query share.
pub(crate) struct Reader {
    /// The caller's runtime, where a source's connections and tasks belong.
    pub runtime: Handle,
    pub progress: Progress,
    pub rows: AtomicU64,
}

/// Its clones share their notes.
#[derive(Clone)]
pub(crate) struct SourceTable {
    pub name: String,
    source: Arc<dyn Source>,
    schema: SchemaRef,
    notes: Arc<[Notes]>,
    rows: Arc<AtomicU64>,
    reader: Arc<Reader>,
}

/// What has been seen in one column.
#[derive(Default)]
struct Notes {
    /// Some number was written with decimal places.
    fractional: AtomicBool,
    watched: AtomicBool,
    first: OnceLock<Value>,
    mixed: AtomicBool,
}

impl SourceTable {
    pub fn new(name: String, source: Arc<dyn Source>, reader: &Arc<Reader>) -> Arc<Self> {
        let mut taken = HashSet::new();
        let fields = source.columns().iter().map(|field| {
            let mut name = fold(&field.name);
            // Headings of an upload may differ in case alone.
            while !taken.insert(name.clone()) {
                name.push('_');
            }
            datatypes::Field::new(name, data_type(field.kind), true)
        });
        let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
        Arc::new(Self {
            name,
            notes: source.columns().iter().map(|_| Notes::default()).collect(),
            source,
            schema,
            rows: Arc::default(),
            reader: Arc::clone(reader),
        })
    }

    /// `None` for the table that a recursive query refers to itself by.
    pub fn behind(source: &Arc<dyn TableSource>) -> Option<Arc<Self>> {
        let provider: Arc<dyn Any + Send + Sync> = source_as_provider(source).ok()?;
        provider.downcast().ok()
    }

    pub fn fields(&self) -> &[Field] {
        self.source.columns()
    }

    pub fn rows_read(&self) -> u64 {
        self.rows.load(Relaxed)
    }

    /// The watched columns that held more than one value.
    pub fn mixed(&self) -> impl Iterator<Item = &Field> {
        let columns = self.fields().iter().zip(self.notes.iter());
        columns.filter(|(_, notes)| notes.mixed.load(Relaxed)).map(|(field, _)| field)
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

    /// Inexact, so that the engine checks every row again.
    fn supports_filters_pushdown(&self, all: &[&Expr]) -> Result<Vec<TableProviderFilterPushDown>> {
        Ok(vec![TableProviderFilterPushDown::Inexact; all.len()])
    }

    async fn scan(
        &self,
        session: &dyn Session,
        projection: Option<&[usize]>,
        conditions: &[Expr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let columns = projection.map_or_else(|| (0..self.notes.len()).collect(), <[_]>::to_vec);
        let schema = Arc::new(self.schema.project(&columns)?);
        let filter = Filter::all(conditions.iter().map(|it| pushdown::hint(it, self)));
        let scan = Arc::new(Scan::new(self.clone(), Arc::clone(&schema), columns, filter));
        let scan =
            Arc::new(StreamingTableExec::try_new(schema, vec![scan], None, [], false, limit)?);
        match session.config().get_extension::<Preload>() {
            Some(preload) => preload.sized(self, scan, session.task_ctx()).await,
            None => Ok(scan),
        }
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
        self.table.notes[self.at].fractional.load(Relaxed)
    }

    /// The columns beside it that hold a currency or a status.
    pub fn dividers(&self) -> impl Iterator<Item = Self> {
        let columns = (0..self.table.notes.len()).map(|at| Self { at, ..self.clone() });
        columns.filter(|it| divides_amounts(&it.field().name))
    }

    /// Has scans read this column, and note whether it holds more than one value.
    pub fn watch(&self) {
        self.table.notes[self.at].watched.store(true, Relaxed);
    }
}

impl PartialEq for SourceColumn {
    fn eq(&self, other: &Self) -> bool {
        self.at == other.at && Arc::ptr_eq(&self.table, &other.table)
    }
}
