//! What the gate needs to know of a run's past.

use countersign_books::StandardSet;
use countersign_journal::{CallState, Movement, Operation, Ruling, Run, WriteState};
use countersign_policy::{PriorWork, initiators, responders};

use crate::agent::BoundAgent;
use crate::{Result, Runs};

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
fn checks_outside_text(run: &Run, agent: &BoundAgent) -> bool {
    let mut above =
        run.start.assignment.delegated_by.iter().map(|id| agent.policy.config.agents.get(id));
    agent.settings.confirm_after_uploads
        || above.any(|it| it.is_none_or(|it| it.confirm_after_uploads))
}

fn enters_bills(agent: &BoundAgent) -> bool {
    let mut tools = agent.policy.config.tools_of(&agent.settings);
    tools.any(|(.., name, it)| {
        StandardSet::named(it.object(name)).is_some_and(StandardSet::is_from_vendor)
    })
}

pub async fn prior_work(runs: &Runs, run: &Run, agent: &BoundAgent) -> Result<PriorWork> {
    let responders = responders(&agent.policy.config, run).unwrap_or_default();
    let mut prior = PriorWork { responders, initiators: initiators(run), ..PriorWork::default() };
    // Passing half of an amount to another agent must not slip under a rule either.
    let mut family = runs.family(run).await?;
    if family.iter().chain([run]).any(|it| it.start.assignment.is_mcp_call) {
        let mut recent = runs.recent_mcp_changes(&run.context.user).await?;
        recent.retain(|it| family.iter().all(|relative| relative.id != it.id));
        family.splice(..0, recent);
    }
    let relatives = || family.iter().filter(|it| it.id != run.id).chain([run]);
    let mut writes = Vec::from_iter(changes(relatives()));
    // A document counts as its latest write left it, and cards are decided in any order.
    writes.sort_by_key(|write| write.at);
    for write in writes {
        let stored = write.outcome.as_ref().map_or(&[][..], |outcome| &outcome.stored);
        // Touching someone else's line does not make it the run's own.
        if write.intent.as_ref().is_some_and(|it| it.plan.operation == Operation::Create) {
            prior.created.extend(stored.iter().map(|record| record.key.clone()));
        }
        if let Some(movement) = write.intent.as_ref().and_then(|intent| intent.movement.clone()) {
            let document = movement.document.or_else(|| Some(stored.first()?.key.clone()));
            prior.movements.push(Movement { document, ..movement });
        }
    }
    prior.rejected =
        relatives().flat_map(Run::calls).flat_map(|(_, call)| rejected(call)).collect();
    let attempts = runs.other_attempts(run).await?;
    let undone = runs.undone(&attempts).await?;
    let standing = changes(attempts.iter()).filter(|write| !write.is_among(&undone));
    for intent in standing.filter_map(|write| write.intent.as_ref()) {
        prior.attempted.add(&intent.plan, intent.proposed_effect.as_deref());
    }
    prior.files = relatives().flat_map(|it| it.start.files.clone()).collect();
    if enters_bills(agent) {
        let history = runs.history_of(run).await?;
        prior.earlier_files = history.into_iter().flat_map(|it| it.start.files).collect();
    }
    if checks_outside_text(run, agent) {
        let readers = || relatives().chain(&attempts);
        prior.untrusted = readers().any(Run::has_outside_data);
        prior.described = readers().flat_map(Run::described).map(str::to_owned).collect();
    }
    Ok(prior)
}
