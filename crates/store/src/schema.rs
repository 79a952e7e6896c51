//! Brings a database to the current schema.

use sqlx::{AnyConnection, AssertSqlSafe};

use crate::database::Database;
use crate::sql::sql;
use crate::{Result, StoreError};

/// A database of version N has had the first N. A released one is never changed.
const MIGRATIONS: &[&str] = &[include_str!("schema/1.sql")];

/// Connects, and migrates under the write lock, so that processes may start together.
pub(crate) async fn prepare(database: &Database) -> Result<AnyConnection> {
    let unopened = |cause| database.unopened(cause);
    let mut connection = database.connect().await.map_err(unopened)?;
    let found = migrate(database, &mut connection).await.map_err(unopened)?;
    if found > MIGRATIONS.len() {
        return Err(StoreError::Newer { found: found as u64, known: MIGRATIONS.len() as u64 });
    }
    Ok(connection)
}

/// Returns the version that the database had.
async fn migrate(database: &Database, connection: &mut AnyConnection) -> sqlx::Result<usize> {
    database.begin(connection).await?;
    sql!("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)")
        .execute(connection)
        .await?;
    let found: i64 = sqlx::query_scalar("SELECT COALESCE(MAX(version), 0) FROM migrations")
        .fetch_one(&mut *connection)
        .await?;
    let found = usize::try_from(found).unwrap_or(usize::MAX);
    for (before, migration) in MIGRATIONS.iter().enumerate().skip(found) {
        let definition = AssertSqlSafe(database.definition(migration));
        sqlx::raw_sql(definition).execute(&mut *connection).await?;
        sql!("INSERT INTO migrations (version) VALUES ($1)", before + 1)
            .execute(connection)
            .await?;
    }
    sql!("COMMIT").execute(connection).await?;
    Ok(found)
}
