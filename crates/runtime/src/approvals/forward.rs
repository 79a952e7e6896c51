//! Passing a request on to a colleague.

use countersign_engine::unless_conflict;
use countersign_journal::{ApprovalId, Event, Forwarding, RunStatus};
use countersign_policy::Asking;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Approvals, check_decider, deciders};
use crate::{ApprovalView, Error, Node, Result};

pub(crate) const MOST_FORWARDINGS: usize = 20;
pub(crate) const MOST_COMMENT_CHARACTERS: usize = 1_000;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Forward {
    /// A user, who then signs for the one who forwards it.
    pub to: String,
    pub comment: Option<String>,
}

impl Approvals {
    /// The users to whom this user could forward it.
    pub async fn forwardable_to(&self, id: ApprovalId) -> Result<Vec<String>> {
        let Node { store, .. } = &*self.viewer.node;
        let (run, state) = self.load(id).await?;
        let policy = &self.viewer.node.deployment().await?.policy;
        let asking = Asking::of(&policy.config, &run, &state);
        let panel = policy.panel(&asking, store.now());
        let (deciders, own) = (panel.deciders(), self.viewer.user());
        if !deciders.takes_stand_ins || deciders.signature_of(own).is_none() {
            return Ok(Vec::new());
        }
        let others = policy.config.users.keys().filter(|it| *it != own);
        Ok(others.filter(|it| panel.stand_in_hindrance(it).is_none()).cloned().collect())
    }

    pub async fn forward(
        &self,
        id: ApprovalId,
        Forward { to, comment }: Forward,
    ) -> Result<ApprovalView> {
        let Node { engine, store, .. } = &*self.viewer.node;
        let comment = comment.filter(|it| !it.trim().is_empty());
        let run = store.approval_run(id).await?.ok_or(Error::NoApproval(id))?;
        loop {
            let deployment = self.viewer.node.deployment().await?;
            let stored = engine.runs.stored(run).await?;
            let state = stored.run.approval(id).ok_or(Error::NoApproval(id))?;
            if let Some(ruling) = &state.ruling {
                return Err(Error::AlreadyDecided(Box::new(ruling.clone())));
            }
            let policy = &deployment.policy;
            let deciders = deciders(policy, &stored.run, state, store.now());
            let agent = deployment.bind_for(&stored.run).await;
            let by = check_decider(&agent, &stored.run, state, &deciders, self.viewer.user())?;
            let is_long =
                comment.as_ref().is_some_and(|it| it.chars().count() > MOST_COMMENT_CHARACTERS);
            if is_long || state.forwardings.len() >= MOST_FORWARDINGS {
                return Err(Error::ForwardingLimit);
            }
            if !deciders.takes_stand_ins || to == by.user() {
                return Err(Error::NotForwardable("It is for you alone to confirm.".to_owned()));
            }
            let asking = Asking::of(&policy.config, &stored.run, state);
            if let Some(hindrance) = policy.panel(&asking, store.now()).stand_in_hindrance(&to) {
                return Err(Error::NotForwardable(hindrance.sentence(&to)));
            }
            if stored.run.status() == RunStatus::Running {
                engine.at_rest(run).await?;
                continue;
            }
            let forwarding =
                Forwarding { approval: id, by, to: to.clone(), comment: comment.clone() };
            let amending =
                engine.amend(stored, deployment.version, vec![Event::Forwarded(forwarding)]);
            if unless_conflict(amending.await)?.is_some() {
                return self.viewer.inbox().approval(id).await;
            }
        }
    }
}
