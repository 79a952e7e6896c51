//! What the log and the metrics learn of a run's events, once those are stored.
//!
//! It is ids, names from the configuration and words of ours: nothing that a person, a model or
//! the ERP wrote.

use countersign_journal::{CallId, CallStatus, Event, Run, Turn, Usage, Verdict};

use super::metrics::{Metrics, verdict_label};

pub(crate) enum Observation {
    Spent(Usage),
    Call(CallId, CallStatus, Option<Verdict>),
    Write(CallId, usize, CallStatus),
    Ended,
}

impl Observation {
    pub fn of(event: &Event) -> Option<Self> {
        Some(match event {
            Event::Turn(Turn { usage, .. }) | Event::Spent(usage) => Self::Spent(*usage),
            Event::Result(result) => Self::Call(result.call, result.status, result.verdict),
            Event::Outcome(outcome) => Self::Write(outcome.call, outcome.row, outcome.status),
            Event::Ended(_) => Self::Ended,
            _ => return None,
        })
    }

    pub fn publish(self, run: &Run, metrics: &Metrics) {
        match self {
            Self::Spent(usage) => metrics.count_tokens(usage),
            Self::Call(call, status, verdict) => {
                metrics.count_call(verdict);
                let verdict = verdict_label(verdict);
                tracing::debug!(run = %run.id, %call, verdict, status = status.name(), "call");
            }
            Self::Write(call, row, status) => {
                metrics.count_write(status);
                let intent = || run.call(call)?.writes.get(row)?.intent.as_ref();
                let run = run.id;
                let row = row + 1;
                let outcome = status.name();
                let tool = || intent().map(|it| it.plan.draft.tool.as_str());
                if status == CallStatus::Unknown {
                    tracing::warn!(%run, %call, row, tool = tool(), outcome, "write");
                } else {
                    tracing::info!(%run, %call, row, tool = tool(), outcome, "write");
                }
            }
            Self::Ended => {
                metrics.count_run(run.status());
                tracing::info!(
                    run = %run.id,
                    user = run.context.user,
                    agent = run.context.agent,
                    status = run.status().name(),
                    calls = run.calls().count(),
                    tokens = run.usage.tokens(),
                    milliseconds = u64::try_from(run.worked.as_millis()).ok(),
                    "run"
                );
            }
        }
    }
}
