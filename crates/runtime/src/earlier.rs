//! What the gate needs to know of a run's past.

use countersign_journal::{CallStatus, Movement, Ruling, Run, WriteState};
use countersign_policy::Earlier;

use crate::setup::Setup;
use crate::{Result, Runtime};

/// Only who may answer the run besides its user.
pub(crate) fn people(run: &Run, setup: &Setup) -> Earlier {
    let attempt = run.start.commission.workload.as_ref();
    let kind = attempt.and_then(|attempt| setup.policy.config.workload_types.get(&attempt.kind));
    let responders =
        kind.into_iter().flat_map(|kind| kind.responders.iter().chain([&run.context.user]));
    Earlier { responders: responders.cloned().collect(), ..Earlier::default() }
}

fn may_have_happened(write: &&WriteState) -> bool {
    matches!(write.status(), CallStatus::Ok | CallStatus::Unknown)
}

impl Runtime {
    pub(crate) async fn earlier(&self, run: &Run, setup: &Setup) -> Result<Earlier> {
        let mut earlier = people(run, setup);
        earlier.untrusted = run.start.untrusted && setup.agent.confirm_after_uploads;
        // Passing half of an amount to a sub-agent must not slip under a rule either.
        let family = self.family(run).await?;
        let relatives = || family.iter().filter(|it| it.id != run.id).chain([run]);
        for write in relatives().flat_map(Run::writes).filter(may_have_happened) {
            let stored = write.outcome.as_ref().map_or(&[][..], |outcome| &outcome.stored);
            earlier.written.extend(stored.iter().map(|record| record.key.clone()));
            if let Some(movement) = write.intent.as_ref().and_then(|intent| intent.movement.clone())
            {
                let document = movement.document.or_else(|| Some(stored.first()?.key.clone()));
                earlier.movements.push(Movement { document, ..movement });
            }
        }
        for (_, call) in relatives().flat_map(Run::calls) {
            if let Some(Ruling::Rejected { .. }) =
                call.approvals.last().and_then(|it| it.ruling.as_ref())
            {
                let proposed = call
                    .approvals
                    .iter()
                    .map(|it| &it.approval.plans)
                    .filter(|plans| !plans.is_empty());
                earlier.rejected.extend(
                    proposed.map(|plans| plans.iter().map(|plan| plan.effect.clone()).collect()),
                );
            }
        }
        if let Some(attempt) = &run.start.commission.workload {
            let runs = self.store().workload_runs(attempt.workload).await?;
            let before = runs
                .iter()
                .map(|it| &it.run)
                .filter(|it| it.start.commission.workload.as_ref() != Some(attempt));
            let intents = before
                .flat_map(Run::writes)
                .filter(may_have_happened)
                .filter_map(|write| write.intent.as_ref());
            earlier.attempted =
                intents.map(|it| (it.plan.target.clone(), it.plan.effect.clone())).collect();
        }
        Ok(earlier)
    }
}
