//! What waits for a person: requests, and writes whose outcome is unknown.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use countersign_engine::Deployment;
use countersign_journal::{ApprovalId, Run, WriteId};

use crate::unknown_writes::{find, likely_matches, may_settle};
use crate::viewer::{covers_plan, may_see_card};
use crate::{ApprovalView, Error, Node, Principal, Result, UnknownWrite};

const MOST_APPROVALS_LISTED: usize = 200;
const MOST_WRITES_LISTED: usize = 100;
const MOST_WRITES_CONSIDERED: usize = 10_000;

pub struct Inbox {
    node: Arc<Node>,
    owner: Owner,
}

enum Owner {
    User(Principal),
    /// The operator's inbox, which holds what waits for anyone.
    Everyone,
}

impl Inbox {
    pub(crate) fn of(node: Arc<Node>, principal: &Principal) -> Self {
        Self { node, owner: Owner::User(principal.clone()) }
    }

    pub(crate) fn of_everyone(node: Arc<Node>) -> Self {
        Self { node, owner: Owner::Everyone }
    }

    /// The open approvals that its owner asked for or may decide, oldest first.
    pub async fn approvals(&self) -> Result<Vec<ApprovalView>> {
        let user = match &self.owner {
            Owner::User(user) => Some(user.name()),
            Owner::Everyone => None,
        };
        let mut views = Vec::new();
        for id in self.node.store.open_approvals(user, MOST_APPROVALS_LISTED).await? {
            let run = self.node.engine.runs.load(id).await?;
            for open in run.open_approvals() {
                views.extend(self.card(&run, open.id).await?);
            }
        }
        Ok(views)
    }

    /// An approval, open or decided.
    pub async fn approval(&self, id: ApprovalId) -> Result<ApprovalView> {
        let run = self.node.store.approval_run(id).await?.ok_or(Error::NoApproval(id))?;
        let run = self.node.engine.runs.load(run).await?;
        self.card(&run, id).await?.ok_or(Error::NoApproval(id))
    }

    async fn card(&self, run: &Run, id: ApprovalId) -> Result<Option<ApprovalView>> {
        let Some(state) = run.approval(id) else { return Ok(None) };
        let deployment = self.node.deployment().await?;
        let is_visible = match &self.owner {
            Owner::User(user) => may_see_card(&deployment, run, state, user.name()).await,
            Owner::Everyone => true,
        };
        Ok(is_visible.then(|| ApprovalView::new(deployment.config(), run, state)))
    }

    /// The unknown writes that its owner may settle, oldest first.
    pub async fn unknown_writes(&self) -> Result<Vec<UnknownWrite>> {
        let deployment = self.node.deployment().await?;
        let mut writes = Vec::new();
        for (run, id) in &self.unsettled(&deployment).await? {
            let Some((write, intent)) = find(run, *id) else { continue };
            let may_read = match &self.owner {
                Owner::User(user) => covers_plan(&deployment.policy, user.name(), &intent.plan),
                Owner::Everyone => true,
            };
            let matches =
                if may_read { likely_matches(&deployment, run, intent).await } else { None };
            writes.push(UnknownWrite { matches, ..UnknownWrite::new(run, write, intent) });
        }
        Ok(writes)
    }

    /// How many [`Self::unknown_writes`] would list. Business Central is not asked.
    pub async fn count_unknown_writes(&self) -> Result<usize> {
        Ok(self.unsettled(&*self.node.deployment().await?).await?.len())
    }

    async fn unsettled(&self, deployment: &Deployment) -> Result<Vec<(Arc<Run>, WriteId)>> {
        let mut found = Vec::new();
        // A bulk write leaves many in one run, which is read once.
        let mut runs = HashMap::new();
        for (run, id) in self.node.store.unsettled(MOST_WRITES_CONSIDERED).await? {
            let run = match runs.entry(run) {
                Entry::Occupied(read) => read.into_mut(),
                Entry::Vacant(unread) => {
                    unread.insert(Arc::new(self.node.engine.runs.load(run).await?))
                }
            };
            let Some((_, intent)) = find(run, id) else { continue };
            let is_theirs = match &self.owner {
                Owner::User(user) => may_settle(deployment, run, intent, user.name()),
                Owner::Everyone => true,
            };
            found.extend(is_theirs.then(|| (run.clone(), id)));
            if found.len() == MOST_WRITES_LISTED {
                break;
            }
        }
        Ok(found)
    }
}
