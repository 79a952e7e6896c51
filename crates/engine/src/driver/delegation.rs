//! The runs that a call starts: a sub-agent's, and that of the agent which takes the work over.

use std::time::Duration;

use countersign_journal::{
    CallId, CallResult, CallStatus, Consequence, Event, Progress, Run, RunId, RunStatus, Stage,
};

use super::Driver;
use crate::handoffs::taken_over;
use crate::opening::Opening;
use crate::{Effect, Error, Failure, Result};

impl Driver {
    /// `seconds` is how long to wait for it; 0 lets it go on alone at once.
    pub(super) async fn delegate(
        &mut self,
        call: CallId,
        agent: &str,
        task: String,
        seconds: u32,
    ) -> Result<()> {
        let mut opening = Opening::after(RunId::of(call), &self.run, &self.history, agent, task);
        opening.context.parent = Some(self.run.id);
        opening.assignment.delegated_by = [
            &self.run.start.assignment.delegated_by[..],
            std::slice::from_ref(&self.run.context.agent),
        ]
        .concat();
        opening.assignment.tools = self.run.start.assignment.tools.clone();
        match self.start(opening).await? {
            Ok(()) => {
                self.record(Event::Reached(Progress { call, stage: Stage::Delegated { seconds } }))
            }
            Err(failure) => self.answer(failure.into_result(call)),
        }
    }

    pub(super) async fn hand_off(&self, opening: Opening) -> Result<Result<Effect, Failure>> {
        let done = taken_over(&opening.context.agent);
        Ok(self.start(opening).await?.map(|()| done))
    }

    /// A failure of our own database is not the call's: the run stops, to be taken up again.
    async fn start(&self, opening: Opening) -> Result<Result<(), Failure>> {
        match self.engine.open_once(opening).await {
            Err(error @ Error::Store(_)) => Err(error),
            started => Ok(started.map_err(Failure::from)),
        }
    }

    pub(super) async fn await_sub_agent(&mut self, call: CallId, seconds: u32) -> Result<()> {
        self.commit().await?;
        let engine = &self.engine;
        let id = RunId::of(call);
        let child = engine.runs.load(id).await?;
        if seconds == 0 {
            return self.answer(detached(call, &child, "has the task"));
        }
        let left = Duration::from_secs(seconds.into())
            .saturating_sub(child.worked.try_into().unwrap_or_default());
        // One that has come to rest is heard, however long it took.
        let is_working = child.status() == RunStatus::Running;
        let child = tokio::select! {
            biased;
            rested = engine.at_rest(id) => rested?.run,
            () = tokio::time::sleep(left), if is_working => return self.answer(detached(call, &child, "has not finished yet")),
            () = self.halted() => return Ok(()),
        };
        if child.status() == RunStatus::Waiting {
            return self
                .record(Event::Reached(Progress { call, stage: Stage::Suspended { seconds } }));
        }
        let result = self.report_of(call, &child).await?;
        self.answer(result)
    }

    /// Stops the call's sub-agent, and tells what it had done.
    pub(super) async fn recall_sub_agent(&mut self, call: CallId) -> Result<()> {
        let child = self.engine.halt(RunId::of(call)).await?.run;
        let result = self.report_of(call, &child).await?;
        self.answer(result)
    }

    async fn report_of(&self, call: CallId, child: &Run) -> Result<CallResult> {
        let status = match child.status() {
            RunStatus::Completed => CallStatus::Ok,
            RunStatus::Cancelled => CallStatus::Cancelled,
            _ => CallStatus::Failed,
        };
        let mut uses: Vec<_> = child.uses().cloned().collect();
        uses.sort();
        uses.dedup();
        let answerer = Some(child.acting_user()).filter(|user| *user != child.context.acting_user);
        Ok(CallResult {
            consequence: answerer.map(|user| Consequence::AnsweredBy(user.to_owned())),
            files: child.files().skip(child.start.files.len()).cloned().collect(),
            uses,
            ..CallResult::new(call, status, self.engine.runs.report_of(child).await?)
        })
    }
}

fn detached(call: CallId, child: &Run, news: &str) -> CallResult {
    let text = format!(
        "{} {news}, and goes on alone. It will report back to the person.",
        child.context.agent
    );
    CallResult {
        consequence: Some(Consequence::Detached),
        ..CallResult::new(call, CallStatus::Ok, text)
    }
}
