//! The workloads that a user made or answers.

use countersign_config::{Config, Role};
use countersign_journal::WorkloadId;
use countersign_store::Workload;

use super::Viewer;
use crate::{Error, Page, Paging, Result, WorkloadOutcome, WorkloadView};

const WORKLOADS_PER_PAGE: usize = 100;
/// An outcome costs the replay of a workload's runs, so a search for a rare one goes in stages.
const MOST_EXAMINED: usize = 2_000;

pub(crate) fn responds(config: &Config, kind: &str, user: &str) -> bool {
    config.workload_types.get(kind).is_some_and(|kind| config.lists(&kind.responders, user))
}

impl Viewer {
    pub async fn workload(&self, id: WorkloadId) -> Result<WorkloadView> {
        let is_auditor = self.node.deployment().await?.has_role(self.user(), Role::Auditor);
        let workload = match self.node.store.workload(id).await? {
            Some(workload) if is_auditor => workload,
            _ => self.own_workload(id).await?,
        };
        let runs = self.node.engine.runs.of_workload(id).await?;
        let mut view = WorkloadView::summary(&self.node.engine, workload, &runs).await?;
        for run in &runs {
            view.runs.push(self.view(run).await?);
        }
        // A run's changes include its sub-agents'.
        let outermost = view.runs.iter().zip(&runs).filter(|(_, run)| run.context.parent.is_none());
        view.documents = outermost.flat_map(|(view, _)| view.changes.clone()).collect();
        Ok(view)
    }

    /// Those that the user made or answers, latest first; for an auditor, all. With an `outcome`,
    /// a page may be short or empty, and yet not be the last.
    pub async fn workloads(
        &self,
        outcome: Option<WorkloadOutcome>,
        paging: &Paging,
    ) -> Result<Page<WorkloadView>> {
        let (mut after, limit) = paging.read::<WorkloadId>(WORKLOADS_PER_PAGE)?;
        let user = self.user();
        let deployment = self.node.deployment().await?;
        let config = deployment.config();
        let kinds: Vec<&str> = config
            .workload_types
            .keys()
            .map(String::as_str)
            .filter(|kind| responds(config, kind, user))
            .collect();
        let of = (!deployment.has_role(user, Role::Auditor)).then_some((user, &kinds[..]));
        let engine = &self.node.engine;
        let batch_length = limit.max(WORKLOADS_PER_PAGE) + 1;
        let mut found = Vec::new();
        for _ in 0..MOST_EXAMINED.div_ceil(batch_length) {
            let batch = self.node.store.workloads(of, after, batch_length).await?;
            let is_last = batch.len() < batch_length;
            for workload in batch {
                after = Some(workload.id);
                let runs = engine.runs.of_workload(workload.id).await?;
                let view = WorkloadView::summary(engine, workload, &runs).await?;
                found.extend(outcome.is_none_or(|it| it == view.outcome).then_some(view));
                if found.len() > limit {
                    break;
                }
            }
            if is_last || found.len() > limit {
                return Ok(Page::cut(found, limit, |it| it.id));
            }
        }
        Ok(Page { items: found, next: after.map(|id| id.to_string()) })
    }

    pub(crate) async fn own_workload(&self, id: WorkloadId) -> Result<Workload> {
        let user = self.user();
        let deployment = self.node.deployment().await?;
        let is_theirs =
            |it: &Workload| it.user == user || responds(deployment.config(), &it.kind, user);
        self.node.store.workload(id).await?.filter(is_theirs).ok_or(Error::NoWorkload(id))
    }
}
