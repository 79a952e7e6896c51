//! Excel workbooks, with each cell as Excel shows it.

mod formats;

use std::io::Cursor;

use calamine::{
    Data, Dimensions, ExcelDateTime, Reader, SheetType, SheetVisible, Xls, XlsError, Xlsx,
    XlsxError,
};
use countersign_table::{Value, parse_decimal};
use jiff::civil::{DateTime, Time};
use jiff::tz::Offset;

use self::formats::{Currencies, currency, mark, padded_width, spell_out};
use super::number::is_digits;
use super::sheet::{Row, Shape, Sheet, shape, text_cell};
use super::{MIB, MOST_CELLS, MOST_COLUMNS, MOST_TEXT_BYTES, ReadError, excerpt};

const MOST_SHEETS: usize = 100;

type Source<'a> = Cursor<&'a [u8]>;

/// The visible sheets, and notes.
pub(super) fn read(bytes: &[u8]) -> Result<(Vec<Sheet>, Vec<String>), ReadError> {
    // A protected `.xlsx` is wrapped in the container of an `.xls`, so it is tried first.
    match Xlsx::new(Cursor::new(bytes)) {
        Ok(workbook) => sheets(workbook, copy_xlsx),
        Err(XlsxError::Password) => Err(ReadError::Encrypted),
        Err(error) if bytes.starts_with(b"PK") => Err(ReadError::damaged(error)),
        Err(_) => match Xls::new(Cursor::new(bytes)) {
            Ok(workbook) => sheets(workbook, copy_xls),
            Err(XlsError::Password) => Err(ReadError::Encrypted),
            Err(error) => Err(ReadError::damaged(error)),
        },
    }
}

fn sheets<'a, W: Reader<Source<'a>>>(
    mut workbook: W,
    copy: fn(&mut W, &str, &mut Collector) -> Result<(), ReadError>,
) -> Result<(Vec<Sheet>, Vec<String>), ReadError> {
    let listed = workbook.sheets_metadata().to_vec();
    if listed.len() > MOST_SHEETS {
        return Err(ReadError::past(MOST_SHEETS, "sheets"));
    }
    let mut collector = Collector::default();
    let mut sheets: Vec<Sheet> = Vec::new();
    for listed in listed.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet) {
        if listed.visible != SheetVisible::Visible {
            let name = excerpt(&listed.name, 40);
            collector.notes.push(format!("Skipped the hidden sheet `{name}`."));
            continue;
        }
        collector.sheet = Sheet::named(&listed.name);
        copy(&mut workbook, &listed.name, &mut collector)?;
        sheets.push(std::mem::take(&mut collector.sheet));
        if sheets.iter().map(Sheet::size).sum::<usize>() > MOST_CELLS {
            return Err(ReadError::past(MOST_CELLS, "cells"));
        }
    }

    Ok((sheets, collector.notes))
}

/// Cell by cell, so that a value in a far corner costs no more than any other.
fn copy_xlsx(workbook: &mut Xlsx<Source>, name: &str, to: &mut Collector) -> Result<(), ReadError> {
    let mut cells = workbook.worksheet_cells_reader(name).map_err(ReadError::damaged)?;
    let widths: Vec<usize> = cells.styles().iter().map(padded_width).collect();
    let marks: Vec<&str> = cells.styles().iter().map(mark).collect();
    let units: Vec<Option<String>> = cells.styles().iter().map(currency).collect();
    let mut currencies = Currencies::new();
    let mut has_empty_cells = false;
    while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(ReadError::damaged)? {
        let data = Data::from(cell.get_value().clone());
        has_empty_cells |= data == Data::Empty;
        let value = match (value(&data), widths.get(style)) {
            (Value::Decimal(code), Some(width @ 2..))
                if code.scale() == 0 && code.is_sign_positive() =>
            {
                format!("{:0>width$}", code.to_string()).into()
            }
            (Value::Decimal(size), _)
                if let Some(mark @ ("Dr" | "Cr")) = marks.get(style).copied() =>
            {
                format!("{:.1$} {mark}", size, (size.scale() as usize).max(2)).into()
            }
            (value, _) => value,
        };
        let (row, column) = cell.get_position();
        if let (Value::Decimal(_), Some(Some(unit))) = (&value, units.get(style)) {
            currencies.entry(column as usize).or_default().push((u64::from(row) + 1, unit));
        }
        to.put((row, column), value)?;
    }
    drop(cells);
    to.end_row()?;
    // Finding the merged cells takes another pass over the file.
    if to.has_gap_below_value() {
        to.fill_down(&workbook.merge_cells_by_sheet_name(name).map_err(ReadError::damaged)?)?;
    }
    spell_out(&currencies, &mut to.sheet.rows);
    if has_empty_cells {
        to.notes.extend(uncalculated(workbook, name).map_err(ReadError::damaged)?);
    }
    Ok(())
}

/// A program that writes formulas may leave it to Excel to work them out.
fn uncalculated(workbook: &mut Xlsx<Source>, name: &str) -> Result<Option<String>, XlsxError> {
    let mut cells = workbook.worksheet_cells_reader(name)?;
    while let Some(cell) = cells.next_cell_with_formula()? {
        if cell.formula.is_some() && Data::from(cell.value) == Data::Empty {
            return Ok(Some(format!(
                "Sheet `{}` has formulas without a saved result, the first in row {}. \
                 They are read as empty: open the file in Excel and save it.",
                excerpt(name, 40),
                u64::from(cell.pos.0) + 1
            )));
        }
    }
    Ok(None)
}

