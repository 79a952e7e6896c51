//! A backup's form: JSON lines, of which the last is the digest of the others.

use std::io::BufRead;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use countersign_journal::FORMAT;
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
    #[serde(flatten)]
    pub versions: Versions,
    pub made: Timestamp,
    pub entries: u64,
    pub signer: Digest,
}

/// The part of the heading that every release must write alike, so that any other can tell
/// whether it may read on.
#[derive(Serialize, Deserialize)]
pub(super) struct Versions {
    pub program: String,
    pub schema: usize,
    /// Of entries. The first release leaves it out.
    #[serde(default = "first_format")]
    pub format: u32,
}

fn first_format() -> u32 {
    1
}

impl Versions {
    fn require_known(self, known: usize) -> Result<(), BackupError> {
        let Self { program, schema, format } = self;
        if schema > known {
            return Err(BackupError::NewerSchema { found: schema, known, program });
        }
        if format > FORMAT {
            return Err(BackupError::NewerFormat { found: format, program });
        }
        Ok(())
    }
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

    /// Reads the first line, and refuses a backup from a release that this one does not know.
    pub fn heading(&mut self, known_schema: usize) -> Result<Heading, BackupError> {
        #[derive(Deserialize)]
        struct First<T> {
            backup: T,
        }
        let Some(line) = self.0.next()? else { return Err(self.damaged("is missing")) };
        if let Ok(First::<Versions> { backup }) = serde_json::from_slice(line) {
            backup.require_known(known_schema)?;
        }
        let first = serde_json::from_slice::<First<Heading>>(line);
        first.map(|first| first.backup).map_err(|_| self.damaged("cannot be read"))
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
