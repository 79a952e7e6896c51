//! Handing work from one agent to the next, by the agent or by a person.

use countersign_config::{Config, Handoff};
use countersign_journal::{Consequence, Run, RunId, RunStatus};
use countersign_table::unknown;

use crate::opening::Opening;
use crate::start::idempotency;
use crate::states::Course;
use crate::verbs::Effect;
use crate::{Error, Handle, HandoffView, Result, Runtime};

/// The agent's handoffs whose next agent exists, which each then names by id. In a workload,
/// the type's cooperating agents are among them.
pub(crate) fn declared(config: &Config, agent: &str, workload_type: Option<&str>) -> Vec<Handoff> {
    let own = config.agents.get(agent).into_iter().flat_map(|agent| agent.handoffs.clone());
    let kind = workload_type.and_then(|kind| config.workload_types.get(kind));
    let cooperating =
        kind.into_iter().flat_map(|kind| kind.cooperating_agents.iter().chain([&kind.agent]));
    let cooperating = cooperating.filter(|other| *other != agent).map(|other| Handoff {
        label: other.clone(),
        agent: other.clone(),
        send: true,
        ..Handoff::default()
    });
    let resolve =
        |it: Handoff| Some(Handoff { agent: config.agent_named(&it.agent)?.to_owned(), ..it });
    let mut handoffs: Vec<Handoff> = own.filter_map(resolve).collect();
    // An agent's own handoff may have a checkpoint, which the workload's must not open a way round.
    let others: Vec<Handoff> = cooperating
        .filter_map(resolve)
        .filter(|it| handoffs.iter().all(|own| own.agent != it.agent))
        .collect();
    handoffs.extend(others);
    handoffs
}

pub(crate) fn of_run(config: &Config, run: &Run) -> Vec<Handoff> {
    declared(config, &run.context.agent, run.start.commission.workload.as_ref().map(|it| &*it.kind))
}

/// The one with that label, or else the first to that agent.
pub(crate) fn find(config: &Config, run: &Run, name: &str) -> Result<Handoff> {
    let handoffs = of_run(config, run);
    let by_label = handoffs.iter().find(|it| it.label.eq_ignore_ascii_case(name));
    let found = by_label
        .or_else(|| handoffs.iter().find(|it| Some(&*it.agent) == config.agent_named(name)));
    found.cloned().ok_or_else(|| {
        Error::Invalid(unknown("handoff", name, handoffs.iter().map(|it| &*it.agent)))
    })
}

/// Why the handoff is not open, if it is not.
pub(crate) fn obstacle(
    policy: &countersign_policy::Policy,
    handoff: &Handoff,
    history: &[Run],
    run: &Run,
    user: &str,
) -> Option<String> {
    let agent = &handoff.agent;
    if run.context.parent.is_some() {
        return Some(
            "A sub-agent cannot hand off. Answer the agent that gave you the task.".to_owned(),
        );
    }
    if !policy.may_use(user, agent) {
        return Some(format!(
            "{user} is not among the users of {agent}, or that agent is not active."
        ));
    }
    let state = || Course::of(&policy.config, history, run).state();
    let needed = handoff.state.as_deref().filter(|needed| Some(*needed) != state());
    needed.map(|state| format!("The handoff to {agent} is open only in the state {state}."))
}

/// The next agent's first message.
pub(crate) fn opening(
    config: &Config,
    handoff: &Handoff,
    history: &[Run],
    run: &Run,
    note: Option<&str>,
) -> Opening {
    let from = &run.context.agent;
    let prompt =
        Some(handoff.prompt.trim()).filter(|it| !it.is_empty()).unwrap_or("Take this work over.");
    let note = note
        .filter(|it| !it.trim().is_empty())
        .map(|note| format!("\n\nFrom {from}: {note}"))
        .unwrap_or_default();
    let changes: Vec<_> = history
        .iter()
        .chain([run])
        .flat_map(Run::writes)
        .filter_map(crate::ChangeView::new)
        .collect();
    let changes = Some(crate::view::listed(&changes))
        .filter(|it| !it.is_empty())
        .map(|it| format!("\n\nAlready done:{it}"));
    let signed: String =
        Course::of(config, history, run).signed().map(|line| format!("\n\n{line}")).collect();
    let message = format!("{prompt}{note}{signed}{}", changes.unwrap_or_default());
    let mut opening = Opening::after(run, history, &handoff.agent, message);
    opening.commission.predecessor = Some(run.id);
    opening
}

/// What a `handoff` call comes to, once the next agent's run is stored.
pub(crate) fn taken_over(agent: &str) -> Effect {
    let text = format!("{agent} has taken the work over.");
    Effect::concluding(text, Consequence::HandedTo(agent.to_owned()))
}

impl Runtime {
    /// Starts the next agent after a completed run. Doing so again gives the same run.
    pub async fn hand_off(&self, user: &str, id: RunId, name: &str) -> Result<Handle> {
        let (deployment, run) = (self.deployment().await?, self.stored(id).await?.run);
        let view = self.view(&run, user).await?;
        let (handoff, history) =
            (find(deployment.config(), &run, name)?, self.history_of(&run).await?);
        if let Some(obstacle) = obstacle(&deployment.policy, &handoff, &history, &run, user) {
            return Err(Error::Forbidden(obstacle));
        }
        if !view.handoffs.iter().any(|open| open.label == handoff.label) {
            return Err(Error::Conflict(
                "Only a completed run of your own can be handed off: one that has not been \
                 yet, and in a workload one of its last attempt."
                    .to_owned(),
            ));
        }
        let mut opening = opening(deployment.config(), &handoff, &history, &run, run.answer());
        opening.context.acting_user = user.to_owned();
        opening.idempotency = idempotency(
            &run.context.user,
            Some(&format!("handoff {id} {}", handoff.agent)),
            String::new,
        )?;
        self.begin(deployment, opening, user).await
    }

    /// `history` is the earlier runs of its conversation, if the caller has them.
    pub(crate) async fn open_handoffs(
        &self,
        run: &Run,
        history: Option<&[Run]>,
        user: &str,
    ) -> Result<Vec<HandoffView>> {
        let is_ready = run.status() == RunStatus::Completed
            && run.start.message.is_some()
            && run.handed_to().is_none();
        let deployment = self.last_deployment().await;
        let mut handoffs = if is_ready { of_run(deployment.config(), run) } else { Vec::new() };
        let kind = run.start.commission.workload.as_ref().map(|attempt| &attempt.kind);
        let responds =
            kind.is_some_and(|kind| crate::workloads::responds(deployment.config(), kind, user));
        if handoffs.is_empty() || run.context.user != user && !responds {
            return Ok(Vec::new());
        }
        // An attempt does not know what later ones wrote, and so could write it again.
        if self.is_superseded(run).await? {
            return Ok(Vec::new());
        }
        let history = match history {
            Some(history) => history,
            None => &self.history_of(run).await?,
        };
        handoffs
            .retain(|handoff| obstacle(&deployment.policy, handoff, history, run, user).is_none());
        Ok(handoffs
            .into_iter()
            .map(|Handoff { label, agent, .. }| HandoffView { label, agent })
            .collect())
    }
}
