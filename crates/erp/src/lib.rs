//! Gated reads and writes against Business Central.
//!
//! The HTTP client is private: business data is reached only with a permit from the gate. BC's
//! 200 is not trusted, so rows are checked against their filter again, and written records are
//! compared with the request. No write is sent twice.

mod companion;
mod connection;
mod directory;
mod download;
mod error;
mod files;
mod mcp;
mod path;
mod probe;
mod read;
mod refusal;
mod task;
mod write;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use countersign_books::sources::Source;
use countersign_config::{self as config, Config, ToolType};
use countersign_journal::{File, Outcome, WriteId};
use countersign_policy::{
    Attachment, AttachmentPermit, BoundTool, Company, DocumentPermit, Object, ReportPermit,
    RestorationPermit, Scan, ScanPermit, WritePermit,
};
use futures::future::BoxFuture;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use secrecy::SecretString;
use serde_json::json;
use tokio::sync::watch;

pub use self::companion::AgentTask;
use self::connection::{Connection, Connections};
pub use self::connection::{Deadline, Share, is_online};
pub use self::directory::{Discovered, UsersRights};
pub use self::download::Download;
pub use self::error::{Cause, ErpError, McpError};
pub use self::read::{
    Caveat, Caveats, Chunk, CopyState, Coverage, Dimension, FirstRead, Page, Profile, Rows, Tie,
    is_flow_filter,
};
pub use self::refusal::{MissingRight, Refusal};
use self::write::Mask;
pub use self::write::{Finding, Inquiry, WriteEvidence, joins, reconcile};

/// The connection's own limit is usually lower.
const LOOKUPS_AT_ONCE: usize = 8;

/// Keeps secrets, and each user's refresh token for a delegated connection, which Entra replaces
/// at every use.
pub trait Vault: Send + Sync {
    /// A key or client secret, by the name that the configuration gives it.
    fn secret<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Result<Option<SecretString>, String>>;

    fn refresh_token(
        &self,
        connection: &str,
        user: &str,
    ) -> BoxFuture<'_, Result<Option<SecretString>, String>>;

    fn save_refresh_token(
        &self,
        connection: &str,
        user: &str,
        token: SecretString,
    ) -> BoxFuture<'_, Result<(), String>>;
}

/// The connections of one configuration. `user` is whose sign-in a delegated connection uses.
#[derive(Clone)]
pub struct Erp {
    vault: Arc<dyn Vault>,
    connections: Arc<Connections>,
    listings: Arc<mcp::Listings>,
    share: watch::Sender<Share>,
    copies: Option<Arc<Path>>,
}

impl Erp {
    /// Without connections, until it is [`configured`](Self::configured).
    pub fn new(vault: Arc<dyn Vault>) -> Self {
        Self {
            vault,
            connections: Arc::default(),
            listings: Arc::default(),
            share: watch::Sender::default(),
            copies: None,
        }
    }

    /// Has its connections keep copies of large ledgers, in a folder that holds nothing else.
    #[must_use]
    pub fn keeping_copies_in(self, folder: PathBuf) -> Self {
        Self { copies: Some(folder.into()), ..self }
    }

    /// Removes the copies that its connections no longer keep, or have long not used.
    pub async fn tidy_copies(&self) {
        let Some(root) = self.copies.clone() else { return };
        let kept = Vec::from_iter(self.connections.values().filter_map(|it| read::Shelf::of(it)));
        drop(tokio::task::spawn_blocking(move || read::Shelf::tidy(&root, &kept)).await);
    }

    /// Holds this node's copies of the ledgers in the company of `object` to Business Central.
    pub async fn tie_copies(&self, object: &Object, user: &str) -> Result<Vec<Tie>, ErpError> {
        let name = &object.connection;
        read::tie(self.connection(name)?, object, user).await.map_err(on(name))
    }

    /// Sets how much of each connection's limits is this node's, in later configurations too.
    pub fn share(&self) -> watch::Sender<Share> {
        self.share.clone()
    }

    /// Does no I/O. An unchanged connection keeps its tokens, limits and metadata.
    pub fn configured(&self, config: &Config) -> Self {
        let connections = connection::configure(
            &self.connections,
            config,
            &self.vault,
            &self.share,
            self.copies.as_ref(),
        );
        Self {
            vault: self.vault.clone(),
            connections: Arc::new(connections),
            listings: Arc::default(),
            share: self.share(),
            copies: self.copies.clone(),
        }
    }

    /// Forgets companies, metadata and captions, so that they are read again when next needed.
    pub fn refresh_metadata(&self) {
        self.listings.clear();
        self.connections.values().for_each(|connection| connection.directory.clear());
    }

    /// The object behind a tool. Calls at the same time share their requests, and their failure.
    pub async fn resolve(
        &self,
        connection: &str,
        company: Option<&str>,
        service_name: &str,
        tool: &config::ToolSettings,
        user: &str,
    ) -> Result<Object, ErpError> {
        self.connection(connection)?
            .resolve(company, service_name, tool, user)
            .await
            .map_err(on(connection))
    }

