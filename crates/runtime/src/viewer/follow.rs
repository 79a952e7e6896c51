//! A run as it happens, for as long as the user may see all of it.

use std::mem;
use std::pin::pin;
use std::sync::Arc;

use async_stream::try_stream;
use countersign_engine::{Deployment, Tail};
use countersign_journal::{Run, RunId, RunStatus};
use futures::StreamExt;
use futures::stream::BoxStream;

use super::story::{SharedStory, Step, Story};
use super::visibility::{Visibility, covers_run, sees_all};
use super::{Viewer, no_run};
use crate::{Result, Update};

/// Each stored update comes with its entry's number.
pub type Updates = BoxStream<'static, Result<(Option<u64>, Update)>>;

impl Viewer {
    /// The updates after entry `after`, until the run has ended.
    pub async fn follow(&self, id: RunId, after: u64) -> Result<Updates> {
        let follower = Follower {
            viewer: self.clone(),
            deployment: self.node.deployment().await?,
            id,
            tail: Tail::new(&self.node.engine, id),
            story: self.node.stories.of(id),
            is_alone: false,
            after,
            reached: None,
            untold: Vec::new(),
        };
        Ok(follower.caught_up().await?.ok_or(no_run(id))?.updates())
    }
}

/// It holds nothing of the run but its place in the story.
pub(crate) struct Follower {
    viewer: Viewer,
    deployment: Arc<Deployment>,
    id: RunId,
    tail: Tail,
    story: SharedStory,
    /// The story is its own, and so need not be kept once it is told.
    is_alone: bool,
    /// Entries up to this one are not told.
    after: u64,
    /// The last entry that it has taken, and the run's status then.
    reached: Option<(u64, RunStatus)>,
    untold: Vec<(u64, Arc<Update>)>,
}

impl Follower {
    /// For the user of a run that has only its first entry, and whose driver is yet to start.
    pub fn of_own(viewer: Viewer, deployment: Arc<Deployment>, run: &Run) -> Self {
        let started = Update::Started { message: run.start.message.clone() };
        Self {
            tail: Tail::new(&viewer.node.engine, run.id),
            viewer,
            deployment,
            id: run.id,
            story: Arc::new(Story::begun(run.clone()).into()),
            is_alone: true,
            after: run.sequence,
            reached: Some((run.sequence, run.status())),
            untold: vec![(run.sequence, Arc::new(started))],
        }
    }

    pub fn updates(self) -> Updates {
        Box::pin(try_stream! {
            let mut next = Some(self);
            while let Some(mut follower) = next {
                for (sequence, update) in mem::take(&mut follower.untold) {
                    yield (Some(sequence), Arc::unwrap_or_clone(update));
                }
                let reached = follower.reached.filter(|(_, status)| !status.has_ended());
                let Some((sequence, status)) = reached else { break };
                {
                    let mut live = pin!(follower.tail.live(sequence, status));
                    while let Some(update) = live.next().await {
                        yield (None, update.into());
                    }
                }
                next = follower.caught_up().await?;
            }
        })
    }

    /// `None` if the user may not see all that the run has read by now.
    ///
    /// It is a task of its own, since a stream whose reader stalls is not polled, and would keep
    /// the story locked against every other follower.
    async fn caught_up(mut self) -> Result<Option<Self>> {
        tokio::spawn(async move { Ok(self.catch_up().await?.then_some(self)) }).await?
    }

    async fn catch_up(&mut self) -> Result<bool> {
        let Self { viewer, deployment, untold, .. } = self;
        let mut story = self.story.lock().await;
        for entry in self.tail.entries_after(story.sequence()).await? {
            story.add(viewer.presenter(deployment), entry)?;
        }
        let run = story.run.as_ref().ok_or(no_run(self.id))?;
        let steps = story.after(self.after);
        let user = viewer.user();
        let may_see = match self.reached {
            None => matches!(viewer.visibility(run, &[]).await?, Visibility::Whole),
            Some(_) if steps.is_empty() => true,
            Some(_) => sees_all(deployment, run, user) || covers_run(&deployment.policy, user, run),
        };
        if !may_see {
            return Ok(false);
        }
        for (sequence, step) in steps {
            let mut tell = |update| untold.push((*sequence, update));
            match step {
                Step::Told(update) => tell(update.clone()),
                Step::Suspended if *sequence < run.sequence => {}
                Step::Suspended => {
                    let view = Box::pin(viewer.view(run)).await?;
                    for approval in view.approvals {
                        tell(Arc::new(Update::Approval { approval: Box::new(approval) }));
                    }
                    if let Some(outage) = view.outage {
                        tell(Arc::new(Update::Outage { outage }));
                    }
                }
                Step::Ended => {
                    // Boxed, or every task would hold room for it.
                    let mut view = Box::pin(viewer.view(run)).await?;
                    view.calls.iter_mut().for_each(|call| call.table = None);
                    tell(Arc::new(Update::Ended { run: Box::new(view) }));
                }
            }
        }
        self.after = self.after.max(run.sequence);
        self.reached = Some((run.sequence, run.status()));
        if self.is_alone {
            story.forget_steps();
        }
        Ok(true)
    }
}
