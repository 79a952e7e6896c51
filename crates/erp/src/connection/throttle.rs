//! Keeps one identity's requests inside this node's share of a server's limits. The [`Queue`]
//! decides their order, and this does the waiting.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use countersign_config::Limits;
use tokio::sync::{oneshot, watch};
use tokio::time::Instant;

use super::lock;
use super::queue::{Capacity, Class, Queue, Ticket, WINDOW};

/// For a server with no limits. Without a bound, a burst of runs would open a socket for each
/// lookup, and keep them all. Such a server still works on only a few requests at once, and lets
/// the others wait in the order that they came, so scans get no more places than they do online.
const UNLIMITED: Capacity = Capacity { concurrent: 64, scans: 4, per_window: None };
/// A busy window reopens many times a second, and each time would wake all who wait.
const SHORTEST_SLEEP: Duration = Duration::from_millis(100);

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
    pub limits: Option<Limits>,
    share: watch::Sender<Share>,
    /// By user where each signs in as themselves, since BC counts them apart.
    queues: Mutex<HashMap<String, Arc<Waiting>>>,
}

type Waiting = Mutex<Queue<oneshot::Sender<()>>>;

/// Lasts until it is dropped.
pub struct Turn<'a> {
    throttle: &'a Throttle,
    queue: Arc<Waiting>,
    ticket: Ticket,
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        lock(&self.queue).leave(&self.ticket);
        self.throttle.admit(&self.queue);
    }
}

impl Throttle {
    pub fn new(limits: Option<Limits>, share: watch::Sender<Share>) -> Self {
        Self { limits, share, queues: Mutex::default() }
    }

    /// Waits for a turn among the requests that BC takes to be from `identity`.
    pub async fn turn(&self, identity: &str, user: &str, class: Class) -> Turn<'_> {
        let queue = Arc::clone(lock(&self.queues).entry(identity.into()).or_default());
        let (admit, mut admitted) = oneshot::channel();
        let ticket = lock(&queue).join(user, class, admit);
        // Made before the wait, so that a request that gives up leaves the queue.
        let turn = Turn { throttle: self, queue, ticket };
        let mut shares = self.share.subscribe();
        loop {
            let reopens = self.admit(&turn.queue);
            tokio::select! {
                biased;
                _ = &mut admitted => return turn,
                _ = shares.changed() => {}
                () = tokio::time::sleep_until(reopens) => {}
            }
        }
    }

    /// Lets go all that may, and says when time alone could let another go.
    fn admit(&self, queue: &Waiting) -> Instant {
        let capacity = self.capacity();
        let mut queue = lock(queue);
        let now = Instant::now();
        while let Some(request) = queue.admit(capacity, now) {
            // One that has just given up is about to leave, and frees the place then.
            let _ = request.send(());
        }
        queue.reopens().unwrap_or(now + WINDOW).max(now + SHORTEST_SLEEP)
    }

    fn capacity(&self) -> Capacity {
        let Some(limits) = self.limits else { return UNLIMITED };
        let share = *self.share.borrow();
        let concurrent = share.of(limits.concurrent) as usize;
        Capacity {
            concurrent,
            // A place is kept for others, so that they need not wait for a scan's page.
            scans: (concurrent - 1).max(1),
            per_window: Some(share.of(limits.per_five_minutes) as usize),
        }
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
        let throttle = Throttle::new(Some(limits), watch::Sender::default());
        let admitted = ["ana", "ana", "ana", "maria", "ana"].map(|identity| {
            throttle.turn(identity, identity, Class::Lookup).now_or_never().is_some()
        });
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
            let throttle = Throttle::new(Some(limits), share.clone());
            let turn = || throttle.turn("", "ana", Class::Lookup);
            let (first, mut second) = (turn().await, pin!(turn()));
            assert!(second.as_mut().now_or_never().is_none());
            share.send_replace(Share::default());
            let (_second, mut third) = (second.await, pin!(turn()));
            assert!(third.as_mut().now_or_never().is_none());
            drop(first);
            assert_eq!(third.now_or_never().is_some(), limits.concurrent == 2);
        }
    }

    #[tokio::test]
    async fn a_request_that_gives_up_leaves_its_place_even_once_it_has_been_given_one() {
        let limits = Limits { concurrent: 1, per_five_minutes: 100 };
        let throttle = Throttle::new(Some(limits), watch::Sender::default());
        let turn = || Box::pin(throttle.turn("", "ana", Class::Lookup));
        let first = turn().await;
        let mut others = [turn(), turn(), turn()];
        assert!(others.iter_mut().all(|it| it.now_or_never().is_none()));
        let [second, third, fourth] = others;
        drop((third, first, second));
        assert!(fourth.now_or_never().is_some());
    }
}
