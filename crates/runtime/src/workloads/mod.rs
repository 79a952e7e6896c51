//! Workloads: a description and files, which an agent processes in the background.

mod schedule;

use countersign_config::{Config, Role};
use countersign_journal::{Attempt, FileId, Run, RunStatus, WorkloadId};
use countersign_store::Workload;
use countersign_table::unknown;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::opening::{Opening, Task};
use crate::start::{MOST_MESSAGE_BYTES, idempotency};
use crate::uploads::MOST_FILES;
use crate::{ChangeView, Error, FileView, Handle, Result, RunView, Runtime};

const MOST_LISTED: usize = 100;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWorkload {
    #[serde(rename = "type")]
    pub kind: String,
    pub description: String,
    #[serde(default)]
    pub files: Vec<FileId>,
    /// With the same key and request, the user gets the first workload again.
    #[serde(skip)]
    pub idempotency_key: Option<String>,
}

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
    /// Of its last attempt; absent before it is processed.
    pub status: Option<RunStatus>,
    /// Whether that attempt was a trial.
    pub trial: bool,
    /// The activity log: every run of every attempt, oldest first. Empty in a list.
    pub runs: Vec<RunView>,
    /// What it has written in Business Central. Empty in a list.
    pub documents: Vec<ChangeView>,
}

pub(crate) fn responds(config: &Config, kind: &str, user: &str) -> bool {
    config.workload_types.get(kind).is_some_and(|kind| kind.responders.iter().any(|it| it == user))
}

fn attempt(run: &Run) -> Option<&Attempt> {
    run.start.commission.workload.as_ref()
}

fn last_attempt(runs: &[Run]) -> Option<&Attempt> {
    runs.iter().filter_map(attempt).max_by_key(|attempt| attempt.number)
}

/// Of the last attempt: under way while any of its runs is, and else as its last agent left it.
fn status(runs: &[Run]) -> Option<RunStatus> {
    let last = last_attempt(runs);
    let own = || runs.iter().filter(|run| attempt(run) == last);
    let open = [RunStatus::Running, RunStatus::Waiting]
        .into_iter()
        .find(|it| own().any(|run| run.status() == *it));
    open.or_else(|| own().rfind(|run| run.context.parent.is_none()).map(Run::status))
}

impl Runtime {
    pub async fn create_workload(&self, user: &str, new: NewWorkload) -> Result<WorkloadView> {
        let deployment = self.deployment().await?;
        deployment.user(user)?;
        let types = &deployment.config().workload_types;
        let kind = types.get(&new.kind).ok_or_else(|| {
            Error::Invalid(unknown("workload type", &new.kind, types.keys().map(String::as_str)))
        })?;
        deployment
            .setup(deployment.agent(Some(&kind.agent))?.0, user)
            .await
            .gate(user)
            .check_user()?;
        if new.description.len() > MOST_MESSAGE_BYTES {
            return Err(Error::Invalid(format!(
                "A description has at most {MOST_MESSAGE_BYTES} bytes. Upload longer text as a file."
            )));
        }
        let files = self.own_files(user, &new.files).await?;
        let wanted = Workload {
            id: WorkloadId::fresh(),
            kind: new.kind,
            user: user.to_owned(),
            description: new.description,
            files,
            created: Timestamp::now(),
        };
        let key = idempotency(user, new.idempotency_key.as_deref(), String::new)?;
        let stored = self.store().add_workload(wanted.clone(), key.as_ref()).await?;
        if (&stored.kind, &stored.description) != (&wanted.kind, &wanted.description)
            || !stored.files.starts_with(&wanted.files)
        {
            return Err(Error::Conflict(
                "That idempotency key was used for a different request.".to_owned(),
            ));
        }
        self.workload(user, stored.id).await
    }

    /// Adds uploads for the next attempt. One that has the name of an earlier one replaces it.
    pub async fn add_workload_files(
        &self,
        user: &str,
        id: WorkloadId,
        files: &[FileId],
    ) -> Result<WorkloadView> {
        let mut workload = self.own_workload(user, id).await?;
        let added = self.own_files(user, files).await?;
        workload.files.retain(|file| added.iter().all(|new| new.name != file.name));
        workload.files.extend(added);
        if workload.files.len() > MOST_FILES {
            return Err(Error::Invalid(format!("A workload takes at most {MOST_FILES} files.")));
        }
        self.store().set_workload_files(&workload).await?;
        self.workload(user, id).await
    }