    /// Entra's page on which a user grants a delegated connection their account, less the
    /// parameters of the one trip.
    pub fn consent_page(&self, connection: &str) -> Result<url::Url, ErpError> {
        self.connection(connection)?.consent_page().map_err(on(connection))
    }

    /// Exchanges the code from the [`consent_page`](Self::consent_page) for a refresh token.
    pub async fn redeem(
        &self,
        connection: &str,
        grant: &[(&str, &str)],
    ) -> Result<SecretString, ErpError> {
        self.connection(connection)?.redeem(grant).await.map_err(on(connection))
    }

    /// The user's next request signs in afresh.
    pub fn forget_token(&self, connection: &str, user: &str) {
        self.connections.get(connection).inspect(|it| it.forget_token(user));
    }

    pub async fn companies(&self, connection: &str, user: &str) -> Result<Vec<Company>, ErpError> {
        Ok(self.connection(connection)?.companies(user).await.map_err(on(connection))?.to_vec())
    }

    /// The company of that name or id, or else the connection's, or else the only one.
    pub async fn company(
        &self,
        connection: &str,
        company: Option<&str>,
        user: &str,
    ) -> Result<Company, ErpError> {
        self.connection(connection)?.company(company, user).await.map_err(on(connection))
    }

    /// What Business Central lets its users do with `tables`, and approve, in each of its companies.
    pub async fn users_rights(
        &self,
        connection: &str,
        wanted: config::RightsFromErp,
        tables: &BTreeSet<u32>,
        now: jiff::Timestamp,
    ) -> Result<UsersRights, ErpError> {
        let reading = self.connection(connection)?.users_rights(wanted, tables, now);
        reading.await.map_err(on(connection))
    }

    /// Every object of a kind; for API pages, on every route.
    pub async fn discover(
        &self,
        connection: &str,
        company: Option<&str>,
        kind: ToolType,
        user: &str,
    ) -> Result<Vec<Discovered>, ErpError> {
        self.connection(connection)?.discover(company, kind, user).await.map_err(on(connection))
    }

    /// Each field's caption by its name, hidden fields included.
    pub async fn captions(
        &self,
        object: &Object,
        user: &str,
    ) -> Result<HashMap<String, String>, ErpError> {
        let name = &object.connection;
        self.connection(name)?.captions(object, user).await.map_err(on(name))
    }

    /// The version of the companion extension's contract, if the extension is installed.
    pub async fn companion_version(
        &self,
        connection: &str,
        company: Option<&str>,
        user: &str,
    ) -> Result<Option<u32>, ErpError> {
        let company = self.company(connection, company, user).await?;
        self.connection(connection)?.companion_version(&company, user).await.map_err(on(connection))
    }

    /// Whether `object`, if it is a standard set of invoices, lists those that are posted.
    pub async fn coverage(&self, object: &Object, user: &str) -> Result<Coverage, ErpError> {
        let name = &object.connection;
        read::coverage(self.connection(name)?, object, user).await.map_err(on(name))
    }

    /// How the company of `object` keeps its books.
    pub async fn profile(&self, object: &Object, user: &str) -> Result<Arc<Profile>, ErpError> {
        let name = &object.connection;
        read::profile(self.connection(name)?, object, user).await.map_err(on(name))
    }

    /// The ledger that tells which of the object's Open documents are posted, if one can be read.
    pub async fn ledger_for(
        &self,
        object: &Object,
        user: &str,
    ) -> Result<Option<Source>, ErpError> {
        let name = &object.connection;
        read::ledger_for(self.connection(name)?, object, user).await.map_err(on(name))
    }

