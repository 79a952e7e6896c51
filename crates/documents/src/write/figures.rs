//! How values and column names are spelled for a reader. No digit is ever rounded away.

use countersign_table::{Kind, Table, Value};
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
    let digits = number.abs().normalize().to_string();
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let mut text = String::from(if number < Decimal::ZERO { "-" } else { "" });
    for (index, digit) in whole.char_indices() {
        if index > 0 && (whole.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    if places == 0 && fraction.is_empty() {
        return text;
    }
    format!("{text}.{fraction:0<0$}", places as usize)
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

/// `balanceDue` and `balance_due` become "Balance Due". A name that is not one word is kept.
pub fn caption(name: &str) -> String {
    if !name.chars().all(|it| it.is_alphanumeric() || it == '_') {
        return name.into();
    }
    let (mut caption, mut previous) = (String::new(), '_');
    for character in name.chars() {
        match character {
            '_' => caption.push(' '),
            _ if previous == '_' => caption.extend(character.to_uppercase()),
            _ if previous.is_lowercase() && character.is_uppercase() => {
                caption.extend([' ', character])
            }
            _ => caption.push(character),
        }
        previous = character;
    }
    caption.trim().replace(" To ", " to ").replace(" Of ", " of ")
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
