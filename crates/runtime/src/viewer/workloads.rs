//! The workloads that a user made or answers.

use countersign_config::{Config, Role};
use countersign_journal::WorkloadId;
use countersign_store::Workload;

use super::Viewer;
use crate::{Error, Result, WorkloadView};

const MOST_LISTED: usize = 100;

pub(crate) fn responds(config: &Config, kind: &str, user: &str) -> bool {
    config.workload_types.get(kind).is_some_and(|kind| kind.responders.iter().any(|it| it == user))
}

impl Viewer {
    pub async fn workload(&self, id: WorkloadId) -> Result<WorkloadView> {
        let is_auditor = self.node.deployment().await?.has_role(self.user(), Role::Auditor);
        let workload = match self.node.store.workload(id).await? {
            Some(workload) if is_auditor => workload,
            _ => self.own_workload(id).await?,
        };
        let runs = self.node.engine.runs.of_workload(id).await?;
        let mut view = WorkloadView::summary(workload, &runs);
        for run in &runs {
            view.runs.push(self.view(run).await?);
        }
        // A run's changes include its sub-agents'.
        let outermost = view.runs.iter().zip(&runs).filter(|(_, run)| run.context.parent.is_none());
        view.documents = outermost.flat_map(|(view, _)| view.changes.clone()).collect();
        Ok(view)
    }

    /// Those that the user made or answers, latest first; for an auditor, all.
    pub async fn workloads(&self) -> Result<Vec<WorkloadView>> {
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
        let mut views = Vec::new();
        for workload in self.node.store.workloads(of, MOST_LISTED).await? {
            let runs = self.node.engine.runs.of_workload(workload.id).await?;
            views.push(WorkloadView::summary(workload, &runs));
        }
        Ok(views)
    }

    pub(crate) async fn own_workload(&self, id: WorkloadId) -> Result<Workload> {
        let user = self.user();
        let deployment = self.node.deployment().await?;
        let is_theirs =
            |it: &Workload| it.user == user || responds(deployment.config(), &it.kind, user);
        self.node.store.workload(id).await?.filter(is_theirs).ok_or(Error::NoWorkload(id))
    }
}
