//! The users of the configuration in force, and how they sign in.

use std::sync::Arc;

use countersign_config::{Config, User};
use countersign_store::{Store, StoreError};
use tokio::sync::Mutex;

use crate::principal::Credential;
use crate::{Error, Principal, Result};

#[derive(Clone)]
pub(crate) struct Users {
    store: Store,
    /// With its version.
    latest: Arc<Mutex<(u64, Arc<Config>)>>,
}

impl Users {
    pub fn new(store: Store) -> Self {
        Self { store, latest: Arc::default() }
    }

    /// Only the sections `users` and `sign_in`. Another process may have changed them just now.
    pub async fn current(&self) -> Result<Arc<Config>> {
        let version = self.store.configuration_version().await?;
        let mut latest = self.latest.lock().await;
        if latest.0 < version
            && let Some(stored) = self.store.configuration(Some(version)).await?
        {
            let damaged = |cause| StoreError::Damaged(format!("{cause}"));
            let Config { users, sign_in, .. } =
                Config::from_stored(&stored.body).map_err(damaged)?;
            *latest = (version, Arc::new(Config { users, sign_in, ..Config::default() }));
        }
        Ok(latest.1.clone())
    }

    pub async fn get(&self, name: &str) -> Result<User> {
        let user = self.current().await?.users.get(name).cloned();
        user.ok_or_else(|| Error::NoUser(name.to_owned()))
    }

    /// `None` if the user has been removed since the credential was made.
    pub async fn principal(&self, name: &str, credential: Credential) -> Result<Option<Principal>> {
        let config = self.current().await?;
        Ok(config
            .users
            .get(name)
            .map(|user| Principal::new(&self.store, name, user.roles.clone(), credential)))
    }
}
