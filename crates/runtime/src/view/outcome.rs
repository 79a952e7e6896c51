//! Whether a workload's work got done, and if not, why.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::str::FromStr;

use countersign_engine::{Shortfall, Verbs, shortfalls};
use countersign_journal::{Run, RunStatus, WriteId};
use countersign_table::{unknown, with_thousands};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{last_attempt, workload_status};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum WorkloadOutcome {
    NotProcessed,
    Running,
    Waiting,
    /// Its last attempt was a trial, which does no work.
    Trial,
    Done,
    /// Something was written, and something was not.
    PartlyDone,
    NotDone,
    /// A person must find out what came of a write.
    Unknown,
    Failed,
    Cancelled,
}

impl WorkloadOutcome {
    pub const ALL: [Self; 10] = [
        Self::NotProcessed,
        Self::Running,
        Self::Waiting,
        Self::Trial,
        Self::Done,
        Self::PartlyDone,
        Self::NotDone,
        Self::Unknown,
        Self::Failed,
        Self::Cancelled,
    ];

    pub(super) fn of(
        runs: &[Run],
        undone: &HashSet<WriteId>,
        shortfalls: &[ShortfallView],
    ) -> Self {
        let has_written = || {
            runs.iter()
                .flat_map(Run::writes)
                .any(|it| it.may_have_happened() && !it.is_among(undone))
        };
        match workload_status(runs) {
            None => Self::NotProcessed,
            Some(RunStatus::Running) => Self::Running,
            Some(RunStatus::Waiting) => Self::Waiting,
            _ if shortfalls.iter().any(|it| it.cause == Shortfall::Unknown) => Self::Unknown,
            Some(RunStatus::Failed) => Self::Failed,
            Some(RunStatus::Cancelled) => Self::Cancelled,
            _ if last_attempt(runs).is_some_and(|it| it.trial) => Self::Trial,
            _ if shortfalls.is_empty() => Self::Done,
            _ if has_written() => Self::PartlyDone,
            _ => Self::NotDone,
        }
    }
}

impl fmt::Display for WorkloadOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for WorkloadOutcome {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let names = Self::ALL.map(|it| it.to_string());
        let found = names.iter().position(|it| it == name).map(|at| Self::ALL[at]);
        found.ok_or_else(|| unknown("outcome", name, names.iter().map(String::as_str)))
    }
}

/// It names no record and no value, since not all who answer a workload may read those.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct ShortfallView {
    pub cause: Shortfall,
    /// Of calls, with each row of a bulk write as one.
    pub count: usize,
    /// For a person.
    pub summary: String,
}

impl ShortfallView {
    /// None while an attempt is under way, since it may yet make them good.
    pub(super) fn all_of(verbs: &Verbs, runs: &[Run], undone: &HashSet<WriteId>) -> Vec<Self> {
        let mut counts = BTreeMap::new();
        if workload_status(runs).is_some_and(RunStatus::has_ended) {
            shortfalls(verbs, runs, undone)
                .into_iter()
                .for_each(|it| *counts.entry(it).or_default() += 1);
        }
        let view = |(cause, count)| Self { cause, count, summary: summary(cause, count) };
        counts.into_iter().map(view).collect()
    }
}

fn summary(cause: Shortfall, count: usize) -> String {
    let some =
        |noun| format!("{} {noun}{}", with_thousands(count), if count == 1 { "" } else { "s" });
    let changes = some("change");
    match cause {
        Shortfall::Unknown => format!("The outcome of {changes} is unknown."),
        Shortfall::Refused => format!("Business Central refused {changes}."),
        Shortfall::NotSent => format!("{changes} did not reach Business Central."),
        Shortfall::Conflict => format!("{changes} met a record that had changed meanwhile."),
        Shortfall::Denied => format!("The rules forbid {changes}."),
        Shortfall::Invalid => format!("{changes} had a wrong record, field or value."),
        Shortfall::Rejected => format!("A person rejected {}.", some("request")),
        Shortfall::Expired => format!("{} expired with no decision.", some("request")),
        Shortfall::Undone => format!("A person undid {changes}."),
        Shortfall::ReadFailed => format!("{} failed.", some("lookup")),
        Shortfall::StepFailed => format!("{} failed.", some("step")),
        Shortfall::Cancelled => format!("The run left {} unfinished.", some("step")),
    }
}
