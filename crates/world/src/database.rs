//! A PostgreSQL database for one test, and a way into a store behind the product's back.

use sqlx::{AssertSqlSafe, Connection, PgConnection};

use crate::world::World;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    Sqlite,
    Postgres,
}

impl Engine {
    /// A new database, where the engine needs a server.
    pub async fn database(self) -> Option<Postgres> {
        match self {
            Self::Sqlite => None,
            Self::Postgres => Some(Postgres::fresh().await),
        }
    }
}

/// Makes the tests `NAME::sqlite` and `NAME::postgres` of each `async fn NAME(engine: Engine)`.
#[macro_export]
macro_rules! on_both_engines {
    ($($name:ident),+) => {$(
        mod $name {
            #[tokio::test]
            async fn sqlite() {
                super::$name($crate::database::Engine::Sqlite).await;
            }

            #[tokio::test]
            #[ignore = "needs PostgreSQL: run it under .ci/postgres"]
            async fn postgres() {
                super::$name($crate::database::Engine::Postgres).await;
            }
        }
    )+};
}

pub struct Postgres {
    pub url: String,
}

impl Postgres {
    /// A new database, which goes when its server does. A test that asks for one must be ignored, as
    /// [`on_both_engines`](crate::on_both_engines) does it.
    pub async fn fresh() -> Self {
        let server = std::env::var("COUNTERSIGN_TEST_POSTGRES")
            .expect("COUNTERSIGN_TEST_POSTGRES names no server: run this test under .ci/postgres");
        let name = format!("test_{}", fastrand::u64(..));
        execute(&server, &format!("CREATE DATABASE {name}")).await;
        Self { url: format!("{}/{name}", server.rsplit_once('/').unwrap().0) }
    }

    pub async fn execute(&self, sql: &str) {
        execute(&self.url, sql).await;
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
