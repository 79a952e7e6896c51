//! Extends the limits to where DataFusion has none: joins and recursion can loop without
//! yielding, windows hold rows without counting them, and nothing counts a batch in flight.

use std::sync::{Arc, Mutex, PoisonError};

use datafusion::arrow::array::AsArray;
use datafusion::arrow::datatypes::DataType;
use datafusion::common::config::ConfigOptions;
use datafusion::common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion::common::{Result, ScalarValue};
use datafusion::logical_expr::expr::{WindowFunction, WindowFunctionParams};
use datafusion::logical_expr::{
    ColumnarValue, Expr, ExprSchemable, Filter, LogicalPlan, ScalarFunctionArgs, ScalarUDF,
    ScalarUDFImpl, Signature, Volatility, Window, WindowFrameBound, WindowFrameUnits, lit,
};
use datafusion::physical_optimizer::PhysicalOptimizerRule;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::filter::FilterExec;
use datafusion::physical_plan::sorts::sort::SortExec;
use datafusion::physical_plan::windows::BoundedWindowAggExec;

use super::windows::{calls, is_summary};
use crate::arrays::{MOST_TEXT_BYTES, Scalar, Text, bytes_of};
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
    let in_time = |condition| Checkpoint::function(budget, Place::Anywhere).call(vec![condition]);
    let guarded = plan.transform_up_with_subqueries(|node| {
        Ok(Transformed::yes(match node {
            LogicalPlan::Join(mut join) => {
                join.filter = join.filter.map(in_time);
                filtered(Arc::new(LogicalPlan::Join(join)), in_time(lit(true)))?
            }
            LogicalPlan::RecursiveQuery(_) => filtered(Arc::new(node), in_time(lit(true)))?,
            LogicalPlan::Window(window) if !calls(&window).all(|it| is_summary(&it)) => {
                metered(window, budget)?
            }
            other => return Ok(Transformed::no(other)),
        }))
    });
    Ok(guarded?.data)
}

fn filtered(input: Arc<LogicalPlan>, condition: Expr) -> Result<LogicalPlan> {
    Filter::try_new(condition, input).map(LogicalPlan::Filter)
}

fn metered(window: Window, budget: &Arc<Budget>) -> Result<LogicalPlan> {
    let schema = window.input.schema();
    let mut arguments = vec![lit(true)];
    arguments.extend(schema.columns().into_iter().map(Expr::Column));
    let mut rows_behind = 0_usize;
    for call in calls(&window) {
        let is_text = |it: &Expr| it.get_type(schema).is_ok_and(|it| it.is_string());
        rows_behind = rows_behind.max(looks_back(&call));
        arguments.push(lit(true));
        arguments.extend(call.params.args.into_iter().filter(is_text));
    }
    let meter = Arc::new(Meter {
        columns: schema.fields().len(),
        rows_behind,
        held: budget.claim(),
        seen: Mutex::default(),
    });
    let checkpoint = |place| Checkpoint::function(budget, place);
    let input =
        filtered(window.input, checkpoint(Place::Before(Arc::clone(&meter))).call(arguments))?;
    let window = LogicalPlan::Window(Window { input: Arc::new(input), ..window });
    filtered(Arc::new(window), checkpoint(Place::After(meter)).call(vec![lit(true)]))
}

/// Moves a window's first checkpoint past the sort that the planner has put between the two.
#[derive(Debug)]
pub(crate) struct MeterSortedRows;

impl PhysicalOptimizerRule for MeterSortedRows {
    fn optimize(
        &self,
        plan: Arc<dyn ExecutionPlan>,
        _: &ConfigOptions,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let below = |node: &Arc<dyn ExecutionPlan>| Arc::clone(node.children()[0]);
        let over = |node: Arc<dyn ExecutionPlan>, input: Arc<dyn ExecutionPlan>| {
            node.map_children(|_| Ok(Transformed::yes(Arc::clone(&input)))).map(|it| it.data)
        };
        let moved = plan.transform_up(|window| {
            let sort = window.is::<BoundedWindowAggExec>().then(|| below(&window));
            let sort = sort.filter(|it| it.is::<SortExec>());
            let keeps_columns = |it: &FilterExec| it.projection().is_none();
            let checkpoint =
                sort.as_ref().map(below).filter(|it| it.downcast_ref().is_some_and(keeps_columns));
            let Some((sort, checkpoint)) = sort.zip(checkpoint) else {
                return Ok(Transformed::no(window));
            };
            let sorted = over(sort, below(&checkpoint))?;
            over(window, over(checkpoint, sorted)?).map(Transformed::yes)
        });
        Ok(moved?.data)
    }

