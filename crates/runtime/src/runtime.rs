//! The handle that front ends hold.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use countersign_config::{Config, Role};
use countersign_erp::{Erp, Vault};
use countersign_models::{Model, Scenario};
use countersign_store::Store;
use futures::FutureExt;
use futures::future::BoxFuture;
use secrecy::SecretString;
use tokio::sync::{Mutex, Semaphore};
use tokio_util::sync::CancellationToken;

use crate::activity::Activities;
use crate::deployment::Deployment;
use crate::operations::{Admission, Limits};
use crate::verbs::{Tool, Verbs};
use crate::{Error, Result};

#[derive(Default)]
pub struct Options {
    /// What a `scripted` provider plays unless it names a folder of its own.
    pub scenarios: Vec<Scenario>,
    /// Models that answer in place of the configured providers of these names.
    pub models: HashMap<String, Arc<dyn Model>>,
    /// A `countersign` binary in which to read PDF and Excel uploads, apart from this process.
    pub upload_reader: Option<PathBuf>,
    pub limits: Limits,
    pub(crate) verbs: Verbs,
}

impl Options {
    #[must_use]
    pub fn with_scenarios(self, scenarios: Vec<Scenario>) -> Self {
        Self { scenarios, ..self }
    }

    /// Has `model` answer in place of the configured provider of that name.
    #[must_use]
    pub fn with_model(mut self, provider: &str, model: Arc<dyn Model>) -> Self {
        self.models.insert(provider.to_owned(), model);
        self
    }

    /// Offers a tool of your own to agents, beside the ERP's.
    #[must_use]
    pub fn with_tool(mut self, tool: impl Tool) -> Self {
        self.verbs.register(tool);
        self
    }
}

/// Cheap to clone. Clones are one node.
#[derive(Clone)]
pub struct Runtime(pub(crate) Arc<Node>);

pub(crate) struct Node {
    pub store: Store,
    pub options: Options,
    pub activities: Arc<Activities>,
    pub admission: Arc<Admission>,
    pub closing: CancellationToken,
    /// Turns at reading an upload.
    pub readers: Semaphore,
    pub turns: crate::client::Turns,
    deployment: Mutex<Arc<Deployment>>,
}

impl Runtime {
    /// Must be called within a Tokio runtime.
    pub fn new(store: Store, options: Options) -> Self {
        let erp = Erp::new(Arc::new(StoredSignIns(store.clone())));
        let deployment = Deployment::new(0, Config::default(), &erp, &store);
        Self(Arc::new(Node {
            readers: Semaphore::new(2),
            turns: Default::default(),
            admission: Arc::default(),
            closing: CancellationToken::new(),
            activities: Activities::new(store.clone(), erp.share()),
            deployment: Mutex::new(Arc::new(deployment)),
            store,
            options,
        }))
    }

    /// For the audit trail and tokens. Whoever holds it is an administrator.
    pub fn store(&self) -> &Store {
        &self.0.store
    }

    /// The configuration in force, which another process may have changed just now.
    pub(crate) async fn deployment(&self) -> Result<Arc<Deployment>> {
        self.deployment_at(self.store().configuration_version().await?).await
    }

    /// The latest that this node has seen, for what is only shown and never decided by it.
    pub(crate) async fn last_deployment(&self) -> Arc<Deployment> {
        self.0.deployment.lock().await.clone()
    }

    /// That version, or a later one.
    pub(crate) async fn deployment_at(&self, version: u64) -> Result<Arc<Deployment>> {
        let mut current = self.0.deployment.lock().await;
        if current.version < version {
            let config = self.stored_configuration(version).await?;
            *current = Arc::new(Deployment::new(version, config, &current.erp, self.store()));
        }
        Ok(current.clone())
    }

    /// A user of the configuration in force, or an error that says that there is none.
    pub async fn user(&self, name: &str) -> Result<countersign_config::User> {
        self.deployment().await?.user(name).cloned()
    }

    pub async fn require_role(&self, name: &str, roles: &[Role]) -> Result<()> {
        if self.user(name).await?.roles.iter().any(|role| roles.contains(role)) {
            return Ok(());
        }
        let roles: Vec<String> =
            roles.iter().map(|role| format!("{role:?}").to_lowercase()).collect();
        Err(Error::Forbidden(format!(
            "This needs the {} role, which {name} lacks.",
            roles.join(" or ")
        )))
    }
}

struct StoredSignIns(Store);

pub(crate) fn sign_in_name(connection: &str, user: &str) -> String {
    format!("refresh token of {user:?} for {connection:?}")
}

impl Vault for StoredSignIns {
    fn secret<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Result<Option<SecretString>, String>> {
        crate::secrets::secret(&self.0, name)
            .map(|it| it.map_err(|error| error.to_string()))
            .boxed()
    }

    fn refresh_token(
        &self,
        connection: &str,
        user: &str,
    ) -> BoxFuture<'_, Result<Option<SecretString>, String>> {
        let name = sign_in_name(connection, user);
        async move { self.0.secret(&name).await.map_err(|error| error.to_string()) }.boxed()
    }

    fn save_refresh_token(
        &self,
        connection: &str,
        user: &str,
        token: SecretString,
    ) -> BoxFuture<'_, Result<(), String>> {
        let name = sign_in_name(connection, user);
        async move { self.0.set_secret(&name, token).await.map_err(|error| error.to_string()) }
            .boxed()
    }
}
