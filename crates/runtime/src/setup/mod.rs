//! What administrators do: change the configuration and its secrets, and try them out.

mod change;
mod doctor;
mod entries;
mod erp_rights;
mod history;
mod verify;

use std::ops::Deref;
use std::sync::Arc;

use countersign_config::{Loaded, Problem, ToolType};
use countersign_engine::{Deployment, mcp};
use secrecy::SecretString;

pub use change::{Applied, Revision, ToolCheck};
pub(crate) use doctor::FailedTests;
pub use doctor::{Finding, Health};
use verify::Verifier;

use crate::{Discovered, Inspection, Node, Principal, Result};

/// Whoever may change the configuration may also read it, so this is an [`Inspection`] too.
#[derive(Clone)]
pub struct Setup(Inspection);

impl Deref for Setup {
    type Target = Inspection;

    fn deref(&self) -> &Inspection {
        &self.0
    }
}

impl Setup {
    pub(crate) fn new(node: Arc<Node>, principal: Principal) -> Self {
        Self(Inspection::new(node, principal))
    }

    /// Holds a configuration to what its connections declare, and changes nothing. A tool that does
    /// not fit is an error; a connection that cannot be asked is among the warnings returned.
    pub async fn verify(&self, loaded: &Loaded) -> Result<Vec<Problem>> {
        let verifier = self.verifier(self.node.deployment().await?);
        let unchecked = verifier.verify(loaded, ToolCheck::All).await?;
        Ok([self.verify_offline(loaded), unchecked].concat())
    }

    /// The warnings that need nothing of Business Central, with their files and lines.
    pub fn verify_offline(&self, loaded: &Loaded) -> Vec<Problem> {
        loaded.warnings_with(&self.node.engine.verbs.needs())
    }

    fn verifier(&self, current: Arc<Deployment>) -> Verifier<'_> {
        Verifier { current, user: self.user() }
    }

    /// Takes effect at once, on every node, except where the environment has the name too.
    pub async fn set_secret(&self, name: &str, secret: SecretString) -> Result<()> {
        Ok(self.node.access.secrets.set(&self.principal, name, secret).await?)
    }

    pub async fn remove_secret(&self, name: &str) -> Result<()> {
        Ok(self.node.access.secrets.remove(&self.principal, name).await?)
    }

    /// Returns the secret of a link that signs `user` in once. It cannot be had again.
    pub async fn issue_link(&self, user: &str) -> Result<SecretString> {
        Ok(self.node.access.links.issue(&self.principal, user).await?)
    }

    /// The objects of one kind that a connection offers.
    pub async fn discover(
        &self,
        connection: Option<&str>,
        company: Option<&str>,
        kind: ToolType,
    ) -> Result<Vec<Discovered>> {
        let deployment = self.node.deployment().await?;
        if kind == ToolType::Mcp {
            return Ok(mcp::discover(&deployment, connection).await?);
        }
        Ok(deployment
            .erp
            .discover(deployment.connection(connection)?, company, kind, self.user())
            .await?)
    }

    /// Forgets what the connections have declared, on this node.
    pub async fn refresh_metadata(&self) -> Result<()> {
        self.node.deployment().await.map(|deployment| deployment.refresh_metadata())
    }
}
