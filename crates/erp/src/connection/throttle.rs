//! Keeps one identity's requests inside a server's limits.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use countersign_config::Limits;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;

use super::lock;

const WINDOW: Duration = Duration::from_secs(5 * 60);

#[derive(Debug)]
pub struct Throttle {
    pub limits: Limits,
    /// By user where each signs in as themselves, since BC counts them apart.
    allowances: Mutex<HashMap<String, Arc<Allowance>>>,
}

#[derive(Debug)]
struct Allowance {
    running: Arc<Semaphore>,
    /// When the requests of the last window started, oldest first.
    started: tokio::sync::Mutex<VecDeque<Instant>>,
}

impl Throttle {
    pub fn new(limits: Limits) -> Self {
        Self { limits, allowances: Mutex::default() }
    }

    /// Waits for a turn, which lasts until the result is dropped.
    pub async fn turn(&self, identity: &str) -> Option<OwnedSemaphorePermit> {
        let allowance =
            Arc::clone(lock(&self.allowances).entry(identity.into()).or_insert_with(|| {
                let running = Arc::new(Semaphore::new(self.limits.concurrent.max(1) as usize));
                Arc::new(Allowance { running, started: tokio::sync::Mutex::default() })
            }));
        let turn = allowance.running.clone().acquire_owned().await.ok();
        let mut started = allowance.started.lock().await;
        while let Some(&oldest) = started.front() {
            if oldest.elapsed() < WINDOW {
                if started.len() < self.limits.per_five_minutes as usize {
                    break;
                }
                tokio::time::sleep_until(oldest + WINDOW).await;
            }
            started.pop_front();
        }
        started.push_back(Instant::now());
        turn
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_full_window_holds_up_only_its_own_identity() {
        let throttle = Throttle::new(Limits { concurrent: 5, per_five_minutes: 2 });
        let admitted = ["ana", "ana", "ana", "maria", "ana"]
            .map(|identity| throttle.turn(identity).now_or_never().is_some());
        assert_eq!(admitted, [true, true, false, true, false]);
    }
}
