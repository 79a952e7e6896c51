//! One connection, to either engine.
//!
//! SQLite is called directly rather than through sqlx, which hands each statement to a thread of
//! its own: those hand-offs cost a run several times what SQLite does.

use std::io;

use futures::TryStreamExt as _;
use rusqlite::types::ValueRef;
use sqlx::postgres::{PgArguments, PgRow};
use sqlx::query::Query;
use sqlx::{AssertSqlSafe, PgConnection, Postgres, Row as _, TypeInfo as _, ValueRef as _};

use crate::sql::{Row, Statement, Value};

pub(crate) enum Connection {
    /// Its calls block.
    Sqlite(rusqlite::Connection),
    Postgres(PgConnection),
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Postgres(#[from] sqlx::Error),
}

impl Fault {
    pub(crate) fn timed_out() -> Self {
        Self::Postgres(io::Error::from(io::ErrorKind::TimedOut).into())
    }

    /// Whether a new connection might succeed where this one failed.
    pub(crate) fn is_lost(&self) -> bool {
        use sqlx::Error::{Database, Io, Protocol, Tls};
        // PostgreSQL's codes for connection faults, shutdown and start-up, and our idle limit.
        let is_loss = |code: &str| ["08", "57P", "25P03"].iter().any(|it| code.starts_with(it));
        match self {
            Self::Postgres(Io(_) | Protocol(_) | Tls(_)) => true,
            Self::Postgres(Database(error)) => error.code().is_some_and(|code| is_loss(&code)),
            _ => false,
        }
    }
}

impl Connection {
    /// Whether it touched a row.
    pub async fn execute(&mut self, statement: &Statement) -> Result<bool, Fault> {
        Ok(match self {
            Self::Sqlite(connection) => prepared(connection, statement)?.raw_execute()? > 0,
            // Boxed, or every future that reaches the store would be as large as PostgreSQL's.
            Self::Postgres(connection) => {
                Box::pin(query(statement).execute(connection)).await?.rows_affected() > 0
            }
        })
    }

    pub async fn fetch(&mut self, statement: &Statement) -> Result<Vec<Row>, Fault> {
        match self {
            Self::Sqlite(connection) => Ok(sqlite_rows(connection, statement)?),
            Self::Postgres(connection) => {
                postgres_rows(Box::pin(query(statement).fetch_all(connection)).await?)
            }
        }
    }

    /// As [`Self::fetch`], for more rows than memory holds.
    pub async fn each<E: From<Fault>>(
        &mut self,
        statement: &Statement,
        mut take: impl FnMut(Row) -> Result<(), E>,
    ) -> Result<(), E> {
        match self {
            Self::Sqlite(connection) => {
                let mut prepared = prepared(connection, statement).map_err(Fault::from)?;
                let mut rows = prepared.raw_query().mapped(sqlite_row);
                rows.try_for_each(|row| take(row.map_err(Fault::from)?))
            }
            Self::Postgres(connection) => {
                let mut rows = query(statement).fetch(connection);
                while let Some(row) = rows.try_next().await.map_err(Fault::from)? {
                    postgres_rows(vec![row])?.into_iter().try_for_each(&mut take)?;
                }
                Ok(())
            }
        }
    }

    /// Several statements without values, in one round trip. Gives PostgreSQL's rows only.
    pub async fn script(&mut self, text: &str) -> Result<Vec<PgRow>, Fault> {
        Ok(match self {
            Self::Sqlite(connection) => connection.execute_batch(text).map(|()| Vec::new())?,
            Self::Postgres(connection) => {
                Box::pin(sqlx::raw_sql(AssertSqlSafe(text)).fetch_all(connection)).await?
            }
        })
    }
}

fn prepared<'a>(
    connection: &'a rusqlite::Connection,
    statement: &Statement,
) -> rusqlite::Result<rusqlite::CachedStatement<'a>> {
    // To SQLite, `$2` is a name, numbered by where it first stands; `?2` is the second value.
    let mut prepared = connection.prepare_cached(&statement.text().replace('$', "?"))?;
    for (value, number) in statement.values.iter().zip(1..=prepared.parameter_count()) {
        let value = match value {
            Value::Integer(Some(integer)) => ValueRef::Integer(*integer),
            Value::Text(Some(text)) => ValueRef::Text(text.as_bytes()),
            Value::Bytes(Some(bytes)) => ValueRef::Blob(bytes),
            Value::Integer(None) | Value::Text(None) | Value::Bytes(None) => ValueRef::Null,
        };
        prepared.raw_bind_parameter(number, value)?;
    }
    Ok(prepared)
}

pub(crate) fn sqlite_rows(
    connection: &rusqlite::Connection,
    statement: &Statement,
) -> rusqlite::Result<Vec<Row>> {
    prepared(connection, statement)?.raw_query().mapped(sqlite_row).collect()
}

fn sqlite_row(row: &rusqlite::Row<'_>) -> rusqlite::Result<Row> {
    let value = |at| {
        Ok(match row.get_ref(at)? {
            ValueRef::Text(text) => Value::Text(Some(String::from_utf8_lossy(text).into_owned())),
            ValueRef::Blob(bytes) => Value::Bytes(Some(bytes.to_vec())),
            _ => Value::Integer(row.get(at)?),
        })
    };
    (0..row.as_ref().column_count()).map(value).collect::<Result<_, _>>().map(Row)
}

fn query(statement: &Statement) -> Query<'_, Postgres, PgArguments> {
    statement.values.iter().fold(sqlx::query(statement.sql.clone()), |query, value| match value {
        Value::Integer(integer) => query.bind(*integer),
        Value::Text(text) => query.bind(text.as_deref()),
        Value::Bytes(bytes) => query.bind(bytes.as_deref()),
    })
}

pub(crate) fn postgres_rows(rows: Vec<PgRow>) -> Result<Vec<Row>, Fault> {
    let value = |row: &PgRow, at| {
        Ok::<_, sqlx::Error>(match row.try_get_raw(at)?.type_info().name() {
            "BYTEA" => Value::Bytes(row.try_get(at)?),
            "INT8" => Value::Integer(row.try_get(at)?),
            "INT4" => Value::Integer(row.try_get::<Option<i32>, _>(at)?.map(i64::from)),
            "BOOL" => Value::Integer(row.try_get::<Option<bool>, _>(at)?.map(i64::from)),
            _ => Value::Text(row.try_get(at)?),
        })
    };
    rows.iter()
        .map(|row| Ok(Row((0..row.len()).map(|at| value(row, at)).collect::<Result<_, _>>()?)))
        .collect()
}
