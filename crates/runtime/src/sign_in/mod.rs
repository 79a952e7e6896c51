//! Who may have a session in the web app. Each way in returns the secret for its cookie.

mod links;
mod passwords;

use countersign_config::{Config, Role};
use countersign_store::Method;
use jiff::{SignedDuration, Timestamp};
use secrecy::SecretString;

pub use links::Entry;
pub use passwords::SHORTEST_PASSWORD;

use crate::{Result, Runtime};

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
        Ok(roles.map(|roles| SignedIn { user: session.user, roles, may_reset }))
    }

    pub async fn sign_out(&self, user: &str, secret: &str) -> Result<()> {
        Ok(self.store().end_session(user, secret).await?)
    }

    async fn start_session(&self, user: &str, method: Method) -> Result<SecretString> {
        Ok(self.store().start_session(user, method, Timestamp::now() + SESSION_LIFE).await?)
    }

    /// Drops the credentials of the users that `after` no longer has, so that whoever is given
    /// one of their names later does not share it with them.
    pub(crate) async fn forget_removed(
        &self,
        by: &str,
        before: &Config,
        after: &Config,
    ) -> Result<()> {
        for user in before.users.keys().filter(|user| !after.users.contains_key(*user)) {
            self.store().forget_sign_in(user).await?;
            for token in self.store().tokens().await?.iter().filter(|it| it.holder == *user) {
                self.store().revoke_token(by, &token.id).await?;
            }
        }
        Ok(())
    }
}
