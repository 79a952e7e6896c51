//! Who may have a session in the web app. Each way in returns the secret for its cookie.

mod attempts;
mod delegated;
mod flow;
mod id_token;
mod links;
mod openid;
mod passwords;

use countersign_config::{Config, Role};
use countersign_store::Method;
use jiff::{SignedDuration, Timestamp};
use secrecy::SecretString;
use tokio::sync::{Semaphore, SemaphorePermit};

pub use flow::{Callback, Flow};
pub use links::Entry;
pub use passwords::SHORTEST_PASSWORD;

use crate::{Error, Result, Runtime};

/// A working day, however busy.
const SESSION_LIFE: SignedDuration = SignedDuration::from_hours(12);
/// How long after a link was used its session may set a password without the current one.
const RESET_LIFE: SignedDuration = SignedDuration::from_mins(30);

/// Whoever holds a session.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SignedIn {
    pub user: String,
    pub roles: Vec<Role>,
    /// Whether they may set a password without giving the current one.
    pub may_reset: bool,
}

impl Runtime {
    /// `None` for a session that is unknown or over, or whose user has been removed.
    pub async fn session(&self, secret: &str) -> Result<Option<SignedIn>> {
        let Some(session) = self.store().session(secret).await? else { return Ok(None) };
        let may_reset =
            session.method == Method::Link && Timestamp::now() < session.started + RESET_LIFE;
        let deployment = self.deployment().await?;
        let roles = deployment.config().users.get(&session.user).map(|user| user.roles.clone());
        if roles.is_some() {
            self.pace(&session.user)?;
        }
        Ok(roles.map(|roles| SignedIn { user: session.user, roles, may_reset }))
    }

    pub async fn sign_out(&self, user: &str, secret: &str) -> Result<()> {
        Ok(self.store().end_session(user, secret).await?)
    }

    async fn start_session(&self, user: &str, method: Method) -> Result<SecretString> {
        Ok(self.store().start_session(user, method, Timestamp::now() + SESSION_LIFE).await?)
    }

    /// Drops the credentials of the users that `after` no longer has, so that whoever is given
    /// one of their names later does not share it with them. A user whose identity is taken away
    /// is signed out.
    pub(crate) async fn forget_removed(
        &self,
        by: &str,
        before: &Config,
        after: &Config,
    ) -> Result<()> {
        for (name, user) in &before.users {
            match after.users.get(name) {
                None => self.forget_user(by, name, before).await?,
                Some(now) if user.identity.is_some() && user.identity != now.identity => {
                    self.store().end_sessions(name).await?;
                }
                Some(_) => {}
            }
        }
        Ok(())
    }

    async fn forget_user(&self, by: &str, user: &str, config: &Config) -> Result<()> {
        self.store().forget_sign_in(user).await?;
        for token in self.tokens_of(user).await? {
            self.store().revoke_token(by, &token.id).await?;
        }
        for connection in config.connections.keys() {
            self.disconnect(connection, user).await?;
        }
        Ok(())
    }
}

/// Anyone can ask to sign in, and each answer is slow, so past a limit they are turned away.
fn place_in_queue() -> Result<SemaphorePermit<'static>> {
    static QUEUE: Semaphore = Semaphore::const_new(32);
    QUEUE.try_acquire().map_err(|_| {
        Error::Unavailable("Too many people are signing in. Try again in a moment.".to_owned())
    })
}
