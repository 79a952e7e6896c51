//! Reading the configuration, and what it comes to.

mod agents;
mod objects;
mod trial;

use std::sync::Arc;

use countersign_config::{Config, Problem};
use countersign_engine as engine;
use countersign_store::ConfigurationVersion;

pub use agents::{Description, EffectiveRight, RightVerdict};
pub use objects::{FieldSchema, ToolSchema};
pub(crate) use trial::{spare_agent, with_spare_agents};

use crate::{ConfigurationChange, Node, Page, Paging, Principal, Result, SecretSource};

const VERSIONS_PER_PAGE: usize = 200;
const MOST_RUNS_CONSULTED: usize = 20;

/// It changes nothing. A connection with delegated sign-in is asked as its user.
#[derive(Clone)]
pub struct Inspection {
    pub(crate) node: Arc<Node>,
    pub(crate) principal: Principal,
}

impl Inspection {
    pub(crate) fn new(node: Arc<Node>, principal: Principal) -> Self {
        Self { node, principal }
    }

    pub fn user(&self) -> &str {
        self.principal.name()
    }

    /// That version, or the one in force, with its number.
    pub async fn configuration(&self, version: Option<u64>) -> Result<(u64, Config)> {
        match version {
            Some(version) => Ok((version, self.node.engine.deployments.stored(version).await?)),
            None => self.node.deployment().await.map(|it| (it.version, it.config().clone())),
        }
    }

    /// Latest first.
    pub async fn history(&self, paging: &Paging) -> Result<Page<ConfigurationChange>> {
        let (after, limit) = paging.read(VERSIONS_PER_PAGE)?;
        let found = self.node.store.configuration_history(after, limit + 1).await?;
        Ok(Page::cut(found, limit, |it| it.version))
    }

    /// Who made a version, and when.
    pub async fn version(&self, version: u64) -> Result<ConfigurationVersion> {
        let stored = self.node.store.configuration(Some(version)).await?;
        Ok(stored.ok_or(engine::Error::NoVersion(version))?)
    }

    /// The warnings of a valid configuration that need nothing of Business Central.
    pub fn warnings(&self, config: &Config) -> Vec<Problem> {
        let mut warnings = config.validate().unwrap_or_default();
        warnings.extend(config.check_verbs(&self.node.engine.verbs.needs()));
        warnings
    }

    /// Where a secret's value comes from. The value itself can never be read.
    pub async fn secret_source(&self, name: &str) -> Result<SecretSource> {
        Ok(self.node.access.secrets.source(name).await?)
    }

    pub async fn stored_secret_names(&self) -> Result<Vec<String>> {
        Ok(self.node.access.secrets.stored_names().await?)
    }

    /// Whether any agent has given an answer lately, which shows that the set-up works.
    pub async fn has_any_agent_answered(&self) -> Result<bool> {
        let runs = self.node.store.latest_runs(None, None, None, MOST_RUNS_CONSULTED).await?;
        Ok(runs.iter().any(|it| it.run.answer().is_some()))
    }
}
