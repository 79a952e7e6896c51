//! The step that ends a run with its answer, once that has been checked.

use countersign_journal::{Claim, Doubt, End, EndCause, Event};
use countersign_models::Scripted;

use super::call_as_text::Conversation;
use super::model::current;
use super::{Driver, pictures};
use crate::Result;
use crate::backing::{Backing, advice};

const MAKE_THE_CALL: &str = "[An automatic check, which the person did not write. You wrote a tool \
    call out as text, so nothing was run and the person does not see it. Make it as a real tool \
    call. If you only meant to show it, put it in single backticks inside a sentence.]";
const CALLS_AS_TEXT: &str = "The model wrote a tool call out as text instead of making it, so that \
    call was not run. Try again. If it keeps happening, the model or its server may not support \
    tool calls.";

impl Driver {
    pub(super) async fn complete(&mut self) -> Result<()> {
        if self.has_written_a_call().await? {
            let text = MAKE_THE_CALL.to_owned();
            let doubt = Doubt { unsupported: Vec::new(), is_call_as_text: true, text };
            return self.record(match self.may_send_back(&doubt) {
                true => Event::Doubted(doubt),
                false => Event::Ended(End::early(EndCause::CallAsText, CALLS_AS_TEXT)),
            });
        }
        let Self { engine, agent, run, history, .. } = &*self;
        let answer = run.closing_words().unwrap_or_default();
        let claims = Backing { runs: &engine.runs, agent, run, history }.claims(answer).await?;
        let unsupported = Claim::unsupported(&claims);
        // What a model has read in a picture is in no text.
        let has_pictures = || pictures::is_any_shown(&pictures::showings(&current(history, run)));
        if !unsupported.is_empty() && !has_pictures() {
            let text = format!(
                "[An automatic check, which the person did not write. {} Then give your whole answer \
                 again, with no word of this check.]",
                advice(&unsupported)
            );
            let doubt = Doubt { unsupported, is_call_as_text: false, text };
            if self.may_send_back(&doubt) {
                return self.record(Event::Doubted(doubt));
            }
        }
        self.record(Event::Ended(End { claims, ..End::COMPLETED }))
    }

    async fn has_written_a_call(&mut self) -> Result<bool> {
        if self.run.rounds.last().is_none_or(|last| !last.calls.is_empty()) {
            return Ok(false);
        }
        let prefix = self.prefix().await?;
        let runs = current(&self.history, &self.run);
        let conversation = Conversation {
            verbs: prefix.verbs.iter().map(|verb| &*verb.name).collect(),
            called: runs.iter().flat_map(|run| run.calls()).map(|(call, _)| &*call.verb).collect(),
            request: self.run.start.message.as_deref().unwrap_or_default(),
        };
        Ok(conversation.is_call(self.run.closing_words().unwrap_or_default()))
    }

    /// A script would say the same again.
    fn may_send_back(&self, doubt: &Doubt) -> bool {
        self.run.may_be_doubted(doubt)
            && self.run.rounds.last().is_some_and(|last| last.turn.model != Scripted::MODEL)
    }

    /// Whether the model has answered, and has said nothing since it was asked to mend its figures.
    pub(super) fn has_doubted_answer(&self) -> bool {
        let doubt = self.run.rounds.last().and_then(|last| last.doubt.as_ref());
        doubt.is_some_and(|doubt| !doubt.is_call_as_text)
    }
}