    /// Every matching row, a page at a time, whatever the permit's order and limit.
    pub fn scan(&self, permit: ScanPermit) -> BoxStream<'static, Result<Page, ErpError>> {
        self.stream(permit, read::scan)
    }

    /// The same as columns.
    pub fn scan_columns(&self, permit: ScanPermit) -> BoxStream<'static, Result<Chunk, ErpError>> {
        self.stream(permit, read::scan_columns)
    }

    fn stream<T: Send + 'static>(
        &self,
        permit: ScanPermit,
        read: fn(Arc<Connection>, Scan) -> BoxStream<'static, Result<T, Cause>>,
    ) -> BoxStream<'static, Result<T, ErpError>> {
        match self.connection(&permit.object.connection) {
            Ok(connection) => {
                let pages = read(connection.clone(), permit.clone());
                pages.map_err(move |cause| cause.on(&permit.object.connection)).boxed()
            }
            Err(error) => Box::pin(stream::iter([Err(error)])),
        }
    }

    /// Matching rows, up to the permit's limit, which Business Central says are the first in its
    /// order. `None` where it would be no quicker than a scan.
    pub async fn sample(&self, permit: ScanPermit) -> Result<Option<Chunk>, ErpError> {
        let name = &permit.object.connection;
        read::sample(self.connection(name)?, permit.clone()).await.map_err(on(name))
    }

    /// The matching rows in the permit's order, up to its limit.
    pub async fn select(&self, permit: ScanPermit) -> Result<Rows, ErpError> {
        let name = &permit.object.connection;
        read::select(self.connection(name)?, permit.clone()).await.map_err(on(name))
    }

    /// What [`select`](Self::select) gives for each permit, in their order. Lookups by key on one
    /// object share requests.
    pub async fn select_all(&self, permits: Vec<ScanPermit>) -> Vec<Result<Rows, ErpError>> {
        let scans: Vec<&Scan> = permits.iter().map(|permit| &**permit).collect();
        let answer = async |group: Vec<usize>| {
            let scans: Vec<&Scan> = group.iter().map(|at| scans[*at]).collect();
            let answers = match self.connection(&scans[0].object.connection) {
                Ok(connection) => {
                    let answers = read::select_together(connection, &scans).await.into_iter();
                    answers.map(|rows| rows.map_err(on(&connection.name))).collect()
                }
                Err(error) => vec![Err(error); scans.len()],
            };
            group.into_iter().zip(answers).collect::<Vec<_>>()
        };
        let groups: Vec<_> = read::groups(&scans).into_iter().map(answer).collect();
        let mut answers = stream::iter(groups).buffer_unordered(LOOKUPS_AT_ONCE).concat().await;
        answers.sort_by_key(|(at, _)| *at);
        answers.into_iter().map(|(_, rows)| rows).collect()
    }

    /// Sends one write, or a batch that [`joins`] has admitted, once and as one request. Each row
    /// succeeds or fails alone, and the outcomes are in their order.
    ///
    /// `attachments` holds the bytes of a single plan's files, and `mask` is applied to BC's words
    /// before the model is told them. After an `unknown` outcome, or if this future is dropped,
    /// only [`reconcile`] or a person can tell.
    pub async fn write(
        &self,
        permits: Vec<WritePermit>,
        attachments: Vec<Vec<u8>>,
        mask: Mask<'_>,
    ) -> Vec<Outcome> {
        let Some(first) = permits.first() else { return Vec::new() };
        match self.connection(&first.tool.object.connection) {
            _ if first.intent.plan.is_mcp => vec![Box::pin(mcp::write(first, &*self.vault)).await],
            Ok(connection) if permits.len() > 1 => {
                write::write_together(connection, &permits, mask).await
            }
            Ok(connection) => vec![write::write(connection, first, attachments, mask).await],
            Err(error) => {
                permits.iter().map(|it| write::unsent(it, error.cause.clone(), mask)).collect()
            }
        }
    }

    /// Fails if an outage would meet the write. Nothing of the write is sent.
    pub async fn probe(&self, permit: &WritePermit) -> Result<(), ErpError> {
        let object = &permit.tool.object;
        let Ok(connection) = self.connection(&object.connection) else { return Ok(()) };
        let answer = probe::send(connection, object, &permit.user).await;
        answer
            .map_err(on(&object.connection))
            .or_else(|it| if it.is_outage() { Err(it) } else { Ok(()) })
    }

    /// Compares the lines of a write that has been `found`, and puts back its approved prices.
    pub async fn restore(&self, permit: RestorationPermit, found: &mut Outcome, mask: Mask<'_>) {
        if let Ok(connection) = self.connection(&permit.write.tool.object.connection) {
            write::restore_late(connection, &permit, found, mask).await;
        }
    }

    /// Attaches those of `files` that the record lacks, and adds to `outcome` what became of each.
    pub async fn attach(
        &self,
        permit: AttachmentPermit,
        files: &[File],
        contents: Vec<Vec<u8>>,
        outcome: &mut Outcome,
        mask: Mask<'_>,
    ) -> Result<(), ErpError> {
        let Attachment { user, object, record } = &*permit;
        let connection = self.connection(&object.connection)?;
        let holder = write::Holder { connection, user, object, record, is_found: true };
        holder.attach(files, contents, outcome, mask).await;
        Ok(())
    }

    /// How the task stands that the write `id` gave to one of BC's own agents.
    pub async fn agent_task(
        &self,
        tool: &BoundTool,
        id: WriteId,
        user: &str,
    ) -> Result<AgentTask, ErpError> {
        let object = &tool.object;
        let request = json!({"agent": companion::id(object), "externalId": id});
        let connection = self.connection(&object.connection)?;
        let task = connection.ask_companion(&object.company, "GetAgentTask", &request, user);
        task.await.map_err(on(&object.connection))
    }

    pub async fn document(&self, permit: DocumentPermit) -> Result<Download, ErpError> {
        let name = &permit.object.connection;
        download::document(self.connection(name)?, &permit).await.map_err(on(name))
    }

    pub async fn report(&self, permit: ReportPermit) -> Result<Download, ErpError> {
        let name = &permit.object.connection;
        download::report(self.connection(name)?, &permit).await.map_err(on(name))
    }

    fn connection(&self, name: &str) -> Result<&Arc<Connection>, ErpError> {
        let names = || self.connections.keys().map(String::as_str);
        self.connections
            .get(name)
            .ok_or_else(|| Cause::not_found("connection", name, names()).on(name))
    }
}

fn on(connection: &str) -> impl Fn(Cause) -> ErpError {
    move |cause| cause.on(connection)
}
