//! Turns a source's rows into Arrow's batches as they arrive.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use compact_str::ToCompactString;
use countersign_odata::{Field, Filter};
use countersign_table::{Block, Kind, Value};
use datafusion::arrow::array::{
    ArrayRef, RecordBatch, RecordBatchOptions, StringArray, UInt32Array, new_null_array,
};
use datafusion::arrow::compute::take;
use datafusion::arrow::datatypes::{DataType, SchemaRef};
use datafusion::catalog::Session;
use datafusion::common::Result;
use datafusion::logical_expr::TableScan;
use futures::stream::BoxStream;
use futures::{StreamExt, stream};
use jiff::Timestamp;
use jiff::civil::Date;

use super::SourceTable;
use super::conditions::{Condition, is_for_scan};
use crate::arrays::{Scalar, Text};
use crate::error::Carry;
use crate::number::Number;
use crate::{First, QueryError};

pub(super) fn data_type(kind: Kind) -> DataType {
    match kind {
        Kind::Boolean => bool::TYPE,
        Kind::Integer => i64::TYPE,
        Kind::Decimal => Number::TYPE,
        Kind::Text | Kind::Guid => Text::TYPE,
        Kind::Date => Date::TYPE,
        Kind::Timestamp => Timestamp::TYPE,
    }
}

pub(super) type Batches = BoxStream<'static, Result<RecordBatch>>;

/// One reading of a table.
#[derive(Debug, Clone)]
pub(super) struct Scan {
    pub table: SourceTable,
    pub schema: SchemaRef,
    /// Those of its batches, and then those that only its conditions need.
    pub columns: Vec<usize>,
    pub filter: Filter,
    conditions: Arc<[Condition]>,
}

impl Scan {
    pub fn new(table: &SourceTable, plan: &TableScan, session: &dyn Session) -> Result<Self> {
        let mut columns =
            plan.projection.clone().unwrap_or_else(|| (0..table.fields().len()).collect());
        let schema = Arc::new(table.schema.project(&columns)?);
        let conditions = plan.filters.iter().filter(|it| is_for_scan(it, table));
        let conditions: Arc<[_]> =
            conditions.map(|it| Condition::new(it, table, session)).collect::<Result<_>>()?;
        for at in conditions.iter().flat_map(|it| &it.columns) {
            columns.extend(Some(at).filter(|at| !columns.contains(at)));
        }
        let filter = table.filter(&plan.filters);
        Ok(Self { table: table.clone(), schema, columns, filter, conditions })
    }

    /// Nothing is asked of the source until a row is wanted from it.
    pub fn batches(&self, batch_rows: usize) -> Batches {
        if self.filter.is_never() {
            return stream::empty().boxed();
        }
        let (scan, own) = (self.clone(), self.clone());
        let pages = stream::once(async move { own.table.source.scan(own.columns, own.filter) });
        let pages = self.table.reader.await_source(pages.flatten().boxed());
        pages.flat_map(move |page| scan.receive(page, batch_rows)).boxed()
    }

    pub async fn sample(&self, first: First) -> Result<Option<RecordBatch>> {
        let sample = self.table.source.sample(self.columns.clone(), self.filter.clone(), first);
        let block = self.table.reader.await_source(stream::once(sample).boxed()).next().await;
        block.flatten().map(|block| self.batch(block)).transpose()
    }

    fn receive(&self, page: Result<Block, String>, batch_rows: usize) -> Batches {
        let batch = page.map_err(QueryError::Source).carry().and_then(|block| {
            self.table.count(block.rows);
            self.batch(block)
        });
        let batch = match batch {
            Ok(batch) => batch,
            Err(error) => return stream::iter([Err(error)]).boxed(),
        };
        let rows = batch.num_rows();
        let part = move |start| Ok(batch.slice(start, batch_rows.min(rows - start)));
        // Even an empty batch gives the engine its turn to see that the time is up.
        stream::iter((0..rows.max(1)).step_by(batch_rows).map(part)).boxed()
    }

    fn fault<T>(&self, what: &str) -> Result<T> {
        Err(QueryError::Source(format!("{} gave {what}.", self.table.name))).carry()
    }

