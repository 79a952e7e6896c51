//! CSV and its relatives, whichever separator they use.

use std::collections::BTreeMap;
use std::io::Read;

use csv::{Reader, ReaderBuilder, StringRecord};

use super::sheet::{Row, Shape, Sheet, shape, text_cell};
use super::{MIB, MOST_COLUMNS, ReadError};

/// A later one wins a tie, since commas also occur in numbers and names.
pub(super) const SEPARATORS: [u8; 4] = *b",|;\t";
/// Never in decoded text, so it separates nothing and can mark the end.
const NUL: u8 = 0;
const SAMPLED_ROWS: usize = 200;
/// Excel's width, up to which an export may pad its rows with empty fields.
const MOST_FIELDS: usize = 16_384;

pub(super) fn read(text: &str) -> Result<Sheet, ReadError> {
    if text.trim_start().starts_with('<') && text.trim_end().ends_with('>') {
        return Err(ReadError::Unsupported("HTML or XML under a spreadsheet's name".into()));
    }
    // Old Macs end lines with a lone carriage return, and Windows puts one inside cells too.
    let text =
        if text.contains('\r') { &text.replace("\r\n", "\n").replace('\r', "\n") } else { text };
    let (separator, text, skipped) = match declared(text) {
        Some((separator, rest)) => (separator, rest, 1),
        None => (sniff(text).separator, text, 0),
    };
    // The parser holds a whole row, at many bytes for each field, before it tells how long it is.
    if Size::of(text.as_bytes(), &[separator]).fields > MOST_FIELDS {
        return Err(ReadError::past(MOST_COLUMNS, "columns"));
    }
    // The parser takes a quote that never closes to the end of the input without complaint.
    // Then the mark put there does not come out as a record of its own.
    let mut reader = reader(text.as_bytes().chain([b'\n', NUL].as_slice()), separator);
    let mut sheet = Sheet::delimited();
    let mut record = StringRecord::new();
    let (mut follows_gap, mut line) = (false, 0);
    loop {
        let start = reader.position().clone();
        if !reader.read_record(&mut record).map_err(ReadError::damaged)? {
            let cause = format!("a quotation mark on line {line} is never closed");
            return Err(ReadError::Damaged(cause));
        }
        if record.as_slice().as_bytes() == [NUL] || start.byte() > text.len() as u64 {
            break;
        }
        let ahead = text.as_bytes().iter().skip(start.byte() as usize);
        let empty_lines = ahead.take_while(|byte| **byte == b'\n').count() as u64;
        line = skipped + start.line() + empty_lines;
        if record.iter().skip(MOST_COLUMNS).any(|field| !field.is_empty()) {
            return Err(ReadError::past(MOST_COLUMNS, "columns"));
        }
        let cells = record.iter().take(MOST_COLUMNS).map(text_cell).collect();
        let row = Row { line, follows_gap: follows_gap || empty_lines > 0, cells };
        follows_gap = row.filled() == 0;
        sheet.push(row)?;
    }
    refuse_shifted_row(&sheet)?;
    Ok(sheet)
}

/// What the parser would find, counted without keeping anything.
pub(super) struct Size {
    pub lines: usize,
    /// Of the longest row.
    pub fields: usize,
}

impl Size {
    pub fn of(text: &[u8], separators: &[u8]) -> Self {
        #[derive(Clone, Copy)]
        enum At {
            /// A quotation mark counts here: at a field's start, or just after a closing one.
            Edge,
            Plain,
            Quoted,
        }
        let mut separates = [false; 256];
        separators.iter().for_each(|it| separates[usize::from(*it)] = true);
        let mut size = Self { lines: 1, fields: 1 };
        let mut fields = 1;
        let mut at = At::Edge;
        let mut previous = 0;
        for &byte in text {
            at = match (at, byte) {
                (At::Quoted, b'"') => At::Edge,
                (At::Quoted, _) | (At::Edge, b'"') => At::Quoted,
                (_, b'\n' | b'\r') => {
                    size.lines += usize::from(previous != b'\r');
                    fields = 1;
                    At::Edge
                }
                _ if separates[usize::from(byte)] => {
                    fields += 1;
                    size.fields = size.fields.max(fields);
                    At::Edge
                }
                _ => At::Plain,
            };
            previous = byte;
        }
        size
    }
}

