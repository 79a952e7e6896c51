//! What is read before a plan is carried out, so that less need be read for it.
//!
//! A source cannot say how large it is, so each table of a query that joins is read until it ends or
//! proves to be large. Those that are likely to be small go first, and give their keys to the others.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use countersign_odata::Filter;
use countersign_table::Kind;
use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::common::Result;
use datafusion::common::tree_node::{Transformed, TreeNodeRecursion};
use datafusion::datasource::memory::MemorySourceConfig;
use datafusion::datasource::provider_as_source;
use datafusion::execution::{SendableRecordBatchStream, SessionState, TaskContext};
use datafusion::logical_expr::{LogicalPlan, TableScan};
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::{PartitionStream, StreamingTableExec};
use futures::{StreamExt, TryStreamExt, stream};

use super::batches::{Batches, Scan};
use super::{SourceTable, first, keys};
use crate::arrays::bytes_of;
use crate::budget::{Budget, Claim};
use crate::error::Carry;

/// A page of Business Central's.
const LARGE_ROWS: u64 = 20_000;

/// One scan of the plan, and how far it has got.
pub(super) struct Reading {
    schema: SchemaRef,
    state: Mutex<State>,
    held: Claim,
}

struct State {
    scan: Scan,
    progress: Progress,
}

#[derive(Default)]
enum Progress {
    #[default]
    Unread,
    Begun(Batches),
    Held(Vec<RecordBatch>),
}

/// Gives each scan of the plan its [`Reading`].
pub(crate) async fn read_ahead(
    plan: LogicalPlan,
    session: &SessionState,
    budget: &Budget,
) -> Result<LogicalPlan> {
    let mut readings = Vec::new();
    let plan = plan.transform_up_with_subqueries(|node| {
        let LogicalPlan::TableScan(scan) = node else { return Ok(Transformed::no(node)) };
        let Some(table) = SourceTable::behind(&scan.source) else {
            return Ok(Transformed::no(LogicalPlan::TableScan(scan)));
        };
        let own = Scan::new(&table, &scan, session)?;
        let reading = Arc::new(Reading {
            schema: Arc::clone(&own.schema),
            state: Mutex::new(State { scan: own, progress: Progress::Unread }),
            held: budget.claim(),
        });
        readings.push(Arc::clone(&reading));
        let table = SourceTable { reading: Some(reading), ..SourceTable::clone(&table) };
        let source = provider_as_source(Arc::new(table));
        Ok(Transformed::yes(LogicalPlan::TableScan(TableScan { source, ..scan })))
    });
    let plan = plan?.data;
    announce(&readings);

    let (mut links, mut wanted, mut joins) = (Vec::new(), Vec::new(), false);
    plan.apply_with_subqueries(|node| {
        if let LogicalPlan::Join(join) = node {
            joins = true;
            links.extend(keys::links(join));
        }
        wanted.extend(first::Wanted::by(node));
        Ok(TreeNodeRecursion::Continue)
    })?;
    for first in wanted {
        first.read().await?;
    }
    while joins && let Some(at) = (0..readings.len()).min_by_key(|at| readings[*at].rank(&links)) {
        let reading = readings.remove(at);
        let is_narrow = reading.rank(&links).0 < UNFILTERED;
        reading.size_up(session.config().batch_size()).await?;
        for link in links.extract_if(.., |link| Arc::ptr_eq(&link.from, &reading)) {
            if is_narrow {
                link.pass_keys()?;
            }
        }
    }
    Ok(plan)
}

fn announce(readings: &[Arc<Reading>]) {
    let mut scans = Vec::from_iter(readings.iter().map(|reading| reading.scan()));
    while let Some(source) = scans.first().map(|scan| Arc::clone(&scan.table.source)) {
        let own = scans.extract_if(.., |scan| Arc::ptr_eq(&scan.table.source, &source));
        source.expect(&Vec::from_iter(own.map(|scan| (scan.columns, scan.filter))));
    }
}

const UNFILTERED: u8 = 3;

impl Reading {
    pub fn of(scan: &TableScan) -> Option<Arc<Self>> {
        SourceTable::behind(&scan.source)?.reading.clone()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn scan(&self) -> Scan {
        self.state().scan.clone()
    }

    /// Only rows that pass `filter` are needed.
    pub fn narrow(&self, filter: Filter) {
        let own = &mut self.state().scan.filter;
        *own = Filter::all([own.clone(), filter]);
    }

    fn hold(&self, batches: Vec<RecordBatch>) -> Result<()> {
        for batch in &batches {
            self.held.grow(bytes_of(batch.columns())?).carry()?;
        }
        self.state().progress = Progress::Held(batches);
        Ok(())
    }

    pub fn held(&self) -> Option<Vec<RecordBatch>> {
        match &self.state().progress {
            Progress::Held(batches) => Some(batches.clone()),
            _ => None,
        }
    }

    /// The likelier it is to be small, the lower. Among equals, one that awaits no keys goes first.
    fn rank(self: &Arc<Self>, links: &[keys::Link]) -> (u8, bool) {
        let Scan { table, filter, .. } = self.scan();
        let is_name = |at: &usize| {
            let field = &table.fields()[*at];
            matches!(field.kind, Kind::Text | Kind::Guid) && field.choices.is_none()
        };
        let rank = match filter.fields() {
            _ if table.source.is_at_hand() || self.held().is_some() || filter.is_never() => 0,
            fields if fields.iter().any(is_name) => 1,
            fields if fields.is_empty() => UNFILTERED,
            _ => 2,
        };
        (rank, links.iter().any(|link| Arc::ptr_eq(&link.to, self)))
    }

    async fn size_up(&self, batch_rows: usize) -> Result<()> {
        if self.held().is_some() {
            return Ok(());
        }
        let scan = self.scan();
        let (mut rest, mut batches) = (scan.batches(batch_rows), Vec::new());
        let before = scan.table.rows_read();
        while let Some(batch) = rest.try_next().await? {
            batches.push(batch);
            if scan.table.rows_read() - before >= LARGE_ROWS {
                let all = stream::iter(batches.into_iter().map(Ok)).chain(rest);
                self.state().progress = Progress::Begun(all.boxed());
                return Ok(());
            }
        }
        self.hold(batches)
    }

    pub fn plan(self: &Arc<Self>, limit: Option<usize>) -> Result<Arc<dyn ExecutionPlan>> {
        let schema = Arc::clone(&self.schema);
        Ok(match self.held() {
            Some(batches) => MemorySourceConfig::try_new_exec(&[batches], schema, None)?,
            None => {
                let stream: Arc<dyn PartitionStream> = self.clone();
                Arc::new(StreamingTableExec::try_new(schema, vec![stream], None, [], false, limit)?)
            }
        })
    }
}

impl PartitionStream for Reading {
    fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    /// A recursive query does this again for each of its steps.
    fn execute(&self, task: Arc<TaskContext>) -> SendableRecordBatchStream {
        let mut state = self.state();
        let batches = match std::mem::take(&mut state.progress) {
            Progress::Begun(batches) => batches,
            _ => state.scan.batches(task.session_config().batch_size()),
        };
        Box::pin(RecordBatchStreamAdapter::new(Arc::clone(&self.schema), batches))
    }
}

impl fmt::Debug for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.scan().table.fmt(f)
    }
}
