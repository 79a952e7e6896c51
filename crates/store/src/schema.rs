//! Brings a database to the current schema.

use crate::connection::{Connection, Fault};
use crate::database::Database;
use crate::sql::sql;
use crate::{Result, StoreError};

/// A released one is never changed. Each statement begins on a line of its own, and makes no
/// object but tables and their indexes, so that [`Schema::tables`] knows all that there is.
const MIGRATIONS: &[&str] = &[
    include_str!("schema/1.sql"),
    include_str!("schema/2.sql"),
    include_str!("schema/3.sql"),
    include_str!("schema/4.sql"),
    include_str!("schema/5.sql"),
];

/// A list of migrations. A database of version N has had the first N.
#[derive(Clone)]
pub(crate) struct Schema(Vec<&'static str>);

impl Schema {
    /// This program's migrations, followed by `later`.
    pub fn with(later: &[&'static str]) -> Self {
        Self([MIGRATIONS, later].concat())
    }

    pub fn version(&self) -> usize {
        self.0.len()
    }

    /// The schema as it was at an earlier version.
    pub fn at(&self, version: usize) -> Self {
        Self(self.0.iter().copied().take(version).collect())
    }

    /// The tables that the migrations leave. The database's own list would not do, since on
    /// PostgreSQL it may hold tables that are not ours.
    pub fn tables(&self) -> Vec<&'static str> {
        let mut tables = Vec::new();
        for line in self.0.iter().flat_map(|migration| migration.lines()) {
            match line.split([' ', ';']).collect::<Vec<_>>()[..] {
                ["CREATE", "TABLE", name, ..] => tables.push(name),
                ["DROP", "TABLE", name, ..] => tables.retain(|table| *table != name),
                ["ALTER", "TABLE", old, "RENAME", "TO", new, ..] => {
                    tables.retain(|table| *table != old);
                    tables.push(new);
                }
                _ => {}
            }
        }
        tables
    }

    /// Connects, and migrates under the write lock, so that processes may start together.
    pub async fn prepare(&self, database: &Database) -> Result<Connection> {
        let unopened = |cause| database.unopened(cause);
        let mut connection = database.connect().await.map_err(unopened)?;
        let found = self.upgrade(database, &mut connection).await.map_err(unopened)?;
        if found > self.version() {
            return Err(StoreError::Newer { found: found as u64, known: self.version() as u64 });
        }
        Ok(connection)
    }

    /// Returns the version that the database had.
    async fn upgrade(
        &self,
        database: &Database,
        connection: &mut Connection,
    ) -> Result<usize, Fault> {
        database.begin(connection).await?;
        connection
            .script("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)")
            .await?;
        let rows =
            connection.fetch(&sql!("SELECT COALESCE(MAX(version), 0) FROM migrations")).await?;
        let found = rows
            .first()
            .and_then(|row| row.get::<u64>(0).ok()?.try_into().ok())
            .unwrap_or(usize::MAX);
        self.migrate_from(found, database, connection).await?;
        for before in found..self.version() {
            connection
                .execute(&sql!("INSERT INTO migrations (version) VALUES ($1)", before + 1))
                .await?;
        }
        connection.script("COMMIT").await?;
        Ok(found)
    }

    /// Runs the migrations that follow `version`, in the caller's transaction.
    pub async fn migrate_from(
        &self,
        version: usize,
        database: &Database,
        connection: &mut Connection,
    ) -> Result<(), Fault> {
        for migration in self.0.iter().skip(version) {
            connection.script(&database.definition(migration)).await?;
        }
        Ok(())
    }
}
