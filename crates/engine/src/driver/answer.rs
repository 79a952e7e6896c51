//! The step that ends a run with its answer, once that has been checked.

use countersign_journal::{Claim, Doubt, End, Event};
use countersign_models::Scripted;

use super::Driver;
use super::model::current;
use crate::Result;
use crate::backing::{Backing, advice};

impl Driver {
    pub(super) async fn complete(&mut self) -> Result<()> {
        let Self { engine, agent, run, history, .. } = &*self;
        let answer = run.closing_words().unwrap_or_default();
        let claims = Backing { runs: &engine.runs, agent, run, history }.claims(answer).await?;
        let unsupported = Claim::unsupported(&claims);
        if unsupported.is_empty() || !self.can_mend() {
            return self.record(Event::Ended(End { claims, ..End::COMPLETED }));
        }
        let text = format!(
            "[An automatic check, which the person did not write. {} Then give your whole answer \
             again, with no word of this check.]",
            advice(&unsupported)
        );
        self.record(Event::Doubted(Doubt { unsupported, text }))
    }

    /// A script would say the same again, and what a model has read in a picture is in no text.
    fn can_mend(&self) -> bool {
        let runs = current(&self.history, &self.run);
        self.run.may_be_doubted()
            && self.run.rounds.last().is_some_and(|last| last.turn.model != Scripted::MODEL)
            && runs.iter().all(|run| run.start.assignment.pictures.is_empty())
    }

    /// Whether the model has answered, and has said nothing since it was asked to mend that.
    pub(super) fn has_doubted_answer(&self) -> bool {
        self.run.rounds.last().is_some_and(|last| last.doubt.is_some())
    }
}