/// Excel's "Unicode Text" and many bank exports are named `.txt`.
pub(super) fn is_tabular(text: &str) -> bool {
    let fit = sniff(text);
    let least_width = if fit.separator == b',' { 3 } else { 2 };
    let is_regular = fit.width >= least_width && fit.rows >= 2 && fit.rows * 3 >= fit.sampled * 2;
    is_regular || declared(text).is_some()
}

fn reader<R: Read>(input: R, separator: u8) -> Reader<R> {
    // With a single column there is no separator: no valid UTF-8 holds this byte.
    let separator = if separator == NUL { 0xFF } else { separator };
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(input)
}

/// The separator that a first line of `sep=;` names, and the text after that line.
fn declared(text: &str) -> Option<(u8, &str)> {
    let (first, rest) = text.split_once('\n')?;
    let (key, value) = first.trim_start_matches('"').split_once('=')?;
    let separator = value.bytes().next().filter(u8::is_ascii)?;
    key.eq_ignore_ascii_case("sep").then_some((separator, rest))
}

/// How well a separator cuts the first rows.
#[derive(Default)]
struct Fit {
    separator: u8,
    sampled: usize,
    /// The most telling number of fields, and the rows that have it.
    width: usize,
    rows: usize,
    /// Their fields in which no other separator is left.
    clean_fields: usize,
}

fn sniff(text: &str) -> Fit {
    let text = &text[..text.floor_char_boundary(MIB)];
    let mut below_header = text.lines().filter(|line| !line.is_empty()).take(SAMPLED_ROWS);
    let has_one_heading = below_header.next().is_some_and(|line| !line.contains(','));
    let mut below_header = below_header.peekable();
    if has_one_heading
        && below_header.peek().is_some()
        && below_header.all(|line| shape(&line.into()) == Shape::Number)
    {
        return Fit::default();
    }
    let fits = SEPARATORS.into_iter().filter_map(|separator| fit(text, separator));
    fits.max_by_key(|fit| fit.clean_fields).unwrap_or_default()
}

fn fit(text: &str, separator: u8) -> Option<Fit> {
    let is_clean = |field: &&str| {
        // Some banks pad with tabs, to keep Excel from reading a number.
        let field = field.trim();
        let has_bare_comma = field.split(',').skip(1).any(|after| !after.starts_with(' '));
        !field.contains(['\t', ';', '|', '"'])
            && (!has_bare_comma || shape(&text_cell(field)) == Shape::Number)
    };
    let mut by_width = BTreeMap::<usize, Fit>::new();
    let mut sampled = 0;
    for record in reader(text.as_bytes(), separator).records().take(SAMPLED_ROWS).flatten() {
        sampled += 1;
        let fit = by_width.entry(record.len()).or_default();
        fit.rows += 1;
        fit.clean_fields += record.iter().filter(is_clean).count();
    }
    by_width.remove(&1);
    let (width, best) = by_width.into_iter().max_by_key(|(_, fit)| fit.clean_fields)?;
    Some(Fit { separator, sampled, width, ..best })
}

/// A separator inside an unquoted value moves the rest of its row into the wrong columns.
fn refuse_shifted_row(sheet: &Sheet) -> Result<(), ReadError> {
    let rows = &sheet.rows[super::layout::titles(&sheet.rows)..];
    let Some(width) = rows.first().map(|header| header.cells.len()) else { return Ok(()) };
    let is_regular = rows.iter().filter(|row| row.cells.len() == width).count() > 1;
    let is_shifted = |row: &&Row| row.extent() > width;
    match rows.iter().find(is_shifted).filter(|_| is_regular) {
        None => Ok(()),
        Some(row) => Err(ReadError::Damaged(format!(
            "line {} has {} fields where the first row has {width}; \
             a value that holds the separator needs quotation marks",
            row.line,
            row.cells.len()
        ))),
    }
}
