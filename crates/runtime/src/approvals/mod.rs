//! A person's decision on a request, and their finding on a write whose outcome is unknown.

mod deciders;
mod editing;
mod forward;

use std::sync::Arc;

use countersign_config::Role;
use countersign_engine::{ANSWER, Grounds, arguments, prior_work, unless_conflict};
use countersign_journal::{
    Administration, ApprovalId, ApprovalState, CallId, Decision, Ruling, Run, RunStatus, Subject,
    Values, WriteId,
};
use schemars::JsonSchema;
use serde::Deserialize;

pub(crate) use self::deciders::{check_decider, deciders};
pub use self::forward::Forward;
pub(crate) use self::forward::{MOST_COMMENT_CHARACTERS, MOST_FORWARDINGS};
use crate::{Class, Error, Handle, Node, Principal, Result, UnknownWrite, Viewer, unknown_writes};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Choice {
    Approve,
    Reject,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Decide {
    pub decision: Choice,
    /// Edits, by field: `quantity`, `salesQuoteLines.2.quantity` or `rows.7.amount`.
    /// For a question, `answer`. A line or row as a whole, such as `rows.7`, takes `remove`; or under a
    /// new number, `new` or `copy 7`.
    #[serde(default, deserialize_with = "arguments::values")]
    #[schemars(with = "arguments::Object")]
    pub values: Values,
    /// Why it is rejected, which the agent is told; or a comment on an approval, for the trail.
    pub reason: Option<String>,
    /// A repeat of a decision already made gives its run rather than an error.
    #[serde(skip)]
    pub idempotent: bool,
}

impl From<Choice> for Decide {
    fn from(decision: Choice) -> Self {
        Self { decision, values: Values::new(), reason: None, idempotent: false }
    }
}

impl Decide {
    /// The answer to an agent's question.
    pub fn answer(text: impl Into<String>) -> Self {
        Self { values: [(ANSWER.to_owned(), text.into())].into(), ..Choice::Approve.into() }
    }

    fn repeats(&self, user: &str, ruling: &Ruling) -> bool {
        match (self.decision, ruling) {
            (Choice::Approve, Ruling::Approved { by, edits, .. }) => {
                by == user && *edits == self.values
            }
            (Choice::Reject, Ruling::Rejected { by, reason }) => {
                by == user && *reason == self.reason
            }
            _ => false,
        }
    }
}

#[derive(Clone)]
pub struct Approvals {
    viewer: Viewer,
}

impl Approvals {
    pub(crate) fn new(node: Arc<Node>, principal: Principal) -> Self {
        Self { viewer: Viewer::new(node, principal) }
    }

    /// Gives the outermost run. A decision that is refused leaves the approval open.
    pub async fn decide(&self, id: ApprovalId, decide: Decide) -> Result<Handle> {
        let approvals = self.clone();
        // Apart from the caller, who may hang up between the commit and the driver's start.
        let decided = tokio::spawn(async move {
            let decided = approvals.try_decide(id, &decide).await;
            if let Some(error) = decided.as_ref().err().filter(|it| it.class() == Class::Forbidden)
            {
                let refusal =
                    Administration::DecisionRefused { approval: id, reason: error.to_string() };
                approvals.viewer.node.store.record(approvals.viewer.user(), refusal).await?;
            }
            decided
        });
        decided.await?
    }

    async fn try_decide(&self, id: ApprovalId, decide: &Decide) -> Result<Handle> {
        let Node { engine, store, .. } = &*self.viewer.node;
        if decide.decision == Choice::Reject && !decide.values.is_empty() {
            return Err(Error::TakesNoValues("rejection"));
        }
        let run = store.approval_run(id).await?.ok_or(Error::NoApproval(id))?;
        let mut checked = None;
        loop {
            let stored = engine.runs.stored(run).await?;
            let outermost = engine.runs.ancestors(&stored.run).await?.pop();
            let handle = self.viewer.handle(outermost.map_or(run, |it| it.run.id));
            let state = stored.run.approval(id).ok_or(Error::NoApproval(id))?;
            let is_expired = state.approval.expires <= store.now();
            match &state.ruling {
                Some(ruling) if decide.idempotent && decide.repeats(self.viewer.user(), ruling) => {
                    return Ok(handle);
                }
                Some(ruling) => return Err(Error::AlreadyDecided(Box::new(ruling.clone()))),
                None if is_expired => {
                    engine.expire(engine.at_rest(run).await?).await?;
                    continue;
                }
                None => {}
            }
            let (ruling, grounds) = match checked.take() {
                Some(ruling) => (ruling, None),
                None => self.ruling(&stored.run, state, decide).await?,
            };
            checked = Some(ruling.clone());
            // A card beside this one may have been approved, and its write still be on its way.
            if stored.run.status() == RunStatus::Running {
                engine.at_rest(run).await?;
                continue;
            }
            let decided = engine.decide(stored, Decision { approval: id, ruling }, grounds).await;
            if let Some(driver) = unless_conflict(decided)? {
                return Ok(Handle { driver: Some(driver), ..handle });
            }
        }
    }

    /// With what was read to check it.
    async fn ruling(
        &self,
        run: &Run,
        state: &ApprovalState,
        decide: &Decide,
    ) -> Result<(Ruling, Option<Grounds>)> {
        let node = &self.viewer.node;
        let user = self.viewer.user();
        let deployment = node.deployment().await?;
        deployment.user(user)?;
        let approval = &state.approval;
        let requester = run.requester_of(approval.proposal.call);
        let agent = deployment.bind_for(run).await;
        let deciders = deciders(&deployment.policy, run, state, node.store.now());
        let by = user.to_owned();
        if decide.decision == Choice::Reject {
            // A requester may always take back what they asked for.
            let has_asked = user == requester
                || deciders.asked.except.contains(&by)
                || approval.proposal.editors.contains(&by);
            let clears_up = deciders.obstacle.is_some() && deployment.has_role(user, Role::Admin);
            if !has_asked && !clears_up {
                check_decider(&agent, run, state, &deciders, user)?;
            }
            return Ok((Ruling::Rejected { by, reason: decide.reason.clone() }, None));
        }
        let signature = check_decider(&agent, run, state, &deciders, user)?;
        if let Some(obstacle) = deciders.obstacle {
            return Err(Error::NotApprovable(obstacle));
        }
        let on_behalf_of = signature.on_behalf_of().map(str::to_owned);
        let edits = decide.values.clone();
        let comment = decide.reason.clone().filter(|text| !text.trim().is_empty());
        if approval.card.subject != Subject::Write {
            check_response(approval.card.subject, &edits)?;
            return Ok((
                Ruling::Approved { by, on_behalf_of, edits, plans: Vec::new(), comment },
                None,
            ));
        }
        let mut grounds = agent.grounds(approval.proposal.call).await?;
        let prior = prior_work(&node.engine.runs, run, &agent).await?;
        let plans = agent.consult_on(requester, &approval.proposal, &mut grounds, |gate, facts| {
            gate.countersign(approval, &signature, &edits, &prior, facts)
        });
        let plans = plans.await??;
        Ok((Ruling::Approved { by, on_behalf_of, edits, plans, comment }, Some(grounds)))
    }

    /// For a list in which the cards themselves are not seen. It takes only one that is clean.
    pub async fn approve_unopened(&self, id: ApprovalId) -> Result<Handle> {
        if !self.viewer.inbox().approval(id).await?.is_clean() {
            return Err(Error::NotApprovable("This one needs a closer look. Open it.".to_owned()));
        }
        self.decide(id, Decide { idempotent: true, ..Choice::Approve.into() }).await
    }

    async fn load(&self, id: ApprovalId) -> Result<(Run, ApprovalState)> {
        let Node { engine, store, .. } = &*self.viewer.node;
        let run =
            engine.runs.load(store.approval_run(id).await?.ok_or(Error::NoApproval(id))?).await?;
        let state = run.approval(id).ok_or(Error::NoApproval(id))?.clone();
        Ok((run, state))
    }

    async fn load_open(&self, id: ApprovalId) -> Result<(Run, ApprovalState)> {
        let (run, state) = self.load(id).await?;
        match &state.ruling {
            Some(ruling) => Err(Error::AlreadyDecided(Box::new(ruling.clone()))),
            None => Ok((run, state)),
        }
    }

    /// Records whether a write whose outcome is unknown happened.
    pub async fn settle(&self, id: WriteId, happened: bool) -> Result<()> {
        unknown_writes::settle_one(&self.viewer.node, self.viewer.user(), id, happened).await
    }

    /// The same for these `writes` of a call, or else for all its unknown ones. Gives those settled.
    pub async fn settle_call(
        &self,
        call: CallId,
        writes: Option<&[WriteId]>,
        happened: bool,
    ) -> Result<Vec<WriteId>> {
        let (node, user) = (&self.viewer.node, self.viewer.user());
        let run = unknown_writes::run_to_settle(node, user, call).await?;
        unknown_writes::by_hand(node, user, &run, call, writes, happened).await
    }

    /// Looks in Business Central now, settles what that proves, and gives the writes that remain.
    pub async fn settle_by_reading(&self, call: CallId) -> Result<Vec<UnknownWrite>> {
        let node = &self.viewer.node;
        let run = unknown_writes::run_to_settle(node, self.viewer.user(), call).await?;
        unknown_writes::by_reading(node, &run, call).await?;
        let card = self.viewer.inbox().unknown_call(run.id, call).await?;
        Ok(card.map(|card| card.writes).unwrap_or_default())
    }
}

fn check_response(subject: Subject, values: &Values) -> Result<()> {
    let is_answer = values.len() == 1 && values.get(ANSWER).is_some_and(|it| !it.trim().is_empty());
    match subject {
        Subject::Question if !is_answer => Err(Error::AnswerMissing),
        Subject::Checkpoint if !values.is_empty() => Err(Error::TakesNoValues("sign-off")),
        _ => Ok(()),
    }
}
