//! Where the database is, and the SQL that differs between SQLite and PostgreSQL.

use std::path::{Path, PathBuf};
use std::time::Duration;

use sqlx::ConnectOptions as _;
use sqlx::postgres::PgConnectOptions;
use tokio::time::{Instant, sleep, timeout};
use url::Url;

use crate::chain::Head;
use crate::connection::{Connection, Fault, postgres_rows};
use crate::folder::private_file;
use crate::sql::{Row, sql};
use crate::{Result, StoreError};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// More than the store has statements.
const PREPARED_STATEMENTS: usize = 128;

const SQLITE_SETTINGS: &str = "PRAGMA busy_timeout = 30000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; \
    PRAGMA secure_delete = ON";
/// The idle limit takes the write lock from a node that is paused while it holds it.
const POSTGRES_SETTINGS: &str = "SET synchronous_commit = on; SET lock_timeout = '30s'; \
    SET idle_in_transaction_session_timeout = '5s'; SET client_min_messages = warning";

const POSTGRES_BEGIN: &str =
    "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(7165074649429406323)";
pub(crate) const HEAD: &str = "SELECT position, hash FROM entries ORDER BY position DESC LIMIT 1";

#[derive(Clone)]
pub(crate) enum Database {
    Sqlite(PathBuf),
    Postgres(Url),
}

impl Database {
    pub fn sqlite(folder: &Path) -> Result<Self> {
        // SQLite gives its side files the permissions of this one.
        private_file(folder, "countersign.db", || Ok(String::new())).map(Self::Sqlite)
    }

    pub fn postgres(url: &str) -> Result<Self> {
        let url = Url::parse(url).ok().filter(|url| {
            // An `@` further on means that a password with `/`, `?` or `#` was split.
            matches!(url.scheme(), "postgres" | "postgresql")
                && url.has_authority()
                && !url.path().contains('@')
                && !url.query_pairs().any(|(name, _)| name.contains('@'))
                && url.fragment().is_none()
        });
        url.map(Self::Postgres).ok_or(StoreError::Url)
    }

    /// Says where it is, without any password.
    pub fn unopened(&self, cause: Fault) -> StoreError {
        let place = match self {
            Self::Sqlite(path) => path.display().to_string(),
            Self::Postgres(url) => {
                format!("postgres://{}", &url[url::Position::BeforeHost..url::Position::AfterPath])
            }
        };
        StoreError::Open { place, cause }
    }

    pub async fn connect(&self) -> Result<Connection, Fault> {
        match self {
            Self::Sqlite(path) => {
                let connection = rusqlite::Connection::open(path)?;
                connection.set_prepared_statement_cache_capacity(PREPARED_STATEMENTS);
                // SQLite does not wait its turn when two processes switch a new file to WAL at once.
                let deadline = Instant::now() + CONNECT_TIMEOUT;
                while let Err(error) = connection.execute_batch(SQLITE_SETTINGS) {
                    if error.sqlite_error_code() != Some(rusqlite::ErrorCode::DatabaseBusy)
                        || Instant::now() > deadline
                    {
                        return Err(error.into());
                    }
                    sleep(Duration::from_millis(5)).await;
                }
                Ok(Connection::Sqlite(connection))
            }
            Self::Postgres(url) => {
                let options = PgConnectOptions::from_url(url)?.disable_statement_logging();
                let connected =
                    within(CONNECT_TIMEOUT, async { Ok(Box::pin(options.connect()).await?) });
                let mut connection = Connection::Postgres(connected.await?);
                connection.script(POSTGRES_SETTINGS).await?;
                Ok(connection)
            }
        }
    }

    /// Begins a transaction that excludes every other writer, as one chain demands.
    pub async fn begin(&self, connection: &mut Connection) -> Result<(), Fault> {
        match self {
            Self::Sqlite(_) => connection.execute(&sql!("BEGIN IMMEDIATE")).await.map(drop),
            Self::Postgres(_) => connection.script(POSTGRES_BEGIN).await.map(drop),
        }
    }

    /// As [`Self::begin`], and reads the end of the chain in the same round trip.
    pub async fn begin_at_head(&self, connection: &mut Connection) -> Result<Head, Fault> {
        let rows = match self {
            Self::Sqlite(_) => {
                self.begin(connection).await?;
                connection.fetch(&sql!(HEAD)).await?
            }
            // The first row is the lock's.
            Self::Postgres(_) => postgres_rows(
                connection.script(&format!("{POSTGRES_BEGIN}; {HEAD}")).await?.split_off(1),
            )?,
        };
        rows.first()
            .map_or(Ok(Head::EMPTY), head)
            .map_err(|error| sqlx::Error::Decode(error.into()).into())
    }

    /// Puts the engine's words for the placeholders of a table definition.
    pub fn definition(&self, text: &str) -> String {
        let (bytes, position, clustered) = match self {
            Self::Sqlite(_) => ("BLOB", "INTEGER", "WITHOUT ROWID"),
            Self::Postgres(_) => ("BYTEA", "BIGINT", ""),
        };
        text.replace("{bytes}", bytes)
            .replace("{position}", position)
            .replace("{clustered}", clustered)
    }
}

/// Reads the row that [`HEAD`] finds.
pub(crate) fn head(row: &Row) -> Result<Head> {
    Ok(Head { position: row.get(0)?, hash: row.get(1)? })
}

pub(crate) async fn within<T>(
    limit: Duration,
    work: impl Future<Output = Result<T, Fault>>,
) -> Result<T, Fault> {
    timeout(limit, work).await.map_err(|_| Fault::timed_out())?
}
