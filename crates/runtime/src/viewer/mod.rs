//! What one user may see: runs, requests, workloads and files.

mod follow;
mod reading;
mod story;
mod undone;
mod visibility;
mod workloads;

use std::collections::HashMap;
use std::sync::Arc;

use countersign_config::{Handoff, Role};
use countersign_engine::{self as engine, Deployment, handoffs};
use countersign_journal::{FileId, Run, RunId, RunStatus, Subject};
use jiff::Timestamp;

pub(crate) use follow::Follower;
pub use follow::Updates;
pub use reading::ReadingView;
pub(crate) use story::Stories;
use visibility::Visibility;
pub(crate) use visibility::{covers_plan, has_part_in, may_see_card};
use workloads::responds;

use crate::view::{Presenter, last_attempt};
use crate::{Error, Handle, HandoffView, Inbox, Node, Principal, Result, RunView, StoredFile};

/// It changes nothing.
#[derive(Clone)]
pub struct Viewer {
    pub(crate) node: Arc<Node>,
    pub(crate) principal: Principal,
}

impl Viewer {
    pub(crate) fn new(node: Arc<Node>, principal: Principal) -> Self {
        Self { node, principal }
    }

    pub fn user(&self) -> &str {
        self.principal.name()
    }

    /// The time that runs, expiry and schedules go by.
    pub fn now(&self) -> Timestamp {
        self.node.store.now()
    }

    /// By user name, of those who have one.
    pub async fn full_names(&self) -> HashMap<String, String> {
        let deployment = self.node.engine.deployments.last_seen().await;
        let users = deployment.config().users.iter();
        users.filter_map(|(user, it)| Some((user.clone(), it.name.clone()?))).collect()
    }

    /// What waits for this user.
    pub fn inbox(&self) -> Inbox {
        Inbox::of(self.node.clone(), &self.principal)
    }

    pub async fn run(&self, id: RunId) -> Result<RunView> {
        if self.principal.is_operator() {
            // No sign-in has just shown this node whether the name is still the same person's.
            self.node.store.configuration_version().await?;
        }
        self.view(&self.node.engine.runs.load(id).await?).await
    }

    /// The run, once it has ended or waits for a person.
    pub async fn wait(&self, id: RunId) -> Result<RunView> {
        self.run(id).await?;
        self.handle(id).rest().await
    }

    /// A handle on any run. What the user may see of it is checked when it is read.
    pub fn handle(&self, id: RunId) -> Handle {
        Handle::new(self.clone(), id)
    }

    /// A file of the user's own: an upload, or what a run of theirs has made. An auditor may
    /// fetch any, and others one that they are shown in `run` or are asked there to attach or to sign off.
    pub async fn download(&self, id: FileId, run: Option<RunId>) -> Result<StoredFile> {
        let user = self.user();
        let no_file = || engine::Error::NoFile(id);
        let stored = self.node.store.file(id).await?.ok_or_else(no_file)?;
        if stored.owner == user || self.node.deployment().await?.has_role(user, Role::Auditor) {
            return Ok(stored);
        }
        let run = self.run(run.ok_or_else(no_file)?).await.map_err(|_| no_file())?;
        let of_calls = run.calls.iter().flat_map(|call| &call.files);
        if run.files.iter().chain(of_calls).any(|file| file.id == id) {
            return Ok(stored);
        }
        let card = run.approvals.iter().find(|it| it.files.iter().any(|file| file.id == id));
        let card = card.ok_or_else(no_file)?;
        if card.card.subject == Subject::Checkpoint
            && !self.covers_files(&self.node.engine.runs.load(card.run).await?).await?
        {
            return Err(Error::FileBeyondRights { file: stored.file.name, user: user.to_owned() });
        }
        Ok(stored)
    }

    pub(crate) async fn view(&self, run: &Run) -> Result<RunView> {
        let descendants = self.node.engine.runs.descendants(run).await?;
        let deployment = self.node.engine.deployments.last_seen().await;
        let mut view = RunView::new(self.presenter(&deployment), run, &descendants, self.user());
        self.mark_undone(&mut view.changes).await?;
        let Visibility::Calls(calls) = self.visibility(run, &descendants).await? else {
            return Ok(RunView { handoffs: self.open_handoffs(run, None).await?, ..view });
        };
        // The run's other files were made by the agent before it, of what that one had read.
        let workload = match run.attempt() {
            Some(attempt) => self.node.store.workload(attempt.workload).await?,
            None => None,
        };
        Ok(view.limited_to(&calls, &workload.map(|it| it.files).unwrap_or_default()))
    }

    pub(crate) fn presenter<'a>(&'a self, deployment: &'a Deployment) -> Presenter<'a> {
        Presenter { policy: &deployment.policy, verbs: &self.node.engine.verbs, now: self.now() }
    }

    /// `history` is the earlier runs of its conversation, if the caller has them.
    pub(crate) async fn open_handoffs(
        &self,
        run: &Run,
        history: Option<&[Run]>,
    ) -> Result<Vec<HandoffView>> {
        let Node { engine, .. } = &*self.node;
        let user = self.user();
        let is_ready = run.status() == RunStatus::Completed
            && run.start.message.is_some()
            && run.handed_to().is_none();
        let deployment = engine.deployments.last_seen().await;
        let config = deployment.config();
        let mut open = if is_ready { handoffs::of_run(config, run) } else { Vec::new() };
        let is_responder = run.attempt().is_some_and(|it| responds(config, &it.kind, user));
        if open.is_empty() || run.context.user != user && !is_responder {
            return Ok(Vec::new());
        }
        // An attempt does not know what later ones wrote, and so could write it again.
        if let Some(own) = run.attempt()
            && last_attempt(&engine.runs.of_workload(own.workload).await?) != Some(own)
        {
            return Ok(Vec::new());
        }
        let history = match history {
            Some(history) => history,
            None => &engine.runs.history_of(run).await?,
        };
        open.retain(|it| handoffs::obstacle(&deployment.policy, it, history, run, user).is_none());
        Ok(open
            .into_iter()
            .map(|Handoff { label, agent, .. }| HandoffView { label, agent })
            .collect())
    }
}

/// Whoever may not see a run is not told that it exists.
pub(crate) fn no_run(id: RunId) -> Error {
    engine::Error::NoRun(id).into()
}
