//! What the gate needs to know of a run's past.

use countersign_journal::{CallState, Movement, Operation, Ruling, Run, WriteState};
use countersign_policy::Earlier;

use crate::setup::Setup;
use crate::{Result, Runtime};

/// Who may answer a request of the run that no rule governs.
pub(crate) fn confirmers(run: &Run, setup: &Setup) -> Vec<String> {
    people(run, setup).confirmers(run.acting_user())
}

/// Only who may answer the run besides its acting user.
fn people(run: &Run, setup: &Setup) -> Earlier {
    let attempt = run.start.commission.workload.as_ref();
    let kind = attempt.and_then(|attempt| setup.policy.config.workload_types.get(&attempt.kind));
    let responders =
        kind.into_iter().flat_map(|kind| kind.responders.iter().chain([&run.context.user]));
    Earlier { responders: responders.cloned().collect(), ..Earlier::default() }
}

fn changes<'a>(runs: impl Iterator<Item = &'a Run>) -> impl Iterator<Item = &'a WriteState> {
    runs.flat_map(Run::writes).filter(|write| write.may_have_happened())
}

/// If the call was rejected, the effects of each version of it that was put to a person.
fn rejected(call: &CallState) -> impl Iterator<Item = Vec<String>> {
    let ruling = call.approvals.last().and_then(|last| last.ruling.as_ref());
    let cards =
        call.approvals.iter().filter(move |_| matches!(ruling, Some(Ruling::Rejected { .. })));
    let versions = cards.map(|it| &it.approval.plans).filter(|plans| !plans.is_empty());
    versions.map(|plans| plans.iter().map(|plan| plan.effect.clone()).collect())
}

/// A sub-agent cannot waive the check for an agent above it.
fn checks_outside_text(run: &Run, setup: &Setup) -> bool {
    let mut above = run.start.commission.above.iter().map(|id| setup.policy.config.agents.get(id));
    setup.agent.confirm_after_uploads
        || above.any(|agent| agent.is_none_or(|agent| agent.confirm_after_uploads))
}

impl Runtime {
    pub(crate) async fn earlier(&self, run: &Run, setup: &Setup) -> Result<Earlier> {
        let mut earlier = people(run, setup);
        earlier.initiators = vec![run.context.user.clone(), run.context.acting_user.clone()];
        earlier.initiators.dedup();
        // Passing half of an amount to another agent must not slip under a rule either.
        let mut family = self.family(run).await?;
        if family.iter().chain([run]).any(|it| it.start.commission.client) {
            let mut sitting = self.sitting(&run.context.user).await?;
            sitting.retain(|it| family.iter().all(|relative| relative.id != it.id));
            family.splice(..0, sitting);
        }
        let relatives = || family.iter().filter(|it| it.id != run.id).chain([run]);
        for write in changes(relatives()) {
            let stored = write.outcome.as_ref().map_or(&[][..], |outcome| &outcome.stored);
            // Touching someone else's line does not make it the run's own.
            if write.intent.as_ref().is_some_and(|it| it.plan.operation == Operation::Create) {
                earlier.created.extend(stored.iter().map(|record| record.key.clone()));
            }
            if let Some(movement) = write.intent.as_ref().and_then(|intent| intent.movement.clone())
            {
                let document = movement.document.or_else(|| Some(stored.first()?.key.clone()));
                earlier.movements.push(Movement { document, ..movement });
            }
        }
        earlier.rejected =
            relatives().flat_map(Run::calls).flat_map(|(_, call)| rejected(call)).collect();
        let attempts = self.other_attempts(run).await?;
        let intents = changes(attempts.iter()).filter_map(|write| write.intent.as_ref());
        earlier.attempted =
            intents.map(|it| (it.plan.target.clone(), it.plan.effect.clone())).collect();
        if checks_outside_text(run, setup) {
            let readers = || relatives().chain(&attempts);
            earlier.untrusted = readers().any(Run::has_outside_data);
            earlier.described = readers().flat_map(Run::described).map(str::to_owned).collect();
        }
        Ok(earlier)
    }
}
