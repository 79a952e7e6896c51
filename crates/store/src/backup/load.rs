//! Loading a backup: all of it in one transaction, or nothing.

use std::io::BufRead;

use countersign_journal::RunId;
use sqlx::AssertSqlSafe;

use super::file::{Cell, Heading, Line, Reader};
use super::{Backup, BackupError, Secrets, tables};
use crate::chain::Head;
use crate::sql::{Statement, sql};
use crate::{Result, Store};

/// The original may have gone on with these runs, so no node may. With no lease nobody takes one
/// over, and one that a decision wakes ends before it does anything.
const HOLD: &str = "UPDATE runs SET interrupted = 1, node = NULL, lease = NULL
    WHERE status IN ('running', 'waiting')";

impl Store {
    /// Fills an empty store from a backup of this release or an earlier one. Its unfinished runs
    /// are left interrupted, for the caller to end.
    pub async fn load(&self, file: impl BufRead, secrets: Secrets) -> Result<Backup, BackupError> {
        let mut file = Reader::new(file);
        let Heading { versions, made, entries, signer } = file.heading(self.schema.version())?;
        if secrets == Secrets::Keep && signer != self.signer() {
            return Err(BackupError::Key(signer));
        }
        // Any failure drops the connection, which rolls the transaction back.
        let mut connection = self.database.connect().await?;
        if self.database.begin_at_head(&mut connection).await? != Head::EMPTY {
            return Err(BackupError::InUse);
        }
        // The rows fit the tables of their own time. So those are made and filled, and then
        // migrated as the original would have been.
        for table in self.schema.tables() {
            connection.script(&format!("DROP TABLE {table}")).await?;
        }
        let earlier = self.schema.at(versions.schema);
        earlier.migrate_from(0, &self.database, &mut connection).await?;
        // The backup already holds any rows that those migrations inserted.
        for table in tables(&earlier) {
            connection.script(&format!("DELETE FROM {table}")).await?;
        }
        let mut table = None;
        loop {
            match (file.next()?, table) {
                (Line::Table(name), _) => table = tables(&earlier).find(|known| *known == name),
                (Line::Row(_), Some("secrets")) if secrets == Secrets::LeaveOut => {}
                (Line::Row(cells), Some(table)) => {
                    let insert =
                        insert(table, cells).map_err(|_| file.damaged("cannot be read"))?;
                    connection.execute(&insert).await?;
                }
                (Line::End(_), _) => break,
                (Line::Row(_) | Line::Backup(_), _) => return Err(file.damaged("is out of place")),
            }
        }
        self.schema.migrate_from(versions.schema, &self.database, &mut connection).await?;
        connection.execute(&sql!(HOLD)).await?;
        connection.script("COMMIT").await?;
        Ok(Backup { made, entries, signer })
    }

    /// The runs that are running or waiting, oldest first.
    pub async fn unfinished(&self) -> Result<Vec<RunId>> {
        let query = sql!("SELECT id FROM runs WHERE status IN ('running', 'waiting') ORDER BY id");
        self.readers.column(query).await
    }
}

/// A null goes in the text, since PostgreSQL would ask a value's type and the file has none for it.
fn insert(table: &str, cells: Vec<Option<Cell>>) -> Result<Statement, base64::DecodeError> {
    let mut places = Vec::new();
    let mut values = Vec::new();
    for cell in cells {
        places.push(match cell {
            Some(cell) => {
                values.push(cell.into_value()?);
                format!("${}", values.len())
            }
            None => "NULL".to_owned(),
        });
    }
    let text = format!("INSERT INTO {table} VALUES ({})", places.join(", "));
    Ok(Statement::new(AssertSqlSafe(text), values))
}