fn copy_xls(workbook: &mut Xls<Source>, name: &str, to: &mut Collector) -> Result<(), ReadError> {
    let range = workbook.worksheet_range(name).map_err(ReadError::damaged)?;
    let (top, left) = range.start().unwrap_or_default();
    range.used_cells().try_for_each(|(row, column, data)| {
        to.put((top + row as u32, left + column as u32), value(data))
    })?;
    to.end_row()?;
    to.fill_down(&workbook.merge_cells_by_sheet_name(name).map_err(ReadError::damaged)?)
}

/// Gathers cells, which arrive row by row, within the limits.
#[derive(Default)]
struct Collector {
    sheet: Sheet,
    row: Option<Row>,
    text_bytes: usize,
    notes: Vec<String>,
}

impl Collector {
    fn put(&mut self, (row, column): (u32, u32), value: Value) -> Result<(), ReadError> {
        if value.is_blank() {
            return Ok(());
        }
        let (line, column) = (u64::from(row) + 1, column as usize);
        if column >= MOST_COLUMNS {
            return Err(ReadError::past(MOST_COLUMNS, "columns"));
        }
        self.count(&value)?;
        let previous = self.row.as_ref().map(|row| row.line);
        if previous != Some(line) {
            self.end_row()?;
        }
        let follows_gap = previous.is_some_and(|previous| previous + 1 < line);
        let cells = &mut self.row.get_or_insert(Row { line, follows_gap, cells: Vec::new() }).cells;
        cells.resize(cells.len().max(column + 1), Value::Null);
        cells[column] = value;
        Ok(())
    }

    /// A long shared string is stored once, however many cells show it.
    fn count(&mut self, value: &Value) -> Result<(), ReadError> {
        self.text_bytes += value.as_text().map_or(0, str::len);
        if self.text_bytes > MOST_TEXT_BYTES {
            return Err(ReadError::past(MOST_TEXT_BYTES / MIB, "MiB of text"));
        }
        Ok(())
    }

    fn has_gap_below_value(&self) -> bool {
        self.sheet.rows.array_windows().any(|[above, row]| {
            above.cells.iter().enumerate().any(|(at, it)| !it.is_blank() && row.get(at).is_blank())
        })
    }

    /// A name or a date that is merged over several rows holds for each. An amount would count twice.
    fn fill_down(&mut self, merged: &[Dimensions]) -> Result<(), ReadError> {
        let mut first_number = None;
        for Dimensions { start, end } in merged {
            let [first, last] = [start, end].map(|it| u64::from(it.0) + 1);
            let (rows, column) = (&self.sheet.rows, start.1 as usize);
            let Ok(top) = rows.binary_search_by_key(&first, |row| row.line) else { continue };
            let value = rows[top].get(column);
            let is_covered = |row: &&Row| row.line <= last && row.get(column).is_blank();
            if value.is_blank() || !rows.get(top + 1).iter().any(is_covered) {
                continue;
            }
            if shape(value) == Shape::Number && !value.as_text().is_some_and(is_digits) {
                first_number = first_number.or(Some(first));
                continue;
            }
            let (value, count) =
                (value.clone(), rows[top + 1..].iter().take_while(is_covered).count());
            for at in top + 1..=top + count {
                self.count(&value)?;
                let cells = &mut self.sheet.rows[at].cells;
                cells.resize(cells.len().max(column + 1), Value::Null);
                cells[column] = value.clone();
            }
        }
        self.notes.extend(first_number.map(|line| {
            format!(
                "Sheet `{}` has numbers that are merged over several rows, the first in row {line}. \
                 Each is only in its first row, so that it is added once.",
                excerpt(&self.sheet.name, 40)
            )
        }));
        Ok(())
    }

    fn end_row(&mut self) -> Result<(), ReadError> {
        self.row.take().map_or(Ok(()), |row| self.sheet.push(row))
    }
}

fn value(data: &Data) -> Value {
    match data {
        Data::Empty => Value::Null,
        Data::Bool(value) => (*value).into(),
        Data::Int(number) => Value::Decimal((*number).into()),
        Data::Float(number) => shown(*number),
        Data::DateTime(time) => moment(time).unwrap_or_else(|| shown(time.as_f64())),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => text_cell(text),
        Data::Error(error) => error.to_string().into(),
    }
}

/// The 15 digits that Excel shows: 0.1 + 0.2 is 0.3.
fn shown(number: f64) -> Value {
    // What a subtraction leaves of nothing, and more places than a decimal has.
    let number = if number.abs() < 1e-13 { 0.0 } else { number };
    let digits = format!("{number:.14e}");
    parse_decimal(&digits).map_or_else(|| digits.into(), |number| number.normalize().into())
}

#[expect(clippy::float_arithmetic, reason = "Excel counts time in fractions of a day")]
fn moment(time: &ExcelDateTime) -> Option<Value> {
    if time.is_duration() || (0.0..1.0).contains(&time.as_f64()) {
        let seconds = (time.as_f64() * 86_400.0).round() as i64;
        let (sign, seconds) = (if seconds < 0 { "-" } else { "" }, seconds.unsigned_abs());
        let (hours, minutes) = (seconds / 3600, seconds / 60 % 60);
        return Some(format!("{sign}{hours:02}:{minutes:02}:{:02}", seconds % 60).into());
    }
    if !(1.0..2_958_466.0).contains(&time.as_f64()) {
        return None;
    }
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let [month, day, hour, minute, second] =
        [month, day, hour, minute, second].map(u8::cast_signed);
    let nanoseconds = i32::from(milli) * 1_000_000;
    let at =
        DateTime::new(year.cast_signed(), month, day, hour, minute, second, nanoseconds).ok()?;
    if at.time() == Time::midnight() {
        return Some(at.date().into());
    }
    Offset::UTC.to_timestamp(at).ok().map(Value::Timestamp)
}
