//! Extends the limits to where DataFusion has none: joins and recursion can loop without
//! yielding, windows hold rows without counting them, and nothing counts a batch in flight.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use datafusion::arrow::array::AsArray;
use datafusion::arrow::datatypes::DataType;
use datafusion::common::Result;
use datafusion::common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion::logical_expr::{
    ColumnarValue, Expr, ExprSchemable, Filter, LogicalPlan, ScalarFunctionArgs, ScalarUDF,
    ScalarUDFImpl, Signature, Volatility, Window, lit,
};

use crate::arrays::{MOST_TEXT_BYTES, Scalar, Text};
use crate::budget::{Budget, Claim};
use crate::error::Carry;
use crate::number::Number;

const MOST_BATCH_ROWS: usize = 4096;
const MOST_BATCH_BYTES: usize = 128 << 20;

/// So few rows that a batch is of a safe size even if each text in it is as long as can be.
pub(crate) fn batch_rows(plan: &LogicalPlan) -> Result<usize> {
    let mut most_texts = 1;
    plan.apply_with_subqueries(|node| {
        let mut texts =
            node.schema().fields().iter().filter(|it| it.data_type().is_string()).count();
        node.apply_expressions(|expression| {
            expression.apply(|part| {
                texts += usize::from(matches!(part, Expr::ScalarFunction(_)));
                Ok(TreeNodeRecursion::Continue)
            })
        })?;
        most_texts = most_texts.max(texts);
        Ok(TreeNodeRecursion::Continue)
    })?;
    Ok((MOST_BATCH_BYTES / MOST_TEXT_BYTES / most_texts).clamp(1, MOST_BATCH_ROWS))
}

/// Comes after the optimizer, which would move the checkpoints.
pub(crate) fn add_guards(plan: LogicalPlan, budget: &Arc<Budget>) -> Result<LogicalPlan> {
    let in_time = |condition| Checkpoint::function(budget, 0).call(vec![condition]);
    let guarded = plan.transform_up_with_subqueries(|node| {
        Ok(Transformed::yes(match node {
            LogicalPlan::Join(mut join) => {
                join.filter = join.filter.map(in_time);
                filtered(Arc::new(LogicalPlan::Join(join)), in_time(lit(true)))?
            }
            LogicalPlan::RecursiveQuery(_) => filtered(Arc::new(node), in_time(lit(true)))?,
            LogicalPlan::Window(window) => LogicalPlan::Window(metered(window, budget)?),
            other => return Ok(Transformed::no(other)),
        }))
    });
    Ok(guarded?.data)
}

fn filtered(input: Arc<LogicalPlan>, condition: Expr) -> Result<LogicalPlan> {
    Filter::try_new(condition, input).map(LogicalPlan::Filter)
}

fn metered(window: Window, budget: &Arc<Budget>) -> Result<Window> {
    let schema = window.input.schema();
    let mut arguments = vec![lit(true)];
    arguments.extend(schema.columns().into_iter().map(Expr::Column));
    for result in &window.window_expr {
        let Expr::WindowFunction(call) = result.clone().unalias_nested().data else { continue };
        let is_text = |it: &Expr| it.get_type(schema).is_ok_and(|it| it.is_string());
        arguments.push(lit(true));
        arguments.extend(call.params.args.into_iter().filter(is_text));
    }
    let checkpoint = Checkpoint::function(budget, schema.fields().len()).call(arguments);
    Ok(Window { input: Arc::new(filtered(window.input, checkpoint)?), ..window })
}

/// Returns its first argument while there is time left. The others count as held until the query
/// ends: so many `columns` as they are, and the rest as values that a window may copy to each row.
#[derive(Debug)]
struct Checkpoint {
    name: &'static str,
    signature: Signature,
    budget: Arc<Budget>,
    columns: usize,
    held: Claim,
    rows: AtomicUsize,
    /// The most that the copies have come to for one row.
    copied: AtomicUsize,
}

identified_by_name!(Checkpoint);

impl Checkpoint {
    fn function(budget: &Arc<Budget>, columns: usize) -> ScalarUDF {
        ScalarUDF::from(Self {
            name: "checkpoint",
            signature: Signature::variadic_any(Volatility::Volatile),
            budget: Arc::clone(budget),
            columns,
            held: budget.claim(),
            rows: AtomicUsize::default(),
            copied: AtomicUsize::default(),
        })
    }
}

fn largest(values: &ColumnarValue) -> Result<usize> {
    if !values.data_type().is_string() {
        return Ok(size_of::<Number>());
    }
    let texts = ColumnarValue::values_to_arrays(&[values.cast_to(&Text::TYPE, None)?])?;
    Ok(texts[0].as_string::<i32>().iter().flatten().map(str::len).max().unwrap_or_default())
}

impl ScalarUDFImpl for Checkpoint {
    fn name(&self) -> &str {
        self.name
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::Boolean)
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        self.budget.check_time().carry()?;
        let (columns, copies) = call.args[1..].split_at(self.columns);
        for column in ColumnarValue::values_to_arrays(columns)? {
            self.held.grow(column.to_data().get_slice_memory_size()?).carry()?;
        }
        let copied = copies.iter().map(largest).sum::<Result<usize>>()?;
        let before = self.copied.fetch_max(copied, Relaxed);
        let rows = self.rows.fetch_add(call.number_rows, Relaxed);
        self.held.grow((rows + call.number_rows) * copied.max(before) - rows * before).carry()?;
        call.args[0].cast_to(&DataType::Boolean, None)
    }
}
