//! Sessions in the web app. Each way of signing in returns the secret for a session's cookie.

use countersign_journal::Administration;
use countersign_store::{Method, Store};
use jiff::SignedDuration;
use secrecy::SecretString;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::principal::Credential;
use crate::users::Users;
use crate::{Error, Principal, Result};

/// A working day, however busy.
const SESSION_LIFE: SignedDuration = SignedDuration::from_hours(12);
/// How long after a link was used its session may set a password without the current one.
const RESET_LIFE: SignedDuration = SignedDuration::from_mins(30);

#[derive(Clone)]
pub struct Sessions {
    store: Store,
    users: Users,
}

impl Sessions {
    pub(crate) fn new(store: Store, users: Users) -> Self {
        Self { store, users }
    }

    /// `None` for a session that is unknown or over, or whose user has been removed.
    pub async fn holder(&self, secret: &str) -> Result<Option<Principal>> {
        let Some(session) = self.store.session(secret).await? else { return Ok(None) };
        let may_reset_password =
            session.method == Method::Link && self.store.now() < session.started + RESET_LIFE;
        self.users.principal(&session.user, Credential::Session { may_reset_password }).await
    }

    pub async fn end(&self, user: &str, secret: &str) -> Result<()> {
        Ok(self.store.end_session(user, secret).await?)
    }

    /// For someone who has shown that they are that user.
    pub(crate) async fn refuse_inactive(&self, user: &str) -> Error {
        let reason = "The user is not active.".to_owned();
        let recorded = self.store.record(user, Administration::SignInRefused { reason }).await;
        recorded.map_or_else(Error::from, |()| Error::Inactive(user.to_owned()))
    }

    pub(crate) async fn start(&self, user: &str, method: Method) -> Result<SecretString> {
        Ok(self.store.start_session(user, method, self.store.now() + SESSION_LIFE).await?)
    }
}

/// Anyone can ask to sign in, and each answer is slow, so past a limit they are turned away.
pub(crate) fn place_in_queue() -> Result<SemaphorePermit<'static>> {
    static QUEUE: Semaphore = Semaphore::const_new(32);
    QUEUE.try_acquire().map_err(|_| Error::Busy)
}
