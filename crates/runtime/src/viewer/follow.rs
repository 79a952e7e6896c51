//! A run as it happens, for as long as the user may see all of it.

use std::mem;
use std::pin::pin;
use std::sync::Arc;

use async_stream::try_stream;
use countersign_engine::{Deployment, Tail};
use countersign_journal::{Event, Run, RunEntry, RunId, RunStatus};
use futures::StreamExt;
use futures::stream::BoxStream;

use super::visibility::{Visibility, covers_run, sees_all};
use super::{Viewer, no_run};
use crate::{ApprovalView, Result, Update};

/// Each stored update comes with its entry's number.
pub type Updates = BoxStream<'static, Result<(Option<u64>, Update)>>;

impl Viewer {
    /// The updates after entry `after`, until the run has ended.
    pub async fn follow(&self, id: RunId, after: u64) -> Result<Updates> {
        let mut tail = Tail::new(&self.node.engine, id);
        let mut unread = tail.entries_after(0).await?;
        if unread.is_empty() {
            return Err(no_run(id));
        }
        let whole = Run::replay(unread.iter().cloned())?;
        if !matches!(self.visibility(&whole, &[]).await?, Visibility::Whole) {
            return Err(no_run(id));
        }
        let deployment = self.node.deployment().await?;
        let run = Run::begin(unread.remove(0))?;
        Ok(Follower { viewer: self.clone(), deployment, tail, run, unread, after }.updates())
    }
}

pub(crate) struct Follower {
    viewer: Viewer,
    deployment: Arc<Deployment>,
    tail: Tail,
    /// As far as it has been followed.
    run: Run,
    unread: Vec<RunEntry>,
    /// Entries up to this one are not told.
    after: u64,
}

impl Follower {
    /// For the user of a run that has only its first entry, and whose driver is yet to start.
    pub fn of_own(viewer: Viewer, deployment: Arc<Deployment>, run: &Run) -> Self {
        let tail = Tail::new(&viewer.node.engine, run.id);
        Self { viewer, deployment, tail, run: run.clone(), unread: Vec::new(), after: 0 }
    }

    pub fn updates(mut self) -> Updates {
        Box::pin(try_stream! {
            if self.after == 0 {
                yield (Some(1), Update::Started { message: self.run.start.message.clone() });
            }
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
                {
                    let mut live = pin!(self.tail.live(&self.run));
                    while let Some(update) = live.next().await {
                        yield (None, update.into());
                    }
                }
                self.unread = self.tail.entries_after(self.run.sequence).await?;
            }
        })
    }

    /// What the follower is told of the next entry. `None` once the run has read something that
    /// they may not see.
    async fn take(&mut self, entry: RunEntry) -> Result<Option<Vec<Update>>> {
        let Self { viewer, deployment, run, .. } = self;
        let user = viewer.user();
        let ends = matches!(entry.event, Event::Ended(_));
        let update = Update::apply(viewer.presenter(deployment), run, entry)?;
        let may_see =
            || sees_all(deployment, run, user) || covers_run(&deployment.policy, user, run);
        if update.is_some() && !may_see() {
            return Ok(None);
        }
        if run.sequence <= self.after {
            return Ok(Some(Vec::new()));
        }
        if !ends && run.suspended().is_none() {
            // Where a call is done and the cards beside it are not, the next of them is told again.
            let rests = matches!(update, Some(Update::Result { .. })) && run.status() == RunStatus::Waiting;
            let next = run.open_approvals().next().filter(|_| rests).and_then(|it| run.approval(it.id));
            let next = next.map(|state| Box::new(ApprovalView::new(deployment.config(), run, state)));
            return Ok(Some(update.into_iter().chain(next.map(|approval| Update::Approval { approval })).collect()));
        }
        // Boxed, or every open stream would hold room for it.
        let mut view = Box::pin(viewer.view(run)).await?;
        Ok(Some(if ends {
            view.calls.iter_mut().for_each(|call| call.table = None);
            vec![Update::Ended { run: Box::new(view) }]
        } else {
            let open = view.approvals.into_iter().map(|it| Update::Approval { approval: Box::new(it) });
            open.chain(view.outage.map(|outage| Update::Outage { outage })).collect()
        }))
    }
}
