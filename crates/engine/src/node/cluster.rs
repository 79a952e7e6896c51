//! What nodes on PostgreSQL tell each other: that they are alive, and of runs as they happen.
//!
//! Any signal may be lost. Interrupts and entries are also in the store, where they are polled,
//! and a follower asks again at each beat, which starts a run's live text afresh.

use std::collections::{BTreeMap, HashMap};
use std::convert::Infallible;
use std::pin::pin;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use countersign_erp::Share;
use countersign_journal::{CallId, RunId};
use countersign_store::Signals;
use futures::StreamExt;
use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, watch};
use tokio::task::AbortHandle;
use tokio::time::{Instant, sleep, timeout};

use super::activity::{Activities, BEATS_PER_LEASE, Live};
use crate::lock;

/// JSON can make text six times as long, and a signal must stay under 8,000 bytes.
const BYTES_PER_PIECE: usize = 1_200;
/// Text that arrives within this shares a signal.
const GATHERING: Duration = Duration::from_millis(40);
/// More than this wait only while the database is down, and are dropped.
const MOST_QUEUED: usize = 4_096;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Signal {
    /// That node counts as alive for this long.
    Here {
        node: String,
        lease: Duration,
    },
    Follow {
        node: String,
        run: RunId,
    },
    Stop(RunId),
    Live(Piece),
}

/// A run's [`Live`], with only the text from byte `from` on.
#[derive(Serialize, Deserialize)]
struct Piece {
    run: RunId,
    sequence: u64,
    turn: u64,
    from: usize,
    text: String,
    progress: Option<(CallId, u64)>,
}

impl Piece {
    fn add_to(self, live: &mut Live) {
        if live.turn != self.turn {
            live.text.clear();
        }
        // After a gap, the text waits for the next start.
        let known = live.text.len().checked_sub(self.from);
        live.text.extend(known.and_then(|known| self.text.get(known..)));
        live.sequence = self.sequence;
        live.turn = self.turn;
        live.progress = self.progress;
    }
}

pub(crate) struct Cluster {
    node: String,
    lease: Duration,
    outgoing: mpsc::Sender<Signal>,
    share: watch::Sender<Share>,
    /// The other nodes, and until when each counts.
    peers: Mutex<BTreeMap<String, Instant>>,
    /// Runs that are followed here and not driven here.
    mirrors: Mutex<HashMap<RunId, watch::Sender<Live>>>,
    /// Runs that are followed on another node.
    wanted: Mutex<HashMap<RunId, Wanted>>,
}

struct Wanted {
    until: Instant,
    relay: Option<AbortHandle>,
}

impl Drop for Wanted {
    fn drop(&mut self) {
        self.relay.iter().for_each(AbortHandle::abort);
    }
}

/// Ends a task with its owner.
pub(crate) struct Listening(AbortHandle);

impl Drop for Listening {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Cluster {
    pub fn join(
        signals: Signals,
        node: &str,
        lease: Duration,
        share: watch::Sender<Share>,
    ) -> Arc<Self> {
        let (outgoing, queue) = mpsc::channel(MOST_QUEUED);
        tokio::spawn(send_all(signals, queue));
        Arc::new(Self {
            node: node.to_owned(),
            lease,
            outgoing,
            share,
            peers: Mutex::default(),
            mirrors: Mutex::default(),
            wanted: Mutex::default(),
        })
    }

    pub fn listen(self: &Arc<Self>, signals: Signals, activities: Weak<Activities>) -> Listening {
        Listening(tokio::spawn(self.clone().hear_all(signals, activities)).abort_handle())
    }

    /// Says that this node is alive and what it follows, and forgets what has fallen silent.
    pub fn beat(&self) {
        self.announce();
        let mut mirrors = lock(&self.mirrors);
        mirrors.retain(|_, mirror| !mirror.is_closed());
        mirrors.keys().for_each(|run| self.follow(*run));
        lock(&self.wanted).retain(|_, wanted| wanted.until > Instant::now());
        self.count_peers();
    }

    /// Shows the run whenever another node drives it, for as long as the result is held.
    pub fn mirror(&self, run: RunId) -> watch::Receiver<Live> {
        let mut mirrors = lock(&self.mirrors);
        let mirror = mirrors.entry(run).or_default();
        if mirror.is_closed() {
            self.follow(run);
        }
        mirror.subscribe()
    }

    pub fn stop(&self, run: RunId) {
        self.send(Signal::Stop(run));
    }

