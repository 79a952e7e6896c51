//! One file of a copy: the entries of a range of numbers, with a part for each column. It
//! is written once, and replaced by a file of another name.

use std::io;
use std::path::Path;

use countersign_table::{Block, Value};
use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::column::Column;
use super::original::{Original, Row};
use super::parts::{self, Parts};

/// Segment `n` has the entry numbers from `n` times this.
pub const NUMBERS_EACH: i64 = 10_000;
/// An entry number has 32 bits.
pub const MOST_SEGMENTS: i64 = i32::MAX as i64 / NUMBERS_EACH + 1;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Segment {
    pub file: Uuid,
    pub rows: usize,
    pub bytes: u64,
    /// The first and the last of its posting dates.
    pub days: [Date; 2],
    /// Of its entries' last changes.
    #[serde(with = "jiff::fmt::serde::timestamp::nanosecond::required")]
    pub oldest: Timestamp,
    #[serde(with = "jiff::fmt::serde::timestamp::nanosecond::required")]
    pub newest: Timestamp,
}

impl Segment {
    /// `None` for no rows.
    pub fn write(
        folder: &Path,
        original: &Original,
        mut rows: Vec<Row>,
    ) -> io::Result<Option<Self>> {
        let stamps = || rows.iter().map(|row| original.stamp(row));
        let Some((oldest, newest)) = stamps().min().zip(stamps().max()) else { return Ok(None) };
        let days = rows.iter().filter_map(|row| match row[original.posting_date] {
            Value::Date(day) => Some(day),
            _ => None,
        });
        let days = [days.clone().min().unwrap_or(Date::MIN), days.max().unwrap_or(Date::MAX)];
        rows.sort_by_key(|row| original.number(row));
        let block = Block::of_rows(original.closes() + 1, rows);
        let columns = block.columns.iter().map(|cells| Column::new(cells.values().to_vec()));
        let file = Uuid::new_v4();
        let bytes = parts::write(&folder.join(file.to_string()), columns)?;
        Ok(Some(Self { file, rows: block.rows, bytes, days, oldest, newest }))
    }

    pub fn parts(&self, folder: &Path, columns: &[usize]) -> io::Result<Parts> {
        Parts::read(&folder.join(self.file.to_string()), columns)
    }

    /// A block that has only these of its `width` columns.
    pub fn read(&self, folder: &Path, width: usize, columns: &[usize]) -> io::Result<Block> {
        let (parts, rows) = (self.parts(folder, columns)?, Vec::from_iter(0..self.rows));
        let mut block = Block::unread(self.rows, width);
        for &at in columns {
            block.columns[at] = parts.get::<Column<'_>>(at)?.cells(&rows);
        }
        Ok(block)
    }
}
