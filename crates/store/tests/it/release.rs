//! What a released binary stored, as `scripts/freeze` kept it in `tests/released`.

use std::fs::File;
use std::io::read_to_string;
use std::path::{Path, PathBuf};

use countersign_store::audit::Checkpoint;
use serde_json::Value;
use zip::ZipArchive;

use crate::fixture::{Database, Engine};

/// One release's store on one engine.
pub struct Release {
    archive: PathBuf,
    engine: Engine,
}

impl Release {
    /// The release whose passwords are PBKDF2, and whose schema has version 1.
    pub fn first(engine: Engine) -> Self {
        Self { archive: folder().join("0.1.0.zip"), engine }
    }

    pub fn all(engine: Engine) -> Vec<Self> {
        let archives = folder().read_dir().unwrap().map(|file| file.unwrap().path());
        let all: Vec<_> = archives.map(|archive| Self { archive, engine }).collect();
        assert!(!all.is_empty());
        all
    }

    fn file<T>(&self, name: &str, read: impl FnOnce(&mut dyn std::io::Read) -> T) -> T {
        let folder = match self.engine {
            Engine::Sqlite => "sqlite",
            Engine::Postgres => "postgres",
        };
        let mut archive = ZipArchive::new(File::open(&self.archive).unwrap()).unwrap();
        read(&mut archive.by_name(&format!("{folder}/{name}")).unwrap())
    }

    pub fn text(&self, name: &str) -> String {
        self.file(name, |file| read_to_string(file).unwrap())
    }

    /// Its tokens, password, secret and open approvals.
    pub fn facts(&self) -> Value {
        serde_json::from_str(&self.text("facts.json")).unwrap()
    }

    pub fn checkpoint(&self) -> Checkpoint {
        serde_json::from_str(&self.text("checkpoint.json")).unwrap()
    }

    /// A copy of its database, which this program has yet to open.
    pub async fn database(&self) -> Database {
        let database = self.empty_database(self.engine).await;
        match self.engine {
            Engine::Sqlite => self.copy("countersign.db", &database),
            Engine::Postgres => database.execute(&self.text("postgres.sql")).await,
        }
        database
    }

    /// An empty database with its secret key.
    pub async fn empty_database(&self, engine: Engine) -> Database {
        let database = engine.database().await;
        self.copy("secret.key", &database);
        database
    }

    fn copy(&self, name: &str, to: &Database) {
        std::fs::create_dir_all(&to.options.folder).unwrap();
        let mut copy = File::create(to.options.folder.join(name)).unwrap();
        self.file(&format!("data/{name}"), |file| std::io::copy(file, &mut copy).unwrap());
    }
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released")
}
