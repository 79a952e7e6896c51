//! A sub-agent's run, from its parent's side.

use std::time::Duration;

use countersign_journal::{
    CallId, CallResult, CallStatus, Consequence, Event, Progress, Run, RunId, RunStatus, Stage,
    Verdict,
};

use super::Driver;
use crate::opening::Opening;
use crate::{Failure, Result};

impl Driver {
    /// `seconds` is how long to wait for it; 0 lets it go on alone at once.
    pub(super) async fn delegate(
        &mut self,
        call: CallId,
        agent: &str,
        task: String,
        seconds: u32,
    ) -> Result<()> {
        let mut opening = Opening::after(&self.run, &self.history, agent, task);
        (opening.id, opening.context.parent) = (RunId::of(call), Some(self.run.id));
        opening.commission.above =
            [&self.run.start.commission.above[..], std::slice::from_ref(&self.run.context.agent)]
                .concat();
        opening.commission.tools = self.run.start.commission.tools.clone();
        match self.runtime.open_once(opening).await {
            Err(error @ crate::Error::Store(_)) => Err(error),
            Err(error) => self.answer(Failure::from(error).into_result(call)),
            Ok(()) => {
                self.record(Event::Reached(Progress { call, stage: Stage::Delegated { seconds } }))
            }
        }
    }

    pub(super) async fn await_sub_agent(&mut self, call: CallId, seconds: u32) -> Result<()> {
        self.commit().await?;
        let (runtime, id) = (&self.runtime, RunId::of(call));
        let child = runtime.stored(id).await?.run;
        if seconds == 0 {
            return self.answer(detached(call, &child, "has the task"));
        }
        let left = Duration::from_secs(seconds.into())
            .saturating_sub(child.worked.try_into().unwrap_or_default());
        // One that has come to rest is heard, however long it took.
        let is_working = child.status() == RunStatus::Running;
        let child = tokio::select! {
            biased;
            rested = runtime.at_rest(id) => rested?.run,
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
        let child = self.runtime.halt(RunId::of(call)).await?.run;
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
            verdict: Some(Verdict::Allowed),
            uses,
            ..CallResult::new(call, status, self.runtime.report_of(child).await?)
        })
    }
}

fn detached(call: CallId, child: &Run, news: &str) -> CallResult {
    let text = format!(
        "{} {news}, and goes on alone. It will report back to the person.",
        child.context.agent
    );
    CallResult {
        verdict: Some(Verdict::Allowed),
        consequence: Some(Consequence::Detached),
        ..CallResult::new(call, CallStatus::Ok, text)
    }
}
