//! The cells of a sheet or a delimited file, before any of them is known to be a header.

use countersign_table::Value;

use super::{DateOrder, DecimalMark, MOST_CELLS, MOST_ROWS, ReadError, date, number};

#[derive(Default)]
pub(super) struct Sheet {
    pub name: String,
    /// Only the rows that hold something.
    pub rows: Vec<Row>,
    /// Whether a row's length is the number of fields that the file gave it.
    pub is_delimited: bool,
    width: usize,
}

#[derive(Clone)]
pub(super) struct Row {
    /// The line or row number that an editor shows.
    pub line: u64,
    pub follows_gap: bool,
    pub cells: Vec<Value>,
}

impl Sheet {
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn delimited() -> Self {
        Self { is_delimited: true, ..Self::default() }
    }

    pub fn push(&mut self, mut row: Row) -> Result<(), ReadError> {
        let is_dashes =
            |cell: &Value| cell.as_text().is_some_and(|it| it.chars().all(|it| "-–—".contains(it)));
        if row.extent() == 0 || row.values().all(is_dashes) && row.filled() > 1 {
            return Ok(());
        }
        if self.rows.len() == MOST_ROWS {
            return Err(ReadError::past(MOST_ROWS, "rows"));
        }
        row.cells.shrink_to_fit();
        self.width = self.width.max(row.cells.len());
        self.rows.push(row);
        if self.size() > MOST_CELLS { Err(ReadError::past(MOST_CELLS, "cells")) } else { Ok(()) }
    }

    /// Takes the rows from this one on.
    pub fn split_off(&mut self, start: usize) -> Self {
        Self { name: self.name.clone(), rows: self.rows.split_off(start), ..*self }
    }

    /// The cells of the rectangle that a table would fill.
    pub fn size(&self) -> usize {
        self.width * self.rows.len()
    }
}

impl Row {
    pub fn get(&self, column: usize) -> &Value {
        self.cells.get(column).unwrap_or(&Value::Null)
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.cells.iter().filter(|cell| !cell.is_blank())
    }

    pub fn filled(&self) -> usize {
        self.values().count()
    }

    /// One past the last filled column.
    pub fn extent(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_blank()).map_or(0, |last| last + 1)
    }

    pub fn has_figure(&self) -> bool {
        self.values().any(|cell| shape(cell).is_figure())
    }

    pub fn has_date(&self) -> bool {
        self.values().any(|cell| shape(cell) == Shape::Date)
    }

    pub fn is_caption(&self) -> bool {
        self.label().is_some_and(|label| label.ends_with(':') || label.starts_with('#'))
    }

    pub fn label(&self) -> Option<&str> {
        self.values().find(|cell| shape(cell) == Shape::Words)?.as_text()
    }
}

/// A cell of text, without the padding and the guards that exports put around it.
pub(super) fn text_cell(text: &str) -> Value {
    let text =
        text.trim_matches(|it: char| it.is_whitespace() || "\u{feff}\u{200b}\u{1a}".contains(it));
    let in_formula = text.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    let behind_apostrophe = text
        .strip_prefix('\'')
        .filter(|rest| rest.starts_with(['=', '+', '-', '@']) || number::is_digits(rest));
    match in_formula.filter(|inner| !inner.contains('"')).or(behind_apostrophe).unwrap_or(text) {
        "" => Value::Null,
        text if text.is_ascii() => text.into(),
        // They look like spaces, and nobody could search for them.
        text => text.replace(['\u{a0}', '\u{202f}'], " ").into(),
    }
}

/// Whether it stands for "nothing" among numbers and dates.
pub(super) fn is_placeholder(cell: &Value) -> bool {
    const PLACEHOLDERS: &[&str] =
        &["-", "--", "–", "—", "n/a", "na", "#n/a", "null", "none", "nan"];
    cell.as_text().is_some_and(|text| PLACEHOLDERS.iter().any(|it| it.eq_ignore_ascii_case(text)))
}

/// What a cell looks like, whichever way its column turns out to be read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Blank,
    Words,
    Number,
    Date,
}

impl Shape {
    pub fn is_figure(self) -> bool {
        matches!(self, Self::Number | Self::Date)
    }
}

pub(super) fn shape(cell: &Value) -> Shape {
    use {DateOrder::*, DecimalMark::*};
    match cell {
        Value::Null => Shape::Blank,
        Value::Integer(_) | Value::Decimal(_) => Shape::Number,
        Value::Date(_) | Value::Timestamp(_) => Shape::Date,
        Value::Text(text) if number::is_digits(text) => Shape::Number,
        Value::Text(text) if [Point, Comma].iter().any(|it| number::parse(text, *it).is_some()) => {
            Shape::Number
        }
        Value::Text(text)
            if [DayFirst, MonthFirst].iter().any(|it| date::parse(text, *it).is_some()) =>
        {
            Shape::Date
        }
        Value::Text(_) | Value::Boolean(_) | Value::Guid(_) => Shape::Words,
    }
}
