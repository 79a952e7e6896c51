//! The tables of formats whose columns are known.

use countersign_table::{Column, Kind, Table, Value};
use rust_decimal::Decimal;

use super::ReadError;

pub(super) fn table(columns: &[(&str, Kind)], rows: Vec<Vec<Value>>) -> Table {
    let columns = columns.iter().map(|&(name, kind)| Column { name: name.into(), kind }).collect();
    Table { columns, rows, truncated: false }
}

pub(super) fn cell(value: Option<impl Into<Value>>) -> Value {
    value.map_or(Value::Null, Into::into)
}

/// On one line, and NULL if it is empty, as in a sheet.
pub(super) fn text(text: &str) -> Value {
    cell(Some(Vec::from_iter(text.split_whitespace()).join(" ")).filter(|it| !it.is_empty()))
}

pub(super) fn sum(amounts: impl IntoIterator<Item = Decimal>) -> Result<Decimal, ReadError> {
    let sum = amounts.into_iter().try_fold(Decimal::ZERO, Decimal::checked_add);
    // Zero has no sign.
    let sum = sum.map(|it| if it.is_zero() { it.abs() } else { it });
    sum.ok_or_else(|| ReadError::damaged("its amounts are too large to add up"))
}
