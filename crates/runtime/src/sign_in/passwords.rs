//! Signing in with a password, and changing one.

use std::net::IpAddr;

use countersign_journal::Administration;
use countersign_store::Method;
use secrecy::{ExposeSecret, SecretString};

use super::attempts::Counted;
use super::{SignedIn, place_in_queue};
use crate::{Error, Result, Runtime};

/// In characters.
pub const SHORTEST_PASSWORD: usize = 12;
const LONGEST_PASSWORD: usize = 256;

impl Runtime {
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
        self.count_attempt(address).await?;
        let admitted = self.admit_by_password(name, password).await;
        // Many people may share an address, so only those who were refused count.
        if !matches!(admitted, Err(Error::Forbidden(_))) {
            self.store().excuse_attempt(&address.key()).await?;
        }
        admitted
    }

    async fn admit_by_password(&self, name: &str, password: SecretString) -> Result<SecretString> {
        let (deployment, typed) = (self.deployment().await?, name.to_lowercase());
        let users = &deployment.config().users;
        let user = users.get_key_value(name).map(|(user, _)| user);
        let user = user.or_else(|| users.keys().find(|user| user.to_lowercase() == typed));
        let name = user.unwrap_or(&typed);
        let version = self.store().password_version(name).await?;
        if self.attempt(name, password).await? && user.is_some() {
            let session = self.start_session(name, Method::Password).await?;
            // A change of password during the check could not end a session that was yet to start.
            if self.store().password_version(name).await? == version {
                return Ok(session);
            }
            self.sign_out(name, session.expose_secret()).await?;
        }
        Err(Error::Forbidden("The name or the password is wrong.".to_owned()))
    }

    pub async fn has_password(&self, user: &str) -> Result<bool> {
        Ok(self.store().password_version(user).await?.is_some())
    }

    /// Ends all the user's sessions, and starts a new one.
    pub async fn change_password(
        &self,
        SignedIn { user, may_reset, .. }: &SignedIn,
        current: SecretString,
        new: SecretString,
    ) -> Result<SecretString> {
        check_new(user, &new)?;
        if !may_reset && !self.attempt(user, current).await? {
            return Err(Error::Forbidden("The current password is wrong.".to_owned()));
        }
        self.store().set_password(user, new).await?;
        self.start_session(user, Method::Password).await
    }

    /// Counts before it checks, so that attempts made at once are limited too. A name that nobody
    /// has is limited alike, but kept out of the audit trail: it may be a mistyped password.
    async fn attempt(&self, name: &str, password: SecretString) -> Result<bool> {
        let _place = place_in_queue()?;
        let store = self.store();
        self.count_attempt(Counted::Name(name)).await?;
        let is_right = store.is_password(name, password).await?;
        if is_right {
            store.forget_attempts(&Counted::Name(name).key()).await?;
        } else if self.user(name).await.is_ok() {
            let reason = "The password was wrong.".to_owned();
            store.record(name, Administration::SignInRefused { reason }).await?;
        }
        Ok(is_right)
    }
}

pub(super) fn check_new(user: &str, password: &SecretString) -> Result<()> {
    let password = password.expose_secret();
    if !(SHORTEST_PASSWORD..=LONGEST_PASSWORD).contains(&password.chars().count()) {
        return Err(Error::Invalid(format!(
            "A password must have {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters."
        )));
    }
    if password.eq_ignore_ascii_case(user) {
        return Err(Error::Invalid("A password must differ from the name.".to_owned()));
    }
    Ok(())
}
