//! The memory that a node's queries and uploads share.
//!
//! Nothing waits for a share of a pool while it holds one, so work cannot wait on other work in a
//! ring. Work that outgrows its share takes more only if that is free at once. Otherwise it gives
//! all of it back, waits for as much as it could ever need, and begins again.

use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use countersign_documents::MOST_BYTES;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::{Metrics, Refusal};
use crate::{Error, Result, lock};

/// Shares are counted in these and rounded down, so that small files never wait behind large ones.
pub(crate) const MIB: usize = 1 << 20;
/// One part in this many is for uploads that have yet to be read.
const PARTS: usize = 8;

/// Who waits for a share, which decides for how long.
#[derive(Debug, Clone, Copy)]
pub enum Waiter {
    /// Its sender can try again.
    Request,
    /// It goes on in the background, and can be stopped meanwhile.
    Call,
}

impl Waiter {
    fn patience(self) -> Duration {
        Duration::from_secs(match self {
            Self::Request => 60,
            Self::Call => 300,
        })
    }
}

pub struct Memory {
    /// Apart from the rest, since an upload keeps its bytes while it waits to be read.
    arrivals: Pool,
    work: Pool,
}

impl Memory {
    pub(crate) fn new(mebibytes: NonZeroU32, metrics: &Arc<Metrics>) -> Self {
        let all = mebibytes.get() as usize;
        let arrivals = (all / PARTS).max(MOST_BYTES / MIB);
        Self {
            arrivals: Pool::new(arrivals, metrics),
            work: Pool::new(all.saturating_sub(arrivals), metrics),
        }
    }

    /// For an upload of this size, before any of it is received.
    pub async fn for_arrival(&self, bytes: usize) -> Result<Share> {
        self.arrivals.take(bytes.min(MOST_BYTES), Waiter::Request).await
    }

    /// First come, first served.
    pub(crate) async fn take(&self, bytes: usize, waiter: Waiter) -> Result<Share> {
        self.work.take(bytes, waiter).await
    }

    /// The largest share there can be, in bytes.
    pub(crate) fn most(&self) -> usize {
        self.work.mebibytes * MIB
    }
}

struct Pool {
    free: Arc<Semaphore>,
    mebibytes: usize,
    metrics: Arc<Metrics>,
}

impl Pool {
    fn new(mebibytes: usize, metrics: &Arc<Metrics>) -> Self {
        Self { free: Arc::new(Semaphore::new(mebibytes)), mebibytes, metrics: metrics.clone() }
    }

    async fn take(&self, bytes: usize, waiter: Waiter) -> Result<Share> {
        let needed = bytes / MIB;
        let permits = u32::try_from(needed).ok().filter(|_| needed <= self.mebibytes);
        let permits = permits.ok_or(Error::BeyondMemory { needed, most: self.mebibytes })?;
        match timeout(waiter.patience(), self.free.clone().acquire_many_owned(permits)).await {
            Ok(Ok(permit)) => Ok(Share(Mutex::new(permit))),
            _ => {
                self.metrics.count_refusal(Refusal::Memory);
                Err(Refusal::Memory.into())
            }
        }
    }
}

/// Given back on drop.
#[derive(Debug)]
pub struct Share(Mutex<OwnedSemaphorePermit>);

impl Share {
    /// Says whether it is that large now. It never waits, and never goes before one who does.
    pub(crate) fn grow_to(&self, bytes: usize) -> bool {
        let mut held = lock(&self.0);
        let lacking = (bytes / MIB).saturating_sub(held.num_permits());
        let Ok(lacking) = u32::try_from(lacking) else { return false };
        let more = held.semaphore().clone().try_acquire_many_owned(lacking);
        more.map(|more| held.merge(more)).is_ok()
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use futures::FutureExt;

    use super::*;

    /// It has 100 MiB for work.
    fn memory() -> Memory {
        Memory::new(NonZeroU32::new(120).unwrap(), &Arc::new(Metrics::new()))
    }

    #[tokio::test]
    async fn work_waits_its_turn_and_only_the_smallest_goes_ahead() {
        let memory = memory();
        let take = |bytes| memory.take(bytes, Waiter::Call);
        let first = take(60 * MIB).await.unwrap();
        assert!(first.grow_to(70 * MIB));
        assert!(!first.grow_to(101 * MIB));

        let mut second = pin!(take(95 * MIB));
        let mut third = pin!(take(10 * MIB));
        assert!((&mut second).now_or_never().is_none() && (&mut third).now_or_never().is_none());
        assert!(!first.grow_to(71 * MIB));
        assert!(first.grow_to(70 * MIB));
        take(MIB - 1).await.unwrap();
        memory.for_arrival(MOST_BYTES).await.unwrap();

        drop(first);
        let second = second.await.unwrap();
        assert!((&mut third).now_or_never().is_none());
        drop(second);
        assert!(third.await.unwrap().grow_to(100 * MIB));
    }

    #[tokio::test]
    async fn what_could_never_fit_is_refused_without_waiting() {
        let memory = memory();
        let _all = memory.take(100 * MIB, Waiter::Call).await.unwrap();
        let refused = memory.take(101 * MIB, Waiter::Call).await;
        assert!(matches!(refused, Err(Error::BeyondMemory { needed: 101, most: 100 })));
    }
}
