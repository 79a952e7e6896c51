//! What waits for a person: requests, and writes whose outcome is unknown.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::ControlFlow;
use std::sync::Arc;

use countersign_engine::Deployment;
use countersign_journal::{ApprovalId, ApprovalState, Run, WriteId};
use jiff::Timestamp;

use crate::page::{BATCH, Timed};
use crate::unknown_writes::{find, likely_matches, may_settle};
use crate::viewer::{covers_plan, may_see_card};
use crate::{ApprovalView, Error, Node, Page, Paging, Principal, Result, UnknownWrite};

const APPROVALS_PER_PAGE: usize = 200;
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
