//! How much memory reading a file takes, told beforehand, so that room can be made for it.

use countersign_table::Value;

use super::delimited::{SEPARATORS, Size};
use super::sheet::Row;
use super::{Kind, MIB, MOST_CELLS, MOST_COLUMNS, MOST_ROWS, ReadError, isolate};

/// The file is decoded, its line ends are made alike, and its cells are written out and stored.
const COPIES: usize = 8;
/// A cell, and its quotation marks and comma where it is written out.
const CELL_BYTES: usize = size_of::<Value>() + 16;
/// A list that grows by doubling, and the one column that is being typed.
const ROW_BYTES: usize = 2 * size_of::<Row>() + size_of::<Value>();
/// What the parser keeps for each field of the row that it is at.
const FIELD_BYTES: usize = 32;
/// A statement's entry, as it is read and as a row.
const ENTRY_BYTES: usize = 400 + 11 * CELL_BYTES;
/// Enough for an invoice, or a workbook of some 100,000 cells.
const USUAL_PACKED_BYTES: usize = 96 * MIB;

/// In bytes, keeping what was read included.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReadingMemory {
    Known(usize),
    /// A file that is not flat text shows what it unpacks to only as it is read.
    Unknown {
        usual: usize,
        most: usize,
    },
}

impl ReadingMemory {
    pub fn of(name: &str, bytes: &[u8]) -> Result<Self, ReadError> {
        let copies = COPIES * bytes.len();
        Ok(match Kind::of(name, bytes)? {
            kind if !kind.is_flat() => {
                Self::Unknown { usual: USUAL_PACKED_BYTES + copies, most: isolate::MOST_MEMORY }
            }
            Kind::Statement(_) => {
                Self::Known(copies + Size::of(bytes, &[]).lines.max(bytes.len() / 50) * ENTRY_BYTES)
            }
            _ => {
                let Size { lines, fields } = Size::of(bytes, &SEPARATORS);
                let rows = lines.min(MOST_ROWS);
                let cells = (rows * fields.min(MOST_COLUMNS)).min(MOST_CELLS);
                let parser = fields.min(MIB) * FIELD_BYTES;
                Self::Known(copies + cells * CELL_BYTES + rows * ROW_BYTES + parser)
            }
        })
    }
}