    /// Relays a run that this node drives, from the start of its text, if anyone wants it.
    pub fn offer(&self, run: RunId, live: watch::Receiver<Live>) {
        if let Some(wanted) = lock(&self.wanted).get_mut(&run) {
            let relay = tokio::spawn(relay(run, live, self.outgoing.clone())).abort_handle();
            wanted.relay.replace(relay).inspect(AbortHandle::abort);
        }
    }

    fn announce(&self) {
        self.send(Signal::Here { node: self.node.clone(), lease: self.lease });
    }

    fn follow(&self, run: RunId) {
        if self.share.borrow().others > 0 {
            self.send(Signal::Follow { node: self.node.clone(), run });
        }
    }

    fn send(&self, signal: Signal) {
        let _ = self.outgoing.try_send(signal);
    }

    fn count_peers(&self) {
        let mut peers = lock(&self.peers);
        peers.retain(|_, until| *until > Instant::now());
        let before = peers.keys().filter(|node| **node < self.node).count();
        let share = Share { others: peers.len() as u32, before: before as u32 };
        if self.share.send_if_modified(|old| std::mem::replace(old, share) != share) {
            tracing::info!(nodes = share.others + 1, "the number of live nodes changed");
        }
    }

    async fn hear_all(
        self: Arc<Self>,
        signals: Signals,
        activities: Weak<Activities>,
    ) -> Infallible {
        loop {
            match signals.listen().await {
                Ok(heard) => {
                    let mut heard = pin!(heard);
                    self.announce();
                    // A node hears its own beats, so silence means a dead connection.
                    while let Ok(Some(Ok(signal))) = timeout(self.lease, heard.next()).await {
                        // One that cannot be read is from a later release.
                        let signal = serde_json::from_str(&signal).ok();
                        if let Some((signal, activities)) = signal.zip(activities.upgrade()) {
                            self.hear(signal, &activities);
                        }
                    }
                }
                Err(error) => tracing::warn!(%error, "the other nodes cannot be heard"),
            }
            sleep(self.lease / BEATS_PER_LEASE).await;
        }
    }

    fn hear(&self, signal: Signal, activities: &Activities) {
        match signal {
            Signal::Here { node, .. } | Signal::Follow { node, .. } if node == self.node => {}
            Signal::Here { node, lease } => {
                let Some(end) = Instant::now().checked_add(lease) else { return };
                // A newcomer would otherwise take BC's whole limits until the next beat.
                if lock(&self.peers).insert(node, end).is_none() {
                    self.announce();
                }
                self.count_peers();
            }
            Signal::Follow { run, .. } => {
                let wanted = Wanted { until: Instant::now() + self.lease, relay: None };
                lock(&self.wanted).insert(run, wanted);
                activities.watch(run).into_iter().for_each(|live| self.offer(run, live));
            }
            Signal::Stop(run) => {
                activities.stop_here(run);
            }
            Signal::Live(piece) => {
                if let Some(mirror) = lock(&self.mirrors).get(&piece.run) {
                    mirror.send_modify(|live| piece.add_to(live));
                }
            }
        }
    }
}

/// One at a time, which keeps them in order.
async fn send_all(signals: Signals, mut queue: mpsc::Receiver<Signal>) {
    while let Some(signal) = queue.recv().await {
        let Ok(signal) = serde_json::to_string(&signal) else { continue };
        if let Err(error) = signals.send(&signal).await {
            tracing::debug!(%error, "a signal was lost");
        }
    }
}

async fn relay(run: RunId, mut watcher: watch::Receiver<Live>, outgoing: mpsc::Sender<Signal>) {
    let mut turn = 0;
    let mut sent = 0;
    loop {
        let (piece, is_all) = {
            let live = watcher.borrow_and_update();
            let from = if live.turn == turn { sent } else { 0 };
            let rest = live.text.get(from..).unwrap_or_default();
            let text = rest[..rest.floor_char_boundary(BYTES_PER_PIECE)].to_owned();
            turn = live.turn;
            sent = from + text.len();
            let is_all = text.len() == rest.len();
            let sequence = live.sequence;
            let progress = live.progress;
            (Piece { run, sequence, turn, from, text, progress }, is_all)
        };
        if outgoing.send(Signal::Live(piece)).await.is_err() {
            return;
        }
        if is_all {
            sleep(GATHERING).await;
            if watcher.changed().await.is_err() {
                return;
            }
        }
    }
}
