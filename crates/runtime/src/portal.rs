//! What a front end holds.

use std::sync::Arc;

use crate::{
    Account, Approvals, Audit, Authority, Inspection, McpClient, Node, Principal, Result, Setup,
    Share, SignIn, Viewer, Work, housekeeping,
};

/// The way in for people and their programs. It gives nothing to someone who has not shown who they
/// are, and each part only to a principal with the authority for it. Clones are one node.
#[derive(Clone)]
pub struct Portal(pub(crate) Arc<Node>);

impl Portal {
    pub fn sign_in(&self) -> SignIn {
        SignIn::new(self.0.clone())
    }

    pub fn viewer(&self, principal: &Principal) -> Result<Viewer> {
        self.open(principal, Authority::View, Viewer::new)
    }

    pub fn work(&self, principal: &Principal) -> Result<Work> {
        self.open(principal, Authority::Work, Work::new)
    }

    pub fn approvals(&self, principal: &Principal) -> Result<Approvals> {
        self.open(principal, Authority::Approve, Approvals::new)
    }

    pub fn account(&self, principal: &Principal) -> Result<Account> {
        self.open(principal, Authority::Account, Account::new)
    }

    pub fn audit(&self, principal: &Principal) -> Result<Audit> {
        self.open(principal, Authority::Audit, |node, _| Audit::new(node))
    }

    pub fn inspection(&self, principal: &Principal) -> Result<Inspection> {
        self.open(principal, Authority::Audit, Inspection::new)
    }

    pub fn setup(&self, principal: &Principal) -> Result<Setup> {
        self.open(principal, Authority::Administer, Setup::new)
    }

    pub async fn mcp_client(&self, principal: &Principal, agent: &str) -> Result<McpClient> {
        McpClient::new(self.open(principal, Authority::Mcp, Work::new)?, Some(agent)).await
    }

    /// In the OpenMetrics text format. Counters and histograms are of this node, since it started.
    pub async fn metrics(&self, principal: &Principal) -> Result<String> {
        self.0.access.authorise(principal, Authority::Monitor)?;
        Ok(self.0.engine.metrics().await?)
    }

    /// Memory for an upload of this size, to be held from before it is received until it is stored.
    pub async fn room_for_upload(&self, bytes: usize) -> Result<Share> {
        Ok(self.0.engine.files.memory.for_arrival(bytes).await?)
    }

    fn open<T>(
        &self,
        principal: &Principal,
        authority: Authority,
        part: fn(Arc<Node>, Principal) -> T,
    ) -> Result<T> {
        self.0.access.authorise(principal, authority)?;
        Ok(part(self.0.clone(), principal.clone()))
    }

    /// As [`Runtime::tend`](crate::Runtime::tend). It does only what is due, and so needs no authority.
    pub async fn tend(&self) {
        housekeeping::run(&self.0).await;
    }

    /// Says where people open this node's pages. Only then does it send notices, which link to them.
    pub fn serves_pages_at(&self, origin: String) {
        self.0.notifier.origin.get_or_init(|| origin);
    }

    pub fn is_closing(&self) -> bool {
        self.0.engine.is_closing()
    }

    /// Resolves once the node is shutting down and has let go of its last run.
    pub async fn closed(self) {
        self.0.engine.closing().await;
        self.0.engine.drain().await;
    }
}
