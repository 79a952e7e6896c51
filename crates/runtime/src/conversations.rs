//! Reading runs and conversations back, each only for those who may see it.

use countersign_config::Role;
use countersign_journal::{CallId, ConversationId, Ruling, Run, RunId};
use countersign_store::{Conversation, StoredRun};

use crate::tend::no_run;
use crate::{AgentView, Error, Result, RunView, Runtime};

const MOST_LISTED: usize = 200;

/// How much of a run someone is shown.
pub(crate) enum Sight {
    Whole,
    Calls(Vec<CallId>),
}

impl Runtime {
    /// The agents that `user` may use.
    pub async fn agents(&self, user: &str) -> Result<Vec<AgentView>> {
        let deployment = self.deployment().await?;
        let usable =
            deployment.config().agents.iter().filter(|(id, _)| deployment.policy.may_use(user, id));
        let views = usable.map(|(id, agent)| AgentView {
            id: id.clone(),
            name: agent.name.as_ref().unwrap_or(id).clone(),
            description: agent.description.clone(),
            general: agent.general,
        });
        Ok(views.collect())
    }

    pub async fn run(&self, user: &str, id: RunId) -> Result<RunView> {
        self.view(&self.stored(id).await?.run, user).await
    }

    /// The run, once it has ended or waits for a person.
    pub async fn wait(&self, user: &str, id: RunId) -> Result<RunView> {
        self.sight(&self.stored(id).await?.run, user).await?;
        self.handle(id, user).rest().await
    }

    /// The user's own, most recently active first.
    pub async fn conversations(&self, user: &str) -> Result<Vec<Conversation>> {
        Ok(self.store().conversations(user, MOST_LISTED).await?)
    }

    pub async fn conversation(&self, user: &str, id: ConversationId) -> Result<Vec<RunView>> {
        Ok(self.own_conversation(user, id).await?.iter().map(|it| RunView::new(&it.run)).collect())
    }

    pub(crate) async fn own_conversation(
        &self,
        user: &str,
        id: ConversationId,
    ) -> Result<Vec<StoredRun>> {
        let runs = self.store().conversation(id).await?;
        match runs.first().map(|first| &first.run) {
            Some(first) if first.context.user == user && first.start.message.is_some() => Ok(runs),
            _ => Err(Error::NotFound(format!("You have no conversation {id}."))),
        }
    }

    pub(crate) async fn view(&self, run: &Run, user: &str) -> Result<RunView> {
        Ok(match self.sight(run, user).await? {
            Sight::Whole => RunView::new(run),
            Sight::Calls(calls) => RunView::new(run).limited_to(&calls),
        })
    }

    /// Its user and auditors see all of a run. An approver sees the calls that were put to them,
    /// and the rest only if their own rights cover all that the conversation has read.
    pub(crate) async fn sight(&self, run: &Run, user: &str) -> Result<Sight> {
        if run.context.user == user {
            return Ok(Sight::Whole);
        }
        let deployment = self.deployment().await?;
        if deployment.has_role(user, Role::Auditor) {
            return Ok(Sight::Whole);
        }
        let mut calls = Vec::new();
        for state in run.calls().flat_map(|(_, call)| &call.approvals) {
            let decided = matches!(&state.ruling, Some(Ruling::Approved { by, .. } | Ruling::Rejected { by, .. }) if by == user);
            if decided || self.may_see_card(run, &state.approval, user).await? {
                calls.push(state.approval.proposal.call);
            }
        }
        if calls.is_empty() {
            return Err(no_run(run.id));
        }
        let runs = self.store().conversation(run.start.conversation).await?;
        let covered = runs
            .iter()
            .flat_map(|it| it.run.uses())
            .all(|used| deployment.policy.covers(user, used));
        Ok(if covered && !run.start.untrusted { Sight::Whole } else { Sight::Calls(calls) })
    }
}
