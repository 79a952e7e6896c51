//! Spares reading a whole table for its first few rows, or for its least or greatest value.
//!
//! The source is asked for a sample in that order. Whatever order it really kept, rows that sort after
//! enough of the sample's cannot be among the first.

use std::sync::Arc;

use countersign_odata::Filter;
use countersign_odata::filter::Comparison;
use countersign_table::{Kind, Value};
use datafusion::arrow::array::RecordBatch;
use datafusion::common::{Column, Result, ScalarValue};
use datafusion::logical_expr::{Expr, LogicalPlan};

use super::pushdown::{test, up_to, value};
use super::reading::Reading;
use crate::First;

/// Past this, the rows are no longer few.
const MOST_ROWS: usize = 400;
/// For rows that tie, or that fail a condition which the source was not told.
const SPARE_ROWS: usize = 20;

pub(super) struct Wanted {
    reading: Arc<Reading>,
    /// Its column is by its place in the scan.
    first: First,
    /// Rows that have no value are wanted, if there is room for them.
    takes_blanks: bool,
}

impl Wanted {
    pub fn by(node: &LogicalPlan) -> Option<Self> {
        let (input, subject, rows, is_descending) = match node {
            LogicalPlan::Sort(sort) => {
                let term = sort.expr.first()?;
                (
                    &sort.input,
                    &term.expr,
                    sort.fetch.filter(|it| (1..=MOST_ROWS).contains(it))?,
                    !term.asc,
                )
            }
            LogicalPlan::Aggregate(all)
                if let ([], [only]) = (&all.group_expr[..], &all.aggr_expr[..]) =>
            {
                let only = if let Expr::Alias(alias) = only { &*alias.expr } else { only };
                let Expr::AggregateFunction(call) = only else { return None };
                let name = Some(call.func.name()).filter(|it| ["min", "max"].contains(it))?;
                call.params.filter.is_none().then_some(())?;
                (&all.input, call.params.args.first()?, 1, name == "max")
            }
            _ => return None,
        };
        let (reading, column) = origin(input, subject)?;
        let first = First { rows, column, is_descending };
        Some(Self { reading, first, takes_blanks: matches!(node, LogicalPlan::Sort(_)) })
    }

    pub async fn read(self) -> Result<()> {
        let (mut scan, First { rows, column, is_descending }) = (self.reading.scan(), self.first);
        let at = scan.columns[column];
        let kind = scan.table.fields()[at].kind;
        // A database sorts text by rules of its own.
        let is_dated = matches!(kind, Kind::Date | Kind::Timestamp);
        if !(is_dated || kind.is_number()) || !scan.table.source.is_selective(at) {
            return Ok(());
        }
        // What is NULL here is the earliest date there.
        if is_dated && !is_descending {
            scan.filter = Filter::all([scan.filter, test(at, Comparison::Ne, kind.blank())]);
        }
        let asked = First { rows: rows * 2 + SPARE_ROWS, column: at, is_descending };
        let Some(sample) = scan.sample(asked).await? else { return Ok(()) };
        let order = |a: &Value, b: &Value| {
            let order = a.compare(b).unwrap_or(std::cmp::Ordering::Equal);
            if is_descending { order.reverse() } else { order }
        };
        let mut passing = self.values(&sample)?;
        passing.sort_by(order);
        let Some(worst) = passing.get(rows - 1).cloned() else { return Ok(()) };
        let blanks = (is_dated && self.takes_blanks).then(|| Filter::equals(at, kind.blank()));
        self.reading.narrow(match is_descending {
            true => Filter::any(blanks.into_iter().chain([test(at, Comparison::Ge, worst)])),
            false => up_to(at, worst),
        });
        Ok(())
    }

    fn values(&self, batch: &RecordBatch) -> Result<Vec<Value>> {
        let array = batch.column(self.first.column);
        let each = (0..array.len()).map(|row| Ok(value(&ScalarValue::try_from_array(array, row)?)));
        each.filter_map(Result::transpose).collect()
    }
}

/// The scan of which `plan` has each row, and the place of `column` in it.
fn origin(plan: &LogicalPlan, column: &Expr) -> Option<(Arc<Reading>, usize)> {
    let column = column.clone().unalias();
    let at = plan.schema().maybe_index_of_column(column.try_as_col()?)?;
    match plan {
        LogicalPlan::TableScan(scan) if scan.fetch.is_none() => Some((Reading::of(scan)?, at)),
        LogicalPlan::Projection(projection) => origin(&projection.input, &projection.expr[at]),
        LogicalPlan::SubqueryAlias(alias) => {
            origin(&alias.input, &Column::from(alias.input.schema().qualified_field(at)).into())
        }
        _ => None,
    }
}
