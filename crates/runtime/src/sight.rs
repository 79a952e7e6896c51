//! Who is shown how much of a run.

use countersign_config::Role;
use countersign_journal::{CallId, Run, RunId, Use};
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
pub(crate) fn covers(policy: &Policy, user: &str, used: &Use) -> bool {
    let object = used.object.split('.').next().unwrap_or_default().to_owned();
    policy.covers(user, used) || policy.covers(user, &Use { object, right: 'R', ..used.clone() })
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
        let mut view = match self.sight(run, &descendants, user).await? {
            Sight::Whole => view,
            Sight::Calls(calls) => return Ok(view.limited_to(&calls)),
        };
        view.handoffs = self.open_handoffs(run, user).await?;
        Ok(view)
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
                let decided = state.ruling.as_ref().is_some_and(|ruling| ruling.by() == Some(user));
                if decided || self.may_see_card(member, &state.approval, user).await? {
                    calls.push(state.approval.proposal.call);
                }
            }
        }
        let takes_part = takes_part(&deployment, run, user);
        if calls.is_empty() && !takes_part {
            return Err(no_run(run.id));
        }
        let covered = |used: &Use| covers(&deployment.policy, user, used);
        // A chat's uploads are its user's own; a workload's are for all who answer it.
        let before = self.read_before(run).await?;
        if !before.iter().all(covered) || run.start.untrusted && !takes_part {
            return Ok(Sight::Calls(calls));
        }
        if [run].into_iter().chain(descendants).flat_map(Run::uses).all(covered) {
            return Ok(Sight::Whole);
        }
        let steps =
            run.calls().take_while(|(_, state)| !state.delegates() && state.uses().all(covered));
        calls.extend(steps.map(|(call, _)| call.id));
        Ok(Sight::Calls(calls))
    }

    /// What had been read before the run began, and so may be in its message or its files.
    async fn read_before(&self, run: &Run) -> Result<Vec<Use>> {
        let mut runs = self.history_of(run).await?;
        runs.extend(self.ancestors(run).await?.into_iter().map(|it| it.run));
        if let Some(attempt) = &run.start.commission.workload {
            let all =
                self.store().workload_runs(attempt.workload).await?.into_iter().map(|it| it.run);
            runs.extend(all.filter(|other| other.started < run.started));
        }
        Ok(runs.iter().flat_map(Run::uses).cloned().collect())
    }
}
