//! A backup's form: JSON lines, of which the last is the digest of the others.

use std::io::BufRead;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::BackupError;
use crate::sql::{Row, Value};
use crate::{Digest, lines};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Line {
    Backup(Heading),
    /// The rows that follow are this table's.
    Table(String),
    Row(Vec<Option<Cell>>),
    End(Digest),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Heading {
    pub program: String,
    pub schema: usize,
    pub made: Timestamp,
    pub entries: u64,
    pub signer: Digest,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Cell {
    Integer(i64),
    Text(String),
    Bytes { base64: String },
}

impl Line {
    pub fn row(row: Row) -> Self {
        let cell = |value| match value {
            Value::Integer(integer) => integer.map(Cell::Integer),
            Value::Text(text) => text.map(Cell::Text),
            Value::Bytes(bytes) => {
                bytes.map(|bytes| Cell::Bytes { base64: BASE64_STANDARD.encode(bytes) })
            }
        };
        Self::Row(row.0.into_iter().map(cell).collect())
    }
}

impl Cell {
    pub fn into_value(self) -> Result<Value, base64::DecodeError> {
        Ok(match self {
            Self::Integer(integer) => integer.into(),
            Self::Text(text) => Value::Text(Some(text)),
            Self::Bytes { base64 } => BASE64_STANDARD.decode(base64)?.into(),
        })
    }
}

pub(super) struct Reader<R>(lines::Reader<R>);

impl<R: BufRead> Reader<R> {
    pub fn new(file: R) -> Self {
        Self(lines::Reader::new(file))
    }

    /// [`Line::End`] comes only if all before it is as it was written.
    pub fn next(&mut self) -> Result<Line, BackupError> {
        match self.0.next()?.map(serde_json::from_slice) {
            None => Err(self.damaged("is missing")),
            // The parser's own words would quote the file, which holds business data.
            Some(Err(_)) => Err(self.damaged("cannot be read")),
            Some(Ok(Line::End(digest))) if digest != self.0.digest() => {
                Err(self.damaged("is not the digest of those before it"))
            }
            Some(Ok(line)) => Ok(line),
        }
    }

    pub fn damaged(&self, cause: impl ToString) -> BackupError {
        BackupError::Damaged { line: self.0.number, cause: cause.to_string() }
    }
}
