//! Performs the steps that a run's state machine names, until it ends or waits.

mod calls;
mod model;
mod outbox;
mod report;
mod write;

use std::sync::Arc;
use std::time::Duration;

use countersign_journal::{Decision, End, Event, Prefix, Ruling, Run, RunStatus, Step};
use countersign_store::StoredRun;
use tokio::time::Instant;

pub(crate) use outbox::Outbox;
pub(crate) use write::earlier;

use crate::activity::Activity;
use crate::deployment::Deployment;
use crate::setup::Setup;
use crate::{Result, Runtime};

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
        let activity = runtime.0.activities.begin(run.id, run.sequence);
        let worked_before = run.worked.try_into().unwrap_or_default();
        Self {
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

    /// Takes a stored run up again. A waiting one becomes this node's by storing `ruling`, which
    /// conflicts if anyone else has moved it on; without a ruling, it must have been taken over.
    pub async fn resume(
        runtime: &Runtime,
        stored: StoredRun,
        ruling: Option<Ruling>,
    ) -> Result<Self> {
        let (store, deployment) = (runtime.store(), runtime.deployment().await?);
        let start = &stored.run.start;
        let mut history = Vec::new();
        if start.ordinal > 0 {
            let earlier =
                store.conversation(start.conversation).await?.into_iter().map(|it| it.run);
            history.extend(earlier.filter(|run| run.start.ordinal < start.ordinal));
        }
        let (mut run, mut outbox) = Outbox::resume(store, stored, deployment.version);
        let setup = deployment.setup(&run.context.agent, &run.context.user).await;
        let event = match ruling.zip(run.open_approval().map(|it| it.id)) {
            Some((ruling, approval)) => Event::Decided(Decision { approval, ruling }),
            None => Event::Recovered,
        };
        outbox.record(&mut run, event)?;
        outbox.commit(&run).await?;
        Ok(Self::new(runtime, run, outbox, history, deployment, setup))
    }

    /// Returns the run once it has ended or waits for a person.
    pub async fn drive(mut self) -> Result<Run> {
        let Err(error) = self.steps().await else { return Ok(self.run) };
        if !error.is_conflict() {
            tracing::error!(run = %self.run.id, %error, "the run stopped and will be taken up again");
            // If this fails too, the lease runs out by itself.
            let _ = self.runtime.store().release(self.run.id, self.outbox.epoch).await;
        }
        Err(error)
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
                    self.end_at_cap("seconds", self.setup.agent.caps.seconds).await?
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
        self.setup = self.deployment.setup(&self.run.context.agent, self.acting_user()).await;
        Ok(())
    }

    fn acting_user(&self) -> &str {
        &self.outbox.context.acting_user
    }

    fn time_left(&self) -> Duration {
        self.deadline().saturating_duration_since(Instant::now())
    }

    fn deadline(&self) -> Instant {
        let cap = Duration::from_secs(self.setup.agent.caps.seconds.into());
        self.taken_up + cap.saturating_sub(self.worked_before)
    }

    /// Resolves when the run is interrupted or out of time. Reads and the model give way to it;
    /// a write in flight does not.
    fn halted(&self) -> impl Future<Output = ()> + use<> {
        let (stop, deadline) = (self.activity.stop.clone(), self.deadline());
        async move { drop(tokio::time::timeout_at(deadline, stop.cancelled()).await) }
    }

    async fn end_at_cap(&mut self, cap: &str, limit: impl std::fmt::Display) -> Result<()> {
        let agent = &self.run.context.agent;
        let error = format!(
            "The run reached its cap of {limit} {cap}. Ask for less at once, or raise `caps` on {agent}."
        );
        self.end(RunStatus::Failed, &error).await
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
