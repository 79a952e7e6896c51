//! Keys and client secrets. The configuration names each; its value is in the environment
//! variable of that name, or else in the encrypted store.

use countersign_store::Store;
use secrecy::{ExposeSecret, SecretString};

use crate::{Error, Principal, Result};

const LONGEST_NAME: usize = 64;
pub(crate) const MOST_SECRET_BYTES: usize = 16 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SecretSource {
    Environment,
    Stored,
    Missing,
}

#[derive(Clone)]
pub struct Secrets {
    store: Store,
}

impl Secrets {
    pub(crate) fn new(store: Store) -> Self {
        Self { store }
    }

    /// Takes effect at once, on every node, except where the environment has the name too.
    pub async fn set(&self, by: &Principal, name: &str, secret: SecretString) -> Result<()> {
        Self::check(name, &secret)?;
        Ok(self
            .store
            .set_named_secret(by.name(), name, secret.expose_secret().trim().into())
            .await?)
    }

    pub fn check(name: &str, secret: &SecretString) -> Result<()> {
        let secret = secret.expose_secret().trim();
        if secret.is_empty()
            || secret.len() > MOST_SECRET_BYTES
            || secret.contains(char::is_control)
        {
            return Err(Error::SecretValue);
        }
        checked(name).map(drop)
    }

    pub async fn remove(&self, by: &Principal, name: &str) -> Result<()> {
        let removed = self.store.remove_named_secret(by.name(), checked(name)?).await?;
        removed.then_some(()).ok_or_else(|| Error::NoSecret(name.to_owned()))
    }

    pub async fn stored_names(&self) -> Result<Vec<String>> {
        Ok(self.store.secret_names().await?)
    }

    /// Where the value comes from. One stored under another secret key counts as missing.
    pub async fn source(&self, name: &str) -> Result<SecretSource> {
        if in_environment(name).is_some() {
            return Ok(SecretSource::Environment);
        }
        match self.store.named_secret(name).await {
            Ok(Some(_)) => Ok(SecretSource::Stored),
            Ok(None) | Err(countersign_store::StoreError::Secret(_)) => Ok(SecretSource::Missing),
            Err(error) => Err(error.into()),
        }
    }

    pub async fn get(&self, name: &str) -> Result<Option<SecretString>> {
        match in_environment(name) {
            Some(secret) => Ok(Some(secret)),
            None => Ok(self.store.named_secret(name).await?),
        }
    }
}

fn in_environment(name: &str) -> Option<SecretString> {
    let value = std::env::var(name).ok()?;
    Some(value.trim()).filter(|value| !value.is_empty()).map(Into::into)
}

/// The name goes into the audit trail, so a key that was pasted in its place must not pass, nor
/// be repeated in the error.
fn checked(name: &str) -> Result<&str> {
    let is_name = (1..=LONGEST_NAME).contains(&name.len())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && (name.len() < 32 || !name.contains(char::is_lowercase));
    is_name.then_some(name).ok_or(Error::SecretName)
}
