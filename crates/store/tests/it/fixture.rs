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

/// Lazy, so that the output of a failed test ends with the engine that it failed on.
pub async fn engines() -> impl Iterator<Item = Database> {
    let all = [Database::sqlite()].into_iter().chain(Database::postgres().await);
    all.inspect(|it| println!("on {}", if it.is_postgres() { "PostgreSQL" } else { "SQLite" }))
}

fn server() -> Option<String> {
    std::env::var("COUNTERSIGN_TEST_POSTGRES").ok()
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

    pub async fn postgres() -> Option<Self> {
        let (server, name) = (server()?, format!("test_{}", uuid::Uuid::new_v4().simple()));
        execute(&server, &format!("CREATE DATABASE {name}")).await;
        let mut url = Url::parse(&server).unwrap();
        url.set_path(&name);
        let folder = TempDir::new().unwrap();
        let options =
            Options { database: Some(url.to_string()), ..Options::in_folder(folder.path()) };
        Some(Self { options, url: url.into(), _folder: folder })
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

    /// Bytes as this engine spells them.
    pub fn literal(&self, bytes: impl AsRef<[u8]>) -> String {
        let hex = hex::encode(bytes);
        if self.is_postgres() { format!("'\\x{hex}'") } else { format!("x'{hex}'") }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        let Some(server) = server().filter(|_| self.is_postgres()) else { return };
        let url = Url::parse(&self.url).unwrap();
        let sql = format!("DROP DATABASE {} WITH (FORCE)", &url.path()[1..]);
        let drop = move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.unwrap().block_on(execute(&server, &sql));
        };
        std::thread::spawn(drop).join().unwrap();
    }
}