    /// Begins an attempt, which repeats no write of an earlier one. In a trial, writes are
    /// proposed and none is sent.
    pub async fn process(
        &self,
        user: &str,
        id: WorkloadId,
        trial: bool,
        idempotency_key: Option<&str>,
    ) -> Result<Handle> {
        let (workload, runs) = (self.own_workload(user, id).await?, self.runs_of(id).await?);
        let request = idempotency(user, idempotency_key, || format!("process {id} {trial}"))?;
        if let Some(handle) = self.repeated(request.as_ref()).await? {
            return Ok(handle);
        }
        if status(&runs).is_some_and(|status| !status.has_ended()) {
            return Err(Error::Conflict(
                "That workload is being processed. Wait for it, or stop it.".to_owned(),
            ));
        }
        let deployment = self.deployment().await?;
        let kind = deployment.config().workload_types.get(&workload.kind);
        let kind = kind.ok_or_else(|| {
            Error::Invalid(format!("The workload type {} is no longer configured.", workload.kind))
        })?;
        let mut message = Some(workload.description)
            .filter(|it| !it.trim().is_empty())
            .unwrap_or_else(|| "Process this workload.".to_owned());
        let done: Vec<ChangeView> =
            runs.iter().flat_map(Run::writes).filter_map(ChangeView::new).collect();
        if !done.is_empty() {
            message += &format!(
                "\n\nEarlier attempts made these changes. Do not make them again:{}",
                crate::view::listed(&done)
            );
        }
        let number = last_attempt(&runs).map_or(1, |last| last.number + 1);
        let mut opening = Opening::new(
            deployment.agent(Some(&kind.agent))?.0,
            &workload.user,
            Task::Message(message),
        );
        (opening.context.acting_user, opening.idempotency) = (user.to_owned(), request);
        (opening.untrusted, opening.files) = (!workload.files.is_empty(), workload.files);
        // Of two people who press Process at once, one gets a conflict.
        opening.conversation = Some(id.conversation(number));
        opening.commission.workload =
            Some(Attempt { workload: id, kind: workload.kind, number, trial });
        self.begin(deployment, opening, user).await
    }

    /// Returns once all its runs have ended. A write in flight finishes first.
    pub async fn stop_workload(&self, user: &str, id: WorkloadId) -> Result<WorkloadView> {
        self.own_workload(user, id).await?;
        while let Some(run) = self.runs_of(id).await?.iter().find(|run| !run.status().has_ended()) {
            self.halt(run.id).await?;
        }
        self.workload(user, id).await
    }

    pub async fn workload(&self, user: &str, id: WorkloadId) -> Result<WorkloadView> {
        let is_auditor = self.deployment().await?.has_role(user, Role::Auditor);
        let workload = match self.store().workload(id).await? {
            Some(workload) if is_auditor => workload,
            _ => self.own_workload(user, id).await?,
        };
        let runs = self.runs_of(id).await?;
        let mut view = summary(workload, &runs);
        for run in &runs {
            view.runs.push(self.view(run, user).await?);
        }
        // A run's changes include its sub-agents'.
        let outermost = view.runs.iter().zip(&runs).filter(|(_, run)| run.context.parent.is_none());
        view.documents = outermost.flat_map(|(view, _)| view.changes.clone()).collect();
        Ok(view)
    }

    /// Those that the user made or answers, latest first; for an auditor, all.
    pub async fn workloads(&self, user: &str) -> Result<Vec<WorkloadView>> {
        let deployment = self.deployment().await?;
        let config = deployment.config();
        let kinds: Vec<&str> = config
            .workload_types
            .keys()
            .map(String::as_str)
            .filter(|kind| responds(config, kind, user))
            .collect();
        let of = (!deployment.has_role(user, Role::Auditor)).then_some((user, &kinds[..]));
        let mut views = Vec::new();
        for workload in self.store().workloads(of, MOST_LISTED).await? {
            let runs = self.runs_of(workload.id).await?;
            views.push(summary(workload, &runs));
        }
        Ok(views)
    }

    async fn own_workload(&self, user: &str, id: WorkloadId) -> Result<Workload> {
        let deployment = self.deployment().await?;
        let found = self
            .store()
            .workload(id)
            .await?
            .filter(|it| it.user == user || responds(deployment.config(), &it.kind, user));
        found.ok_or_else(|| Error::NotFound(format!("There is no workload {id} that you may see.")))
    }

    /// Whether the run is of a workload that has been processed again since.
    pub(crate) async fn is_superseded(&self, run: &Run) -> Result<bool> {
        let Some(own) = attempt(run) else { return Ok(false) };
        Ok(last_attempt(&self.runs_of(own.workload).await?) != Some(own))
    }

    /// The runs of its workload's other attempts; none in a chat.
    pub(crate) async fn other_attempts(&self, run: &Run) -> Result<Vec<Run>> {
        let Some(own) = attempt(run) else { return Ok(Vec::new()) };
        let mut runs = self.runs_of(own.workload).await?;
        runs.retain(|other| attempt(other) != Some(own));
        Ok(runs)
    }

    async fn runs_of(&self, id: WorkloadId) -> Result<Vec<Run>> {
        Ok(self.store().workload_runs(id).await?.into_iter().map(|stored| stored.run).collect())
    }
}

fn summary(workload: Workload, runs: &[Run]) -> WorkloadView {
    let through = runs.iter().rfind(|run| run.context.parent.is_none()).map(|run| run.id);
    WorkloadView {
        id: workload.id,
        files: workload.files.iter().map(|file| FileView::new(file, through)).collect(),
        kind: workload.kind,
        user: workload.user,
        description: workload.description,
        created: workload.created,
        status: status(runs),
        trial: last_attempt(runs).is_some_and(|it| it.trial),
        runs: Vec::new(),
        documents: Vec::new(),
    }
}
