//! Who is shown how much of a run.

use countersign_config::Role;
use countersign_journal::{ApprovalState, CallId, CallState, Plan, Ruling, Run, Use};
use countersign_policy::{Deciders, Policy};
use jiff::Timestamp;

use super::{Viewer, no_run, responds};
use crate::Result;
use crate::approvals::{check_decider, deciders};
use countersign_engine::Deployment;

pub(super) enum Visibility {
    Whole,
    /// Only these calls, its own or its sub-agents', and neither its message nor its answer.
    Calls(Vec<CallId>),
}

/// Whether `user` sees all of the run, whatever it goes on to read.
pub(super) fn sees_all(deployment: &Deployment, run: &Run, user: &str) -> bool {
    let is_own_chat = run.context.user == user && run.start.assignment.workload.is_none();
    is_own_chat || deployment.has_role(user, Role::Auditor)
}

/// Whether `user` made the run's workload or is among those who answer it.
fn takes_part(deployment: &Deployment, run: &Run, user: &str) -> bool {
    run.attempt().is_some_and(|attempt| {
        run.context.user == user || responds(deployment.config(), &attempt.kind, user)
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
    let object = plan.draft.object.clone();
    let company = plan.company.clone();
    policy.covers(user, &Use { object, right: 'R', company })
}

/// A card shows its record before any write has used a right.
fn covers_call(policy: &Policy, user: &str, call: &CallState) -> bool {
    let mut shown = call.approvals.iter().filter_map(|state| state.approval.plans.first());
    call.uses().all(|used| covers(policy, user, used))
        && shown.all(|plan| covers_plan(policy, user, plan))
}

pub(super) fn covers_run(policy: &Policy, user: &str, run: &Run) -> bool {
    run.calls().all(|(_, call)| covers_call(policy, user, call))
}

/// Whether `user` asked for it or may decide it. An administrator has a part in
/// one that is stuck or escalated.
pub(crate) async fn has_part_in(
    deployment: &Deployment,
    run: &Run,
    state: &ApprovalState,
    deciders: &Deciders,
    user: &str,
) -> bool {
    let needs_attention =
        state.ruling.is_none() && (deciders.obstacle.is_some() || deciders.is_escalated);
    user == state.requester
        || state.approval.proposal.editors.iter().any(|it| it == user)
        || needs_attention && deployment.has_role(user, Role::Admin)
        || deciders.signature_of(user).is_some()
            && check_decider(&*deployment.bind_for(run).await, run, state, deciders, user).is_ok()
}

pub(crate) async fn may_see_card(
    deployment: &Deployment,
    run: &Run,
    state: &ApprovalState,
    user: &str,
    now: Timestamp,
) -> bool {
    state.ruling.as_ref().and_then(Ruling::by) == Some(user)
        || deployment.has_role(user, Role::Auditor)
        || has_part_in(deployment, run, state, &deciders(&deployment.policy, run, state, now), user)
            .await
}

impl Viewer {
    /// A chat's user and auditors see all. Anyone else who has a part in it sees the requests put
    /// to them, and its steps for as long as their own rights cover what had been read by then.
    pub(super) async fn visibility(&self, run: &Run, descendants: &[Run]) -> Result<Visibility> {
        let user = self.user();
        if run.context.user == user && run.start.assignment.workload.is_none() {
            return Ok(Visibility::Whole);
        }
        let deployment = self.node.deployment().await?;
        if sees_all(&deployment, run, user) {
            return Ok(Visibility::Whole);
        }
        let mut calls = Vec::new();
        for member in [run].into_iter().chain(descendants) {
            for state in member.calls().flat_map(|(_, call)| &call.approvals) {
                if may_see_card(&deployment, member, state, user, self.now()).await {
                    calls.push(state.approval.proposal.call);
                }
            }
        }
        let takes_part = takes_part(&deployment, run, user);
        if calls.is_empty() && !takes_part {
            return Err(no_run(run.id));
        }
        let policy = &deployment.policy;
        let covers_start = self.covers_start(policy, run).await?;
        // A chat's uploads are its user's own; a workload's are for all who answer it.
        if !covers_start || run.start.untrusted && !takes_part {
            return Ok(Visibility::Calls(calls));
        }
        if [run].into_iter().chain(descendants).all(|it| covers_run(policy, user, it)) {
            return Ok(Visibility::Whole);
        }
        let steps =
            run.calls().take_while(|(_, it)| !it.delegates() && covers_call(policy, user, it));
        calls.extend(steps.map(|(call, _)| call.id));
        Ok(Visibility::Calls(calls))
    }

    /// Whether the user could have read all that the files of the run's conversation may be made of.
    pub(super) async fn covers_files(&self, run: &Run) -> Result<bool> {
        let user = self.user();
        let policy = &self.node.deployment().await?.policy;
        let descendants = self.node.engine.runs.descendants(run).await?;
        Ok([run].into_iter().chain(&descendants).all(|it| covers_run(policy, user, it))
            && self.covers_start(policy, run).await?)
    }

    async fn covers_start(&self, policy: &Policy, run: &Run) -> Result<bool> {
        let user = self.user();
        let before = self.read_before(run).await?;
        Ok(before.is_some_and(|uses| uses.iter().all(|it| covers(policy, user, it))))
    }

    /// What had been read before the run began, and so may be in its message or its files: in its
    /// conversation, and in those that passed the work on to it. `None` if one has been erased.
    async fn read_before(&self, run: &Run) -> Result<Option<Vec<Use>>> {
        if let Some(attempt) = &run.start.assignment.workload {
            let runs = self.node.store.workload_runs(attempt.workload).await?;
            let before = runs.iter().map(|it| &it.run).filter(|it| it.started < run.started);
            return Ok(Some(before.flat_map(Run::uses).cloned().collect()));
        }
        let source = |run: &Run| run.context.parent.or(run.start.assignment.predecessor);
        let mut uses = Vec::new();
        let mut runs = self.node.engine.runs.history_of(run).await?;
        let mut next = source(runs.first().unwrap_or(run));
        loop {
            for run in &runs {
                let descendants = self.node.engine.runs.descendants(run).await?;
                uses.extend(descendants.iter().chain([run]).flat_map(Run::uses).cloned());
            }
            let Some(id) = next else { return Ok(Some(uses)) };
            let Some(stored) = self.node.store.run(id).await? else { return Ok(None) };
            runs = self.node.engine.runs.history_of(&stored.run).await?;
            runs.push(stored.run);
            next = source(&runs[0]);
        }
    }
}
