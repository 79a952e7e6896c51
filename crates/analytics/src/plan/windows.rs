//! Words each window function that needs its whole partition as an aggregate of that partition, and
//! parts those from the others. Then neither kind has to hold its rows in memory.

use std::sync::Arc;

use datafusion::common::tree_node::Transformed;
use datafusion::common::{Column, Result};
use datafusion::functions_aggregate::count::count_udaf;
use datafusion::functions_aggregate::first_last::{first_value_udaf, last_value_udaf};
use datafusion::functions_window::row_number::row_number_udwf;
use datafusion::logical_expr::expr::{WindowFunction, WindowFunctionParams};
use datafusion::logical_expr::{
    Expr, LogicalPlan, Projection, Window, WindowFrame, WindowFunctionDefinition, lit,
};

use crate::error::Carry;
use crate::functions::Functions;

pub(crate) fn part_windows(plan: LogicalPlan, functions: &Functions) -> Result<LogicalPlan> {
    let parted = plan.transform_up_with_subqueries(|node| match node {
        LogicalPlan::Window(window) if must_be_parted(&window) => {
            parted(window, functions).map(Transformed::yes)
        }
        other => Ok(Transformed::no(other)),
    });
    Ok(parted?.data)
}

pub(super) fn is_whole(frame: &WindowFrame) -> bool {
    frame.start_bound.is_unbounded() && frame.end_bound.is_unbounded()
}

pub(super) fn calls(window: &Window) -> impl Iterator<Item = WindowFunction> {
    window.window_expr.iter().filter_map(|it| match it.clone().unalias_nested().data {
        Expr::WindowFunction(call) => Some(*call),
        _ => None,
    })
}

pub(super) fn is_summary(call: &WindowFunction) -> bool {
    matches!(call.fun, WindowFunctionDefinition::AggregateUDF(_))
        && is_whole(&call.params.window_frame)
}

fn must_be_parted(window: &Window) -> bool {
    let needs_all = |it: WindowFunction| is_whole(&it.params.window_frame) || it.fun.name() == TILE;
    calls(window).any(needs_all) && !calls(window).all(|it| is_summary(&it))
}

const TILE: &str = "ntile";

fn parted(window: Window, functions: &Functions) -> Result<LogicalPlan> {
    let mut shown = Vec::from_iter(window.input.schema().columns().into_iter().map(Expr::Column));
    let (mut running, mut summaries) = (Vec::new(), Vec::new());
    // The names of a query's own columns are all in lower case.
    let mut add = |fun: WindowFunctionDefinition, params| {
        let name = format!("W{}", running.len() + summaries.len());
        let call = WindowFunction { fun, params };
        let own = if is_summary(&call) { &mut summaries } else { &mut running };
        own.push(Expr::from(call).alias(&name));
        Expr::Column(Column::from_name(name))
    };
    let results = window.schema.fields().iter().skip(shown.len());
    for (WindowFunction { fun, params }, result) in calls(&window).zip(results) {
        let value = match (fun.name(), is_whole(&params.window_frame)) {
            ("first_value", true) => add(first_value_udaf().into(), params),
            ("last_value", true) => add(last_value_udaf().into(), params),
            (TILE, _) => {
                let with = |args, is_running: bool| WindowFunctionParams {
                    args,
                    window_frame: WindowFrame::new(is_running.then_some(true)),
                    ..params.clone()
                };
                let place = add(row_number_udwf().into(), with(Vec::new(), true));
                let rows = add(count_udaf().into(), with(vec![lit(1_i64)], false));
                functions.call("::ntile", [vec![place, rows], params.args].concat()).carry()?
            }
            _ => add(fun, params),
        };
        shown.push(value.alias(result.name()));
    }
    let mut plan = window.input;
    for calls in [running, summaries].into_iter().filter(|calls| !calls.is_empty()) {
        plan = Arc::new(LogicalPlan::Window(Window::try_new(calls, plan)?));
    }
    Projection::try_new(shown, plan).map(LogicalPlan::Projection)
}
