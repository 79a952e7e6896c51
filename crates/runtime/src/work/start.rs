//! Starting a run: from a person's message, as one direct call, or by handing work on.

use std::sync::Arc;

use countersign_engine::{Deployment, Driver, OnText, Opening, Task, handoffs};
use countersign_journal::{
    Assignment, Call, CallId, ConversationId, FileId, Invocation, Run, RunId,
};
use countersign_store::Idempotency;

use super::Work;
use crate::approvals::deciders;
use crate::viewer::{Follower, no_run};
use crate::{Error, Handle, OutageView, Result, RunView, Viewer, nesting};

pub(crate) const MOST_MESSAGE_BYTES: usize = 200_000;
pub(crate) const MOST_KEY_BYTES: usize = 255;

/// A person's message to an agent.
#[derive(Default)]
pub struct NewRun {
    pub message: String,
    /// The conversation's agent, or else the general one, if absent.
    pub agent: Option<String>,
    /// A new one if absent. A run that is under way in it is interrupted.
    pub conversation: Option<ConversationId>,
    pub invocation: Invocation,
    pub files: Vec<FileId>,
    /// With the same key and request, the user gets the first run again.
    pub idempotency_key: Option<String>,
    /// Receives the model's text as it arrives, until the run first comes to rest.
    pub on_text: Option<OnText>,
}

impl NewRun {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }
}

/// One call of a verb, with no model.
#[derive(Debug, Clone, Default)]
pub struct NewCall {
    /// The general one, if absent.
    pub agent: Option<String>,
    pub verb: String,
    /// A JSON object.
    pub arguments: String,
    pub files: Vec<FileId>,
    pub idempotency_key: Option<String>,
}

impl Work {
    pub async fn ask(&self, new: NewRun) -> Result<Handle> {
        if new.message.trim().is_empty() || new.message.len() > MOST_MESSAGE_BYTES {
            return Err(Error::MessageLength);
        }
        // Apart from the caller, who may hang up between the commit and the driver's start.
        tokio::spawn(self.clone().begin_message(new)).await?
    }

    async fn begin_message(self, mut new: NewRun) -> Result<Handle> {
        let engine = &self.node.engine;
        let user = self.user();
        let on_text = new.on_text.take();
        let NewRun { message, agent, conversation, invocation, files, .. } = &new;
        let body = || format!("{message:?} {agent:?} {conversation:?} {invocation} {files:?}");
        let idempotency = idempotency(user, new.idempotency_key.as_deref(), body)?;
        loop {
            let deployment = self.node.deployment().await?;
            let history = match conversation {
                Some(id) => self.own_conversation(*id).await?,
                None => Vec::new(),
            };
            // After the history is read, so that a repeat never interrupts its own first run.
            if let Some(handle) = self.repeated(idempotency.as_ref()).await? {
                return Ok(handle);
            }
            let mut opening = addressed(&deployment, user, &new, history.last())?;
            opening.hand_in(self.with_parts(&self.own_files(files).await?).await?);
            let _slot = engine.admission.admit(user)?;
            // Only a message that will be taken may interrupt.
            if let Some(last) = history.last().filter(|run| !run.status().has_ended()) {
                let below = engine.runs.descendants(last).await?;
                if below.iter().chain([last]).any(|run| OutageView::of(run).is_some()) {
                    return Err(Error::WaitsForErp);
                }
                let is_for_others = |run: &Run| {
                    let mut open = run.open_approvals().filter_map(|it| run.approval(it.id));
                    let now = self.node.store.now();
                    open.any(|it| {
                        deciders(&deployment.policy, run, it, now).signature_of(user).is_none()
                    })
                };
                if below.iter().chain([last]).any(is_for_others) {
                    return Err(Error::WaitsForOthers);
                }
                engine.halt(last.id).await?;
                continue;
            }
            let idempotency = idempotency.clone();
            let opening = Opening { history, invocation: *invocation, idempotency, ..opening };
            match engine.open(deployment.clone(), opening).await {
                Ok(mut driver) => {
                    driver.on_text = on_text;
                    let follower = Follower::of_own(Viewer::clone(&self), deployment, driver.run());
                    return Ok(Handle { follower: Some(Box::new(follower)), ..self.spawn(driver) });
                }
                Err(error) if error.is_conflict() => {}
                Err(error) => return Err(error.into()),
            }
        }
    }

    /// A call that the gate refuses is still a run, so that the audit trail has it.
    pub async fn call(&self, call: NewCall) -> Result<Handle> {
        self.call_on(call, Assignment::default()).await
    }

    pub(crate) async fn call_on(&self, call: NewCall, assignment: Assignment) -> Result<Handle> {
        let NewCall { agent, verb, arguments, files, idempotency_key } = call;
        if !nesting::is_shallow(&arguments) {
            return Err(Error::NestedTooDeeply);
        }
        let body = || format!("{agent:?} {verb:?} {arguments:?} {files:?}");
        let idempotency = idempotency(self.user(), idempotency_key.as_deref(), body)?;
        let deployment = self.node.deployment().await?;
        deployment.user(self.user())?;
        let (agent, _) = deployment.agent(agent.as_deref())?;
        let call = Call { id: CallId::fresh(), provider_id: String::new(), verb, arguments };
        let mut opening = Opening::new(RunId::fresh(), agent, self.user(), Task::Call(call));
        opening.hand_in(self.with_parts(&self.own_files(&files).await?).await?);
        self.begin(deployment, Opening { idempotency, assignment, ..opening }).await
    }

