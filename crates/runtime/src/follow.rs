//! A run as it happens: its journal from any point on, and the text between commits.

use std::mem;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_stream::try_stream;
use countersign_journal::{CallId, Event, Run, RunEntry, RunId, RunStatus};
use futures::stream::BoxStream;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use crate::activity::{Activities, Live};
use crate::deployment::Deployment;
use crate::feed::Reader;
use crate::sight::{Sight, covers_run, sees_all};
use crate::tend::{POLL, no_run, pause_after};
use crate::{Result, Runtime, Update};

/// Text that arrives within this of the last goes out in one piece. No stored entry waits for it.
const GATHERING: Duration = Duration::from_millis(25);

/// Each stored update comes with its entry's number.
pub type Updates = BoxStream<'static, Result<(Option<u64>, Update)>>;

impl Runtime {
    /// The updates after entry `after`, until the run has ended.
    pub async fn follow(&self, user: &str, id: RunId, after: u64) -> Result<Updates> {
        let mut reader = Reader::new(self, id);
        let mut unread = reader.after(0).await?;
        let whole = Run::replay(unread.iter().cloned()).map_err(|_| no_run(id))?;
        if !matches!(self.sight(&whole, &[], user).await?, Sight::Whole) {
            return Err(no_run(id));
        }
        let (runtime, deployment, user) = (self.clone(), self.deployment().await?, user.to_owned());
        let (run, shown) = (Run::begin(unread.remove(0))?, Shown::default());
        Ok(Follower { runtime, deployment, user, reader, run, unread, after, shown }.updates())
    }
}

pub(crate) struct Follower {
    runtime: Runtime,
    deployment: Arc<Deployment>,
    user: String,
    reader: Reader,
    /// As far as it has been followed.
    run: Run,
    unread: Vec<RunEntry>,
    /// Entries up to this one are not told.
    after: u64,
    shown: Shown,
}

/// How much the follower has been told of what is not stored.
#[derive(Default)]
struct Shown {
    text_bytes: usize,
    progress: Option<(CallId, u64)>,
}

impl Follower {
    /// For the user of a run that has only its first entry, and whose driver is yet to start.
    pub fn of_own(runtime: &Runtime, deployment: Arc<Deployment>, run: &Run) -> Self {
        Self {
            runtime: runtime.clone(),
            deployment,
            user: run.context.user.clone(),
            reader: Reader::new(runtime, run.id),
            run: run.clone(),
            unread: Vec::new(),
            after: 0,
            shown: Shown::default(),
        }
    }

    pub fn updates(mut self) -> Updates {
        Box::pin(try_stream! {
            if self.after == 0 {
                yield (Some(1), Update::Started { message: self.run.start.message.clone() });
            }
            let (id, activities) = (self.run.id, self.runtime.0.activities.clone());
            let (mut is_elsewhere, mut elsewhere, began) = (false, None, Instant::now());
            loop {
                for entry in mem::take(&mut self.unread) {
                    let Some(updates) = self.take(entry).await? else { return };
                    for update in updates {
                        yield (Some(self.run.sequence), update);
                    }
                }
                if self.run.status().has_ended() {
                    break;
                }
                let waits = self.run.status() == RunStatus::Waiting;
                let pause = if waits { POLL * 5 } else { pause_after(began.elapsed()) };
                let mut time_to_poll = pin!(time_to_poll(&activities, id, pause));
                let here = activities.watch(id);
                let was_elsewhere = mem::replace(&mut is_elsewhere, here.is_none());
                elsewhere = elsewhere.filter(|_| is_elsewhere);
                // One that has just left may have come to rest after its entries were read.
                let mut watcher = here.or_else(|| {
                    let watch = || activities.watch_elsewhere(id);
                    was_elsewhere.then(|| elsewhere.get_or_insert_with(watch).clone())
                });
                while let Some(live) = &mut watcher {
                    let (is_behind, news) = self.news(live);
                    let has_news = news.iter().any(Option::is_some);
                    for update in news.into_iter().flatten() {
                        yield (None, update);
                    }
                    if has_news && !is_behind {
                        let stored = live.wait_for(|live| live.sequence > self.run.sequence);
                        let _ = timeout(GATHERING, stored).await;
                        continue;
                    }
                    let is_live = !is_behind && if is_elsewhere {
                        tokio::select! {
                            Ok(()) = live.changed() => true,
                            () = &mut time_to_poll => false,
                        }
                    } else {
                        live.changed().await.is_ok()
                    };
                    watcher = watcher.filter(|_| is_live);
                }
                self.unread = self.reader.after(self.run.sequence).await?;
            }
        })
    }

    /// What the follower is told of the next entry. `None` once the run has read something that
    /// they may not see.
    async fn take(&mut self, entry: RunEntry) -> Result<Option<Vec<Update>>> {
        let Self { runtime, deployment, user, run, shown, .. } = self;
        if matches!(entry.event, Event::Turn(_) | Event::Recovered) {
            shown.text_bytes = 0;
        }
        let ends = matches!(entry.event, Event::Ended(_));
        let update = Update::apply(deployment.config(), run, entry)?;
        let may_see =
            || sees_all(deployment, run, user) || covers_run(&deployment.policy, user, run);
        if update.is_some() && !may_see() {
            return Ok(None);
        }
        if run.sequence <= self.after {
            return Ok(Some(Vec::new()));
        }
        if !ends && run.suspended().is_none() {
            return Ok(Some(Vec::from_iter(update)));
        }
        // Boxed, or every open stream would hold room for it.
        let view = Box::pin(runtime.view(run, user)).await?;
        Ok(Some(if ends {
            vec![Update::Ended { run: Box::new(view) }]
        } else {
            view.approvals
                .into_iter()
                .map(|it| Update::Approval { approval: Box::new(it) })
                .collect()
        }))
    }

    /// Whether more entries are stored, and the text and progress that are new.
    fn news(&mut self, watcher: &mut watch::Receiver<Live>) -> (bool, [Option<Update>; 2]) {
        let (live, shown) = (watcher.borrow_and_update(), &mut self.shown);
        let text = live.text.get(shown.text_bytes..).filter(|_| live.turn == self.run.sequence + 1);
        let text = text.filter(|text| !text.is_empty()).map(|text| {
            shown.text_bytes += text.len();
            Update::Text { text: text.to_owned() }
        });
        let progress = live.progress.filter(|now| shown.progress.replace(*now) != Some(*now));
        let progress = progress.map(|(call, rows)| Update::Progress { call, rows });
        (live.sequence > self.run.sequence, [text, progress])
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
