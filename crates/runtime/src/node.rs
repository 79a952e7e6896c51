//! What the parts of the runtime share. Nothing outside this crate can reach it.

use std::sync::Arc;

use countersign_access::{Access, Secrets};
use countersign_engine::{Deployment, Engine, Options};
use countersign_erp::Vault;
use countersign_store::Store;
use futures::FutureExt;
use futures::future::BoxFuture;
use secrecy::SecretString;

use crate::Result;
use crate::account::refresh_token_name;
use crate::mcp_client::ChangeQueues;
use crate::notices::Notifier;
use crate::setup::FailedTests;
use crate::unknown_writes::Looks;
use crate::viewer::Stories;

pub(crate) struct Node {
    pub engine: Arc<Engine>,
    pub access: Access,
    pub store: Store,
    pub mcp_changes: ChangeQueues,
    pub looks: Looks,
    pub stories: Stories,
    pub notifier: Notifier,
    pub failed_tests: FailedTests,
}

impl Node {
    pub fn new(store: Store, options: Options) -> Self {
        let access = Access::new(&store);
        let vault = StoreVault { store: store.clone(), secrets: access.secrets.clone() };
        Self {
            engine: Engine::new(store.clone(), Arc::new(vault), options),
            access,
            store,
            mcp_changes: ChangeQueues::default(),
            looks: Looks::default(),
            stories: Stories::default(),
            notifier: Notifier::default(),
            failed_tests: FailedTests::default(),
        }
    }

    /// The configuration in force, which another process may have changed just now.
    pub async fn deployment(&self) -> Result<Arc<Deployment>> {
        Ok(self.engine.deployments.current().await?)
    }
}

struct StoreVault {
    store: Store,
    secrets: Secrets,
}

impl Vault for StoreVault {
    fn secret<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Result<Option<SecretString>, String>> {
        self.secrets.get(name).map(|it| it.map_err(|error| error.to_string())).boxed()
    }

    fn refresh_token(
        &self,
        connection: &str,
        user: &str,
    ) -> BoxFuture<'_, Result<Option<SecretString>, String>> {
        let name = refresh_token_name(connection, user);
        async move { self.store.secret(&name).await.map_err(|error| error.to_string()) }.boxed()
    }

    fn save_refresh_token(
        &self,
        connection: &str,
        user: &str,
        token: SecretString,
    ) -> BoxFuture<'_, Result<(), String>> {
        let name = refresh_token_name(connection, user);
        async move { self.store.set_secret(&name, token).await.map_err(|error| error.to_string()) }
            .boxed()
    }
}
