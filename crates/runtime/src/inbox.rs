//! What waits for a person: requests, and writes whose outcome is unknown.

use std::ops::ControlFlow;
use std::sync::Arc;

use countersign_engine::Deployment;
use countersign_journal::{ApprovalId, ApprovalState, CallId, Run, RunId};
use jiff::Timestamp;

use crate::page::{BATCH, Timed};
use crate::unknown_writes::{self, may_settle};
use crate::viewer::{covers_plan, may_see_card};
use crate::{
    ApprovalView, Error, Node, Page, Paging, Principal, Result, UnknownCall, UnknownCalls,
    UnknownWrite,
};

const APPROVALS_PER_PAGE: usize = 200;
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

/// Whom an open approval waits for, as the inbox's owner sees it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decider {
    Owner,
    Others,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ApprovalCounts {
    pub for_owner: usize,
    pub for_others: usize,
}

impl Inbox {
    pub(crate) fn of(node: Arc<Node>, principal: &Principal) -> Self {
        Self { node, owner: Owner::User(principal.clone()) }
    }

    pub(crate) fn of_everyone(node: Arc<Node>) -> Self {
        Self { node, owner: Owner::Everyone }
    }

    /// All the open approvals that its owner asked for or may decide, oldest first.
    pub async fn approvals(&self) -> Result<Vec<ApprovalView>> {
        self.cards(None, None, usize::MAX).await
    }

    /// A page of them, or of those that wait for `decider`.
    pub async fn approvals_page(
        &self,
        decider: Option<Decider>,
        paging: &Paging,
    ) -> Result<Page<ApprovalView>> {
        let (after, limit) = paging.read::<Timed<ApprovalId>>(APPROVALS_PER_PAGE)?;
        let found = self.cards(decider, after.map(|it| it.0), limit + 1).await?;
        Ok(Page::cut(found, limit, |it| Timed((it.requested, it.id))))
    }

    /// Over all pages. Each approval costs its run's replay, since rights decide who sees it.
    pub async fn count_approvals(&self) -> Result<ApprovalCounts> {
        let mut counts = ApprovalCounts::default();
        let counting = self.each_open(None, |_, _, state| {
            match self.decider(state) {
                Decider::Owner => counts.for_owner += 1,
                Decider::Others => counts.for_others += 1,
            }
            ControlFlow::Continue(())
        });
        counting.await?;
        Ok(counts)
    }

    /// An approval, open or decided.
    pub async fn approval(&self, id: ApprovalId) -> Result<ApprovalView> {
        let run = self.node.store.approval_run(id).await?.ok_or(Error::NoApproval(id))?;
        let run = self.node.engine.runs.load(run).await?;
        let state = run.approval(id).ok_or(Error::NoApproval(id))?;
        let deployment = self.node.deployment().await?;
        if !self.shows(&deployment, &run, state).await {
            return Err(Error::NoApproval(id));
        }
        Ok(ApprovalView::new(deployment.config(), &run, state))
    }

    async fn cards(
        &self,
        decider: Option<Decider>,
        after: Option<(Timestamp, ApprovalId)>,
        most: usize,
    ) -> Result<Vec<ApprovalView>> {
        let mut cards = Vec::new();
        let gathering = self.each_open(after, |deployment, run, state| {
            if decider.is_none_or(|it| it == self.decider(state)) {
                cards.push(ApprovalView::new(deployment.config(), run, state));
            }
            if cards.len() < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        gathering.await?;
        Ok(cards)
    }

    /// Visits the open approvals that its owner may see, oldest first.
    async fn each_open(
        &self,
        mut after: Option<(Timestamp, ApprovalId)>,
        mut visit: impl FnMut(&Deployment, &Run, &ApprovalState) -> ControlFlow<()>,
    ) -> Result<()> {
        let user = match &self.owner {
            Owner::User(user) => Some(user.name()),
            Owner::Everyone => None,
        };
        let deployment = self.node.deployment().await?;
        loop {
            let batch = self.node.store.open_approvals(user, after, BATCH).await?;
            // Those that one turn opened stand together, and their run is read once.
            for together in batch.chunk_by(|one, next| one.run == next.run) {
                let run = self.node.engine.runs.load(together[0].run).await?;
                for open in together {
                    if let Some(state) = run.approval(open.id)
                        && state.ruling.is_none()
                        && self.shows(&deployment, &run, state).await
                        && visit(&deployment, &run, state).is_break()
                    {
                        return Ok(());
                    }
                }
            }
            let Some(last) = batch.get(BATCH - 1) else { return Ok(()) };
            after = Some((last.requested, last.id));
        }
    }

    async fn shows(&self, deployment: &Deployment, run: &Run, state: &ApprovalState) -> bool {
        match &self.owner {
            Owner::User(user) => may_see_card(deployment, run, state, user.name()).await,
            Owner::Everyone => true,
        }
    }

    fn decider(&self, state: &ApprovalState) -> Decider {
        match &self.owner {
            Owner::User(user) if state.approval.approvers.admits(user.name()) => Decider::Owner,
            Owner::User(_) | Owner::Everyone => Decider::Others,
        }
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