    /// Of the rows that meet the conditions.
    fn batch(&self, block: Block) -> Result<RecordBatch> {
        if block.columns.len() != self.columns.len() {
            return self.fault("a row of the wrong length");
        }
        for (cells, &at) in block.columns.iter().zip(&self.columns) {
            let is_fractional = |it: &Value| it.as_decimal().is_some_and(|it| it.scale() > 0);
            if self.table.fields()[at].kind == Kind::Decimal {
                self.table.fractional[at]
                    .fetch_or(cells.values().iter().any(is_fractional), Relaxed);
            }
        }
        let mut page = Page::new(self, block);
        for condition in self.conditions.iter() {
            page = page.meeting(condition)?;
        }
        let columns = (0..self.schema.fields().len()).map(|place| page.column(place));
        let columns = columns.collect::<Result<_>>()?;
        let options = RecordBatchOptions::new().with_row_count(Some(page.block.rows));
        Ok(RecordBatch::try_new_with_options(Arc::clone(&self.schema), columns, &options)?)
    }
}

/// A block on its way to a batch. Its columns are by their place in the scan.
struct Page<'a> {
    scan: &'a Scan,
    block: Block,
    /// Each column's values, once they have been needed.
    values: Vec<Option<ArrayRef>>,
}

impl<'a> Page<'a> {
    fn new(scan: &'a Scan, block: Block) -> Self {
        Self { scan, values: vec![None; block.columns.len()], block }
    }

    fn meeting(mut self, condition: &Condition) -> Result<Self> {
        let place = |at| self.scan.columns.iter().position(|it| it == at);
        let places = Vec::from_iter(condition.columns.iter().filter_map(place));
        let (holds, codes) = match places[..] {
            [only] if self.block.columns[only].codes().is_some() => {
                let values = self.values(only)?;
                let count = values.len();
                (condition.holds(vec![values], count)?, self.block.columns[only].codes())
            }
            _ => {
                let columns =
                    places.into_iter().map(|it| self.column(it)).collect::<Result<_>>()?;
                (condition.holds(columns, self.block.rows)?, None)
            }
        };
        if !holds.contains(&false) {
            return Ok(self);
        }
        let kept = match codes {
            Some(codes) => codes.iter().map(|at| holds[*at as usize]).collect(),
            None => holds,
        };
        Ok(Self::new(self.scan, self.block.only(&kept)))
    }

    fn column(&mut self, place: usize) -> Result<ArrayRef> {
        let values = self.values(place)?;
        Ok(match self.block.columns[place].codes() {
            Some(codes) => take(&values, &UInt32Array::from(codes.to_vec()), None)?,
            None if values.is_empty() => new_null_array(values.data_type(), self.block.rows),
            None => values,
        })
    }

    fn values(&mut self, place: usize) -> Result<ArrayRef> {
        if let Some(known) = &self.values[place] {
            return Ok(Arc::clone(known));
        }
        let Field { name, kind, .. } = &self.scan.table.fields()[self.scan.columns[place]];
        match array(*kind, self.block.columns[place].values()) {
            Some(array) => Ok(Arc::clone(self.values[place].insert(array))),
            None => {
                self.scan.fault(&format!("a value of {name} that is not {}", kind.expectation()))
            }
        }
    }
}

/// Business Central's blank date is NULL. `None` if a value is of another kind.
fn array(kind: Kind, values: &[Value]) -> Option<ArrayRef> {
    let mut is_sound = true;
    // Each arm has a loop of its own, in which the kind is known.
    macro_rules! each {
        ($own:pat => $converted:expr) => {
            values.iter().map(|value| match value {
                $own => $converted,
                other => {
                    is_sound &= *other == Value::Null;
                    None
                }
            })
        };
    }
    let array = match kind {
        Kind::Boolean => Scalar::array(each!(Value::Boolean(it) => Some(*it))),
        Kind::Integer => Scalar::array(each!(Value::Integer(it) => Some(*it))),
        Kind::Decimal => Scalar::array(each!(
            it @ (Value::Decimal(_) | Value::Integer(_)) => it.as_decimal().map(Number::from)
        )),
        Kind::Text => Arc::new(StringArray::from_iter(each!(Value::Text(it) => Some(it)))),
        Kind::Guid => Scalar::array(each!(Value::Guid(it) => Some(it.to_compact_string()))),
        Kind::Date => Scalar::array(each!(it @ Value::Date(_) => it.as_date())),
        Kind::Timestamp => {
            Scalar::array(each!(it @ Value::Timestamp(time) => (!it.is_blank()).then_some(*time)))
        }
    };
    is_sound.then_some(array)
}
