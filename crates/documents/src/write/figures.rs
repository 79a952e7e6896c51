//! How values and column names are spelled for a reader. No digit is ever rounded away.

use countersign_table::{Kind, Table, Value, with_thousands, words};
use rust_decimal::Decimal;

use super::WriteError;

/// The decimal places that show every value of a column in full, and cents at the least.
pub(super) fn places(table: &Table, column: usize) -> u32 {
    let least = if table.columns[column].kind == Kind::Decimal { 2 } else { 0 };
    let numbers = table.rows.iter().filter_map(|row| row[column].as_decimal());
    numbers.map(|number| number.normalize().scale()).fold(least, u32::max)
}

/// With thousands separators and at least `places` decimals.
pub(super) fn amount(number: Decimal, places: u32) -> String {
    let text = with_thousands(number.normalize());
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    if places == 0 && fraction.is_empty() {
        return text;
    }
    format!("{whole}.{fraction:0<0$}", places as usize)
}

/// Any value but an amount.
pub(super) fn label(value: &Value) -> String {
    match value {
        blank if blank.is_blank() => String::new(),
        Value::Boolean(value) => if *value { "Yes" } else { "No" }.into(),
        Value::Timestamp(time) => time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string(),
        other => other.to_string(),
    }
}

/// A value that names a group or a bar, where a gap would not be seen.
pub(super) fn name(value: &Value) -> String {
    if value.is_blank() { "(blank)".into() } else { label(value) }
}

/// A column's heading. A name with spaces or signs in it was written for a reader, and is kept.
pub fn caption(name: &str) -> String {
    if name.chars().all(|it| it.is_alphanumeric() || it == '_') { words(name) } else { name.into() }
}

/// The exact sum. `Decimal` would round one that needs more than its 28 digits.
pub(super) fn sum(mut numbers: impl Iterator<Item = Decimal>) -> Result<Decimal, WriteError> {
    let add = |sum: Decimal, number: Decimal| {
        let (sum, number) = (sum.normalize(), number.normalize());
        sum.checked_add(number)
            .filter(|it| it.is_zero() || it.scale() >= sum.scale().max(number.scale()))
    };
    numbers.try_fold(Decimal::ZERO, add).ok_or_else(|| {
        WriteError::Shape("A total needs more than 28 digits. Round the column first.".into())
    })
}
