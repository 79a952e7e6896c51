//! What the log and the metrics learn of a run's events, once those are stored.
//!
//! It is ids, names from the configuration and words of ours: nothing that a person, a model or
//! the ERP wrote.

use countersign_journal::{CallId, CallStatus, Event, Run, Turn, Usage, Verdict};

use super::METRICS;

pub(crate) enum News {
    Spent(Usage),
    Call(CallId, CallStatus, Option<Verdict>),
    Write(CallId, usize, CallStatus),
    Ended,
}

impl News {
    pub fn of(event: &Event) -> Option<Self> {
        Some(match event {
            Event::Turn(Turn { usage, .. }) | Event::Spent(usage) => Self::Spent(*usage),
            Event::Result(result) => Self::Call(result.call, result.status, result.verdict),
            Event::Outcome(outcome) => Self::Write(outcome.call, outcome.row, outcome.status),
            Event::Ended(_) => Self::Ended,
            _ => return None,
        })
    }

    pub fn publish(self, run: &Run) {
        match self {
            Self::Spent(Usage { input, cached, output, .. }) => {
                for (kind, count) in [("input", input), ("cached", cached), ("output", output)] {
                    METRICS.tokens.add_many(kind, count);
                }
            }
            Self::Call(call, status, verdict) => {
                let verdict = verdict.map_or("none", |verdict| match verdict {
                    Verdict::Allowed => "allowed",
                    Verdict::Confirmation => "confirmation",
                    Verdict::Denied(_) => "denied",
                });
                METRICS.calls.add(verdict);
                tracing::debug!(run = %run.id, %call, verdict, status = status.name(), "call");
            }
            Self::Write(call, row, status) => {
                METRICS.writes.add(status.name());
                let intent = || run.call(call)?.writes.get(row)?.intent.as_ref();
                let (run, row, outcome) = (run.id, row + 1, status.name());
                let tool = || intent().map(|it| it.plan.draft.tool.as_str());
                if status == CallStatus::Unknown {
                    tracing::warn!(%run, %call, row, tool = tool(), outcome, "write");
                } else {
                    tracing::info!(%run, %call, row, tool = tool(), outcome, "write");
                }
            }
            Self::Ended => {
                METRICS.runs.add(run.status().name());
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
