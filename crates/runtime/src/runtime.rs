//! The operator's full authority: that of the command line, and of a program that opens the store.

use std::sync::Arc;

use countersign_config::Config;
use countersign_documents::ReadOptions;
use countersign_engine::OnText;
use countersign_journal::{ApprovalId, ConversationId, FileId, Invocation, WorkloadId};
use countersign_store::Store;

use crate::schedule::Scheduler;
use crate::{
    Account, Applied, Approvals, Audit, Decide, Handle, Inbox, Maintenance, McpClient, NewCall,
    NewRun, NewWorkload, Node, Options, Portal, Result, Revision, Setup, ToolCheck, Uploaded, Work,
    WorkloadView, housekeeping, notices, unknown_writes,
};

/// It can act as any user, and administer under any name. Clones are one node.
#[derive(Clone)]
pub struct Runtime(Arc<Node>);

impl Runtime {
    /// Must be called within a Tokio runtime.
    pub fn new(store: Store, options: Options) -> Self {
        Self(Arc::new(Node::new(store, options)))
    }

    /// For a front end, which must then say who is calling.
    pub fn portal(&self) -> Portal {
        Portal(self.0.clone())
    }

    /// As `user`, whose rights in Business Central still hold.
    pub fn work(&self, user: &str) -> Work {
        Work::new(self.0.clone(), self.0.access.operator(user))
    }

    pub fn approvals(&self, user: &str) -> Approvals {
        Approvals::new(self.0.clone(), self.0.access.operator(user))
    }

    pub fn account(&self, user: &str) -> Account {
        Account::new(self.0.clone(), self.0.access.operator(user))
    }

    /// For the general agent, if none is named.
    pub async fn mcp_client(&self, user: &str, agent: Option<&str>) -> Result<McpClient> {
        McpClient::new(self.work(user), agent).await
    }

    /// What waits for anyone.
    pub fn inbox(&self) -> Inbox {
        Inbox::of_everyone(self.0.clone())
    }

    pub fn audit(&self) -> Audit {
        Audit::new(self.0.clone())
    }

    /// The audit trail names `author` for each change. They need not be a user, unless a connection
    /// is to sign in as them.
    pub fn setup(&self, author: &str) -> Setup {
        Setup::new(self.0.clone(), self.0.access.operator(author))
    }

    pub fn maintenance(&self, author: &str) -> Maintenance {
        Maintenance::new(self.0.clone(), self.0.access.operator(author))
    }

    pub async fn is_configured(&self) -> Result<bool> {
        Ok(self.0.store.configuration_version().await? > 0)
    }

    /// The one in force, with its version, which is 0 in an empty store.
    pub async fn configuration(&self) -> Result<(u64, Config)> {
        self.0.deployment().await.map(|it| (it.version, it.config().clone()))
    }

    /// Takes over the runs of nodes that died, expires approvals, starts scheduled workloads and
    /// erases what is past its time, until the node shuts down.
    pub async fn tend(&self) {
        housekeeping::run(&self.0).await;
    }

    /// Starts the scheduled workloads that are due, as [`Self::tend`] does each second.
    pub async fn start_scheduled(&self) -> Result<()> {
        Scheduler::new(self.0.clone()).start_due().await
    }

    /// Looks for the unknown writes whose turn has come, and settles those that Business Central
    /// proves, as [`Self::tend`] does each second.
    pub async fn settle_by_reading(&self) -> Result<()> {
        unknown_writes::those_due(&self.0).await
    }

    /// Sends the notices that are due, as [`Self::tend`] does each second on a node that
    /// [serves pages](Portal::serves_pages_at).
    pub async fn send_notices(&self) -> Result<()> {
        notices::announce_due(&self.0).await?;
        notices::deliver_webhooks(&self.0).await?;
        notices::deliver_mail(&self.0).await
    }

    /// Takes no more work, and returns once this node drives no run. A write in flight finishes.
    pub async fn shut_down(&self) {
        self.0.engine.shut_down().await;
    }

    /// Returns when this node drives no run.
    pub async fn drain(&self) {
        self.0.engine.drain().await;
    }
}

/// The short ways to what a program does most.
impl Runtime {
    pub async fn ask(&self, ask: Ask) -> Result<Handle> {
        let Ask { user, message, agent, conversation, invocation, files, idempotency_key, on_text } =
            ask;
        let new =
            NewRun { message, agent, conversation, invocation, files, idempotency_key, on_text };
        self.work(&user).ask(new).await
    }

    pub async fn call(&self, call: DirectCall) -> Result<Handle> {
        let DirectCall { user, agent, verb, arguments, files, idempotency_key } = call;
        self.work(&user).call(NewCall { agent, verb, arguments, files, idempotency_key }).await
    }

    pub async fn upload(
        &self,
        user: &str,
        name: &str,
        bytes: Vec<u8>,
        options: ReadOptions,
    ) -> Result<Uploaded> {
        self.work(user).upload(name, bytes, options).await
    }

    pub async fn decide(&self, user: &str, id: ApprovalId, decide: Decide) -> Result<Handle> {
        self.approvals(user).decide(id, decide).await
    }

    pub async fn create_workload(&self, user: &str, new: NewWorkload) -> Result<WorkloadView> {
        self.work(user).create_workload(new).await
    }

    pub async fn process(
        &self,
        user: &str,
        id: WorkloadId,
        trial: bool,
        idempotency_key: Option<&str>,
    ) -> Result<Handle> {
        self.work(user).process(id, trial, idempotency_key).await
    }

    /// As [`Setup::apply`], without asking Business Central whether the tools fit.
    pub async fn apply(
        &self,
        author: &str,
        config: &Config,
        based_on: Option<u64>,
    ) -> Result<Applied> {
        let revision =
            Revision { based_on, tool_check: ToolCheck::Skip, ..Revision::of(config.clone()) };
        self.setup(author).apply(revision).await
    }
}

/// A [`NewRun`], and the user whose message it is.
#[derive(Default)]
pub struct Ask {
    pub user: String,
    pub message: String,
    pub agent: Option<String>,
    pub conversation: Option<ConversationId>,
    pub invocation: Invocation,
    pub files: Vec<FileId>,
    pub idempotency_key: Option<String>,
    pub on_text: Option<OnText>,
}

impl Ask {
    pub fn new(user: impl Into<String>, message: impl Into<String>) -> Self {
        Self { user: user.into(), message: message.into(), ..Self::default() }
    }
}

/// A [`NewCall`], and the user who makes it.
#[derive(Debug, Clone, Default)]
pub struct DirectCall {
    pub user: String,
    pub agent: Option<String>,
    pub verb: String,
    pub arguments: String,
    pub files: Vec<FileId>,
    pub idempotency_key: Option<String>,
}
