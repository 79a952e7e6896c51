//! A fresh database of each engine, and a way into it behind the store's back.

use countersign_store::{Options, Store};
use sqlx::{AssertSqlSafe, Connection as _, PgConnection};
use tempfile::TempDir;
use url::Url;

pub struct Database {
    pub options: Options,
    url: String,
    _folder: TempDir,
}

#[derive(Debug, Clone, Copy)]
pub enum Engine {
    Sqlite,
    Postgres,
}

impl Engine {
    pub async fn database(self) -> Database {
        match self {
            Self::Sqlite => Database::sqlite(),
            Self::Postgres => Database::postgres().await,
        }
    }
}

/// Makes the tests `NAME::sqlite` and `NAME::postgres` of `async fn NAME(engine: Engine)`. Any
/// further arguments are those of `tokio::test`.
macro_rules! on_both_engines {
    ($name:ident $(, $($options:tt)+)?) => {
        mod $name {
            use crate::fixture::Engine;

            #[tokio::test$(($($options)+))?]
            async fn sqlite() {
                super::$name(Engine::Sqlite).await;
            }

            #[tokio::test$(($($options)+))?]
            #[ignore = "needs PostgreSQL: run it under .ci/postgres"]
            async fn postgres() {
                super::$name(Engine::Postgres).await;
            }
        }
    };
}
pub(crate) use on_both_engines;

fn server() -> String {
    std::env::var("COUNTERSIGN_TEST_POSTGRES")
        .expect("COUNTERSIGN_TEST_POSTGRES names no server: run this test under .ci/postgres")
}

async fn connect(url: &str) -> PgConnection {
    PgConnection::connect(url).await.unwrap()
}

async fn execute(url: &str, sql: &str) {
    if let Some(path) = url.strip_prefix("sqlite:") {
        return rusqlite::Connection::open(path).unwrap().execute_batch(sql).unwrap();
    }
    let mut connection = connect(url).await;
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut connection).await.unwrap();
    connection.close().await.unwrap();
}

impl Database {
    pub fn sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        let options = Options::in_folder(folder.path().join("data é#%20"));
        let path = options.folder.join("countersign.db");
        Self { url: format!("sqlite:{}", path.display()), options, _folder: folder }
    }

    pub async fn postgres() -> Self {
        let server = server();
        let name = format!("test_{}", uuid::Uuid::new_v4().simple());
        execute(&server, &format!("CREATE DATABASE {name}")).await;
        let mut url = Url::parse(&server).unwrap();
        url.set_path(&name);
        let folder = TempDir::new().unwrap();
        let options =
            Options { database: Some(url.to_string()), ..Options::in_folder(folder.path()) };
        Self { options, url: url.into(), _folder: folder }
    }

    pub fn is_postgres(&self) -> bool {
        self.options.database.is_some()
    }

    /// Another node.
    pub async fn open(&self) -> Store {
        Store::open(self.options.clone()).await.unwrap()
    }

    pub async fn execute(&self, sql: &str) {
        execute(&self.url, sql).await;
    }

    /// The one column of text that `sql` selects.
    pub async fn texts(&self, sql: &str) -> Vec<String> {
        if let Some(path) = self.url.strip_prefix("sqlite:") {
            let connection = rusqlite::Connection::open(path).unwrap();
            let mut query = connection.prepare(sql).unwrap();
            return query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect();
        }
        let mut connection = connect(&self.url).await;
        sqlx::query_scalar(AssertSqlSafe(sql)).fetch_all(&mut connection).await.unwrap()
    }

    /// Bytes as this engine spells them.
    pub fn literal(&self, bytes: impl AsRef<[u8]>) -> String {
        let hex = hex::encode(bytes);
        if self.is_postgres() { format!("'\\x{hex}'") } else { format!("x'{hex}'") }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if !self.is_postgres() {
            return;
        }
        let server = server();
        let url = Url::parse(&self.url).unwrap();
        let sql = format!("DROP DATABASE {} WITH (FORCE)", &url.path()[1..]);
        let drop = move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.unwrap().block_on(execute(&server, &sql));
        };
        std::thread::spawn(drop).join().unwrap();
    }
}
