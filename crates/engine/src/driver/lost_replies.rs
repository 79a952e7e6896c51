//! Looking in BC for the effect of writes whose reply was lost. They are never sent again.

use countersign_journal::{CallId, CallStatus, Event, Intent, Outcome};

use super::Driver;
use crate::Result;

const UNKNOWN: &str = "It is not known whether this was written: no reply was recorded. \
    Do not try it again. A person will check and settle it.";

impl Driver {
    /// Gives an outcome to each write that a driver before this one left in flight.
    pub(super) async fn settle_in_flight(&mut self, call: CallId) -> Result<()> {
        let in_flight = self.run.call(call).map_or(&[][..], |state| state.in_flight());
        let intents: Vec<&Intent> = in_flight.iter().filter_map(|it| it.intent.as_ref()).collect();
        let cut_off = |intent: &&Intent| Outcome {
            detail: Some("Countersign stopped before a reply came.".to_owned()),
            ..Outcome::new(call, intent.row, CallStatus::Unknown, UNKNOWN)
        };
        let mut outcomes: Vec<Outcome> = intents.iter().map(cut_off).collect();
        self.look_for_unknown(intents.into_iter(), &mut outcomes).await;
        outcomes.into_iter().try_for_each(|outcome| self.record(Event::Outcome(outcome)))
    }

    /// Replaces each unknown one of `outcomes` with what a look in BC proves.
    pub(super) async fn look_for_unknown(
        &self,
        intents: impl Iterator<Item = &Intent>,
        outcomes: &mut [Outcome],
    ) {
        let unknown = intents.zip(outcomes).filter(|(_, it)| it.status == CallStatus::Unknown);
        for (intent, outcome) in Vec::from_iter(unknown) {
            let user = self.run.answerable_for(intent);
            let traced = self
                .agent
                .consult(user, intent.call, |gate, facts| gate.trace(&intent.plan, facts))
                .await;
            let found = match traced {
                Ok((tool, permit)) => self.agent.erp.reconcile(intent, &tool, permit).await,
                Err(_) => None,
            };
            let unknown = || Outcome::new(intent.call, intent.row, CallStatus::Unknown, UNKNOWN);
            *outcome = Outcome { detail: outcome.detail.take(), ..found.unwrap_or_else(unknown) };
        }
    }
}
