//! What a user has with agents: conversations, their work, and what they remember.

use countersign_config::Role;
use countersign_journal::{CallId, ConversationId, Run, RunId};
use countersign_store::{Conversation, Memory, Spending};
use jiff::civil::Date;

use crate::{AgentView, Error, PromptView, Result, RunView, Runtime, WorkView};

const MOST_LISTED: usize = 200;
const MOST_SEARCHED: usize = 10_000;
const MOST_TITLE_CHARACTERS: usize = 100;
const WORK_PER_PAGE: usize = 50;

impl Runtime {
    /// The agents that `user` may use.
    pub async fn agents(&self, user: &str) -> Result<Vec<AgentView>> {
        let deployment = self.deployment().await?;
        let usable = deployment
            .config()
            .agents
            .iter()
            .filter(|(id, agent)| agent.user_invocable && deployment.policy.may_use(user, id));
        let views = usable.map(|(id, agent)| AgentView {
            id: id.clone(),
            name: agent.name.as_ref().unwrap_or(id).clone(),
            description: agent.description.clone(),
            general: agent.general,
            use_tools: agent.use_tools,
            tool_configurations: agent
                .tool_configurations
                .iter()
                .filter(|it| it.enabled)
                .map(|it| it.name.clone())
                .collect(),
        });
        Ok(views.collect())
    }

    /// The slash commands.
    pub async fn prompts(&self) -> Result<Vec<PromptView>> {
        let deployment = self.deployment().await?;
        let views = deployment.config().prompts.iter().map(|(name, prompt)| PromptView {
            name: name.clone(),
            description: prompt.description.clone(),
            argument_hint: prompt.argument_hint.clone(),
        });
        Ok(views.collect())
    }

    /// The user's own, most recently active first.
    pub async fn conversations(&self, user: &str) -> Result<Vec<Conversation>> {
        Ok(self.store().conversations(user, MOST_LISTED).await?)
    }

    /// Those whose title has all the words, in any case.
    pub async fn search_conversations(&self, user: &str, text: &str) -> Result<Vec<Conversation>> {
        let text = text.to_lowercase();
        let mut found = self
            .store()
            .conversations(user, if text.trim().is_empty() { MOST_LISTED } else { MOST_SEARCHED })
            .await?;
        found.retain(|it| {
            let title = it.title.to_lowercase();
            text.split_whitespace().all(|word| title.contains(word))
        });
        found.truncate(MOST_LISTED);
        Ok(found)
    }

    pub async fn rename_conversation(
        &self,
        user: &str,
        id: ConversationId,
        title: &str,
    ) -> Result<()> {
        let title = title.split_whitespace().collect::<Vec<_>>().join(" ");
        if title.is_empty() || title.chars().count() > MOST_TITLE_CHARACTERS {
            return Err(Error::Invalid(format!(
                "A title has 1 to {MOST_TITLE_CHARACTERS} characters."
            )));
        }
        let renamed = self.store().rename_conversation(user, id, &title).await?;
        if renamed { Ok(()) } else { Err(no_conversation(id)) }
    }

    /// Stops what is under way in it, and takes it off the user's list. The audit trail keeps it.
    pub async fn delete_conversation(&self, user: &str, id: ConversationId) -> Result<()> {
        if let Some(last) =
            self.own_conversation(user, id).await?.pop().filter(|run| !run.status().has_ended())
        {
            self.halt(last.id).await?;
        }
        Ok(self.store().unlist_conversation(user, id).await?)
    }

    pub async fn conversation(&self, user: &str, id: ConversationId) -> Result<Vec<RunView>> {
        let (runs, deployment) =
            (self.own_conversation(user, id).await?, self.last_deployment().await);
        let mut views = Vec::new();
        for (at, run) in runs.iter().enumerate() {
            views.push(RunView {
                handoffs: self.open_handoffs(run, Some(&runs[..at]), user).await?,
                ..RunView::new(deployment.config(), run, &self.descendants(run).await?, user)
            });
        }
        Ok(views)
    }

    pub(crate) async fn own_conversation(
        &self,
        user: &str,
        id: ConversationId,
    ) -> Result<Vec<Run>> {
        let runs: Vec<Run> =
            self.store().conversation(id).await?.into_iter().map(|it| it.run).collect();
        let is_own_chat = |first: &Run| {
            let is_chat = first.start.message.is_some()
                && first.context.parent.is_none()
                && first.start.commission.workload.is_none();
            is_chat && first.context.user == user
        };
        match runs.first() {
            Some(first) if is_own_chat(first) => Ok(runs),
            _ => Err(no_conversation(id)),
        }
    }

    /// What agents have done, latest first: for the user, or for an auditor everything.
    pub async fn work(
        &self,
        user: &str,
        agent: Option<&str>,
        before: Option<RunId>,
    ) -> Result<Vec<WorkView>> {
        self.work_up_to(WORK_PER_PAGE, user, agent, before).await
    }

    /// As [`Self::work`], for a list of another length. Each line costs a run's replay.
    pub async fn work_up_to(
        &self,
        most: usize,
        user: &str,
        agent: Option<&str>,
        before: Option<RunId>,
    ) -> Result<Vec<WorkView>> {
        let of =
            if self.deployment().await?.has_role(user, Role::Auditor) { None } else { Some(user) };
        let runs = self.store().latest_runs(of, agent, before, most).await?;
        Ok(runs.iter().map(|stored| WorkView::new(&stored.run)).collect())
    }

    /// Tokens and cost by day, user and agent: the user's own, or for an administrator or auditor all.
    pub async fn spending(&self, user: &str, since: Date) -> Result<Vec<Spending>> {
        let sees_all = self.require_role(user, &[Role::Admin, Role::Auditor]).await.is_ok();
        let mut spending = self.store().spending(since).await?;
        spending.retain(|it| sees_all || it.user == user);
        Ok(spending)
    }

    pub async fn memories(&self, user: &str, agent: Option<&str>) -> Result<Vec<Memory>> {
        Ok(self.store().memories(user, self.deployment().await?.agent(agent)?.0).await?)
    }

    /// Erases one note, or all. Conversations that were begun with it keep it.
    pub async fn forget(&self, user: &str, agent: Option<&str>, id: Option<CallId>) -> Result<()> {
        let found = self.store().forget(user, self.deployment().await?.agent(agent)?.0, id).await?;
        id.filter(|_| !found)
            .map_or(Ok(()), |id| Err(Error::NotFound(format!("There is no note {id}."))))
    }
}

fn no_conversation(id: ConversationId) -> Error {
    Error::NotFound(format!("You have no conversation {id}."))
}
