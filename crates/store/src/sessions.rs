//! Browsers that are signed in. Only the digests of their cookies are stored.

use countersign_journal::Administration;
use jiff::Timestamp;
use secrecy::SecretString;

use crate::chain::Sealed;
use crate::keys::random_text;
use crate::sql::{Statement, sql};
use crate::writer::Update;
use crate::{Digest, Result, Store, StoreError};

/// How someone showed who they are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Link,
    Password,
    OpenId,
}

impl Method {
    const ALL: [Self; 3] = [Self::Link, Self::Password, Self::OpenId];

    fn name(self) -> &'static str {
        match self {
            Self::Link => "link",
            Self::Password => "password",
            Self::OpenId => "openid",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Session {
    pub user: String,
    pub method: Method,
    pub started: Timestamp,
}

impl Store {
    /// Returns the secret for the cookie, which cannot be had again.
    pub async fn start_session(
        &self,
        user: &str,
        method: Method,
        expires: Timestamp,
    ) -> Result<SecretString> {
        let secret = random_text()?;
        let now = self.now();
        let insert = sql!(
            "INSERT INTO sessions (digest, user_name, method, started, expires)
             VALUES ($1, $2, $3, $4, $5)",
            Digest::of(&secret),
            user,
            method.name(),
            now,
            expires
        );
        let sweep = sql!("DELETE FROM sessions WHERE expires <= $1", now);
        let event = Administration::SignedIn { method: method.name().to_owned() };
        let entry = Sealed::administration(user, now, event);
        self.writer.apply(Update::guarded(insert).and([sweep]).append([entry])).await?;
        Ok(secret.into())
    }

    /// `None` once it has ended or expired.
    pub async fn session(&self, secret: &str) -> Result<Option<Session>> {
        let query = sql!(
            "SELECT user_name, method, started FROM sessions WHERE digest = $1 AND expires > $2",
            Digest::of(secret),
            self.now()
        );
        let found = self.readers.first(query, |row| {
            let name: String = row.get(1)?;
            let method = Method::ALL.into_iter().find(|method| method.name() == name);
            let method = method.ok_or_else(|| StoreError::damaged("a session's method"))?;
            Ok(Session { user: row.get(0)?, method, started: row.get(2)? })
        });
        found.await
    }

    pub async fn end_session(&self, user: &str, secret: &str) -> Result<()> {
        let delete = sql!("DELETE FROM sessions WHERE digest = $1", Digest::of(secret));
        let entry = Sealed::administration(user, self.now(), Administration::SignedOut {});
        self.writer.apply(Update::guarded(delete).append([entry])).await.map(drop)
    }

    /// And their links.
    pub async fn end_sessions(&self, user: &str) -> Result<()> {
        let [sessions, links, _] = forget(user);
        self.writer.apply(Update::default().and([sessions, links])).await.map(drop)
    }

    /// Ends the user's sessions, and drops their links and password.
    pub async fn forget_sign_in(&self, user: &str) -> Result<()> {
        self.writer.apply(Update::default().and(forget(user))).await.map(drop)
    }
}

pub(crate) fn end_all(user: &str) -> Statement {
    sql!("DELETE FROM sessions WHERE user_name = $1", user)
}

pub(crate) fn forget(user: &str) -> [Statement; 3] {
    [
        end_all(user),
        sql!("DELETE FROM links WHERE user_name = $1", user),
        sql!("DELETE FROM passwords WHERE user_name = $1", user),
    ]
}
