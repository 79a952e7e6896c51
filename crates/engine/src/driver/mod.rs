//! Performs the steps that a run's state machine names, until it ends or waits.

mod answer;
mod call_as_text;
mod calls;
mod delegation;
mod lost_replies;
mod model;
mod outage;
mod pictures;
mod report;
mod requests;
mod side_by_side;
mod summary;
mod turn;
mod write;

use std::sync::Arc;
use std::time::Duration;

use countersign_journal::{End, EndCause, Event, Prefix, Run, Step};
use countersign_store::StoredRun;
use futures::future::BoxFuture;
use tokio::task::JoinHandle;
use tokio::time::Instant;

pub(crate) use report::DEFAULT_TASK_TIMEOUT;

use crate::agent::BoundAgent;
use crate::deployment::Deployment;
use crate::node::Activity;
use crate::recorder::{Recorder, TurnState};
use crate::{Engine, Grounds, Refusal, Result, RunSlot};

/// A run that has brought down this many drivers will not do better with another.
const MOST_TAKEOVERS: u64 = 50;

const NEVER: Duration = Duration::from_secs(u32::MAX as u64);

pub type OnText = Box<dyn FnMut(&str) + Send + Sync>;

/// A run that this node has stored or taken up. It stands still until [`Self::spawn`].
pub struct Driver {
    engine: Arc<Engine>,
    run: Run,
    recorder: Recorder,
    /// The conversation's earlier runs.
    history: Vec<Run>,
    deployment: Arc<Deployment>,
    agent: Arc<BoundAgent>,
    pub(crate) prefix: Option<Arc<Prefix>>,
    pub on_text: Option<OnText>,
    /// What was read to check the decision that has just moved the run on.
    pub(crate) grounds: Option<Grounds>,
    /// Dropped before the activity, so that whoever sees the run at rest finds its slot free.
    _slot: RunSlot,
    activity: Activity,
    taken_up: Instant,
    worked_before: Duration,
}

impl Driver {
    /// For a run whose lease this node holds.
    pub(crate) fn new(
        engine: &Arc<Engine>,
        run: Run,
        recorder: Recorder,
        history: Vec<Run>,
        deployment: Arc<Deployment>,
        agent: Arc<BoundAgent>,
    ) -> Self {
        let activity =
            engine.activities.begin(run.id, recorder.epoch, run.sequence, recorder.feed.tap());
        let worked_before = run.worked.try_into().unwrap_or_default();
        Self {
            _slot: engine.admission.slot(&run.context.user),
            engine: engine.clone(),
            run,
            recorder,
            history,
            deployment,
            agent,
            prefix: None,
            on_text: None,
            grounds: None,
            activity,
            taken_up: Instant::now(),
            worked_before,
        }
    }

    /// Takes a stored run up again. A waiting one becomes this node's by entries that end the
    /// wait, which conflict if anyone else has moved it on; a running one must have been taken over.
    pub(crate) fn resume(
        engine: &Arc<Engine>,
        stored: StoredRun,
        events: Vec<Event>,
    ) -> BoxFuture<'_, Result<Self>> {
        Box::pin(async move {
            let deployment = engine.deployments.current().await?;
            let history = engine.runs.history_of(&stored.run).await?;
            let (mut run, mut recorder) = Recorder::resume(engine, stored, deployment.version);
            let agent = deployment.bind_for(&run).await;
            if matches!(events[..], [Event::Recovered]) {
                // The driver before this one may have gone in the middle of its turn.
                recorder.turn = TurnState::Held;
            }
            events.into_iter().try_for_each(|event| recorder.record(&mut run, event))?;
            recorder.commit(&run).await?;
            Ok(Self::new(engine, run, recorder, history, deployment, agent))
        })
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    pub(crate) fn interrupt(&self) {
        self.activity.stop.cancel();
    }

    /// The task gives the run once it has ended or waits.
    pub fn spawn(self) -> JoinHandle<Result<Run>> {
        tokio::spawn(self.drive())
    }

