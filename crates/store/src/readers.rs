//! The connections that read. sqlx's own pool pings a connection each time it comes back, which
//! would double the cost of a small query.

use std::sync::{Mutex, MutexGuard, PoisonError};

use futures::future::BoxFuture;
use tokio::sync::Semaphore;

use crate::connection::{Connection, Fault, sqlite_rows};
use crate::database::Database;
use crate::sql::{Column, Row, Statement};
use crate::{Result, StoreError};

const READERS: usize = 6;

pub(crate) struct Readers {
    pub database: Database,
    idle: Mutex<Vec<Connection>>,
    turns: Semaphore,
}

impl Readers {
    pub fn new(database: Database) -> Self {
        Self { database, idle: Mutex::default(), turns: Semaphore::new(READERS) }
    }

    /// Boxed, so that it is compiled once and not again in each crate that awaits it.
    pub fn rows(&self, statement: Statement) -> BoxFuture<'_, Result<Vec<Row>>> {
        Box::pin(async move {
            let _turn = self.turns.acquire().await.map_err(|_| StoreError::Closed)?;
            loop {
                let idle = self.idle().pop();
                let may_be_stale = idle.is_some();
                // Boxed, or every future that reads would be as large as a TLS handshake.
                let connection = match idle {
                    Some(connection) => connection,
                    None => Box::pin(self.database.connect()).await?,
                };
                let (connection, rows) = match connection {
                    Connection::Sqlite(connection) if !statement.is_brief => {
                        let statement = statement.clone();
                        let read = move || {
                            let rows = sqlite_rows(&connection, &statement);
                            (Connection::Sqlite(connection), rows.map_err(Fault::from))
                        };
                        tokio::task::spawn_blocking(read).await.map_err(|_| StoreError::Closed)?
                    }
                    mut connection => {
                        let rows = connection.fetch(&statement).await;
                        (connection, rows)
                    }
                };
                match rows {
                    Ok(rows) => {
                        self.idle().push(connection);
                        return Ok(rows);
                    }
                    Err(error) if may_be_stale && error.is_lost() => {}
                    Err(error) => return Err(error.into()),
                }
            }
        })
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

    fn idle(&self) -> MutexGuard<'_, Vec<Connection>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
