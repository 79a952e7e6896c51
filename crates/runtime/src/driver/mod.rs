//! Performs the steps that a run's state machine names, until it ends or waits.

mod calls;
mod delegation;
mod model;
mod outbox;
mod report;
mod requests;
mod summary;
mod write;

use std::sync::Arc;
use std::time::Duration;

use countersign_journal::{
    Decision, End, Event, Prefix, Progress, Ruling, Run, RunStatus, Stage, Step,
};
use countersign_store::StoredRun;
use futures::future::BoxFuture;
use tokio::task::JoinHandle;
use tokio::time::Instant;

pub(crate) use outbox::Outbox;
pub(crate) use report::DEFAULT_TASK_TIMEOUT;

use crate::activity::Activity;
use crate::deployment::Deployment;
use crate::operations::Seat;
use crate::setup::Setup;
use crate::{Refusal, Result, Runtime};

/// A run that has brought down this many drivers will not do better with another.
const MOST_TAKEOVERS: u64 = 50;

pub(crate) type OnText = Box<dyn FnMut(&str) + Send + Sync>;

pub(crate) struct Driver {
    runtime: Runtime,
    pub run: Run,
    outbox: Outbox,
    /// The conversation's earlier runs.
    history: Vec<Run>,
    deployment: Arc<Deployment>,
    setup: Arc<Setup>,
    pub prefix: Option<Arc<Prefix>>,
    pub on_text: Option<OnText>,
    /// Dropped before the activity, so that whoever sees the run at rest finds its seat free.
    _seat: Seat,
    pub activity: Activity,
    taken_up: Instant,
    worked_before: Duration,
}

impl Driver {
    /// For a run whose lease this node holds.
    pub fn new(
        runtime: &Runtime,
        run: Run,
        outbox: Outbox,
        history: Vec<Run>,
        deployment: Arc<Deployment>,
        setup: Arc<Setup>,
    ) -> Self {
        let activity =
            runtime.0.activities.begin(run.id, outbox.epoch, run.sequence, outbox.feed.tap());
        let worked_before = run.worked.try_into().unwrap_or_default();
        Self {
            _seat: runtime.0.admission.seat(&run.context.user),
            runtime: runtime.clone(),
            run,
            outbox,
            history,
            deployment,
            setup,
            prefix: None,
            on_text: None,
            activity,
            taken_up: Instant::now(),
            worked_before,
        }
    }

