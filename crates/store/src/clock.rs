//! The time that the store and its users go by, which a test can move forward.

use std::sync::{Arc, Mutex, PoisonError};

use jiff::{SignedDuration, Timestamp};

/// The system's time, plus however far it has been advanced. Clones are the same clock.
#[derive(Debug, Clone, Default)]
pub struct Clock {
    lead: Arc<Mutex<SignedDuration>>,
}

impl Clock {
    pub fn now(&self) -> Timestamp {
        Self::system().saturating_add(self.lead()).unwrap_or(Timestamp::MAX)
    }

    /// Moves this clock and its clones forward, for tests. A negative duration moves nothing.
    ///
    /// Leases and the times inside ids stay on the system's time. A lease says that a process is
    /// alive, so skipping a day must not hand its runs to another node.
    pub fn advance(&self, by: SignedDuration) {
        let mut lead = self.lead.lock().unwrap_or_else(PoisonError::into_inner);
        *lead = lead.saturating_add(by.max(SignedDuration::ZERO));
    }

    /// How far it is ahead of the system's time.
    pub(crate) fn lead(&self) -> SignedDuration {
        *self.lead.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The time that leases go by.
    pub(crate) fn system() -> Timestamp {
        Timestamp::now()
    }
}
