//! The hash-chained journal on SQLite and PostgreSQL.
//!
//! Entries are the truth about a run. The other tables about runs only help to find one, and
//! change in the same transaction as the entries. Every write goes through one task, and is on
//! disk when its call returns.

pub mod audit;

mod approvals;
mod backup;
mod census;
mod chain;
mod clock;
mod commit;
mod configurations;
mod connection;
mod database;
mod error;
mod files;
mod folder;
mod hashing;
mod keys;
mod layouts;
mod leases;
mod lines;
mod links;
mod memories;
mod outbox;
mod passwords;
mod postponements;
mod readers;
mod retention;
mod runs;
mod schema;
mod secrets;
mod sessions;
mod signals;
mod sql;
mod tenures;
mod tokens;
mod turns;
mod undos;
mod usage;
mod workloads;
mod writer;
mod writes;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use countersign_journal::Administration;
use jiff::Timestamp;
use secrecy::SecretString;
use tokio::sync::Notify;
use uuid::Uuid;

pub use approvals::OpenApproval;
pub use backup::{Backup, BackupError, Secrets};
pub use census::Census;
pub use chain::Digest;
pub use clock::Clock;
pub use commit::{Encoded, Idempotency, Transition};
pub use configurations::{ConfigurationChange, ConfigurationVersion};
pub use connection::Fault;
pub use error::StoreError;
pub use files::StoredFile;
pub use keys::random_text;
pub use leases::{Held, LEASE, Pulse};
pub use links::Link;
pub use memories::Memory;
pub use outbox::{Announcement, Destination, Notice, NoticeKind, Trouble};
pub use retention::Pruned;
pub use runs::{Conversation, StoredRun};
pub use sessions::{Method, Session};
pub use signals::Signals;
pub use tokens::Token;
pub use turns::{Place, Stamp};
pub use usage::Spending;
pub use workloads::Workload;

use chain::Sealed;
use database::Database;
use error::Result;
use keys::Keys;
use readers::Readers;
use schema::Schema;
use tenures::Tenures;
use writer::{Update, Writer};

/// Not `Debug`, since the URL may hold a password.
#[derive(Clone)]
pub struct Options {
    /// Holds the SQLite database and the key file. It is made if either is needed.
    pub folder: PathBuf,
    /// A PostgreSQL URL, to use in place of SQLite.
    pub database: Option<String>,
    /// 32 bytes in base64, to use in place of the key file.
    pub secret_key: Option<SecretString>,
    /// How long a run stays this node's after a commit or a renewal.
    pub lease: Duration,
    pub clock: Clock,
}

impl Options {
    /// SQLite and a key file, both in `folder`.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            database: None,
            secret_key: None,
            lease: LEASE,
            clock: Clock::default(),
        }
    }
}

/// One node's handle on the database. Clones are the same node.
#[derive(Clone)]
pub struct Store {
    node: Arc<str>,
    folder: Arc<Path>,
    lease: Duration,
    clock: Clock,
    database: Arc<Database>,
    schema: Arc<Schema>,
    readers: Arc<Readers>,
    writer: Writer,
    keys: Arc<Keys>,
    saved_prefixes: Arc<Mutex<HashSet<Digest>>>,
    tenures: Arc<Tenures>,
    turn_endings: Arc<Notify>,
}

impl Store {
    /// Opens the database, and makes it if it is new.
    pub async fn open(options: Options) -> Result<Self> {
        Self::open_with_later_migrations(options, &[]).await
    }

    /// Opens it as a later release would. This is for the tests of upgrades.
    #[doc(hidden)]
    pub async fn open_with_later_migrations(
        options: Options,
        later: &[&'static str],
    ) -> Result<Self> {
        let database = match &options.database {
            Some(url) => Database::postgres(url)?,
            None => Database::sqlite(&options.folder)?,
        };
        let keys = match &options.secret_key {
            Some(key) => Keys::derive(key)?,
            None => Keys::in_folder(&options.folder)?,
        };
        let schema = Schema::with(later);
        let connection = schema.prepare(&database).await?;
        let store = Self {
            node: Uuid::new_v4().to_string().into(),
            folder: options.folder.into(),
            lease: options.lease,
            clock: options.clock,
            database: Arc::new(database.clone()),
            schema: Arc::new(schema),
            readers: Arc::new(Readers::new(database.clone())),
            writer: Writer::spawn(database, connection).map_err(|_| StoreError::Closed)?,
            keys: Arc::new(keys),
            saved_prefixes: Arc::default(),
            tenures: Arc::default(),
            turn_endings: Arc::default(),
        };
        // So that no entry is read before it is known which names have been given out again.
        store.configuration_version().await?;
        Ok(store)
    }

    /// This node's own, wherever the database is.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    /// Adds to the audit chain what `user` did outside any run.
    pub async fn record(&self, user: &str, event: Administration) -> Result<()> {
        let entry = Sealed::administration(user, self.now(), event);
        self.writer.apply(Update::default().append([entry])).await.map(drop)
    }
}