    /// Takes a stored run up again. A waiting one becomes this node's by an entry that ends the
    /// wait, which conflicts if anyone else has moved it on; a running one must have been taken over.
    pub fn resume(
        runtime: &Runtime,
        stored: StoredRun,
        ruling: Option<Ruling>,
    ) -> BoxFuture<'_, Result<Self>> {
        Box::pin(async move {
            let (store, deployment) = (runtime.store(), runtime.deployment().await?);
            let history = runtime.history_of(&stored.run).await?;
            let (mut run, mut outbox) = Outbox::resume(store, stored, deployment.version);
            let setup = deployment.setup_of(&run).await;
            let event = match (ruling.zip(run.open_approval()), run.suspended()) {
                (Some((ruling, open)), _) => Event::Decided(Decision { approval: open.id, ruling }),
                (None, Some((call, seconds))) => {
                    Event::Reached(Progress { call, stage: Stage::Delegated { seconds } })
                }
                (None, None) => Event::Recovered,
            };
            outbox.record(&mut run, event)?;
            outbox.commit(&run).await?;
            Ok(Self::new(runtime, run, outbox, history, deployment, setup))
        })
    }

    /// The task gives the run once it has ended or waits for a person.
    pub fn spawn(self) -> JoinHandle<Result<Run>> {
        tokio::spawn(self.drive())
    }

    /// Boxed, since driving one run can set another going.
    fn drive(mut self) -> BoxFuture<'static, Result<Run>> {
        Box::pin(async move {
            let Err(error) = self.steps().await else {
                self.runtime.reconcile_family(&self.run).await?;
                return Ok(self.run);
            };
            if !error.is_conflict() && !error.is_closing() {
                tracing::error!(run = %self.run.id, %error, "the run stopped and will be taken up again");
            }
            if !error.is_conflict() {
                // If this fails too, the lease runs out by itself.
                let _ = self.runtime.store().release(self.run.id, self.outbox.epoch).await;
            }
            Err(error)
        })
    }

    async fn steps(&mut self) -> Result<()> {
        loop {
            match self.run.next() {
                Step::Done | Step::Wait => return self.commit().await,
                Step::Complete => {
                    self.record(Event::Ended(End { status: RunStatus::Completed, error: None }))?
                }
                _ if self.activity.stop.is_cancelled() => {
                    self.end(RunStatus::Cancelled, "The run was interrupted.").await?;
                }
                _ if self.outbox.epoch > MOST_TAKEOVERS => {
                    self.end(
                        RunStatus::Failed,
                        "The run broke off too often. The server's log has the cause.",
                    )
                    .await?;
                }
                _ if self.time_left().is_zero() => {
                    let reason = self.at_cap(&format!("{} seconds", self.setup.agent.caps.seconds));
                    self.end(RunStatus::Failed, &reason).await?;
                }
                _ if self.runtime.is_closing() => {
                    self.commit().await?;
                    return Err(Refusal::Closing.into());
                }
                Step::AskModel => self.ask_model().await?,
                Step::Perform(calls) => self.perform(calls).await?,
            }
        }
    }

    fn record(&mut self, event: Event) -> Result<()> {
        self.outbox.record(&mut self.run, event)
    }

    async fn commit(&mut self) -> Result<()> {
        commit(&mut self.outbox, &self.run, &self.activity).await
    }

    /// Reads rights again, and learns of an interrupt from another process.
    async fn refresh(&mut self) -> Result<()> {
        let pulse = self.runtime.store().pulse(self.run.id).await?;
        if pulse.interrupted {
            self.activity.stop.cancel();
        }
        if pulse.configuration != self.deployment.version {
            self.deployment = self.runtime.deployment_at(pulse.configuration).await?;
            self.outbox.context.configuration = self.deployment.version;
        }
        self.setup = self.deployment.setup_of(&self.run).await;
        Ok(())
    }

    fn acting_user(&self) -> &str {
        self.run.acting_user()
    }

    fn time_left(&self) -> Duration {
        self.deadline().saturating_duration_since(Instant::now())
    }

    fn deadline(&self) -> Instant {
        let cap = Duration::from_secs(self.setup.agent.caps.seconds.into());
        self.taken_up + cap.saturating_sub(self.worked_before)
    }

    /// Resolves when the run is interrupted or out of time, or the node shuts down. Reads and the
    /// model give way to it; a write in flight does not.
    fn halted(&self) -> impl Future<Output = ()> + use<> {
        let (stop, deadline) = (self.activity.stop.clone(), self.deadline());
        let closing = self.runtime.closing();
        async move {
            tokio::select! {
                _ = tokio::time::timeout_at(deadline, stop.cancelled()) => {}
                () = closing => {}
            }
        }
    }

    fn at_cap(&self, cap: &str) -> String {
        let agent = &self.run.context.agent;
        format!(
            "The run reached its cap of {cap}. Ask for less at once, or raise `caps` on {agent}."
        )
    }

    /// Ends the run early, after giving every open call a truthful result.
    async fn end(&mut self, status: RunStatus, error: &str) -> Result<()> {
        let open: Vec<_> = self.run.unanswered().map(|(call, _)| call.id).collect();
        for call in open {
            self.abandon(call, error).await?;
        }
        self.record(Event::Ended(End { status, error: Some(error.to_owned()) }))
    }
}

/// Apart from the driver, so that calls can borrow the run meanwhile.
async fn commit(outbox: &mut Outbox, run: &Run, activity: &Activity) -> Result<()> {
    outbox.commit(run).await?;
    activity.live.send_if_modified(|live| {
        std::mem::replace(&mut live.sequence, run.sequence) != run.sequence
    });
    Ok(())
}
