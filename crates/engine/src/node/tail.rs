//! A run as it happens, on whichever node drives it: its entries, and the text between commits.

use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{iter, mem};

use async_stream::stream;
use countersign_journal::{CallId, RunEntry, RunId, RunStatus};
use countersign_store::Store;
use futures::Stream;
use tokio::sync::{broadcast, watch};
use tokio::time::{sleep, timeout};

use super::{Activities, Live};
use crate::control::{POLL, pause_after};
use crate::{Engine, Result};

/// Text that arrives within this of the last goes out in one piece. No stored entry waits for it.
const GATHERING: Duration = Duration::from_millis(25);

/// What is shown of a run between two commits. It is never stored.
pub enum LiveUpdate {
    Text(String),
    Progress { call: CallId, rows: u64 },
}

/// Follow a run by calling [`Self::entries_after`] and [`Self::live`] in turn.
pub struct Tail {
    id: RunId,
    store: Store,
    activities: Arc<Activities>,
    /// From the run's driver, while that is on this node.
    commits: Option<broadcast::Receiver<Vec<RunEntry>>>,
    began: Instant,
    /// Whether it was not driven here at the last look.
    is_elsewhere: bool,
    /// What another node relays of it.
    mirror: Option<watch::Receiver<Live>>,
    /// The entry that the shown text is to become.
    shown_turn: u64,
    shown_text_bytes: usize,
    shown_progress: Option<(CallId, u64)>,
}

impl Tail {
    pub fn new(engine: &Engine, id: RunId) -> Self {
        Self {
            id,
            store: engine.store.clone(),
            activities: engine.activities.clone(),
            commits: engine.activities.tap(id).map(|tap| tap.subscribe()),
            began: Instant::now(),
            is_elsewhere: false,
            mirror: None,
            shown_turn: 0,
            shown_text_bytes: 0,
            shown_progress: None,
        }
    }

    /// The stored entries that come next after `sequence`.
    pub async fn entries_after(&mut self, sequence: u64) -> Result<Vec<RunEntry>> {
        let commits = iter::from_fn(|| self.commits.as_mut()?.try_recv().ok());
        let mut entries = Vec::from_iter(commits.flatten().filter(|it| it.sequence > sequence));
        let has_gap = entries.iter().zip(sequence + 1..).any(|(it, next)| it.sequence != next);
        if has_gap || entries.is_empty() {
            self.commits = self.activities.tap(self.id).map(|tap| tap.subscribe());
            entries = self.store.entries(self.id, sequence).await?;
        }
        Ok(entries)
    }

    /// What happens after entry `sequence`, which left the run in `status`. It ends when there
    /// may be more entries.
    pub fn live(
        &mut self,
        sequence: u64,
        status: RunStatus,
    ) -> impl Stream<Item = LiveUpdate> + use<'_> {
        if mem::replace(&mut self.shown_turn, sequence + 1) != sequence + 1 {
            self.shown_text_bytes = 0;
        }
        let is_waiting = status == RunStatus::Waiting;
        let pause = if is_waiting { POLL * 5 } else { pause_after(self.began.elapsed()) };
        stream! {
            let activities = self.activities.clone();
            let mut time_to_poll = pin!(time_to_poll(&activities, self.id, pause));
            let Some(mut live) = self.watcher() else { return };
            loop {
                let (is_behind, updates) = self.unshown(&mut live, sequence);
                let has_news = updates.iter().any(Option::is_some);
                for update in updates.into_iter().flatten() {
                    yield update;
                }
                if is_behind {
                    return;
                }
                if has_news {
                    let _ = timeout(GATHERING, live.wait_for(|it| it.sequence > sequence)).await;
                    continue;
                }
                let has_changed = if self.is_elsewhere {
                    tokio::select! {
                        Ok(()) = live.changed() => true,
                        () = &mut time_to_poll => false,
                    }
                } else {
                    live.changed().await.is_ok()
                };
                if !has_changed {
                    return;
                }
            }
        }
    }

    /// `None` for a run that has just left this node, since it may have come to rest after its
    /// entries were read.
    fn watcher(&mut self) -> Option<watch::Receiver<Live>> {
        let here = self.activities.watch(self.id);
        let was_elsewhere = mem::replace(&mut self.is_elsewhere, here.is_none());
        if here.is_some() {
            self.mirror = None;
            return here;
        }
        let watch = || self.activities.watch_elsewhere(self.id);
        was_elsewhere.then(|| self.mirror.get_or_insert_with(watch).clone())
    }

    /// Whether entries after `sequence` are stored, and the text and progress that are new.
    fn unshown(
        &mut self,
        watcher: &mut watch::Receiver<Live>,
        sequence: u64,
    ) -> (bool, [Option<LiveUpdate>; 2]) {
        let live = watcher.borrow_and_update();
        let text = live.text.get(self.shown_text_bytes..).filter(|_| live.turn == sequence + 1);
        let text = text.filter(|text| !text.is_empty()).map(|text| {
            self.shown_text_bytes += text.len();
            LiveUpdate::Text(text.to_owned())
        });
        let progress = live.progress.filter(|now| self.shown_progress.replace(*now) != Some(*now));
        let progress = progress.map(|(call, rows)| LiveUpdate::Progress { call, rows });
        (live.sequence > sequence, [text, progress])
    }
}

/// Resolves when a run that is not driven here should be looked for in the store again.
fn time_to_poll(activities: &Activities, id: RunId, pause: Duration) -> impl Future<Output = ()> {
    // Taken now, so that a run that is taken up before the first poll is not missed.
    let begun = activities.begun.notified();
    async move {
        // Other runs begin all the time on a busy node.
        if timeout(pause, begun).await.is_ok() && activities.watch(id).is_none() {
            sleep(pause.min(POLL / 4)).await;
        }
    }
}
