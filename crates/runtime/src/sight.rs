//! Who is shown how much of a run.

use countersign_config::Role;
use countersign_journal::{CallId, CallState, Plan, Run, RunId, Use};
use countersign_policy::Policy;

use crate::deployment::Deployment;
use crate::tend::no_run;
use crate::{Result, RunView, Runtime};

pub(crate) enum Sight {
    Whole,
    /// Only these calls, its own or its sub-agents', and neither its message nor its answer.
    Calls(Vec<CallId>),
}

/// Whether `user` sees all of the run, whatever it goes on to read.
pub(crate) fn sees_all(deployment: &Deployment, run: &Run, user: &str) -> bool {
    let is_own_chat = run.context.user == user && run.start.commission.workload.is_none();
    is_own_chat || deployment.has_role(user, Role::Auditor)
}

/// Whether `user` made the run's workload or is among those who answer it.
fn takes_part(deployment: &Deployment, run: &Run, user: &str) -> bool {
    run.start.commission.workload.as_ref().is_some_and(|attempt| {
        run.context.user == user
            || crate::workloads::responds(deployment.config(), &attempt.kind, user)
    })
}

/// Whoever may read an object may also see a write to it.
fn covers(policy: &Policy, user: &str, used: &Use) -> bool {
    let object = || used.object.split('.').next().unwrap_or_default().to_owned();
    policy.covers(user, used)
        || policy.covers(user, &Use { object: object(), right: 'R', ..used.clone() })
}

/// Whether `user` may read the records that the plan is about.
pub(crate) fn covers_plan(policy: &Policy, user: &str, plan: &Plan) -> bool {
    let (object, company) = (plan.draft.object.clone(), plan.company.clone());
    policy.covers(user, &Use { object, right: 'R', company })
}

/// A card shows its record before any write has used a right.
fn covers_call(policy: &Policy, user: &str, call: &CallState) -> bool {
    let cards = || call.approvals.iter().map(|state| &state.approval);
    let mut uses = call.uses().chain(cards().flat_map(|card| &card.proposal.read));
    uses.all(|used| covers(policy, user, used))
        && cards().filter_map(|card| card.plans.first()).all(|it| covers_plan(policy, user, it))
}

pub(crate) fn covers_run(policy: &Policy, user: &str, run: &Run) -> bool {
    run.calls().all(|(_, call)| covers_call(policy, user, call))
}

impl Runtime {
    pub async fn run(&self, user: &str, id: RunId) -> Result<RunView> {
        self.view(&self.stored(id).await?.run, user).await
    }

    /// The run, once it has ended or waits for a person.
    pub async fn wait(&self, user: &str, id: RunId) -> Result<RunView> {
        self.run(user, id).await?;
        self.handle(id, user).rest().await
    }

    pub(crate) async fn view(&self, run: &Run, user: &str) -> Result<RunView> {
        let descendants = self.descendants(run).await?;
        let view = RunView::new(self.last_deployment().await.config(), run, &descendants, user);
        let Sight::Calls(calls) = self.sight(run, &descendants, user).await? else {
            return Ok(RunView { handoffs: self.open_handoffs(run, None, user).await?, ..view });
        };
        // The run's other files were made by the agent before it, of what that one had read.
        let workload = match &run.start.commission.workload {
            Some(attempt) => self.store().workload(attempt.workload).await?,
            None => None,
        };
        Ok(view.limited_to(&calls, &workload.map(|it| it.files).unwrap_or_default()))
    }

    /// A chat's user and auditors see all. Anyone else who has a part in it sees the requests put
    /// to them, and its steps for as long as their own rights cover what had been read by then.
    pub(crate) async fn sight(&self, run: &Run, descendants: &[Run], user: &str) -> Result<Sight> {
        if run.context.user == user && run.start.commission.workload.is_none() {
            return Ok(Sight::Whole);
        }
        let deployment = self.deployment().await?;
        if sees_all(&deployment, run, user) {
            return Ok(Sight::Whole);
        }
        let mut calls = Vec::new();
        for member in [run].into_iter().chain(descendants) {
            for state in member.calls().flat_map(|(_, call)| &call.approvals) {
                if self.may_see_card(member, state, user).await? {
                    calls.push(state.approval.proposal.call);
                }
            }
        }
        let takes_part = takes_part(&deployment, run, user);
        if calls.is_empty() && !takes_part {
            return Err(no_run(run.id));
        }
        let policy = &deployment.policy;
        let covers_start = self.covers_start(policy, user, run).await?;
        // A chat's uploads are its user's own; a workload's are for all who answer it.
        if !covers_start || run.start.untrusted && !takes_part {
            return Ok(Sight::Calls(calls));
        }
        if [run].into_iter().chain(descendants).all(|it| covers_run(policy, user, it)) {
            return Ok(Sight::Whole);
        }
        let steps =
            run.calls().take_while(|(_, it)| !it.delegates() && covers_call(policy, user, it));
        calls.extend(steps.map(|(call, _)| call.id));
        Ok(Sight::Calls(calls))
    }

    /// Whether `user` could have read all that the files of the run's conversation may be made of.
    pub(crate) async fn covers_files(&self, user: &str, run: &Run) -> Result<bool> {
        let (policy, descendants) =
            (&self.deployment().await?.policy, self.descendants(run).await?);
        Ok([run].into_iter().chain(&descendants).all(|it| covers_run(policy, user, it))
            && self.covers_start(policy, user, run).await?)
    }

    async fn covers_start(&self, policy: &Policy, user: &str, run: &Run) -> Result<bool> {
        let before = self.read_before(run).await?;
        Ok(before.is_some_and(|uses| uses.iter().all(|it| covers(policy, user, it))))
    }

    /// What had been read before the run began, and so may be in its message or its files: in its
    /// conversation, and in those that passed the work on to it. `None` if one has been erased.
    async fn read_before(&self, run: &Run) -> Result<Option<Vec<Use>>> {
        if let Some(attempt) = &run.start.commission.workload {
            let runs = self.store().workload_runs(attempt.workload).await?;
            let before = runs.iter().map(|it| &it.run).filter(|it| it.started < run.started);
            return Ok(Some(before.flat_map(Run::uses).cloned().collect()));
        }
        let source = |run: &Run| run.context.parent.or(run.start.commission.predecessor);
        let (mut uses, mut runs) = (Vec::new(), self.history_of(run).await?);
        let mut next = source(runs.first().unwrap_or(run));
        loop {
            for run in &runs {
                let descendants = self.descendants(run).await?;
                uses.extend(descendants.iter().chain([run]).flat_map(Run::uses).cloned());
            }
            let Some(id) = next else { return Ok(Some(uses)) };
            let Some(stored) = self.store().run(id).await? else { return Ok(None) };
            runs = self.history_of(&stored.run).await?;
            runs.push(stored.run);
            next = source(&runs[0]);
        }
    }
}
