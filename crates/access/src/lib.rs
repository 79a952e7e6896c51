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

use countersign_config::{Config, User};
use countersign_store::Store;

pub use error::Error;
pub use flow::{Callback, Flow};
pub use links::{LinkTarget, Links};
pub use openid::{OpenId, Vouched};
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

    /// Signs out each user who is removed, made inactive or has their identity taken away.
    pub async fn sign_out_changed(&self, before: &Config, after: &Config) -> Result<()> {
        for (name, user) in before.users.iter().filter(|(_, user)| user.active) {
            let is_same = |now: &User| user.identity.is_none() || user.identity == now.identity;
            if !after.active_user(name).is_some_and(is_same) {
                self.store.end_sessions(name).await?;
            }
        }
        Ok(())
    }

    /// Drops a removed user's password and tokens for good.
    pub async fn forget(&self, by: &Principal, user: &str) -> Result<()> {
        self.store.forget_sign_in(user).await?;
        for token in self.tokens.held_by(user).await? {
            self.store.revoke_token(by.name(), &token.id).await?;
        }
        Ok(())
    }
}
