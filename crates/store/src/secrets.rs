//! Secrets at rest. Each is sealed to its name, so that one cannot be copied over another.

use aws_lc_rs::aead::{Aad, NONCE_LEN, Nonce};
use countersign_journal::Administration;
use secrecy::zeroize::Zeroizing;
use secrecy::{ExposeSecret as _, SecretString};

use crate::chain::Sealed;
use crate::keys::random;
use crate::sql::{Statement, sql};
use crate::writer::Update;
use crate::{Result, Store, StoreError};

impl Store {
    pub async fn set_secret(&self, name: &str, secret: SecretString) -> Result<()> {
        self.writer.execute(self.seal(name, &secret)?).await
    }

    /// One that the configuration names. Changes to these are audited.
    pub async fn set_named_secret(&self, by: &str, name: &str, secret: SecretString) -> Result<()> {
        let event = Administration::SecretSet { name: name.to_owned() };
        let entry = Sealed::administration(by, self.now(), event);
        let upsert = self.seal(&named(name), &secret)?;
        self.writer.apply(Update::guarded(upsert).append([entry])).await.map(drop)
    }

    pub async fn named_secret(&self, name: &str) -> Result<Option<SecretString>> {
        self.secret(&named(name)).await
    }

    pub async fn secret_names(&self) -> Result<Vec<String>> {
        let all: Vec<String> = self.readers.column(sql!("SELECT name FROM secrets")).await?;
        Ok(all.iter().filter_map(|it| it.strip_prefix('$')).map(str::to_owned).collect())
    }

    /// Whether there was such a secret.
    pub async fn remove_named_secret(&self, by: &str, name: &str) -> Result<bool> {
        let event = Administration::SecretRemoved { name: name.to_owned() };
        let entry = Sealed::administration(by, self.now(), event);
        self.writer.apply(Update::guarded(delete(&named(name))).append([entry])).await
    }

    pub async fn remove_secret(&self, name: &str) -> Result<()> {
        self.writer.execute(delete(name)).await
    }

    fn seal(&self, name: &str, secret: &SecretString) -> Result<Statement> {
        let nonce = random::<NONCE_LEN>()?;
        let mut sealed = secret.expose_secret().as_bytes().to_vec();
        let once = Nonce::assume_unique_for_key(nonce);
        self.keys.sealing.seal_in_place_append_tag(once, Aad::from(name), &mut sealed)?;
        Ok(sql!(
            "INSERT INTO secrets (name, nonce, sealed) VALUES ($1, $2, $3)
             ON CONFLICT (name) DO UPDATE SET nonce = $2, sealed = $3",
            name,
            nonce.to_vec(),
            sealed
        ))
    }

    pub async fn secret(&self, name: &str) -> Result<Option<SecretString>> {
        let query = sql!("SELECT nonce, sealed FROM secrets WHERE name = $1", name);
        let found = self.readers.first(query, |row| {
            let secret = self.unseal(name, &row.get::<Vec<u8>>(0)?, row.get(1)?);
            secret.ok_or_else(|| StoreError::Secret(name.to_owned()))
        });
        found.await
    }

    fn unseal(&self, name: &str, nonce: &[u8], sealed: Vec<u8>) -> Option<SecretString> {
        let mut buffer = Zeroizing::new(sealed);
        let nonce = Nonce::try_assume_unique_for_key(nonce).ok()?;
        let plain = self.keys.sealing.open_in_place(nonce, Aad::from(name), &mut buffer).ok()?;
        Some(str::from_utf8(plain).ok()?.into())
    }
}

/// Keeps these apart from the rest, so that no setting can name a user's refresh token.
fn named(name: &str) -> String {
    format!("${name}")
}

fn delete(name: &str) -> Statement {
    sql!("DELETE FROM secrets WHERE name = $1", name)
}
