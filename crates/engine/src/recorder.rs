//! Events on their way to the store. Each is applied to the run at once, which refuses an
//! illegal one, and several share a commit.

use std::sync::Arc;
use std::time::Instant;

use countersign_journal::{Context, Event, FORMAT, Run, RunEntry, RunId, RunStatus, Start};
use countersign_store::{Encoded, Idempotency, Store, StoredRun, Transition};

use crate::node::{Feed, Metrics, Observation};
use crate::{Engine, Result};

pub(crate) struct Recorder {
    store: Store,
    metrics: Arc<Metrics>,
    pub epoch: u64,
    /// Stamped on each entry.
    pub context: Context,
    pub feed: Feed,
    pending: Vec<Encoded>,
    /// Of the pending entries.
    observed: Vec<Observation>,
    idempotency: Option<Idempotency>,
    pub turn: TurnState,
}

/// Of the run's turn to write.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TurnState {
    None,
    /// The store has it, or may have.
    Held,
    /// The next commit ends it.
    Over,
}

impl Recorder {
    fn new(engine: &Engine, epoch: u64, context: Context) -> Self {
        Self {
            store: engine.store.clone(),
            metrics: engine.metrics.clone(),
            epoch,
            context,
            feed: Feed::new(),
            pending: Vec::new(),
            observed: Vec::new(),
            idempotency: None,
            turn: TurnState::None,
        }
    }

    pub fn begin(
        engine: &Engine,
        id: RunId,
        context: Context,
        start: Start,
        idempotency: Option<Idempotency>,
    ) -> Result<(Run, Self)> {
        let entry = RunEntry {
            format: FORMAT,
            run: id,
            sequence: 1,
            at: engine.store.now(),
            context: context.clone(),
            event: Event::Started(start),
        };
        let pending = vec![Encoded::new(&entry)];
        Ok((Run::begin(entry)?, Self { pending, idempotency, ..Self::new(engine, 0, context) }))
    }

    pub fn resume(engine: &Engine, stored: StoredRun, configuration: u64) -> (Run, Self) {
        let context = Context { configuration, ..stored.run.context.clone() };
        (stored.run, Self::new(engine, stored.epoch, context))
    }

    pub fn record(&mut self, run: &mut Run, event: Event) -> Result<()> {
        let mut context = self.context.clone();
        let (actor, company) = attribution(run, &event);
        context.acting_user = actor.unwrap_or_else(|| run.acting_user()).to_owned();
        context.company = company.map(str::to_owned);
        let entry = RunEntry {
            format: FORMAT,
            run: run.id,
            sequence: run.sequence + 1,
            at: self.store.now(),
            context,
            event,
        };
        let encoded = Encoded::new(&entry);
        let observation = Observation::of(&entry.event);
        let copy = self.feed.copy(&entry);
        run.apply(entry)?;
        self.feed.hold(copy);
        self.pending.push(encoded);
        self.observed.extend(observation);
        Ok(())
    }

    /// If the run has a turn, it ends with the next entries that are stored.
    pub fn end_turn(&mut self) {
        if self.turn == TurnState::Held {
            self.turn = TurnState::Over;
        }
    }

    /// Returns once what was recorded is on disk.
    pub async fn commit(&mut self, run: &Run) -> Result<()> {
        if run.status() != RunStatus::Running {
            self.end_turn();
        }
        let Some(last) = self.pending.last_mut() else { return Ok(()) };
        if self.turn == TurnState::Over {
            last.end_turn();
            self.turn = TurnState::None;
        }
        let entries = std::mem::take(&mut self.pending);
        let idempotency = self.idempotency.take();
        let transition = Transition {
            run: run.id,
            epoch: self.epoch,
            status: run.status(),
            entries,
            idempotency,
        };
        let began = Instant::now();
        self.feed.after(self.store.commit(transition)).await?;
        self.metrics.commits.observe(began.elapsed());
        self.observed.drain(..).for_each(|it| it.publish(run, &self.metrics));
        Ok(())
    }
}

/// Who acted in an event, if not the run's acting user, and in which company.
fn attribution<'a>(run: &'a Run, event: &'a Event) -> (Option<&'a str>, Option<&'a str>) {
    let of_intent = |intent: &'a countersign_journal::Intent| {
        (intent.sender(), Some(intent.plan.company.as_str()))
    };
    let of_write =
        |call, row: usize| run.call(call)?.writes.get(row)?.intent.as_ref().map(of_intent);
    match event {
        Event::Requested(approval) => (
            Some(run.requester_of(approval.proposal.call)),
            approval.plans.first().map(|plan| plan.company.as_str()),
        ),
        Event::Forwarded(forwarding) => (Some(forwarding.by.user()), None),
        Event::Decided(decision) => (decision.ruling.by(), None),
        Event::Intent(intent) => of_intent(intent),
        Event::Outcome(outcome) => of_write(outcome.call, outcome.row).unwrap_or_default(),
        Event::Result(result) => of_write(result.call, 0)
            .unwrap_or((None, result.uses.first().map(|used| used.company.as_str()))),
        Event::Settled(settlement) => (settlement.by.as_deref(), None),
        _ => (None, None),
    }
}