    fn name(&self) -> &str {
        "meter_sorted_rows"
    }

    fn schema_check(&self) -> bool {
        true
    }
}

/// The most rows that a window function may keep after it has given their results.
fn looks_back(call: &WindowFunction) -> usize {
    let WindowFunctionParams { args, window_frame: frame, .. } = &call.params;
    let rows = |count: &ScalarValue| {
        count.to_string().trim_start_matches('-').parse().unwrap_or(usize::MAX)
    };
    match (call.fun.name(), &frame.start_bound) {
        ("row_number" | "rank" | "dense_rank", _) => 0,
        ("lag" | "lead", _) => args.get(1).map_or(1, |it| it.as_literal().map_or(usize::MAX, rows)),
        ("sum" | "avg" | "count" | "min" | "max", start) if start.is_unbounded() => 0,
        (_, WindowFrameBound::Preceding(count)) if frame.units == WindowFrameUnits::Rows => {
            rows(count)
        }
        _ => usize::MAX,
    }
}

/// Counts the rows that have gone into a window and not come out as held. A window whose frames end
/// at the current row holds few, since the sort before it can spill.
#[derive(Debug)]
struct Meter {
    /// Of the arguments of its checkpoint, so many are the rows as they are. The rest are values that
    /// the window may copy to each row.
    columns: usize,
    rows_behind: usize,
    held: Claim,
    seen: Mutex<Seen>,
}

#[derive(Debug, Default)]
struct Seen {
    rows_in: usize,
    bytes_in: usize,
    rows_out: usize,
    /// The most that the copies have come to for one row.
    copied: usize,
}

impl Meter {
    fn note(&self, change: impl FnOnce(&mut Seen)) -> Result<()> {
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        change(&mut seen);
        let rows = seen.rows_in.saturating_sub(seen.rows_out.saturating_sub(self.rows_behind));
        self.held.resize(rows * (seen.bytes_in.div_ceil(seen.rows_in.max(1)) + seen.copied)).carry()
    }

    fn admit(&self, call: &ScalarFunctionArgs) -> Result<()> {
        let (columns, copies) = call.args[1..].split_at(self.columns);
        let bytes = bytes_of(&ColumnarValue::values_to_arrays(columns)?)?;
        let copied: usize = copies.iter().map(largest).sum::<Result<_>>()?;
        self.note(|seen| {
            seen.rows_in += call.number_rows;
            seen.bytes_in += bytes;
            seen.copied = seen.copied.max(copied);
        })
    }
}

/// Returns its first argument while there is time left.
#[derive(Debug)]
struct Checkpoint {
    name: &'static str,
    signature: Signature,
    budget: Arc<Budget>,
    place: Place,
}

#[derive(Debug)]
enum Place {
    Anywhere,
    Before(Arc<Meter>),
    After(Arc<Meter>),
}

identified_by_name!(Checkpoint);

impl Checkpoint {
    fn function(budget: &Arc<Budget>, place: Place) -> ScalarUDF {
        let signature = Signature::variadic_any(Volatility::Volatile);
        ScalarUDF::from(Self { name: "checkpoint", signature, budget: Arc::clone(budget), place })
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
        match &self.place {
            Place::Anywhere => {}
            Place::Before(meter) => meter.admit(&call)?,
            Place::After(meter) => meter.note(|seen| seen.rows_out += call.number_rows)?,
        }
        call.args[0].cast_to(&DataType::Boolean, None)
    }
}
