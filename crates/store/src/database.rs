//! Connections, and all that differs between SQLite and PostgreSQL.

use std::io;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use sqlx::any::{AnyConnectOptions, AnyRow};
use sqlx::{AnyConnection, ConnectOptions as _, Row as _};
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, timeout};
use url::Url;

use crate::chain::Head;
use crate::folder::private_file;
use crate::sql::{Column, Row, Statement};
use crate::{Result, StoreError};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const READERS: usize = 4;

const SQLITE_SETTINGS: &str =
    "PRAGMA busy_timeout = 30000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL";
/// The idle limit takes the write lock from a node that is paused while it holds it.
const POSTGRES_SETTINGS: &str = "SET synchronous_commit = on; SET lock_timeout = '30s'; \
    SET idle_in_transaction_session_timeout = '5s'; SET client_min_messages = warning";

/// Begins a transaction that excludes every other writer, as one chain demands, then runs `$then`.
macro_rules! exclusively {
    ($database:expr, $connection:expr, $then:expr) => {
        match $database.engine {
            Engine::Sqlite => {
                sqlx::query(concat!("BEGIN IMMEDIATE;", $then)).fetch_all($connection).await
            }
            Engine::Postgres => {
                let text = concat!(
                    "BEGIN ISOLATION LEVEL READ COMMITTED;",
                    "SELECT pg_advisory_xact_lock(7165074649429406323);",
                    $then
                );
                sqlx::raw_sql(text).fetch_all($connection).await
            }
        }
    };
}

#[derive(Clone, Copy)]
enum Engine {
    Sqlite,
    Postgres,
}

#[derive(Clone)]
pub(crate) struct Database {
    engine: Engine,
    url: Url,
    /// Where it is, without any password.
    place: String,
}

impl Database {
    pub fn sqlite(folder: &Path) -> Result<Self> {
        // SQLite gives its side files the permissions of this one.
        let path = private_file(folder, "countersign.db", || Ok(String::new()))?;
        let encoded = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
        let url = format!("sqlite:{encoded}").parse().map_err(|_| StoreError::Url)?;
        Ok(Self { engine: Engine::Sqlite, url, place: path.display().to_string() })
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
        let url = url.ok_or(StoreError::Url)?;
        let host = &url[url::Position::BeforeHost..url::Position::AfterPath];
        Ok(Self { engine: Engine::Postgres, place: format!("postgres://{host}"), url })
    }

    pub fn unopened(&self, cause: sqlx::Error) -> StoreError {
        StoreError::Open { place: self.place.clone(), cause }
    }

    pub async fn connect(&self) -> sqlx::Result<AnyConnection> {
        sqlx::any::install_default_drivers();
        let options = AnyConnectOptions::from_url(&self.url)?.disable_statement_logging();
        let mut connection = within(CONNECT_TIMEOUT, options.connect()).await?;
        let settings = match self.engine {
            Engine::Sqlite => SQLITE_SETTINGS,
            Engine::Postgres => POSTGRES_SETTINGS,
        };
        // SQLite does not wait its turn when two processes switch a new file to WAL at once.
        let deadline = Instant::now() + CONNECT_TIMEOUT;
        while let Err(error) = sqlx::raw_sql(settings).execute(&mut connection).await {
            if !has_code(&error, |code| code == "5") || Instant::now() > deadline {
                return Err(error);
            }
            sleep(Duration::from_millis(5)).await;
        }
        Ok(connection)
    }

    /// Begins a transaction as the only writer.
    pub async fn begin(&self, connection: &mut AnyConnection) -> sqlx::Result<()> {
        exclusively!(self, connection, "").map(drop)
    }

    /// As [`Self::begin`], and reads the end of the chain in the same round trip.
    pub async fn begin_at_head(&self, connection: &mut AnyConnection) -> sqlx::Result<Head> {
        let rows: Vec<AnyRow> = exclusively!(
            self,
            connection,
            "SELECT position, hash FROM entries ORDER BY position DESC LIMIT 1"
        )?;
        // PostgreSQL's lock gives a row of one column.
        let Some(row) = rows.iter().find(|row| row.len() == 2) else { return Ok(Head::EMPTY) };
        Ok(Head { position: row.try_get(0)?, hash: crate::Digest(row.try_get(1)?) })
    }

    /// Puts the engine's words for the placeholders of a table definition.
    pub fn definition(&self, text: &str) -> String {
        let (bytes, position, clustered) = match self.engine {
            Engine::Sqlite => ("BLOB", "INTEGER", "WITHOUT ROWID"),
            Engine::Postgres => ("BYTEA", "BIGINT", ""),
        };
        text.replace("{bytes}", bytes)
            .replace("{position}", position)
            .replace("{clustered}", clustered)
    }
}

/// Whether a new connection might succeed where this error came.
pub(crate) fn is_lost(error: &sqlx::Error) -> bool {
    use sqlx::Error::{Io, Protocol, Tls, WorkerCrashed};
    // PostgreSQL's codes for connection faults, shutdown and start-up, and our idle limit.
    matches!(error, Io(_) | Protocol(_) | Tls(_) | WorkerCrashed)
        || has_code(error, |code| ["08", "57P", "25P03"].iter().any(|it| code.starts_with(it)))
}

fn has_code(error: &sqlx::Error, matches: impl Fn(&str) -> bool) -> bool {
    error.as_database_error().and_then(|error| error.code()).is_some_and(|code| matches(&code))
}

pub(crate) async fn within<T>(
    limit: Duration,
    work: impl Future<Output = sqlx::Result<T>>,
) -> sqlx::Result<T> {
    timeout(limit, work).await.map_err(|_| io::Error::from(io::ErrorKind::TimedOut))?
}

/// The connections that read. sqlx's own pool pings a connection each time it comes back, which
/// would double the cost of a small query.
pub(crate) struct Readers {
    database: Database,
    idle: Mutex<Vec<AnyConnection>>,
    turns: Semaphore,
}

impl Readers {
    pub fn new(database: Database) -> Self {
        Self { database, idle: Mutex::default(), turns: Semaphore::new(READERS) }
    }

    pub async fn rows(&self, statement: Statement) -> Result<Vec<Row>> {
        let _turn = self.turns.acquire().await.map_err(|_| StoreError::Closed)?;
        loop {
            let idle = self.idle().pop();
            let may_be_stale = idle.is_some();
            // Boxed, or every future that reads would be as large as a TLS handshake.
            let mut connection = match idle {
                Some(connection) => connection,
                None => Box::pin(self.database.connect()).await?,
            };
            match statement.fetch(&mut connection).await {
                Ok(rows) => {
                    self.idle().push(connection);
                    return Ok(rows);
                }
                Err(error) if may_be_stale && is_lost(&error) => {}
                Err(error) => return Err(error.into()),
            }
        }
    }

    pub async fn all<T>(
        &self,
        statement: Statement,
        read: impl Fn(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.rows(statement).await?.iter().map(read).collect()
    }

    pub async fn first<T>(
        &self,
        statement: Statement,
        read: impl Fn(&Row) -> Result<T>,
    ) -> Result<Option<T>> {
        self.rows(statement).await?.first().map(read).transpose()
    }

    /// The first column of every row.
    pub async fn column<T: Column>(&self, statement: Statement) -> Result<Vec<T>> {
        self.all(statement, |row| row.get(0)).await
    }

    /// The first column of the first row.
    pub async fn value<T: Column>(&self, statement: Statement) -> Result<Option<T>> {
        self.first(statement, |row| row.get(0)).await
    }

    fn idle(&self) -> MutexGuard<'_, Vec<AnyConnection>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
