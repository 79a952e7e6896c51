//! A copy of the whole store as of one moment, in a file that either engine can load.

mod file;
mod load;

use std::io::{self, BufWriter, Write};

use countersign_journal::FORMAT;
use jiff::Timestamp;
use serde::Serialize;

use self::file::{Heading, Line, Versions};
use crate::database::Database;
use crate::lines::Writer;
use crate::schema::Schema;
use crate::sql::sql;
use crate::{Digest, Store, StoreError};

/// A restore must not revive a session that has ended, or a link that has been used. It stops
/// every run, so no turn outlasts it.
const LEFT_OUT: [&str; 5] = ["sessions", "links", "attempts", "turns", "turn_names"];

const SQLITE_SNAPSHOT: &str = "BEGIN";
/// A reader holds up no writer, so it may take as long as the disk needs.
const POSTGRES_SNAPSHOT: &str =
    "SET idle_in_transaction_session_timeout = 0; BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

/// What a backup holds.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Backup {
    pub made: Timestamp,
    /// The length of its audit chain.
    pub entries: u64,
    /// The fingerprint of the secret key that it goes with. The key is not in it.
    pub signer: Digest,
}

/// What a restore does about the encrypted secrets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Secrets {
    /// They are restored, which needs the key that sealed them.
    Keep,
    LeaveOut,
}

#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("cannot read or write the file: {0}")]
    Io(#[from] io::Error),
    #[error("this store is empty, so there is nothing to back up; check --data and --database")]
    Empty,
    #[error("this store is in use; restore into a new data folder or an empty database")]
    InUse,
    #[error("the file is no backup, or is damaged: line {line} {cause}")]
    Damaged { line: u64, cause: String },
    #[error(
        "the backup has schema version {found} and this program knows only up to {known}; \
         upgrade Countersign to {program}, which made it, or a later release"
    )]
    NewerSchema { found: usize, known: usize, program: String },
    #[error(
        "the backup has entries of format {found} and this program knows only up to {FORMAT}; \
         upgrade Countersign to {program}, which made it, or a later release"
    )]
    NewerFormat { found: u32, program: String },
    #[error(
        "the backup goes with another secret key, whose fingerprint is {0}; put that secret.key in \
         the data folder or set COUNTERSIGN_SECRET_KEY, or if it is lost give --without-secrets"
    )]
    Key(Digest),
}

impl From<crate::connection::Fault> for BackupError {
    fn from(fault: crate::connection::Fault) -> Self {
        Self::Store(fault.into())
    }
}

fn tables(schema: &Schema) -> impl Iterator<Item = &'static str> {
    schema.tables().into_iter().filter(|table| !LEFT_OUT.contains(table))
}

impl Store {
    /// Others may write meanwhile. It holds one row at a time, and blocks on `out`.
    pub async fn back_up(&self, out: impl Write) -> Result<Backup, BackupError> {
        let mut connection = self.database.connect().await?;
        let snapshot = match *self.database {
            Database::Sqlite(_) => SQLITE_SNAPSHOT,
            Database::Postgres(_) => POSTGRES_SNAPSHOT,
        };
        connection.script(snapshot).await?;
        let end = connection.fetch(&sql!("SELECT COALESCE(MAX(position), 0) FROM entries")).await?;
        let entries = end.first().map_or(Ok(0), |row| row.get(0))?;
        if entries == 0 {
            return Err(BackupError::Empty);
        }
        let made = self.now();
        let signer = self.signer();
        let versions = Versions {
            program: env!("CARGO_PKG_VERSION").to_owned(),
            schema: self.schema.version(),
            format: FORMAT,
        };
        let mut file = Writer::new(BufWriter::new(out));
        file.write(&Line::Backup(Heading { versions, made, entries, signer }))?;
        for table in tables(&self.schema) {
            file.write(&Line::Table(table.to_owned()))?;
            let all = sql!(sqlx::AssertSqlSafe(format!("SELECT * FROM {table}")));
            connection.each(&all, |row| Ok::<_, BackupError>(file.write(&Line::row(row))?)).await?;
        }
        file.finish(Line::End)?;
        Ok(Backup { made, entries, signer })
    }
}