    /// Boxed, since driving one run can set another going.
    fn drive(mut self) -> BoxFuture<'static, Result<Run>> {
        Box::pin(async move {
            let Err(error) = self.steps().await else {
                self.plan_retry();
                self.engine.wake_parent(&self.run).await?;
                return Ok(self.run);
            };
            if !error.is_conflict() && !error.is_closing() {
                tracing::error!(run = %self.run.id, %error, "the run stopped and will be taken up again");
            }
            if !error.is_conflict() {
                // If this fails too, the lease runs out by itself.
                let _ = self.engine.store.release(self.run.id, self.recorder.epoch).await;
            }
            Err(error)
        })
    }

    async fn steps(&mut self) -> Result<()> {
        loop {
            match self.run.next() {
                Step::Done | Step::Wait => return self.commit().await,
                Step::Complete => self.complete().await?,
                _ if self.activity.stop.is_cancelled() => {
                    self.end(EndCause::Interrupted, "The run was interrupted.").await?;
                }
                _ if self.recorder.epoch > MOST_TAKEOVERS => {
                    self.end(
                        EndCause::BrokeOff,
                        "The run broke off too often. The server's log has the cause.",
                    )
                    .await?;
                }
                _ if self.time_left().is_zero() => {
                    let reason =
                        self.at_cap(&format!("{} seconds", self.agent.settings.caps.seconds));
                    self.end(EndCause::CapReached, &reason).await?;
                }
                _ if self.engine.is_closing() => {
                    self.commit().await?;
                    return Err(Refusal::Closing.into());
                }
                Step::AskModel => self.ask_model().await?,
                Step::Perform(calls) => self.perform(calls).await?,
            }
        }
    }

    fn record(&mut self, event: Event) -> Result<()> {
        self.recorder.record(&mut self.run, event)
    }

    async fn commit(&mut self) -> Result<()> {
        commit(&mut self.recorder, &self.run, &self.activity).await
    }

    /// Reads rights again, and learns of an interrupt from another process.
    async fn refresh(&mut self) -> Result<()> {
        let pulse = self.engine.store.pulse(self.run.id).await?;
        if pulse.interrupted {
            self.activity.stop.cancel();
        }
        if pulse.configuration != self.deployment.version {
            self.deployment = self.engine.deployments.at_least(pulse.configuration).await?;
            self.recorder.context.configuration = self.deployment.version;
        }
        self.agent = self.deployment.bind_for(&self.run).await;
        Ok(())
    }

    fn acting_user(&self) -> &str {
        self.run.acting_user()
    }

    fn time_left(&self) -> Duration {
        self.deadline().saturating_duration_since(Instant::now())
    }

    /// No cap cuts a write that a person has approved.
    fn deadline(&self) -> Instant {
        if self.run.is_carrying_out_approval() {
            return Instant::now() + NEVER;
        }
        let cap = Duration::from_secs(self.agent.settings.caps.seconds.into());
        self.taken_up + cap.saturating_sub(self.worked_before)
    }

    /// Counts from now what the journal has as worked, which leaves approved writes out.
    fn restart_clock(&mut self) {
        self.taken_up = Instant::now();
        self.worked_before = self.run.worked.try_into().unwrap_or_default();
    }

    /// Resolves when the run is interrupted or out of time, or the node shuts down. Reads and the
    /// model give way to it; a write in flight does not.
    fn halted(&self) -> impl Future<Output = ()> + use<> {
        let stop = self.activity.stop.clone();
        let deadline = self.deadline();
        let closing = self.engine.closing();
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
    async fn end(&mut self, cause: EndCause, error: &str) -> Result<()> {
        if self.has_doubted_answer() && cause != EndCause::Interrupted {
            // With its marks, it is of more use than an error.
            return self.complete().await;
        }
        self.run.wait_endings().into_iter().try_for_each(|event| self.record(event))?;
        let open: Vec<_> = self.run.unanswered().map(|(call, _)| call.id).collect();
        for call in open {
            self.abandon(call, error).await?;
        }
        self.record(Event::Ended(End::early(cause, error)))
    }
}

/// Apart from the driver, so that calls can borrow the run meanwhile.
async fn commit(recorder: &mut Recorder, run: &Run, activity: &Activity) -> Result<()> {
    recorder.commit(run).await?;
    activity.live.send_if_modified(|live| {
        std::mem::replace(&mut live.sequence, run.sequence) != run.sequence
    });
    Ok(())
}
