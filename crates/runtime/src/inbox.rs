//! What waits for a person: requests, and writes whose outcome is unknown.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use countersign_engine::Deployment;
use countersign_journal::{ApprovalId, ApprovalState, CallId, Run, RunId};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::approvals::deciders;
use crate::page::{BATCH, Timed};
use crate::unknown_writes::{self, may_settle};
use crate::viewer::{covers_plan, has_part_in, may_see_card};
use crate::{
    ApprovalView, Error, Node, Page, Paging, Principal, Result, UnknownCall, UnknownCalls,
    UnknownWrite,
};

const APPROVALS_PER_PAGE: usize = 200;
const MOST_CALLS_UNPAGED: usize = 100;

pub struct Inbox {
    node: Arc<Node>,
    owner: Owner,
    filter: ApprovalFilter,
}

/// Every part that is given must hold.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, JsonSchema)]
pub struct ApprovalFilter {
    pub agent: Option<String>,
    pub requester: Option<String>,
    pub company: Option<String>,
    /// Only those with a warning, or only those without.
    pub warnings: Option<bool>,
}

impl ApprovalFilter {
    fn admits(&self, run: &Run, state: &ApprovalState) -> bool {
        let card = &state.approval.card;
        let is = |wanted: &Option<String>, own: &str| wanted.as_ref().is_none_or(|it| it == own);
        is(&self.agent, &run.context.agent)
            && is(&self.requester, &state.requester)
            && is(&self.company, &card.company)
            && self.warnings.is_none_or(|it| it == card.warnings().next().is_some())
    }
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
    /// Nobody could approve it.
    Nobody,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ApprovalCounts {
    pub for_owner: usize,
    pub for_others: usize,
    pub for_nobody: usize,
    /// What they can be filtered by.
    pub agents: BTreeSet<String>,
    pub requesters: BTreeSet<String>,
    pub companies: BTreeSet<String>,
}

impl Inbox {
    pub(crate) fn of(node: Arc<Node>, principal: &Principal) -> Self {
        Self { node, owner: Owner::User(principal.clone()), filter: ApprovalFilter::default() }
    }

    pub(crate) fn of_everyone(node: Arc<Node>) -> Self {
        Self { node, owner: Owner::Everyone, filter: ApprovalFilter::default() }
    }

    /// For its lists and its counts of approvals.
    #[must_use]
    pub fn filtered(self, filter: ApprovalFilter) -> Self {
        Self { filter, ..self }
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
        let counting = self.each_open(None, |_, run, state, decider| {
            match decider {
                Decider::Owner => counts.for_owner += 1,
                Decider::Others => counts.for_others += 1,
                Decider::Nobody => counts.for_nobody += 1,
            }
            counts.agents.insert(run.context.agent.clone());
            counts.requesters.insert(state.requester.clone());
            counts
                .companies
                .extend(Some(state.approval.card.company.clone()).filter(|it| !it.is_empty()));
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
        let now = self.node.store.now();
        if let Owner::User(user) = &self.owner
            && !may_see_card(&deployment, &run, state, user.name(), now).await
        {
            return Err(Error::NoApproval(id));
        }
        Ok(ApprovalView::new(&deployment.policy, &run, state, now))
    }

    async fn cards(
        &self,
        decider: Option<Decider>,
        after: Option<(Timestamp, ApprovalId)>,
        most: usize,
    ) -> Result<Vec<ApprovalView>> {
        let mut cards = Vec::new();
        let gathering = self.each_open(after, |deployment, run, state, own| {
            if decider.is_none_or(|it| it == own) {
                cards.push(ApprovalView::new(
                    &deployment.policy,
                    run,
                    state,
                    self.node.store.now(),
                ));
            }
            if cards.len() < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        gathering.await?;
        Ok(cards)
    }

    /// Visits the open approvals in which its owner has a part, oldest first.
    async fn each_open(
        &self,
        mut after: Option<(Timestamp, ApprovalId)>,
        mut visit: impl FnMut(&Deployment, &Run, &ApprovalState, Decider) -> ControlFlow<()>,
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
                        && self.filter.admits(&run, state)
                        && let Some(decider) = self.decider(&deployment, &run, state).await
                        && visit(&deployment, &run, state, decider).is_break()
                    {
                        return Ok(());
                    }
                }
            }
            let Some(last) = batch.get(BATCH - 1) else { return Ok(()) };
            after = Some((last.requested, last.id));
        }
    }

    /// `None` if its owner has no part in it.
    async fn decider(
        &self,
        deployment: &Deployment,
        run: &Run,
        state: &ApprovalState,
    ) -> Option<Decider> {
        let deciders = deciders(&deployment.policy, run, state, self.node.store.now());
        let is_own = match &self.owner {
            Owner::User(user) => {
                has_part_in(deployment, run, state, &deciders, user.name()).await.then_some(())?;
                deciders.signature_of(user.name()).is_some()
            }
            Owner::Everyone => false,
        };
        Some(match (deciders.obstacle, is_own) {
            (Some(_), _) => Decider::Nobody,
            (None, true) => Decider::Owner,
            (None, false) => Decider::Others,
        })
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
