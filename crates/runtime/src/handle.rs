//! A run that has been set going.

use countersign_engine as engine;
use countersign_journal::{Run, RunId};
use tokio::task::JoinHandle;

use crate::viewer::Follower;
use crate::{Result, RunView, Updates, Viewer};

/// A run that is under way. Dropping this does not stop it.
pub struct Handle {
    pub id: RunId,
    pub(crate) viewer: Viewer,
    /// Of this run, or of the sub-agent's that a decision has just moved on.
    pub(crate) driver: Option<JoinHandle<Result<Run, engine::Error>>>,
    /// Of a run that a message has just begun, so that following it reads nothing back.
    pub(crate) follower: Option<Box<Follower>>,
}

impl Handle {
    pub(crate) fn new(viewer: Viewer, id: RunId) -> Self {
        Self { id, viewer, driver: None, follower: None }
    }

    /// The run, once it has ended or waits, or as it is when this node shuts down.
    pub async fn rest(self) -> Result<RunView> {
        drop(self.follower);
        let engine = &self.viewer.node.engine;
        let driven = match self.driver {
            Some(driver) => Some(driver.await?),
            None => None,
        };
        let run = match driven {
            Some(Err(error)) if !error.is_conflict() && !error.is_closing() => {
                return Err(error.into());
            }
            // A postponed write goes on by itself, and may have by now.
            Some(Ok(run)) if run.id == self.id && run.postponed().next().is_none() => run,
            _ => match engine.at_rest(self.id).await {
                // The run goes on elsewhere, so its caller must not be told to try again.
                Err(error) if error.is_closing() => engine.runs.load(self.id).await?,
                rested => rested?.run,
            },
        };
        self.viewer.view(&run).await
    }

    /// The run's updates from its start, until it has ended.
    pub async fn follow(self) -> Result<Updates> {
        match self.follower {
            Some(follower) => Ok(follower.updates()),
            None => self.viewer.follow(self.id, 0).await,
        }
    }

    /// The run as it is now.
    pub async fn now(&self) -> Result<RunView> {
        self.viewer.run(self.id).await
    }
}
