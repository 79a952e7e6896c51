//! The moment after which a write must not leave.
//!
//! Once another node may have taken a run over, a person may be looking in BC for its write and
//! find none. A node that was paused must not then wake and send it.

use std::sync::{Arc, Mutex};

use jiff::Timestamp;

use super::lock;
use crate::Cause;

tokio::task_local! {
    static CURRENT: Deadline;
}

/// On the wall clock, since the monotonic one stands still while a machine is suspended. Clones
/// are one deadline, which has passed until it is first extended.
#[derive(Debug, Clone, Default)]
pub struct Deadline(Arc<Mutex<Timestamp>>);

impl Deadline {
    pub fn extend(&self, to: Timestamp) {
        let mut end = lock(&self.0);
        *end = to.max(*end);
    }

    /// Holds for every request of `work` that changes something, retries and attachments included.
    pub fn bounds<F: Future>(&self, work: F) -> impl Future<Output = F::Output> + use<F> {
        CURRENT.scope(self.clone(), work)
    }
}

/// To be asked after every wait, just before a write leaves.
pub fn check() -> Result<(), Cause> {
    let has_passed = CURRENT.try_with(|it| *lock(&it.0) <= Timestamp::now());
    if has_passed == Ok(true) { Err(Cause::Late) } else { Ok(()) }
}
