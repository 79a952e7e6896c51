//! The record of everything that has happened, for auditors and administrators.

use std::io::Write;
use std::sync::Arc;

use countersign_config::PermissionSet;
use countersign_journal::{AdministrationEntry, Run, RunId};
use countersign_policy::smallest_permission_set;
use countersign_store::Digest;
use countersign_store::audit::{CallRecord, Checkpoint, Document, Filter, Format, Place, Report};
use futures::{Stream, TryStreamExt};
use jiff::civil::Date;

use crate::{Node, Result, Spending};

pub struct Audit {
    node: Arc<Node>,
}

impl Audit {
    pub(crate) fn new(node: Arc<Node>) -> Self {
        Self { node }
    }

    /// Every call that the filter selects, oldest first.
    pub fn trail(&self, filter: &Filter) -> impl Stream<Item = Result<CallRecord>> + Send + use<> {
        self.node.store.trail(filter).err_into()
    }

    /// Up to `limit` of those calls, of the ones `before` a place.
    pub async fn search(
        &self,
        filter: &Filter,
        before: Option<Place>,
        limit: usize,
    ) -> Result<Vec<(Place, CallRecord)>> {
        Ok(self.node.store.search(filter, before, limit).await?)
    }

    /// Sign-ins, links, tokens, keys and all else that happens outside runs: latest first, from
    /// `before` a position of the chain.
    pub async fn administration(
        &self,
        before: Option<u64>,
        limit: usize,
    ) -> Result<Vec<(u64, AdministrationEntry)>> {
        Ok(self.node.store.administration(before, limit).await?)
    }

    /// The numbers that a document has had, and the writes to it under any of them.
    pub async fn document(&self, number: &str) -> Result<Document> {
        Ok(self.node.store.document(number).await?)
    }

    /// Buffers `out`, and blocks while it does.
    pub async fn export(&self, format: Format, filter: &Filter, out: impl Write) -> Result<()> {
        Ok(self.node.store.export(format, filter, out).await?)
    }

    /// The chain's end, signed, to keep elsewhere.
    pub async fn checkpoint(&self) -> Result<Checkpoint> {
        Ok(self.node.store.checkpoint().await?)
    }

    pub async fn verify(&self, checkpoint: Option<&Checkpoint>) -> Result<Report> {
        Ok(self.node.store.verify(checkpoint).await?)
    }

    /// The fingerprint of the key that signs checkpoints and evidence.
    pub fn signer(&self) -> Digest {
        self.node.store.signer()
    }

    /// Everyone's tokens and cost, by day, user and agent.
    pub async fn spending(&self, since: Date) -> Result<Vec<Spending>> {
        Ok(self.node.store.spending(since).await?)
    }

    /// A run as the journal has it, with hidden fields and BC's own words.
    pub async fn run(&self, id: RunId) -> Result<Run> {
        Ok(self.node.engine.runs.load(id).await?)
    }

    /// The smallest permission set under which these runs could be made again.
    pub async fn permissions_used(&self, runs: &[RunId]) -> Result<PermissionSet> {
        let mut uses = Vec::new();
        for id in runs {
            uses.extend(self.run(*id).await?.uses().cloned());
        }
        Ok(smallest_permission_set(&uses))
    }
}
