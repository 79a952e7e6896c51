//! A backup's form: JSON lines, of which the last is the digest of the others.

use std::io::{self, BufRead, BufWriter, Write};

use aws_lc_rs::digest::{Context, SHA256};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::BackupError;
use crate::Digest;
use crate::chain::json;
use crate::sql::{Row, Value};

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

pub(super) struct Writer<W: Write> {
    out: BufWriter<W>,
    written: Context,
}

impl<W: Write> Writer<W> {
    pub fn new(out: W) -> Self {
        Self { out: BufWriter::new(out), written: Context::new(&SHA256) }
    }

    pub fn write(&mut self, line: &Line) -> io::Result<()> {
        let text = json(line) + "\n";
        self.written.update(text.as_bytes());
        self.out.write_all(text.as_bytes())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.write(&Line::End(Digest::finish(self.written.clone())))?;
        self.out.flush()
    }
}

pub(super) struct Reader<R> {
    file: R,
    read: Context,
    line: u64,
}

impl<R: BufRead> Reader<R> {
    pub fn new(file: R) -> Self {
        Self { file, read: Context::new(&SHA256), line: 0 }
    }

    /// [`Line::End`] comes only if all before it is as it was written.
    pub fn next(&mut self) -> Result<Line, BackupError> {
        let mut bytes = Vec::new();
        self.line += 1;
        if self.file.read_until(b'\n', &mut bytes)? == 0 {
            return Err(self.damaged("is missing"));
        }
        // The parser's own words would quote the file, which holds business data.
        let line = serde_json::from_slice(&bytes).map_err(|_| self.damaged("cannot be read"))?;
        if matches!(line, Line::End(digest) if digest != Digest::finish(self.read.clone())) {
            return Err(self.damaged("is not the digest of those before it"));
        }
        self.read.update(&bytes);
        Ok(line)
    }

    pub fn damaged(&self, cause: impl ToString) -> BackupError {
        BackupError::Damaged { line: self.line, cause: cause.to_string() }
    }
}
