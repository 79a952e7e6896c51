//! An uploaded file becomes tables, text or a picture, with notes on every choice made for it.

mod column;
mod date;
mod delimited;
mod isolate;
mod layout;
mod memory;
mod names;
mod number;
mod pdf;
mod sheet;
mod workbook;

use std::borrow::Cow;
use std::panic::{UnwindSafe, catch_unwind};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use countersign_table::Table;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::media::{self, media_type};
pub use isolate::{read_isolated, serve_isolated};
pub use memory::ReadingMemory;
use sheet::Sheet;

const MIB: usize = 1 << 20;
/// The largest upload.
pub const MOST_BYTES: usize = 20 * MIB;
const MOST_CELLS: usize = 3_000_000;
const MOST_COLUMNS: usize = 500;
const MOST_ROWS: usize = 500_000;
/// What a workbook may unpack to.
const MOST_UNPACKED_BYTES: usize = 200 * MIB;
/// The text that one file may yield.
const MOST_TEXT_BYTES: usize = 64 * MIB;

/// How many lines with other letters than ASCII's show a text's encoding.
const TELLING_LINES: usize = 200;

/// What a file holds. A picture or a scanned PDF has neither tables nor text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Upload {
    /// Judged by the content, where that disagrees with the name.
    #[serde(deserialize_with = "known_media_type")]
    pub media_type: MediaType,
    /// Each under a name that SQL takes without quotes.
    pub tables: Vec<(String, Table)>,
    pub text: Option<String>,
    /// What was skipped, set aside or left as text, and why.
    pub notes: Vec<String>,
}

/// Under an alias, so that serde does not try to borrow it from the input.
pub type MediaType = &'static str;

/// For `deserialize_with`.
pub fn known_media_type<'de, D: Deserializer<'de>>(deserializer: D) -> Result<MediaType, D::Error> {
    use media::{CSV, JPEG, PDF, PNG, TEXT, TSV, XLS, XLSX};
    let stored = String::deserialize(deserializer)?;
    let known = [CSV, JPEG, PDF, PNG, TEXT, TSV, XLS, XLSX].into_iter().find(|it| *it == stored);
    known.ok_or_else(|| serde::de::Error::custom(format!("no upload is of type {stored}")))
}

/// Settles columns that can be read in two ways. A column with one reading ignores it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ReadOptions {
    pub date_order: Option<DateOrder>,
    pub decimal_mark: Option<DecimalMark>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DecimalMark {
    Point,
    Comma,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum ReadError {
    #[error("The file is empty.")]
    Empty,
    #[error("The file is too large: {0}. Split it, or export fewer rows or pages.")]
    TooLarge(String),
    #[error(
        "The file is too large: reading it needs more than {0} MiB of memory. Split it, or export \
         fewer rows or pages."
    )]
    NeedsMemory(usize),
    #[error("The file is protected by a password. Save a copy without one, and upload that.")]
    Encrypted,
    #[error("The file is damaged: {0}. Export or save it again.")]
    Damaged(String),
    #[error("The file is {0}. Upload a PDF, PNG, JPEG, Excel (.xlsx, .xls), CSV or text file.")]
    Unsupported(String),
    #[error("The process that reads uploads could not run: {0}.")]
    Reader(String),
}

impl ReadError {
    fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(excerpt(&cause.to_string(), 200))
    }

    fn past(limit: usize, what: &str) -> Self {
        Self::TooLarge(format!("it has more than {limit} {what}"))
    }
}

