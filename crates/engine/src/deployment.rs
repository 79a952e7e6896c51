//! One version of the configuration, with all that is compiled from it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use countersign_config::{Agent, Config, Provider, ProviderKind, Role, User};
use countersign_erp::{Erp, Vault};
use countersign_journal::Run;
use countersign_models::{Model, Scenario, Scripted};
use countersign_policy::Policy;
use countersign_store::Store;
use countersign_table::Unknown;
use secrecy::{ExposeSecret, SecretString};

use crate::agent::BoundAgent;
use crate::{Error, Files, Result, lock};

/// How long before an extension installed in BC shows without a refresh.
const METADATA_LIFE: Duration = Duration::from_secs(3600);

/// Keeps the latest version that this node has seen.
pub struct Deployments {
    store: Store,
    latest: tokio::sync::Mutex<Arc<Deployment>>,
}

impl Deployments {
    pub(crate) fn new(store: &Store, files: &Arc<Files>, erp: Erp, providers: Providers) -> Self {
        let empty = Deployment::new(0, Config::default(), &erp, store, files, Arc::new(providers));
        Self { store: store.clone(), latest: Arc::new(empty).into() }
    }

    /// The configuration in force, which another process may have changed just now.
    pub async fn current(&self) -> Result<Arc<Deployment>> {
        self.at_least(self.store.configuration_version().await?).await
    }

    /// This asks no database, so it is for what is only shown, and never for a decision.
    pub async fn last_seen(&self) -> Arc<Deployment> {
        self.latest.lock().await.clone()
    }

    pub(crate) async fn at_least(&self, version: u64) -> Result<Arc<Deployment>> {
        let mut latest = self.latest.lock().await;
        if latest.version < version {
            *latest = Arc::new(latest.successor(version, self.stored(version).await?));
            latest.erp.tidy_copies().await;
        }
        Ok(latest.clone())
    }

    pub async fn stored(&self, version: u64) -> Result<Config> {
        let stored = self.store.configuration(Some(version)).await?;
        let stored = stored.ok_or(Error::NoVersion(version))?;
        Config::from_stored(&stored.body).map_err(|error| Error::Internal(error.to_string()))
    }
}

/// What models are made from, besides their configuration.
pub(crate) struct Providers {
    pub scenarios: Vec<Scenario>,
    pub models: HashMap<String, Arc<dyn Model>>,
    pub vault: Arc<dyn Vault>,
}

pub struct Deployment {
    pub version: u64,
    pub policy: Arc<Policy>,
    pub erp: Erp,
    pub(crate) store: Store,
    pub(crate) files: Arc<Files>,
    providers: Arc<Providers>,
    agents: Mutex<BoundAgents>,
    models: Mutex<HashMap<String, Connected>>,
}

/// A model serves for as long as its key stays the same.
struct Connected {
    model: Arc<dyn Model>,
    key: Option<SecretString>,
}

impl Connected {
    fn has_key(&self, key: Option<&SecretString>) -> bool {
        self.key.as_ref().map(ExposeSecret::expose_secret) == key.map(ExposeSecret::expose_secret)
    }
}

struct BoundAgents {
    since: Instant,
    by_agent: HashMap<(String, Vec<String>), Arc<BoundAgent>>,
}

impl Deployment {
    fn new(
        version: u64,
        config: Config,
        earlier: &Erp,
        store: &Store,
        files: &Arc<Files>,
        providers: Arc<Providers>,
    ) -> Self {
        Self {
            version,
            erp: earlier.configured(&config),
            policy: Arc::new(Policy::new(config)),
            store: store.clone(),
            files: files.clone(),
            agents: Mutex::new(BoundAgents { since: Instant::now(), by_agent: HashMap::new() }),
            models: Mutex::default(),
            providers,
        }
    }

    /// Keeps the connections that have not changed, with their tokens and metadata.
    fn successor(&self, version: u64, config: Config) -> Self {
        Self::new(version, config, &self.erp, &self.store, &self.files, self.providers.clone())
    }

    /// A configuration that is not in force, in order to ask what it would come to.
    pub fn trial(&self, config: Config) -> Self {
        self.successor(0, config)
    }

    pub fn config(&self) -> &Config {
        &self.policy.config
    }

