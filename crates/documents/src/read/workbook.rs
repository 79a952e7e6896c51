//! Excel workbooks, with each cell as Excel shows it.

use std::io::Cursor;

use calamine::{
    Data, ExcelDateTime, Reader, SheetType, SheetVisible, Style, Xls, XlsError, Xlsx, XlsxError,
};
use countersign_table::{Value, parse_decimal};
use jiff::civil::{DateTime, Time};
use jiff::tz::Offset;

use super::sheet::{Row, Sheet, text_cell};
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
        collector.end_row()?;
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
        to.put(cell.get_position(), value)?;
    }
    drop(cells);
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
    })
}

/// A format of `00000` shows 42 as the code 00042.
fn padded_width(style: &Style) -> usize {
    let code = style.number_format.as_ref().map_or("", |format| &format.format_code);
    if code.bytes().all(|byte| byte == b'0') { code.len().min(32) } else { 0 }
}

/// A format of `0.00" Dr"` is all that says which side an amount is on.
fn mark(style: &Style) -> &'static str {
    let code = style.number_format.as_ref().map_or("", |format| &format.format_code);
    let ends_in = |mark: &&str| !code.contains(';') && code.trim_end_matches('"').ends_with(mark);
    ["Dr", "Cr"].into_iter().find(ends_in).unwrap_or_default()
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
        // A long shared string is stored once, however many cells show it.
        self.text_bytes += value.as_text().map_or(0, str::len);
        if self.text_bytes > MOST_TEXT_BYTES {
            return Err(ReadError::past(MOST_TEXT_BYTES / MIB, "MiB of text"));
        }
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
