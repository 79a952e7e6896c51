//! What waits for a person: requests, and writes whose outcome is unknown.

use std::sync::Arc;

use countersign_journal::{ApprovalId, CallId, Run, RunId};

use crate::unknown_writes::{self, may_settle};
use crate::viewer::{covers_plan, may_see_card};
use crate::{
    ApprovalView, Error, Node, Principal, Result, UnknownCall, UnknownCalls, UnknownWrite,
};

const MOST_APPROVALS_LISTED: usize = 200;
const MOST_CALLS_UNPAGED: usize = 100;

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
            if let Some(open) = run.open_approval() {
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

    /// A card for each call whose unknown writes its owner may settle: up to `limit`, of those
    /// `after` a call. They show this node's latest look, and Business Central is not asked.
    pub async fn unknown_calls(&self, after: Option<CallId>, limit: usize) -> Result<UnknownCalls> {
        let mut page = UnknownCalls::default();
        for (call, run) in unknown_writes::calls(&self.node).await? {
            if Some(call) <= after {
                continue;
            }
            let Some(card) = self.unknown_call(run, call).await? else { continue };
            if page.calls.len() == limit {
                page.next = page.calls.last().map(|last| last.id);
                break;
            }
            page.calls.push(card);
        }
        Ok(page)
    }

    /// As [`Self::unknown_calls`], after a fresh look at each. That settles nothing.
    pub async fn look_at_unknown_calls(
        &self,
        after: Option<CallId>,
        limit: usize,
    ) -> Result<UnknownCalls> {
        for card in self.unknown_calls(after, limit).await?.calls {
            let Some(write) = card.writes.first() else { continue };
            let run = self.node.engine.runs.load(write.run).await?;
            unknown_writes::look(&self.node, &run, card.id).await?;
        }
        self.unknown_calls(after, limit).await
    }

    /// The writes of the oldest of those calls, after a fresh look.
    pub async fn unknown_writes(&self) -> Result<Vec<UnknownWrite>> {
        let page = self.look_at_unknown_calls(None, MOST_CALLS_UNPAGED).await?;
        Ok(page.calls.into_iter().flat_map(|call| call.writes).collect())
    }

    /// How many [`Self::unknown_writes`] would list. Business Central is not asked.
    pub async fn count_unknown_writes(&self) -> Result<usize> {
        let page = self.unknown_calls(None, MOST_CALLS_UNPAGED).await?;
        Ok(page.calls.iter().map(|call| call.writes.len()).sum())
    }

    /// `None` if the call has no unknown write that its owner may settle.
    pub(crate) async fn unknown_call(
        &self,
        run: RunId,
        call: CallId,
    ) -> Result<Option<UnknownCall>> {
        let deployment = self.node.deployment().await?;
        let run = self.node.engine.runs.load(run).await?;
        let rows = unknown_writes::rows(&run, call);
        let may_read = match (&self.owner, rows.first()) {
            (Owner::Everyone, _) => true,
            (Owner::User(user), Some(row)) if may_settle(&deployment, &run, call, user.name()) => {
                covers_plan(&deployment.policy, user.name(), &row.intent.plan)
            }
            (Owner::User(_), _) => return Ok(None),
        };
        let look = self.node.looks.latest(call);
        Ok(UnknownCall::new(deployment.config(), &run, &rows, look.as_deref(), may_read))
    }
}