    /// Starts the next agent after a completed run. Doing so again gives the same run.
    pub async fn hand_off(&self, id: RunId, name: &str) -> Result<Handle> {
        let deployment = self.node.deployment().await?;
        let run = self.node.engine.runs.load(id).await?;
        let view = self.view(&run).await?;
        let config = deployment.config();
        let handoff = handoffs::find(config, &run, name)?;
        let history = self.node.engine.runs.history_of(&run).await?;
        let obstacle =
            handoffs::obstacle(&deployment.policy, &handoff, &history, &run, self.user());
        if let Some(obstacle) = obstacle {
            return Err(Error::HandoffClosed(obstacle));
        }
        if !view.handoffs.iter().any(|open| open.label == handoff.label) {
            return Err(Error::NothingToHandOff);
        }
        let note = run.answer();
        let mut opening = handoffs::opening(RunId::fresh(), config, &handoff, &history, &run, note);
        opening.context.acting_user = self.user().to_owned();
        let key = format!("handoff {id} {}", handoff.agent);
        opening.idempotency = idempotency(&run.context.user, Some(&key), String::new)?;
        self.begin(deployment, opening).await
    }

    /// Stops a run of the user's own: reads are cancelled, and unsent writes withdrawn.
    pub async fn cancel(&self, id: RunId) -> Result<RunView> {
        if self.node.engine.runs.load(id).await?.context.user != self.user() {
            return Err(no_run(id));
        }
        self.view(&self.node.engine.halt(id).await?.run).await
    }

    /// Opens the run and sets it going, or gives the one that its idempotency key began.
    pub(super) async fn begin(
        &self,
        deployment: Arc<Deployment>,
        opening: Opening,
    ) -> Result<Handle> {
        let slot = self.node.engine.admission.admit(&opening.context.user)?;
        let work = self.clone();
        let idempotency = opening.idempotency.clone();
        // Apart from the caller, who may hang up between the commit and the driver's start.
        let begun = tokio::spawn(async move {
            let _slot = slot;
            match work.node.engine.open(deployment, opening).await {
                Ok(driver) => Ok(work.spawn(driver)),
                Err(error) if error.is_conflict() => {
                    work.repeated(idempotency.as_ref()).await?.ok_or(error.into())
                }
                Err(error) => Err(error.into()),
            }
        });
        begun.await?
    }

    fn spawn(&self, driver: Driver) -> Handle {
        let handle = self.handle(driver.run().id);
        Handle { driver: Some(driver.spawn()), ..handle }
    }

    /// The run that an earlier request with this key began.
    pub(super) async fn repeated(&self, request: Option<&Idempotency>) -> Result<Option<Handle>> {
        let Some(request) = request else { return Ok(None) };
        match self.node.store.idempotent(request).await? {
            Some((_, false)) => Err(Error::KeyReused),
            found => Ok(found.map(|(run, _)| self.handle(run))),
        }
    }
}

/// Which agent the message goes to, and what it says once a slash command is filled in.
fn addressed(
    deployment: &Deployment,
    user: &str,
    new: &NewRun,
    last: Option<&Run>,
) -> Result<Opening> {
    deployment.user(user)?;
    let config = deployment.config();
    let command = new.message.trim().strip_prefix('/').and_then(|typed| {
        let (name, rest) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
        Some((name, config.prompts.get(name)?, rest))
    });
    let prompt = command.map(|(_, prompt, _)| prompt);
    let message = match command {
        Some((name, prompt, rest)) => prompt.expand(rest).map_err(|cause| Error::SlashCommand {
            command: name.to_owned(),
            cause: cause.to_string(),
        })?,
        None => new.message.clone(),
    };
    let current = last.map(|run| run.context.agent.as_str());
    let of_prompt = prompt.and_then(|prompt| config.agent_named(prompt.agent.as_deref()?));
    let (id, agent) = deployment.agent(of_prompt.or(new.agent.as_deref()).or(current))?;
    match current {
        Some(other) if other != id => {
            return Err(Error::OtherAgent { current: other.to_owned(), wanted: id.to_owned() });
        }
        None if !agent.user_invocable => {
            return Err(Error::AgentTakesNoMessages(id.to_owned()));
        }
        _ => {}
    }
    let mut opening = Opening::new(RunId::fresh(), id, user, Task::Message(message));
    if let Some(prompt) = prompt {
        opening.assignment.model = prompt.model.clone();
        opening.assignment.tools = prompt.tools.clone();
    }
    Ok(opening)
}

pub(crate) fn idempotency(
    user: &str,
    key: Option<&str>,
    body: impl FnOnce() -> String,
) -> Result<Option<Idempotency>> {
    match key {
        Some(key) if key.is_empty() || key.len() > MOST_KEY_BYTES => Err(Error::KeyLength),
        key => Ok(key.map(|key| Idempotency {
            user: user.to_owned(),
            key: key.to_owned(),
            body: body(),
        })),
    }
}