    pub fn user(&self, name: &str) -> Result<&User> {
        self.require_configured()?;
        let user = self.config().users.get(name).ok_or_else(|| Error::NoUser(name.to_owned()))?;
        user.active.then_some(user).ok_or_else(|| Error::InactiveUser(name.to_owned()))
    }

    pub fn has_role(&self, user: &str, role: Role) -> bool {
        self.config().roles_of(user).contains(&role)
    }

    /// The agent of that id, or else the general agent.
    pub fn agent(&self, id: Option<&str>) -> Result<(&str, &Agent)> {
        self.require_configured()?;
        let agents = &self.config().agents;
        let found = match id {
            Some(id) => self
                .config()
                .agent_named(id)
                .and_then(|id| agents.get_key_value(id))
                .ok_or_else(|| Error::NoAgent(Unknown::new("agent", id, agents.keys())))?,
            None => agents
                .iter()
                .find(|(_, it)| it.general && it.active)
                .ok_or(Error::NoGeneralAgent)?,
        };
        Ok((found.0, found.1))
    }

    /// The connection of that name, or else the only one.
    pub fn connection(&self, name: Option<&str>) -> Result<&str> {
        self.require_configured()?;
        let names = || self.config().connections.keys().map(String::as_str);
        let found = names().find(|it| name.map_or(names().len() == 1, |name| name == *it));
        found.ok_or_else(|| {
            Error::NoConnection(Unknown::new("connection", name.unwrap_or_default(), names()))
        })
    }

    pub fn require_configured(&self) -> Result<()> {
        if self.config().users.is_empty() && self.config().agents.is_empty() {
            return Err(Error::NotConfigured);
        }
        Ok(())
    }

    pub async fn bind(&self, agent: &str, user: &str) -> Arc<BoundAgent> {
        self.bind_under(agent, &[], user).await
    }

    pub async fn bind_for(&self, run: &Run) -> Arc<BoundAgent> {
        let delegated_by = &run.start.assignment.delegated_by;
        self.bind_under(&run.context.agent, delegated_by, run.acting_user()).await
    }

    /// The agent's tools, bound to what their connections declare, and cut to the rights of the
    /// agents that delegated to it. One with a connection out of reach is not kept, so that the
    /// next call tries again.
    pub(crate) async fn bind_under(
        &self,
        agent: &str,
        delegated_by: &[String],
        user: &str,
    ) -> Arc<BoundAgent> {
        if lock(&self.agents).since.elapsed() > METADATA_LIFE {
            self.refresh_metadata();
        }
        let key = (agent.to_owned(), delegated_by.to_vec());
        if let Some(bound) = lock(&self.agents).by_agent.get(&key) {
            return bound.clone();
        }
        let bound = Arc::new(BoundAgent::bind(self, agent, delegated_by, user).await);
        if !bound.is_complete() {
            return bound;
        }
        // Runs that start together all take the first, and so share its prompts.
        lock(&self.agents).by_agent.entry(key).or_insert(bound).clone()
    }

    pub fn refresh_metadata(&self) {
        self.erp.refresh_metadata();
        *lock(&self.agents) = BoundAgents { since: Instant::now(), by_agent: HashMap::new() };
    }

    pub async fn model(&self, name: &str, provider: &Provider) -> Result<Arc<dyn Model>, String> {
        if let Some(model) = self.providers.models.get(name) {
            return Ok(model.clone());
        }
        let key = match countersign_models::secret_name(provider) {
            Some(name) => self.providers.vault.secret(name).await?,
            None => None,
        };
        let mut models = lock(&self.models);
        if let Some(made) = models.get(name).filter(|made| made.has_key(key.as_ref())) {
            return Ok(made.model.clone());
        }
        let model: Arc<dyn Model> = match (provider.kind, &provider.scenarios) {
            (ProviderKind::Scripted, None) => {
                Arc::new(Scripted::new(self.providers.scenarios.clone()))
            }
            (ProviderKind::Scripted, Some(folder)) => {
                let scenarios = Scenario::load_folder(Path::new(folder));
                Arc::new(Scripted::new(scenarios.map_err(|error| error.to_string())?))
            }
            _ => countersign_models::connect_with(name, provider, key.clone())
                .map_err(|error| error.to_string())?,
        };
        models.insert(name.to_owned(), Connected { model: model.clone(), key });
        Ok(model)
    }
}
