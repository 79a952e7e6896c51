//! The conditions that a scan checks for itself. A ledger has many rows but few accounts, days and
//! descriptions, so a condition on one column is worked out once for each of its values.

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, AsArray, RecordBatch, RecordBatchOptions};
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::catalog::Session;
use datafusion::common::tree_node::TreeNode;
use datafusion::common::{DFSchema, Result};
use datafusion::logical_expr::Expr;
use datafusion::logical_expr::expr_rewriter::unnormalize_col;
use datafusion::physical_expr::PhysicalExpr;

use super::SourceTable;

#[derive(Debug, Clone)]
pub(super) struct Condition {
    /// Among the table's.
    pub columns: Vec<usize>,
    schema: SchemaRef,
    test: Arc<dyn PhysicalExpr>,
    batch_rows: usize,
}

/// Whether a scan's own row decides it. What names a parameter stays in the plan, to be checked there.
pub(super) fn is_for_scan(condition: &Expr, table: &SourceTable) -> bool {
    let is_apart = |part: &Expr| {
        Ok(match part {
            Expr::Column(column) => {
                !table.schema.index_of(&column.name).is_ok_and(|at| table.source.is_selective(at))
            }
            Expr::OuterReferenceColumn(..)
            | Expr::ScalarSubquery(_)
            | Expr::Exists(_)
            | Expr::InSubquery(_)
            | Expr::SetComparison(_) => true,
            _ => false,
        })
    };
    condition.exists(is_apart).is_ok_and(|is_apart| !is_apart)
}

impl Condition {
    pub fn new(condition: &Expr, table: &SourceTable, session: &dyn Session) -> Result<Self> {
        let columns = condition.column_refs().into_iter().map(|it| table.schema.index_of(&it.name));
        let mut columns = columns.collect::<Result<Vec<_>, _>>()?;
        columns.sort_unstable();
        columns.dedup();
        let schema = Arc::new(table.schema.project(&columns)?);
        let names = DFSchema::try_from(Arc::clone(&schema))?;
        let test = session.create_physical_expr(unnormalize_col(condition.clone()), &names)?;
        Ok(Self { columns, schema, test, batch_rows: session.config().batch_size() })
    }

    /// For each of so many rows of its columns.
    pub fn holds(&self, columns: Vec<ArrayRef>, rows: usize) -> Result<Vec<bool>> {
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        let all = RecordBatch::try_new_with_options(Arc::clone(&self.schema), columns, &options)?;
        let mut holds = Vec::with_capacity(rows);
        for start in (0..rows).step_by(self.batch_rows) {
            let batch = all.slice(start, self.batch_rows.min(rows - start));
            let results = self.test.evaluate(&batch)?.into_array(batch.num_rows())?;
            match results.as_boolean_opt() {
                Some(results) if results.true_count() < results.len() => {
                    holds.extend(results.iter().map(|it| it == Some(true)));
                }
                // A bare NULL has no type.
                results => holds.resize(start + batch.num_rows(), results.is_some()),
            }
        }
        Ok(holds)
    }
}
