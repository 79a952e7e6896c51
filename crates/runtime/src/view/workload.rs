//! A workload, and how far its attempts have got.

use countersign_engine::Engine;
use countersign_journal::{Attempt, Run, RunStatus, WorkloadId};
use countersign_store::Workload;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{ChangeView, FileView, RunView, ShortfallView, WorkloadOutcome};
use crate::Result;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct WorkloadView {
    pub id: WorkloadId,
    #[serde(rename = "type")]
    pub kind: String,
    pub user: String,
    pub description: String,
    pub files: Vec<FileView>,
    #[schemars(with = "String")]
    pub created: Timestamp,
    /// Whether its work got done.
    pub outcome: WorkloadOutcome,
    /// Why not, for a person.
    pub reason: Option<String>,
    /// What went wrong and was not made good, in any attempt.
    pub shortfalls: Vec<ShortfallView>,
    /// Of its last attempt's run, which completes whatever came of its calls. Absent before that.
    pub status: Option<RunStatus>,
    /// Whether that attempt was a trial.
    pub trial: bool,
    /// The activity log: every run of every attempt, oldest first. Empty in a list.
    pub runs: Vec<RunView>,
    /// What it has written in Business Central. Empty in a list.
    pub documents: Vec<ChangeView>,
}

impl WorkloadView {
    /// Without its activity log and its documents.
    pub(crate) async fn summary(engine: &Engine, workload: Workload, runs: &[Run]) -> Result<Self> {
        let undone = engine.runs.undone(runs).await?;
        let last = runs.iter().rfind(|run| run.context.parent.is_none());
        let through = last.map(|run| run.id);
        let shortfalls = ShortfallView::all_of(&engine.verbs, runs, &undone);
        let error = last.and_then(|run| run.end.as_ref()?.error.as_deref());
        let reasons = error.into_iter().chain(shortfalls.iter().map(|it| it.summary.as_str()));
        let reason = Some(Vec::from_iter(reasons).join(" ")).filter(|it| !it.is_empty());
        Ok(Self {
            id: workload.id,
            files: workload.files.iter().map(|file| FileView::new(file, through)).collect(),
            kind: workload.kind,
            user: workload.user,
            description: workload.description,
            created: workload.created,
            outcome: WorkloadOutcome::of(runs, &undone, &shortfalls),
            reason,
            shortfalls,
            status: workload_status(runs),
            trial: last_attempt(runs).is_some_and(|it| it.trial),
            runs: Vec::new(),
            documents: Vec::new(),
        })
    }
}

pub(crate) fn last_attempt(runs: &[Run]) -> Option<&Attempt> {
    runs.iter().filter_map(Run::attempt).max_by_key(|attempt| attempt.number)
}

/// Of the last attempt: under way while any of its runs is, and else as its last agent left it.
pub(crate) fn workload_status(runs: &[Run]) -> Option<RunStatus> {
    let last = last_attempt(runs);
    let own = || runs.iter().filter(|run| run.attempt() == last);
    let open = [RunStatus::Running, RunStatus::Waiting]
        .into_iter()
        .find(|it| own().any(|run| run.status() == *it));
    open.or_else(|| own().rfind(|run| run.context.parent.is_none()).map(Run::status))
}
