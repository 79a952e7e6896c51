//! The users of the configuration in force, and how they sign in.

use std::sync::Arc;

use countersign_config::{Config, Role};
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

    /// Only what it says of people. Another process may have changed them just now.
    pub async fn current(&self) -> Result<Arc<Config>> {
        let version = self.store.configuration_version().await?;
        let mut latest = self.latest.lock().await;
        if latest.0 < version
            && let Some(stored) = self.store.configuration(Some(version)).await?
        {
            let damaged = |cause| StoreError::Damaged(format!("{cause}"));
            let Config { users, groups, learned, sign_in, .. } =
                Config::from_stored(&stored.body).map_err(damaged)?;
            *latest = (
                version,
                Arc::new(Config { users, groups, learned, sign_in, ..Config::default() }),
            );
        }
        Ok(latest.1.clone())
    }

    /// Of a user who is active.
    pub async fn roles(&self, name: &str) -> Result<Vec<Role>> {
        let config = self.current().await?;
        match config.users.get(name) {
            Some(user) if user.active => Ok(config.roles_of(name)),
            Some(_) => Err(Error::Inactive(name.to_owned())),
            None => Err(Error::NoUser(name.to_owned())),
        }
    }

    /// `None` if the user has been removed or made inactive since the credential was made.
    pub async fn principal(&self, name: &str, credential: Credential) -> Result<Option<Principal>> {
        let config = self.current().await?;
        let principal = |_| Principal::new(&self.store, name, config.roles_of(name), credential);
        Ok(config.active_user(name).map(principal))
    }
}
