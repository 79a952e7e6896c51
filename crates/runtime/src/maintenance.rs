//! What only the operator does: backups, erasing old work, and other people's ways in.

use std::io::{BufRead, Write};
use std::sync::Arc;

use countersign_journal::Administration;
use countersign_store::{Backup, Pruned, Secrets};
use jiff::Timestamp;
use secrecy::SecretString;

use crate::{Error, Node, Principal, Restored, Result, Scope, Token};

pub struct Maintenance {
    node: Arc<Node>,
    operator: Principal,
}

impl Maintenance {
    pub(crate) fn new(node: Arc<Node>, operator: Principal) -> Self {
        Self { node, operator }
    }

    pub async fn back_up(&self, out: impl Write) -> Result<Backup> {
        Ok(self.node.store.back_up(out).await?)
    }

    /// Fills an empty store from a backup, and ends the runs that were unfinished in it.
    pub async fn restore(
        &self,
        file: impl BufRead,
        secrets: Secrets,
    ) -> Result<(Backup, Restored)> {
        let Node { store, engine, .. } = &*self.node;
        let by = self.operator.name();
        let backup = store.load(file, secrets).await?;
        store.record(by, Administration::BackupRestored { made: backup.made }).await?;
        // A schedule makes up for no time from before the latest version, and so repeats none.
        let mut version = 0;
        if let Some(latest) = store.configuration(None).await? {
            let difference = format!("Restored from the backup of {:.0}.\n", backup.made);
            version =
                store.save_configuration(by, latest.body, difference, latest.version, &[]).await?;
        }
        Ok((backup, Restored::stop_all(engine, version).await?))
    }

    /// Erases for good the conversations and workloads that have been at rest since `before`.
    pub async fn prune(&self, before: Timestamp) -> Result<Pruned> {
        if before > self.node.store.now() {
            return Err(Error::InTheFuture(before));
        }
        let pruned = self.node.store.prune(self.operator.name(), before).await?;
        tracing::info!(%before, runs = pruned.runs, files = pruned.files, kept = pruned.kept, "pruned");
        Ok(pruned)
    }

    /// The secret of a link that makes the first administrator, unless there are users.
    pub async fn issue_first_link(&self) -> Result<Option<SecretString>> {
        Ok(self.node.access.links.issue_first(&self.operator).await?)
    }

    /// Returns the token, which cannot be had again.
    pub async fn issue_token(
        &self,
        holder: &str,
        label: &str,
        scopes: &[Scope],
    ) -> Result<SecretString> {
        Ok(self.node.access.tokens.issue(&self.operator, holder, label, scopes).await?)
    }

    /// Everyone's, oldest first.
    pub async fn tokens(&self) -> Result<Vec<Token>> {
        Ok(self.node.access.tokens.all().await?)
    }

    pub async fn revoke_token(&self, id: &str) -> Result<()> {
        Ok(self.node.access.tokens.revoke(&self.operator, id).await?)
    }
}
