//! Keeps one identity's requests inside this node's share of a server's limits.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use countersign_config::Limits;
use tokio::sync::watch;
use tokio::time::Instant;

use super::lock;

const WINDOW: Duration = Duration::from_secs(5 * 60);

/// A node's place among those that share the limits. The default is a node alone.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Share {
    /// How many other nodes there are.
    pub others: u32,
    /// How many of them come before this one, in an order that all agree on.
    pub before: u32,
}

impl Share {
    /// The first nodes get the remainder. None gets nothing, since its runs would never end.
    fn of(self, limit: u32) -> u32 {
        let nodes = self.others + 1;
        (limit / nodes + u32::from(self.before < limit % nodes)).max(1)
    }
}

#[derive(Debug)]
pub struct Throttle {
    pub limits: Limits,
    share: watch::Sender<Share>,
    /// By user where each signs in as themselves, since BC counts them apart.
    allowances: Mutex<HashMap<String, Arc<Allowance>>>,
}

#[derive(Debug, Default)]
struct Allowance {
    running: watch::Sender<u32>,
    /// When the requests of the last window started, oldest first. Its lock is the queue.
    started: tokio::sync::Mutex<VecDeque<Instant>>,
}

/// Lasts until it is dropped.
pub struct Turn(Arc<Allowance>);

impl Drop for Turn {
    fn drop(&mut self) {
        self.0.running.send_modify(|running| *running -= 1);
    }
}

impl Throttle {
    pub fn new(limits: Limits, share: watch::Sender<Share>) -> Self {
        Self { limits, share, allowances: Mutex::default() }
    }

    /// Waits for a turn. First come, first served.
    pub async fn turn(&self, identity: &str) -> Turn {
        let allowance = Arc::clone(lock(&self.allowances).entry(identity.into()).or_default());
        let mut started = allowance.started.lock().await;
        let (mut shares, mut running) = (self.share.subscribe(), allowance.running.subscribe());
        loop {
            while started.front().is_some_and(|oldest| oldest.elapsed() >= WINDOW) {
                started.pop_front();
            }
            let share = *shares.borrow_and_update();
            let is_full = started.len() >= share.of(self.limits.per_five_minutes) as usize;
            if !is_full && *running.borrow_and_update() < share.of(self.limits.concurrent) {
                break;
            }
            let reopens = started.front().map_or_else(Instant::now, |oldest| *oldest + WINDOW);
            tokio::select! {
                () = tokio::time::sleep_until(reopens), if is_full => {}
                _ = running.changed(), if !is_full => {}
                _ = shares.changed() => {}
            }
        }
        started.push_back(Instant::now());
        allowance.running.send_modify(|running| *running += 1);
        Turn(allowance.clone())
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use futures::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_full_window_holds_up_only_its_own_identity() {
        let limits = Limits { concurrent: 5, per_five_minutes: 2 };
        let throttle = Throttle::new(limits, watch::Sender::default());
        let admitted = ["ana", "ana", "ana", "maria", "ana"]
            .map(|identity| throttle.turn(identity).now_or_never().is_some());
        assert_eq!(admitted, [true, true, false, true, false]);
    }

    #[test]
    fn shares_add_up_to_the_limit_unless_there_are_more_nodes_than_that() {
        let shares = |limit| [0, 1, 2].map(|before| Share { others: 2, before }.of(limit));
        assert_eq!([5, 6000, 2].map(shares), [[2, 2, 1], [2000; 3], [1; 3]]);
    }

    #[tokio::test]
    async fn a_waiting_request_goes_when_a_turn_ends_or_another_node_leaves() {
        for limits in [(2, 100), (100, 2)] {
            let limits = Limits { concurrent: limits.0, per_five_minutes: limits.1 };
            let share = watch::Sender::new(Share { others: 1, before: 0 });
            let throttle = Throttle::new(limits, share.clone());
            let (first, mut second) = (throttle.turn("").await, pin!(throttle.turn("")));
            assert!(second.as_mut().now_or_never().is_none());
            share.send_replace(Share::default());
            let (_second, mut third) = (second.await, pin!(throttle.turn("")));
            assert!(third.as_mut().now_or_never().is_none());
            drop(first);
            assert_eq!(third.now_or_never().is_some(), limits.concurrent == 2);
        }
    }
}
