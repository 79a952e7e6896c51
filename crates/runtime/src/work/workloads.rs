//! Workloads: a description and files, which an agent processes in the background.

use countersign_engine::{Opening, Task, prompt};
use countersign_journal::{Attempt, FileId, Run, RunId, WorkloadId};
use countersign_store::Workload;
use countersign_table::Unknown;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{MOST_FILES, MOST_MESSAGE_BYTES, Work, idempotency};
use crate::view::{last_attempt, workload_status};
use crate::{Error, Handle, Result, WorkloadTypeView, WorkloadView};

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

impl Work {
    pub async fn workload_types(&self) -> Result<Vec<WorkloadTypeView>> {
        let deployment = self.node.deployment().await?;
        let types = deployment.config().workload_types.iter();
        Ok(types
            .map(|(name, it)| WorkloadTypeView { name: name.clone(), agent: it.agent.clone() })
            .collect())
    }

    pub async fn create_workload(&self, new: NewWorkload) -> Result<WorkloadView> {
        let user = self.user();
        let deployment = self.node.deployment().await?;
        deployment.user(user)?;
        let types = &deployment.config().workload_types;
        let kind = types.get(&new.kind).ok_or_else(|| {
            Error::NoWorkloadType(Unknown::new("workload type", &new.kind, types.keys()))
        })?;
        deployment
            .bind(deployment.agent(Some(&kind.agent))?.0, user)
            .await
            .gate(user)
            .check_user()?;
        check_contents(&new.description, new.files.len())?;
        let files = self.with_parts(&self.own_files(&new.files).await?).await?;
        // A program that feeds a mailbox in puts a stranger's words here.
        let untrusted = self.principal.is_token() && !new.description.trim().is_empty();
        let wanted = Workload {
            id: WorkloadId::fresh(),
            kind: new.kind,
            user: user.to_owned(),
            description: new.description,
            untrusted,
            files,
            created: self.node.store.now(),
        };
        let key = idempotency(user, new.idempotency_key.as_deref(), String::new)?;
        let stored = self.node.store.add_workload(wanted.clone(), key.as_ref()).await?;
        if (&stored.kind, &stored.description) != (&wanted.kind, &wanted.description)
            || !stored.files.starts_with(&wanted.files)
        {
            return Err(Error::KeyReused);
        }
        self.workload(stored.id).await
    }

    /// Adds uploads for the next attempt. One that has the name of an earlier one replaces it.
    pub async fn add_workload_files(
        &self,
        id: WorkloadId,
        files: &[FileId],
    ) -> Result<WorkloadView> {
        let mut workload = self.own_workload(id).await?;
        let added = self.own_files(files).await?;
        let mut parts = Vec::new();
        for file in &workload.files {
            parts.extend(self.node.engine.files.parts(file).await?.into_iter().map(|it| it.id));
        }
        workload.files.retain(|file| !parts.contains(&file.id));
        workload.files.retain(|file| added.iter().all(|new| new.name != file.name));
        workload.files.extend(added);
        if workload.files.len() > MOST_FILES {
            return Err(Error::TooManyFiles("workload"));
        }
        workload.files = self.with_parts(&workload.files).await?;
        self.node.store.change_workload(&workload).await?;
        self.workload(id).await
    }

    /// For the next attempt. Its files stay, but for those `removed`.
    pub async fn edit_workload(
        &self,
        id: WorkloadId,
        description: &str,
        removed: &[FileId],
    ) -> Result<WorkloadView> {
        let mut workload = self.own_workload(id).await?;
        workload.files.retain(|file| !removed.contains(&file.id));
        check_contents(description, workload.files.len())?;
        workload.untrusted |= self.principal.is_token() && description != workload.description;
        description.clone_into(&mut workload.description);
        self.node.store.change_workload(&workload).await?;
        self.workload(id).await
    }

    /// Only before its first attempt.
    pub async fn delete_workload(&self, id: WorkloadId) -> Result<()> {
        self.own_workload(id).await?;
        self.node.store.delete_workload(id).await?.then_some(()).ok_or(Error::WorkloadProcessed)
    }

    /// Begins an attempt, which repeats no write of an earlier one. In a trial, writes are
    /// proposed and none is sent.
    pub async fn process(
        &self,
        id: WorkloadId,
        trial: bool,
        idempotency_key: Option<&str>,
    ) -> Result<Handle> {
        let user = self.user();
        let workload = self.own_workload(id).await?;
        let runs = self.node.engine.runs.of_workload(id).await?;
        let request = idempotency(user, idempotency_key, || format!("process {id} {trial}"))?;
        if let Some(handle) = self.repeated(request.as_ref()).await? {
            return Ok(handle);
        }
        if workload_status(&runs).is_some_and(|status| !status.has_ended()) {
            return Err(Error::WorkloadUnderWay);
        }
        let deployment = self.node.deployment().await?;
        let kind = deployment.config().workload_types.get(&workload.kind);
        let kind = kind.ok_or_else(|| Error::WorkloadTypeRemoved(workload.kind.clone()))?;
        let mut message = Some(workload.description)
            .filter(|it| !it.trim().is_empty())
            .unwrap_or_else(|| "Process this workload.".to_owned());
        let undone = self.node.engine.runs.undone(&runs).await?;
        let done =
            prompt::changes(runs.iter().flat_map(Run::writes).filter(|it| !it.is_among(&undone)));
        if !done.is_empty() {
            message += "\n\nEarlier attempts made these changes. Do not make them again:";
            message += &done;
        }
        let number = last_attempt(&runs).map_or(1, |last| last.number + 1);
        let mut opening = Opening::new(
            RunId::fresh(),
            deployment.agent(Some(&kind.agent))?.0,
            &workload.user,
            Task::Message(message),
        );
        opening.context.acting_user = user.to_owned();
        opening.idempotency = request;
        opening.untrusted = workload.untrusted;
        opening.hand_in(workload.files);
        // Of two people who press Process at once, one gets a conflict.
        opening.conversation = Some(id.conversation(number));
        opening.assignment.workload =
            Some(Attempt { workload: id, kind: workload.kind, number, trial });
        self.begin(deployment, opening).await
    }

    /// Returns once all its runs have ended. A write in flight finishes first.
    pub async fn stop_workload(&self, id: WorkloadId) -> Result<WorkloadView> {
        self.own_workload(id).await?;
        let engine = &self.node.engine;
        let is_under_way = |run: &Run| !run.status().has_ended();
        while let Some(run) = engine.runs.of_workload(id).await?.into_iter().find(is_under_way) {
            engine.halt(run.id).await?;
        }
        self.workload(id).await
    }
}

fn check_contents(description: &str, files: usize) -> Result<()> {
    if description.len() > MOST_MESSAGE_BYTES {
        return Err(Error::DescriptionLength);
    }
    (files > 0 || !description.trim().is_empty()).then_some(()).ok_or(Error::WorkloadEmpty)
}
