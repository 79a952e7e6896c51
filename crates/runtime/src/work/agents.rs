//! The agents that a user has: what they offer, and what they have done, spent and remembered.

use countersign_config::Role;
use countersign_engine::Offer;
use countersign_journal::{CallId, RunId, VerbSchema};
use jiff::civil::Date;

use super::Work;
use crate::{AgentView, Error, Memory, Page, Paging, PromptView, Result, Spending, WorkView};

const WORK_PER_PAGE: usize = 50;

impl Work {
    /// The agents that the user may use.
    pub async fn agents(&self) -> Result<Vec<AgentView>> {
        let deployment = self.node.deployment().await?;
        let usable = deployment.config().agents.iter().filter(|(id, agent)| {
            agent.user_invocable && deployment.policy.may_use(self.user(), id)
        });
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
        let deployment = self.node.deployment().await?;
        let views = deployment.config().prompts.iter().map(|(name, prompt)| PromptView {
            name: name.clone(),
            description: prompt.description.clone(),
            argument_hint: prompt.argument_hint.clone(),
        });
        Ok(views.collect())
    }

    /// The verbs that the user has through an agent.
    pub async fn verbs(&self, agent: Option<&str>) -> Result<Vec<VerbSchema>> {
        let user = self.user();
        let deployment = self.node.deployment().await?;
        let bound = deployment.bind(deployment.agent(agent)?.0, user).await;
        bound.gate(user).check_user()?;
        Ok(self.node.engine.verbs.schemas(&Offer::new(&bound, user, None)))
    }

    /// What agents have done, latest first: for the user, or for an auditor everything. Each line
    /// costs a run's replay.
    pub async fn agent_work(&self, agent: Option<&str>, paging: &Paging) -> Result<Page<WorkView>> {
        let (after, limit) = paging.read::<RunId>(WORK_PER_PAGE)?;
        let is_auditor = self.node.deployment().await?.has_role(self.user(), Role::Auditor);
        let of = (!is_auditor).then_some(self.user());
        let runs = self.node.store.latest_runs(of, agent, after, limit + 1).await?;
        let found = runs.iter().map(|stored| WorkView::new(&stored.run)).collect();
        Ok(Page::cut(found, limit, |it| it.run))
    }

    /// Tokens and cost by day, user and agent: the user's own, or for an administrator or auditor all.
    pub async fn spending(&self, since: Date) -> Result<Vec<Spending>> {
        let user = self.user();
        let deployment = self.node.deployment().await?;
        let sees_all = [Role::Admin, Role::Auditor].iter().any(|it| deployment.has_role(user, *it));
        let mut spending = self.node.store.spending(since).await?;
        spending.retain(|it| sees_all || it.user == user);
        Ok(spending)
    }

    pub async fn memories(&self, agent: Option<&str>) -> Result<Vec<Memory>> {
        let deployment = self.node.deployment().await?;
        let (agent, _) = deployment.agent(agent)?;
        Ok(self.node.store.memories(self.user(), agent).await?)
    }

    /// Erases one note, or all. Conversations that were begun with it keep it.
    pub async fn forget(&self, agent: Option<&str>, id: Option<CallId>) -> Result<()> {
        let deployment = self.node.deployment().await?;
        let (agent, _) = deployment.agent(agent)?;
        let found = self.node.store.forget(self.user(), agent, id).await?;
        id.filter(|_| !found).map_or(Ok(()), |id| Err(Error::NoNote(id)))
    }
}
