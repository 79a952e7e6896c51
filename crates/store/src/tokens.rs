//! API tokens. Only their digests are stored, and issuing and revoking are audited.

use countersign_journal::Administration;
use jiff::Timestamp;
use secrecy::SecretString;
use serde::Serialize;
use uuid::Uuid;

use crate::chain::{Sealed, json};
use crate::keys::random_text;
use crate::sql::{Row, sql};
use crate::writer::Update;
use crate::{Digest, Result, Store, StoreError};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Token {
    /// Its public name, which says nothing of the secret.
    pub id: String,
    pub holder: String,
    /// What it is for, in its holder's words.
    pub label: String,
    pub scopes: Vec<String>,
    pub created: Timestamp,
}

impl Store {
    /// Returns the secret, which cannot be had again.
    pub async fn issue_token(
        &self,
        by: &str,
        holder: &str,
        label: &str,
        scopes: &[String],
    ) -> Result<SecretString> {
        let secret = format!("cs_{}", random_text()?);
        let id = Uuid::now_v7().to_string();
        let at = self.now();
        let insert = sql!(
            "INSERT INTO tokens (digest, id, holder, scopes, created, label)
             VALUES ($1, $2, $3, $4, $5, $6)",
            Digest::of(&secret),
            &*id,
            holder,
            &*json(&scopes),
            at,
            label
        );
        let event =
            Administration::TokenIssued { token: id, holder: holder.into(), scopes: scopes.into() };
        let entry = Sealed::administration(by, at, event);
        self.writer.apply(Update::guarded(insert).append([entry])).await?;
        Ok(secret.into())
    }

    /// The token with this secret, unless it has been revoked.
    pub async fn token(&self, secret: &str) -> Result<Option<Token>> {
        let query = sql!(
            "SELECT id, holder, scopes, created, label FROM tokens WHERE digest = $1",
            Digest::of(secret)
        )
        .brief();
        self.readers.first(query, token).await
    }

    /// Oldest first.
    pub async fn tokens(&self) -> Result<Vec<Token>> {
        let query =
            sql!("SELECT id, holder, scopes, created, label FROM tokens ORDER BY created, id");
        self.readers.all(query, token).await
    }

    /// Whether there was such a token.
    pub async fn revoke_token(&self, by: &str, id: &str) -> Result<bool> {
        let event = Administration::TokenRevoked { token: id.to_owned() };
        let entry = Sealed::administration(by, self.now(), event);
        let delete = sql!("DELETE FROM tokens WHERE id = $1", id);
        self.writer.apply(Update::guarded(delete).append([entry])).await
    }
}

fn token(row: &Row) -> Result<Token> {
    let scopes = serde_json::from_str(&row.get::<String>(2)?).map_err(StoreError::damaged)?;
    Ok(Token {
        id: row.get(0)?,
        holder: row.get(1)?,
        scopes,
        created: row.get(3)?,
        label: row.get(4)?,
    })
}
