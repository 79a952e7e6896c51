//! Signing in with a password, and changing one.

use std::net::IpAddr;

use countersign_journal::Administration;
use countersign_store::{Method, Store};
use secrecy::{ExposeSecret, SecretString};

use crate::attempts::Counted;
use crate::sessions::place_in_queue;
use crate::users::Users;
use crate::{Error, Principal, Result, Sessions};

/// In characters.
pub const SHORTEST_PASSWORD: usize = 12;
pub(crate) const LONGEST_PASSWORD: usize = 256;

pub struct Passwords {
    store: Store,
    users: Users,
    sessions: Sessions,
}

impl Passwords {
    pub(crate) fn new(store: Store, users: Users, sessions: Sessions) -> Self {
        Self { store, users, sessions }
    }

    /// The name may be typed in any case. Failures are limited by name, and by the address that
    /// they come `from`, where that is known.
    pub async fn sign_in(
        &self,
        name: &str,
        password: SecretString,
        from: Option<IpAddr>,
    ) -> Result<SecretString> {
        let Some(address) = from.map(Counted::Address) else {
            return self.admit_by_password(name, password).await;
        };
        address.count(&self.store).await?;
        let admitted = self.admit_by_password(name, password).await;
        // Many people may share an address, so only those who were refused count.
        if !matches!(admitted, Err(Error::WrongNameOrPassword | Error::TooManyAttempts)) {
            self.store.excuse_attempt(&address.key()).await?;
        }
        admitted
    }

    async fn admit_by_password(&self, name: &str, password: SecretString) -> Result<SecretString> {
        let config = self.users.current().await?;
        let typed = name.to_lowercase();
        let users = &config.users;
        let user = users.get_key_value(name).map(|(user, _)| user);
        let user = user.or_else(|| users.keys().find(|user| user.to_lowercase() == typed));
        let name = user.unwrap_or(&typed);
        let version = self.store.password_version(name).await?;
        if self.attempt(name, password).await? && user.is_some() {
            if config.active_user(name).is_none() {
                return Err(self.sessions.refuse_inactive(name).await);
            }
            let session = self.sessions.start(name, Method::Password).await?;
            // A change of password during the check could not end a session that was yet to start.
            if self.store.password_version(name).await? == version {
                return Ok(session);
            }
            self.sessions.end(name, session.expose_secret()).await?;
        }
        Err(Error::WrongNameOrPassword)
    }

    pub async fn is_set(&self, user: &str) -> Result<bool> {
        Ok(self.store.password_version(user).await?.is_some())
    }

    /// Ends all the user's sessions, and starts a new one.
    pub async fn change(
        &self,
        principal: &Principal,
        current: SecretString,
        new: SecretString,
    ) -> Result<SecretString> {
        let user = principal.name();
        check_new(user, &new)?;
        if !principal.may_reset_password() && !self.attempt(user, current).await? {
            return Err(Error::WrongCurrentPassword);
        }
        self.store.set_password(user, new).await?;
        self.sessions.start(user, Method::Password).await
    }

    /// Counts before it checks, so that attempts made at once are limited too. A name that nobody
    /// has is limited alike, but kept out of the audit trail: it may be a mistyped password.
    async fn attempt(&self, name: &str, password: SecretString) -> Result<bool> {
        let _place = place_in_queue()?;
        let store = &self.store;
        Counted::Name(name).count(store).await?;
        let is_right = store.is_password(name, password).await?;
        if is_right {
            store.forget_attempts(&Counted::Name(name).key()).await?;
        } else if self.users.current().await?.users.contains_key(name) {
            let reason = "The password was wrong.".to_owned();
            store.record(name, Administration::SignInRefused { reason }).await?;
        }
        Ok(is_right)
    }
}

pub(super) fn check_new(user: &str, password: &SecretString) -> Result<()> {
    let password = password.expose_secret();
    if !(SHORTEST_PASSWORD..=LONGEST_PASSWORD).contains(&password.chars().count()) {
        return Err(Error::PasswordLength);
    }
    if password.eq_ignore_ascii_case(user) {
        return Err(Error::PasswordIsName);
    }
    Ok(())
}
