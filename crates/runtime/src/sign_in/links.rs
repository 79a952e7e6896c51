//! Single-use links: for a user, or for the first administrator of an empty install.

use countersign_config::{Role, User};
use countersign_store::Method;
use jiff::{SignedDuration, Timestamp};
use secrecy::SecretString;

use super::attempts::Counted;
use super::passwords::check_new;
use crate::{Error, Result, Runtime};

const LINK_LIFE: SignedDuration = SignedDuration::from_hours(24);

/// What a link that is still good leads to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Entry {
    User(String),
    FirstAdministrator,
}

impl Runtime {
    /// Returns the link's secret, which cannot be had again.
    pub async fn issue_link(&self, by: &str, user: &str) -> Result<SecretString> {
        self.user(user).await?;
        Ok(self.store().issue_link(by, Some(user), Timestamp::now() + LINK_LIFE).await?)
    }

    /// The secret of a link that makes the first administrator, unless there are users.
    pub async fn issue_first_link(&self, by: &str) -> Result<Option<SecretString>> {
        if self.has_users().await? {
            return Ok(None);
        }
        Ok(Some(self.store().issue_link(by, None, Timestamp::now() + LINK_LIFE).await?))
    }

    pub async fn has_users(&self) -> Result<bool> {
        Ok(!self.deployment().await?.config().users.is_empty())
    }

    /// Looks at a link without using it up. The error says why it is no good.
    pub async fn link(&self, secret: &str) -> Result<Entry> {
        let link = self.store().link(secret).await?.ok_or_else(|| {
            Error::NotFound("This link has expired, or was not copied whole.".to_owned())
        })?;
        if let Some(used) = link.used {
            return Err(used_at(used));
        }
        match link.user {
            Some(user) => self.user(&user).await.map(|_| Entry::User(user)),
            None if self.has_users().await? => Err(already_set_up()),
            None => Ok(Entry::FirstAdministrator),
        }
    }

    pub async fn sign_in_by_link(&self, secret: &str) -> Result<SecretString> {
        let Entry::User(user) = self.link(secret).await? else {
            return Err(Error::Invalid("Choose a name and a password.".to_owned()));
        };
        self.use_link(secret).await?;
        self.store().forget_attempts(&Counted::Name(&user).key()).await?;
        self.start_session(&user, Method::Link).await
    }

    /// Adds an administrator to a configuration that has no users, and signs them in. A name or
    /// password that is refused leaves the link good.
    pub async fn make_first_administrator(
        &self,
        secret: &str,
        name: &str,
        password: SecretString,
    ) -> Result<SecretString> {
        let (version, mut config) = self.configuration(None).await?;
        if self.link(secret).await? != Entry::FirstAdministrator {
            return Err(already_set_up());
        }
        if name.is_empty() {
            return Err(Error::Invalid("Choose a name.".to_owned()));
        }
        config.users.insert(name.to_owned(), User { roles: vec![Role::Admin], ..User::default() });
        config.validate()?;
        check_new(name, &password)?;
        self.use_link(secret).await?;
        self.apply(name, &config, Some(version)).await?;
        self.store().set_password(name, password).await?;
        self.start_session(name, Method::Password).await
    }

    async fn use_link(&self, secret: &str) -> Result<()> {
        if self.store().use_link(secret).await? { Ok(()) } else { Err(used_at(Timestamp::now())) }
    }
}

fn used_at(time: Timestamp) -> Error {
    Error::Conflict(format!(
        "This link was used on {}. If that was not you, tell your administrator.",
        time.strftime("%-d %B at %H:%M UTC")
    ))
}

fn already_set_up() -> Error {
    Error::Conflict("The first administrator has been made already.".to_owned())
}
