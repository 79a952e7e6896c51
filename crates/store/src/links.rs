//! Links that sign someone in once. Only their digests are stored.

use countersign_journal::Administration;
use jiff::Timestamp;
use secrecy::SecretString;

use crate::chain::Sealed;
use crate::keys::random_text;
use crate::sql::sql;
use crate::writer::Update;
use crate::{Digest, Result, Store};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Link {
    /// `None` for a link that makes the first administrator.
    pub user: Option<String>,
    pub used: Option<Timestamp>,
}

impl Store {
    /// Returns the secret, which cannot be had again. The user's earlier links end.
    pub async fn issue_link(
        &self,
        by: &str,
        user: Option<&str>,
        expires: Timestamp,
    ) -> Result<SecretString> {
        let secret = random_text()?;
        let now = self.now();
        let insert = sql!(
            "INSERT INTO links (digest, user_name, expires) VALUES ($1, $2, $3)",
            Digest::of(&secret),
            user,
            expires
        );
        let sweep = sql!(
            "DELETE FROM links WHERE expires <= $1 OR user_name = $2 AND used IS NULL AND digest <> $3",
            now,
            user,
            Digest::of(&secret)
        );
        let event = Administration::LinkIssued { holder: user.map(str::to_owned) };
        let entry = Sealed::administration(by, now, event);
        self.writer.apply(Update::guarded(insert).and([sweep]).append([entry])).await?;
        Ok(secret.into())
    }

    /// `None` once it has expired.
    pub async fn link(&self, secret: &str) -> Result<Option<Link>> {
        let query = sql!(
            "SELECT user_name, used FROM links WHERE digest = $1 AND expires > $2",
            Digest::of(secret),
            self.now()
        );
        self.readers.first(query, |row| Ok(Link { user: row.get(0)?, used: row.get(1)? })).await
    }

    /// Whether this call was the one to use it.
    pub async fn use_link(&self, secret: &str) -> Result<bool> {
        let mark = sql!(
            "UPDATE links SET used = $2 WHERE digest = $1 AND used IS NULL AND expires > $2",
            Digest::of(secret),
            self.now()
        );
        self.writer.apply(Update::guarded(mark)).await
    }
}
