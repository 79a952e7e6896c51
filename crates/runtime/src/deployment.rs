//! One version of the configuration, with all that is compiled from it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use countersign_config::{Agent, Config, Provider, ProviderKind, Role, User};
use countersign_erp::Erp;
use countersign_journal::Run;
use countersign_models::{Model, Scenario, Scripted};
use countersign_policy::Policy;
use countersign_store::Store;
use countersign_table::unknown;
use secrecy::{ExposeSecret, SecretString};

use crate::secrets::secret;
use crate::setup::Setup;
use crate::{Error, Options, Result, lock};

/// How long before an extension installed in BC shows without a refresh.
const METADATA_LIFE: Duration = Duration::from_secs(3600);

pub(crate) struct Deployment {
    pub version: u64,
    pub policy: Arc<Policy>,
    pub erp: Erp,
    pub store: Store,
    /// For each workload type, the last time in its schedule that this node has dealt with.
    pub scheduled: Mutex<HashMap<String, jiff::Timestamp>>,
    setups: Mutex<Setups>,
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

struct Setups {
    since: Instant,
    by_agent: HashMap<(String, Vec<String>), Arc<Setup>>,
}

impl Deployment {
    pub fn new(version: u64, config: Config, earlier: &Erp, store: &Store) -> Self {
        Self {
            version,
            erp: earlier.configured(&config),
            policy: Arc::new(Policy::new(config)),
            store: store.clone(),
            setups: Mutex::new(Setups { since: Instant::now(), by_agent: HashMap::new() }),
            models: Mutex::default(),
            scheduled: Mutex::default(),
        }
    }

    pub fn config(&self) -> &Config {
        &self.policy.config
    }

    pub fn user(&self, name: &str) -> Result<&User> {
        self.require_configured()?;
        let users = &self.config().users;
        users.get(name).ok_or_else(|| {
            Error::Forbidden(format!("There is no user `{name}` in the configuration."))
        })
    }

    pub fn has_role(&self, user: &str, role: Role) -> bool {
        self.config().users.get(user).is_some_and(|user| user.roles.contains(&role))
    }

    /// The agent of that id, or else the general agent.
    pub fn agent(&self, id: Option<&str>) -> Result<(&str, &Agent)> {
        self.require_configured()?;
        let agents = &self.config().agents;
        let found = match id {
            Some(id) => {
                self.config().agent_named(id).and_then(|id| agents.get_key_value(id)).ok_or_else(
                    || Error::NotFound(unknown("agent", id, agents.keys().map(String::as_str))),
                )?
            }
            None => agents.iter().find(|(_, it)| it.general && it.active).ok_or_else(|| {
                Error::Invalid(
                    "No agent is the general one. Name an agent, or set `general: true` on one."
                        .to_owned(),
                )
            })?,
        };
        Ok((found.0, found.1))
    }

    /// The connection of that name, or else the only one.
    pub fn connection(&self, name: Option<&str>) -> Result<&str> {
        self.require_configured()?;
        let names = || self.config().connections.keys().map(String::as_str);
        let found = names().find(|it| name.map_or(names().len() == 1, |name| name == *it));
        found
            .ok_or_else(|| Error::Invalid(unknown("connection", name.unwrap_or_default(), names())))
    }

    pub fn require_configured(&self) -> Result<()> {
        if self.config().users.is_empty() && self.config().agents.is_empty() {
            let advice = "Nothing is configured yet. Run `countersign init DIR`, then `countersign apply DIR`.";
            return Err(Error::Invalid(advice.to_owned()));
        }
        Ok(())
    }

    pub async fn setup(&self, agent: &str, user: &str) -> Arc<Setup> {
        self.setup_under(agent, &[], user).await
    }

    pub async fn setup_of(&self, run: &Run) -> Arc<Setup> {
        self.setup_under(&run.context.agent, &run.start.commission.above, run.acting_user()).await
    }

    /// The agent's tools, bound to what their connections declare, and cut to the rights of the
    /// agents `above` it. One with a connection out of reach is not kept, so that the next call
    /// tries again.
    pub async fn setup_under(&self, agent: &str, above: &[String], user: &str) -> Arc<Setup> {
        if lock(&self.setups).since.elapsed() > METADATA_LIFE {
            self.refresh_metadata();
        }
        let key = (agent.to_owned(), above.to_vec());
        if let Some(setup) = lock(&self.setups).by_agent.get(&key) {
            return setup.clone();
        }
        let mut setup = Setup::bind(self, agent, user).await;
        setup.catalogue.above = above.to_vec();
        let setup = Arc::new(setup);
        if !setup.is_complete() {
            return setup;
        }
        // Runs that start together all take the first, and so share its prompts.
        lock(&self.setups).by_agent.entry(key).or_insert(setup).clone()
    }

    pub fn refresh_metadata(&self) {
        self.erp.refresh_metadata();
        *lock(&self.setups) = Setups { since: Instant::now(), by_agent: HashMap::new() };
    }

    pub async fn model(
        &self,
        name: &str,
        provider: &Provider,
        options: &Options,
    ) -> Result<Arc<dyn Model>, String> {
        if let Some(model) = options.models.get(name) {
            return Ok(model.clone());
        }
        let key = match countersign_models::secret_name(provider) {
            Some(name) => secret(&self.store, name).await.map_err(|error| error.to_string())?,
            None => None,
        };
        let mut models = lock(&self.models);
        if let Some(made) = models.get(name).filter(|made| made.has_key(key.as_ref())) {
            return Ok(made.model.clone());
        }
        let model: Arc<dyn Model> = match (provider.kind, &provider.scenarios) {
            (ProviderKind::Scripted, None) => Arc::new(Scripted::new(options.scenarios.clone())),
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
