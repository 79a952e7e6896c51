//! A person's decision on an approval.

use countersign_config::Role;
use countersign_journal::{
    Administration, Approval, ApprovalId, ApprovalState, Ruling, Run, Subject, Total, Values,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::earlier::confirmers;
use crate::family::unless_conflict;
use crate::setup::Setup;
use crate::verbs::{ANSWER, arguments};
use crate::{ApprovalView, Error, Handle, Result, Runtime};

const MOST_LISTED: usize = 200;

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
    /// For a question, `answer`.
    #[serde(default, deserialize_with = "arguments::values")]
    #[schemars(with = "arguments::Object")]
    pub values: Values,
    /// Why it is rejected; the agent is told.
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

impl Runtime {
    /// Gives the outermost run. A decision that is refused leaves the approval open.
    pub async fn decide(&self, user: &str, id: ApprovalId, decide: Decide) -> Result<Handle> {
        let (runtime, user) = (self.clone(), user.to_owned());
        // Apart from the caller, who may hang up between the commit and the driver's start.
        let decided = tokio::spawn(async move {
            let decided = runtime.try_decide(&user, id, &decide).await;
            if let Err(Error::Forbidden(reason)) = &decided {
                let refusal =
                    Administration::DecisionRefused { approval: id, reason: reason.clone() };
                runtime.store().record(&user, refusal).await?;
            }
            decided
        });
        decided.await?
    }

    async fn try_decide(&self, user: &str, id: ApprovalId, decide: &Decide) -> Result<Handle> {
        if decide.decision == Choice::Reject && !decide.values.is_empty() {
            return Err(Error::Invalid("A rejection takes no `values`.".to_owned()));
        }
        let run_id = self.store().approval_run(id).await?.ok_or_else(|| no_approval(id))?;
        let outermost = self.ancestors(&self.stored(run_id).await?.run).await?.pop();
        let handle = self.handle(outermost.map_or(run_id, |it| it.run.id), user);
        loop {
            let stored = self.stored(run_id).await?;
            let state = stored.run.approval(id).ok_or_else(|| no_approval(id))?;
            match &state.ruling {
                Some(ruling) if decide.idempotent && decide.repeats(user, ruling) => {
                    return Ok(handle);
                }
                Some(ruling) => {
                    return Err(Error::Conflict(format!(
                        "That approval is no longer open: {}.",
                        fate(ruling)
                    )));
                }
                None if state.approval.expires <= jiff::Timestamp::now() => {
                    self.expire(stored).await?;
                    continue;
                }
                None => {}
            }
            let ruling = self.ruling(&stored.run, &state.approval, user, decide).await?;
            if let Some(driver) = unless_conflict(self.take_up(stored, Some(ruling)).await)? {
                return Ok(Handle { driver: Some(driver), ..handle });
            }
        }
    }

    async fn ruling(
        &self,
        run: &Run,
        approval: &Approval,
        user: &str,
        decide: &Decide,
    ) -> Result<Ruling> {
        let deployment = self.deployment().await?;
        deployment.user(user)?;
        let requester = run.acting_user();
        let setup = deployment.setup_of(run).await;
        let by = user.to_owned();
        if decide.decision == Choice::Reject {
            // A requester may always take back what they asked for.
            if user != requester && !approval.approvers.except.iter().any(|it| it == user) {
                check_decider(&setup, run, approval, user)?;
            }
            return Ok(Ruling::Rejected { by, reason: decide.reason.clone() });
        }
        check_decider(&setup, run, approval, user)?;
        if approval.card.subject != Subject::Write {
            check_response(approval.card.subject, &decide.values)?;
            return Ok(Ruling::Approved { by, edits: decide.values.clone(), plans: Vec::new() });
        }
        let earlier = self.earlier(run, &setup).await?;
        let plans = setup.consult(requester, approval.proposal.call, |gate, facts| {
            gate.countersign(approval, user, &decide.values, &earlier, facts)
        });
        Ok(Ruling::Approved { plans: plans.await?, edits: decide.values.clone(), by })
    }

    /// What an open approval's totals would be if `user` approved it with `edits`.
    pub async fn totals_with(
        &self,
        user: &str,
        id: ApprovalId,
        edits: &Values,
    ) -> Result<Vec<Total>> {
        let run = self.stored(self.approval(Some(user), id).await?.run).await?.run;
        let approval = run.open_approval().filter(|it| it.id == id);
        let approval = approval
            .ok_or_else(|| Error::Conflict("That approval is no longer open.".to_owned()))?;
        let setup = self.deployment().await?.setup_of(&run).await;
        let earlier = self.earlier(&run, &setup).await?;
        let totals = setup.consult(run.acting_user(), approval.proposal.call, |gate, facts| {
            gate.totals_with(approval, user, edits, &earlier, facts)
        });
        Ok(totals.await?)
    }

    /// The open approvals that `user` asked for or may decide, oldest first; all of them if `None`.
    pub async fn approvals(&self, user: Option<&str>) -> Result<Vec<ApprovalView>> {
        let mut views = Vec::new();
        for id in self.store().open_approvals(user, MOST_LISTED).await? {
            let run = self.stored(id).await?.run;
            if let Some(open) = run.open_approval() {
                views.extend(self.card_for(user, &run, open.id).await?);
            }
        }
        Ok(views)
    }

    /// An approval, open or decided, if `user` may see it; any if `None`.
    pub async fn approval(&self, user: Option<&str>, id: ApprovalId) -> Result<ApprovalView> {
        let run = self.store().approval_run(id).await?.ok_or_else(|| no_approval(id))?;
        let run = self.stored(run).await?.run;
        self.card_for(user, &run, id).await?.ok_or_else(|| no_approval(id))
    }

    async fn card_for(
        &self,
        user: Option<&str>,
        run: &Run,
        id: ApprovalId,
    ) -> Result<Option<ApprovalView>> {
        let Some(state) = run.approval(id) else { return Ok(None) };
        if let Some(user) = user
            && !self.may_see_card(run, state, user).await?
        {
            return Ok(None);
        }
        Ok(Some(ApprovalView::new(self.last_deployment().await.config(), run, state)))
    }

    pub(crate) async fn may_see_card(
        &self,
        run: &Run,
        state: &ApprovalState,
        user: &str,
    ) -> Result<bool> {
        let (deployment, approval) = (self.deployment().await?, &state.approval);
        if user == state.requester
            || state.ruling.as_ref().and_then(Ruling::by) == Some(user)
            || deployment.has_role(user, Role::Auditor)
            || approval.proposal.editors.iter().any(|it| it == user)
        {
            return Ok(true);
        }
        let setup = deployment.setup_of(run).await;
        Ok(check_decider(&setup, run, approval, user).is_ok())
    }
}

fn check_decider(setup: &Setup, run: &Run, approval: &Approval, user: &str) -> Result<()> {
    setup.gate(run.acting_user()).check_approver(approval, user)?;
    if approval.is_for_responders && !confirmers(run, setup).iter().any(|it| it == user) {
        return Err(Error::Forbidden(format!("{user} no longer answers this workload.")));
    }
    Ok(())
}

fn check_response(subject: Subject, values: &Values) -> Result<()> {
    let is_answer = values.len() == 1 && values.get(ANSWER).is_some_and(|it| !it.trim().is_empty());
    match subject {
        Subject::Question if !is_answer => {
            Err(Error::Invalid(format!("This is a question: give the value `{ANSWER}`.")))
        }
        Subject::Checkpoint if !values.is_empty() => {
            Err(Error::Invalid("A sign-off takes no `values`.".to_owned()))
        }
        _ => Ok(()),
    }
}

fn no_approval(id: ApprovalId) -> Error {
    Error::NotFound(format!("There is no approval {id} that you may see."))
}

fn fate(ruling: &Ruling) -> String {
    match ruling {
        Ruling::Approved { by, .. } => format!("{by} approved it"),
        Ruling::Rejected { by, .. } => format!("{by} rejected it"),
        Ruling::Expired => "it expired".to_owned(),
        Ruling::Withdrawn => "it was withdrawn".to_owned(),
    }
}
