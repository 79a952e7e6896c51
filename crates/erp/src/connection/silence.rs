//! Tells a server that has stopped answering from one that is busy with a long request.
//!
//! BC may work on a query for minutes before it sends a byte, so no timeout tells the two apart.
//! But a busy server still answers a trivial request, and so a quiet one is sent such a probe.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::inquiry::Inquiry;
use super::{Connection, Target, lock};
use crate::Cause;

/// How long a request waits on a quiet server before the probe is sent.
const QUIET: Duration = Duration::from_secs(5);
/// The same, where the last probe went unanswered.
const QUIET_AGAIN: Duration = Duration::from_millis(250);
const PROBE_PATIENCE: Duration = Duration::from_secs(8);

/// What has been heard of a server. Clones are one.
#[derive(Clone, Default)]
pub struct Hearing(Arc<Mutex<Heard>>);

#[derive(Default)]
struct Heard {
    last: Option<Instant>,
    /// This and the next are since then.
    probe: Option<Arc<Inquiry<()>>>,
    is_silent: bool,
}

impl Hearing {
    /// Something came from the server, for whichever request.
    pub fn note(&self) {
        *lock(&self.0) = Heard { last: Some(Instant::now()), ..Heard::default() };
    }

    fn last(&self) -> Option<Instant> {
        lock(&self.0).last
    }

    fn is_silent(&self) -> bool {
        lock(&self.0).is_silent
    }
}

impl Connection {
    /// The result of `work`, unless the server turns out to have stopped answering.
    pub(super) async fn while_answering<T>(
        &self,
        work: impl Future<Output = Result<T, Cause>>,
    ) -> Result<T, Cause> {
        tokio::select! {
            biased;
            result = work => result,
            cause = self.silence() => Err(cause),
        }
    }

    /// A write that is sent into a known silence would only become one more unknown outcome.
    pub(super) async fn require_answering(&self) -> Result<(), Cause> {
        if self.hearing.is_silent() { Box::pin(self.probe()).await } else { Ok(()) }
    }

    pub fn silent(&self) -> Cause {
        Cause::Silent { server: self.server() }
    }

    async fn silence(&self) -> Cause {
        let began = Instant::now();
        loop {
            let last = self.hearing.last();
            let quiet = if self.hearing.is_silent() { QUIET_AGAIN } else { QUIET };
            sleep_until(last.map_or(began, |last| last.max(began)) + quiet).await;
            if self.hearing.last() == last
                && let Err(cause) = Box::pin(self.probe()).await
            {
                return cause;
            }
        }
    }

    /// The probe is not signed in, so it neither waits behind the identity's other requests nor
    /// counts against its limits. Any reply will do, a 401 too.
    async fn probe(&self) -> Result<(), Cause> {
        let request = self.http()?.get(self.url(&Target::Path("api/v2.0".to_owned()))?);
        let hearing = self.hearing.clone();
        let (last, probe) = {
            let mut heard = lock(&self.hearing.0);
            let new = || Arc::new(Inquiry::new(PROBE_PATIENCE));
            (heard.last, heard.probe.get_or_insert_with(new).clone())
        };
        let attempt = || async move {
            // A connection that is refused or dropped is no silence, and requests report it.
            if !request.send().await.is_err_and(|error| error.is_timeout()) {
                return hearing.note();
            }
            std::future::pending().await
        };
        probe.ask(attempt).await;
        let mut heard = lock(&self.hearing.0);
        if heard.last != last {
            return Ok(());
        }
        heard.is_silent = true;
        Err(self.silent())
    }
}
