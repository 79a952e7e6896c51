//! Who someone is, and what they may ask for. Only this crate makes a [`Principal`].

mod attempts;
mod error;
mod flow;
mod id_token;
mod links;
mod openid;
mod passwords;
mod principal;
mod secrets;
mod sessions;
mod tokens;
mod users;

use countersign_config::Config;
use countersign_store::Store;

pub use error::Error;
pub use flow::{Callback, Flow};
pub use links::{LinkTarget, Links};
pub use openid::OpenId;
pub use passwords::{Passwords, SHORTEST_PASSWORD};
pub use principal::{Authority, Principal, Scope};
pub use secrets::{SecretSource, Secrets};
pub use sessions::Sessions;
pub use tokens::Tokens;

use principal::Credential;
use users::Users;

type Result<T, E = Error> = std::result::Result<T, E>;

pub struct Access {
    pub sessions: Sessions,
    pub passwords: Passwords,
    pub links: Links,
    pub openid: OpenId,
    pub tokens: Tokens,
    pub secrets: Secrets,
    store: Store,
}

impl Access {
    pub fn new(store: &Store) -> Self {
        let users = Users::new(store.clone());
        let sessions = Sessions::new(store.clone(), users.clone());
        let secrets = Secrets::new(store.clone());
        Self {
            passwords: Passwords::new(store.clone(), users.clone(), sessions.clone()),
            links: Links::new(store.clone(), users.clone(), sessions.clone()),
            openid: OpenId::new(store.clone(), users.clone(), sessions.clone(), secrets.clone()),
            tokens: Tokens::new(store.clone(), users),
            sessions,
            secrets,
            store: store.clone(),
        }
    }

    /// Whoever has opened the store could change anything in it, so they have every authority.
    /// `name` is the user that they act as, or who the audit trail says made a change.
    pub fn operator(&self, name: &str) -> Principal {
        Principal::new(&self.store, name, Vec::new(), Credential::Operator)
    }

    pub fn authorise(&self, principal: &Principal, authority: Authority) -> Result<()> {
        if !principal.is_from(&self.store) {
            return Err(Error::PrincipalOfOtherNode);
        }
        principal.require(authority)
    }

    /// Drops the credentials of the users that `after` no longer has, so that whoever is given
    /// one of their names later does not share it with them. A user whose identity is taken away
    /// is signed out.
    pub async fn forget_removed(
        &self,
        by: &Principal,
        before: &Config,
        after: &Config,
    ) -> Result<()> {
        for (name, user) in &before.users {
            match after.users.get(name) {
                None => {
                    self.store.forget_sign_in(name).await?;
                    for token in self.tokens.held_by(name).await? {
                        self.store.revoke_token(by.name(), &token.id).await?;
                    }
                }
                Some(now) if user.identity.is_some() && user.identity != now.identity => {
                    self.store.end_sessions(name).await?;
                }
                Some(_) => {}
            }
        }
        Ok(())
    }
}
