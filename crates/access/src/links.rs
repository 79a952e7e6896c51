//! Single-use links: for a user, or for the first administrator of an empty install.

use countersign_config::Role;
use countersign_store::{Method, Store};
use jiff::SignedDuration;
use secrecy::SecretString;

use crate::attempts::Counted;
use crate::passwords::check_new;
use crate::principal::Credential;
use crate::users::Users;
use crate::{Error, Principal, Result, Sessions};

const LINK_LIFE: SignedDuration = SignedDuration::from_hours(24);

/// What a link that is still good leads to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LinkTarget {
    User(String),
    FirstAdministrator,
}

pub struct Links {
    store: Store,
    users: Users,
    sessions: Sessions,
}

impl Links {
    pub(crate) fn new(store: Store, users: Users, sessions: Sessions) -> Self {
        Self { store, users, sessions }
    }

    /// Returns the link's secret, which cannot be had again.
    pub async fn issue(&self, by: &Principal, user: &str) -> Result<SecretString> {
        self.users.roles(user).await?;
        Ok(self.store.issue_link(by.name(), Some(user), self.store.now() + LINK_LIFE).await?)
    }

    /// The secret of a link that makes the first administrator, unless there are users.
    pub async fn issue_first(&self, by: &Principal) -> Result<Option<SecretString>> {
        if self.has_users().await? {
            return Ok(None);
        }
        Ok(Some(self.store.issue_link(by.name(), None, self.store.now() + LINK_LIFE).await?))
    }

    pub async fn has_users(&self) -> Result<bool> {
        Ok(!self.users.current().await?.users.is_empty())
    }

    /// Looks at a link without using it up. The error says why it is no good.
    pub async fn target(&self, secret: &str) -> Result<LinkTarget> {
        let link = self.store.link(secret).await?.ok_or(Error::NoLink)?;
        if let Some(used) = link.used {
            return Err(Error::LinkUsed(used));
        }
        match link.user {
            Some(user) => self.users.roles(&user).await.map(|_| LinkTarget::User(user)),
            None if self.has_users().await? => Err(Error::AlreadySetUp),
            None => Ok(LinkTarget::FirstAdministrator),
        }
    }

    pub async fn sign_in(&self, secret: &str) -> Result<SecretString> {
        let LinkTarget::User(user) = self.target(secret).await? else {
            return Err(Error::NameNeeded);
        };
        self.use_up(secret).await?;
        self.store.forget_attempts(&Counted::Name(&user).key()).await?;
        self.sessions.start(&user, Method::Link).await
    }

    /// Uses up the first link, and gives its holder the authority to add themselves as the first
    /// administrator and to set their password. A name or password that is refused leaves the link
    /// good.
    pub async fn claim_first(
        &self,
        secret: &str,
        name: &str,
        password: &SecretString,
    ) -> Result<Principal> {
        if self.target(secret).await? != LinkTarget::FirstAdministrator {
            return Err(Error::AlreadySetUp);
        }
        check_new(name, password)?;
        self.use_up(secret).await?;
        Ok(Principal::new(
            &self.store,
            name,
            vec![Role::Admin],
            Credential::Session { may_reset_password: true },
        ))
    }

    async fn use_up(&self, secret: &str) -> Result<()> {
        let was_unused = self.store.use_link(secret).await?;
        was_unused.then_some(()).ok_or_else(|| Error::LinkUsed(self.store.now()))
    }
}
