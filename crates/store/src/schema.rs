//! Brings a database to the current schema.

use crate::connection::{Connection, Fault};
use crate::database::Database;
use crate::sql::sql;
use crate::{Result, StoreError};

/// A database of version N has had the first N. A released one is never changed.
const MIGRATIONS: &[&str] = &[include_str!("schema/1.sql")];

pub(crate) const VERSION: usize = MIGRATIONS.len();

/// Every table that the migrations make.
pub(crate) fn tables() -> impl Iterator<Item = &'static str> {
    let lines = MIGRATIONS.iter().flat_map(|migration| migration.lines());
    lines.filter_map(|line| line.strip_prefix("CREATE TABLE ")?.split(' ').next())
}

/// Connects, and migrates under the write lock, so that processes may start together.
pub(crate) async fn prepare(database: &Database) -> Result<Connection> {
    let unopened = |cause| database.unopened(cause);
    let mut connection = database.connect().await.map_err(unopened)?;
    let found = migrate(database, &mut connection).await.map_err(unopened)?;
    if found > VERSION {
        return Err(StoreError::Newer { found: found as u64, known: VERSION as u64 });
    }
    Ok(connection)
}

/// Returns the version that the database had.
async fn migrate(database: &Database, connection: &mut Connection) -> Result<usize, Fault> {
    database.begin(connection).await?;
    connection.script("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)").await?;
    let rows = connection.fetch(&sql!("SELECT COALESCE(MAX(version), 0) FROM migrations")).await?;
    let found =
        rows.first().and_then(|row| row.get::<u64>(0).ok()?.try_into().ok()).unwrap_or(usize::MAX);
    for (before, migration) in MIGRATIONS.iter().enumerate().skip(found) {
        connection.script(&database.definition(migration)).await?;
        connection
            .execute(&sql!("INSERT INTO migrations (version) VALUES ($1)", before + 1))
            .await?;
    }
    connection.script("COMMIT").await?;
    Ok(found)
}
