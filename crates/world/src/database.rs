//! A PostgreSQL database for one test, and a way into a store behind the product's back.

use sqlx::{AssertSqlSafe, Connection, PgConnection};

use crate::world::World;

pub struct Postgres {
    pub url: String,
}

impl Postgres {
    /// A new database, if `.ci/postgres` runs the tests. It goes when that server does.
    pub async fn fresh() -> Option<Self> {
        let server = std::env::var("COUNTERSIGN_TEST_POSTGRES").ok()?;
        let name = format!("test_{}", fastrand::u64(..));
        execute(&server, &format!("CREATE DATABASE {name}")).await;
        Some(Self { url: format!("{}/{name}", server.rsplit_once('/').unwrap().0) })
    }
}

async fn execute(url: &str, sql: &str) {
    if let Some(path) = url.strip_prefix("sqlite:") {
        return rusqlite::Connection::open(path).unwrap().execute_batch(sql).unwrap();
    }
    let mut connection = PgConnection::connect(url).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut connection).await.unwrap();
    connection.close().await.unwrap();
}

impl World {
    /// Runs SQL on the store itself.
    pub async fn tamper(&self, sql: &str) {
        let sqlite = format!("sqlite:{}", self.path("data/countersign.db").display());
        execute(self.postgres.as_ref().map_or(&sqlite, |it| &it.url), sql).await;
    }
}
