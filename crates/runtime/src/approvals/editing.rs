//! What helps a person while they edit a card.

use countersign_engine::{prior_work, suggestions};
use countersign_journal::{ApprovalId, Total, Values};

use super::{Approvals, check_decider, deciders};
use crate::Result;

impl Approvals {
    /// What an open approval's totals would be if the user approved it with `edits`.
    pub async fn totals_with(&self, id: ApprovalId, edits: &Values) -> Result<Vec<Total>> {
        let node = &self.viewer.node;
        let (run, state) = self.load_open(id).await?;
        let agent = node.deployment().await?.bind_for(&run).await;
        let deciders = deciders(&agent.policy, &run, &state, node.store.now());
        let by = check_decider(&agent, &run, &state, &deciders, self.viewer.user())?;
        let prior = prior_work(&node.engine.runs, &run, &agent).await?;
        let proposal = &state.approval.proposal;
        let mut grounds = agent.grounds(proposal.call).await?;
        let totals = agent.consult_on(
            run.requester_of(proposal.call),
            proposal,
            &mut grounds,
            |gate, facts| gate.totals_with(&state.approval, &by, edits, &prior, facts),
        );
        Ok(totals.await??)
    }

    /// Codes that the field at `path` could hold and that match `text`, each with its name. `edits`
    /// tell a line's type. They are read with the agent's tools, on this user's rights.
    pub async fn suggestions(
        &self,
        id: ApprovalId,
        path: &str,
        text: &str,
        edits: &Values,
    ) -> Result<Vec<(String, String)>> {
        let (node, user) = (&self.viewer.node, self.viewer.user());
        let (run, state) = self.load_open(id).await?;
        let agent = node.deployment().await?.bind_for(&run).await;
        let deciders = deciders(&agent.policy, &run, &state, node.store.now());
        let by = check_decider(&agent, &run, &state, &deciders, user)?;
        let mut edits = edits.clone();
        edits.insert(path.to_owned(), text.to_owned());
        let edited = state.approval.signed(by, &edits);
        let Some(path) = edited.paths.get(path) else { return Ok(Vec::new()) };
        Ok(suggestions(&agent, &edited.proposal, path, user).await?)
    }
}