/// Reads a file in this process. A server uses [`read_isolated`].
pub fn read(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Upload, ReadError> {
    let media_type = identify(name, bytes)?;
    let mut upload = Upload { media_type, tables: Vec::new(), text: None, notes: Vec::new() };
    match media_type {
        media::PNG | media::JPEG => {}
        media::PDF => (upload.text, upload.notes) = contain(|| pdf::read(bytes))?,
        media::XLS | media::XLSX => {
            let sheets;
            (sheets, upload.notes) = contain(|| workbook::read(bytes))?;
            upload.add_tables(name, sheets, options)?;
        }
        media::CSV | media::TSV => {
            upload.add_tables(name, vec![delimited::read(&decode(bytes)?)?], options)?;
        }
        _ => {
            let text = decode(bytes)?;
            let is_plain = name.to_ascii_lowercase().ends_with(".txt") || !name.contains('.');
            if is_plain && delimited::is_tabular(&text) {
                let added = delimited::read(&text)
                    .and_then(|sheet| upload.add_tables(name, vec![sheet], options));
                upload.notes.extend(
                    added.err().map(|error| format!("Read as text, not as a table. {error}")),
                );
            }
            upload.text = Some(text.into_owned());
        }
    }
    Ok(upload)
}

impl Upload {
    fn add_tables(
        &mut self,
        file: &str,
        mut sheets: Vec<Sheet>,
        options: &ReadOptions,
    ) -> Result<(), ReadError> {
        sheets.retain(|sheet| !sheet.rows.is_empty());
        if sheets.is_empty() {
            return Err(ReadError::Empty);
        }
        let names = names::tables(file, sheets.iter().map(|sheet| sheet.name.as_str()));
        let several = sheets.len() > 1;
        for (name, sheet) in names.into_iter().zip(sheets) {
            let mut notes = Vec::new();
            let table = column::table(layout::find(sheet, &mut notes), options, &mut notes);
            let place = if several { format!("{name}: ") } else { String::new() };
            self.notes.extend(notes.iter().map(|note| format!("{place}{note}")));
            self.tables.push((name, table));
        }
        Ok(())
    }
}

/// The media type by content first: banks name tab-separated text `.xls`.
fn identify(name: &str, bytes: &[u8]) -> Result<MediaType, ReadError> {
    if bytes.len() > MOST_BYTES {
        return Err(ReadError::past(MOST_BYTES / MIB, "MiB"));
    }
    let picture = |media_type, end: &[u8]| {
        let is_whole = bytes.windows(end.len()).rev().any(|window| window == end);
        is_whole.then_some(media_type).ok_or(ReadError::damaged("the picture is cut short"))
    };
    let head = &bytes[..bytes.len().min(1024)];
    match (bytes, media_type(name)) {
        ([], _) => Err(ReadError::Empty),
        (_, media::WORD) => Err(ReadError::Unsupported("a Word document".into())),
        ([0x89, b'P', b'N', b'G', ..], _) => picture(media::PNG, b"IEND"),
        ([0xFF, 0xD8, 0xFF, ..], _) => picture(media::JPEG, b"\xFF\xD9"),
        ([b'P', b'K', 3, 4, ..], _) => Ok(media::XLSX),
        ([0xD0, 0xCF, 0x11, 0xE0, ..], _) => Ok(media::XLS),
        ([b'%', b'P', b'D', b'F', b'-', ..], _) => Ok(media::PDF),
        (_, media::PDF) if head.windows(5).any(|window| window == b"%PDF-") => Ok(media::PDF),
        (_, named @ (media::PDF | media::PNG | media::JPEG)) => {
            Err(ReadError::damaged(format!("its name says {named}, and its content is not")))
        }
        (_, media::TSV) => Ok(media::TSV),
        (_, media::CSV | media::XLS | media::XLSX) => Ok(media::CSV),
        _ => Ok(media::TEXT),
    }
}

fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, ReadError> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The detector is slow, and ASCII tells it nothing.
    let lines = bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r'));
    for line in lines.filter(|line| !line.is_ascii()).take(TELLING_LINES) {
        detector.feed(line, false);
    }
    detector.feed(&[], true);
    let (text, encoding, is_malformed) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    if text.contains('\0') {
        return Err(ReadError::Unsupported(
            "not text: it has zero bytes, as UTF-16 without a byte order mark does".into(),
        ));
    }
    if is_malformed {
        return Err(ReadError::damaged(format!("it is not valid {}", encoding.name())));
    }
    Ok(text)
}

/// The PDF and workbook parsers panic on some damaged files.
fn contain<T>(parse: impl FnOnce() -> Result<T, ReadError> + UnwindSafe) -> Result<T, ReadError> {
    catch_unwind(parse).unwrap_or_else(|_| Err(ReadError::damaged("its structure is not valid")))
}

/// The start of a file's text on one line, for a note or an error.
fn excerpt(text: &str, most: usize) -> String {
    let mut characters = text.chars().map(|it| if it.is_control() { ' ' } else { it });
    let start: String = characters.by_ref().take(most).collect();
    if characters.next().is_some() { start + "…" } else { start }
}
