//! Starting a run: from a person's message, or as one direct call.

use std::sync::Arc;

use countersign_journal::{
    Call, CallId, Commission, ConversationId, FileId, Invocation, Run, RunId,
};
use countersign_store::Idempotency;
use tokio::task::JoinHandle;

use crate::deployment::Deployment;
use crate::driver::{Driver, OnText};
use crate::follow::Follower;
use crate::opening::{Opening, Task};
use crate::operations::check_nesting;
use crate::{Error, Result, RunView, Runtime, Updates};

pub(crate) const MOST_MESSAGE_BYTES: usize = 200_000;

/// A person's message to an agent.
#[derive(Default)]
pub struct Ask {
    pub user: String,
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

impl Ask {
    pub fn new(user: impl Into<String>, message: impl Into<String>) -> Self {
        Self { user: user.into(), message: message.into(), ..Self::default() }
    }
}

/// One call of a verb, with no model.
#[derive(Debug, Clone, Default)]
pub struct DirectCall {
    pub user: String,
    pub agent: Option<String>,
    pub verb: String,
    /// A JSON object.
    pub arguments: String,
    pub files: Vec<FileId>,
    pub idempotency_key: Option<String>,
}

/// A run that is under way. Dropping this does not stop it.
pub struct Handle {
    pub id: RunId,
    pub(crate) runtime: Runtime,
    pub(crate) viewer: String,
    /// Of this run, or of the sub-agent's that a decision has just moved on.
    pub(crate) driver: Option<JoinHandle<Result<Run>>>,
    /// Of a run that a message has just begun, so that following it reads nothing back.
    pub(crate) follower: Option<Box<Follower>>,
}

impl Handle {
    /// The run, once it has ended or waits for a person, or as it is when this node shuts down.
    pub async fn rest(self) -> Result<RunView> {
        drop(self.follower);
        let driven = match self.driver {
            Some(driver) => Some(driver.await?),
            None => None,
        };
        let run = match driven {
            Some(Err(error)) if !error.is_conflict() && !error.is_closing() => return Err(error),
            Some(Ok(run)) if run.id == self.id => run,
            _ => match self.runtime.at_rest(self.id).await {
                // The run goes on elsewhere, so its caller must not be told to try again.
                Err(error) if error.is_closing() => self.runtime.stored(self.id).await?.run,
                rested => rested?.run,
            },
        };
        self.runtime.view(&run, &self.viewer).await
    }

    /// The run's updates from its start, until it has ended.
    pub async fn follow(self) -> Result<Updates> {
        match self.follower {
            Some(follower) => Ok(follower.updates()),
            None => self.runtime.follow(&self.viewer, self.id, 0).await,
        }
    }

    /// The run as it is now.
    pub async fn now(&self) -> Result<RunView> {
        self.runtime.run(&self.viewer, self.id).await
    }
}

impl Runtime {
    pub async fn ask(&self, ask: Ask) -> Result<Handle> {
        if ask.message.trim().is_empty() || ask.message.len() > MOST_MESSAGE_BYTES {
            return Err(Error::Invalid(format!(
                "A message has 1 to {MOST_MESSAGE_BYTES} bytes. Upload longer text as a file."
            )));
        }
        // Apart from the caller, who may hang up between the commit and the driver's start.
        tokio::spawn(self.clone().begin_ask(ask)).await?
    }

    async fn begin_ask(self, mut ask: Ask) -> Result<Handle> {
        let on_text = ask.on_text.take();
        let Ask { user, message, agent, conversation, invocation, files, .. } = &ask;
        let body = || format!("{message:?} {agent:?} {conversation:?} {invocation} {files:?}");
        let idempotency = idempotency(user, ask.idempotency_key.as_deref(), body)?;
        loop {
            let deployment = self.deployment().await?;
            let history = match conversation {
                Some(id) => self.own_conversation(user, *id).await?,
                None => Vec::new(),
            };
            // After the history is read, so that a repeat never interrupts its own first run.
            if let Some(handle) = self.repeated(idempotency.as_ref()).await? {
                return Ok(handle);
            }
            let mut opening = addressed(&deployment, &ask, history.last())?;
            opening.files = self.own_files(user, files).await?;
            let _room = self.room_for(user)?;
            // Only a message that will be taken may interrupt.
            if let Some(last) = history.last().filter(|run| !run.status().has_ended()) {
                self.halt(last.id).await?;
                continue;
            }
            let (untrusted, idempotency) = (!files.is_empty(), idempotency.clone());
            let opening =
                Opening { history, untrusted, invocation: *invocation, idempotency, ..opening };
            match self.open(deployment.clone(), opening).await {
                Ok(mut driver) => {
                    driver.on_text = on_text;
                    let follower = Some(Box::new(Follower::of_own(&self, deployment, &driver.run)));
                    return Ok(Handle { follower, ..self.spawn(driver, user) });
                }
                Err(error) if error.is_conflict() => {}
                Err(error) => return Err(error),
            }
        }
    }

    /// A call that the gate refuses is still a run, so that the audit trail has it.
    pub async fn call(&self, call: DirectCall) -> Result<Handle> {
        self.call_on(call, Commission::default()).await
    }

    pub(crate) async fn call_on(&self, call: DirectCall, commission: Commission) -> Result<Handle> {
        let DirectCall { user, agent, verb, arguments, files, idempotency_key } = call;
        check_nesting(&arguments)?;
        let body = || format!("{agent:?} {verb:?} {arguments:?} {files:?}");
        let idempotency = idempotency(&user, idempotency_key.as_deref(), body)?;
        let deployment = self.deployment().await?;
        deployment.user(&user)?;
        let call = Call { id: CallId::fresh(), provider_id: String::new(), verb, arguments };
        let opening = Opening::new(deployment.agent(agent.as_deref())?.0, &user, Task::Call(call));
        let (untrusted, files) = (!files.is_empty(), self.own_files(&user, &files).await?);
        self.begin(
            deployment,
            Opening { files, untrusted, idempotency, commission, ..opening },
            &user,
        )
        .await
    }

    /// Opens the run and sets it going, or gives the one that its idempotency key began.
    pub(crate) async fn begin(
        &self,
        deployment: Arc<Deployment>,
        opening: Opening,
        viewer: &str,
    ) -> Result<Handle> {
        let room = self.room_for(&opening.context.user)?;
        let (runtime, viewer, idempotency) =
            (self.clone(), viewer.to_owned(), opening.idempotency.clone());
        // Apart from the caller, who may hang up between the commit and the driver's start.
        let begun = tokio::spawn(async move {
            let _room = room;
            match runtime.open(deployment, opening).await {
                Ok(driver) => Ok(runtime.spawn(driver, &viewer)),
                Err(error) if error.is_conflict() => Ok(Handle {
                    viewer,
                    ..runtime.repeated(idempotency.as_ref()).await?.ok_or(error)?
                }),
                Err(error) => Err(error),
            }
        });
        begun.await?
    }

    fn spawn(&self, driver: Driver, viewer: &str) -> Handle {
        let handle = self.handle(driver.run.id, viewer);
        Handle { driver: Some(driver.spawn()), ..handle }
    }

    /// A handle on any run. What `viewer` may see of it is checked when it is read.
    pub fn handle(&self, id: RunId, viewer: &str) -> Handle {
        let (runtime, viewer) = (self.clone(), viewer.to_owned());
        Handle { id, runtime, viewer, driver: None, follower: None }
    }

    pub(crate) async fn repeated(&self, request: Option<&Idempotency>) -> Result<Option<Handle>> {
        let Some(request) = request else { return Ok(None) };
        match self.store().idempotent(request).await? {
            Some((_, false)) => Err(Error::Conflict(
                "That idempotency key was used for a different request.".to_owned(),
            )),
            found => Ok(found.map(|(run, _)| self.handle(run, &request.user))),
        }
    }
}

/// Which agent the message goes to, and what it says once a slash command is filled in.
fn addressed(deployment: &Deployment, ask: &Ask, last: Option<&Run>) -> Result<Opening> {
    deployment.user(&ask.user)?;
    let config = deployment.config();
    let command = ask.message.trim().strip_prefix('/').and_then(|typed| {
        let (name, rest) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
        Some((name, config.prompts.get(name)?, rest))
    });
    let prompt = command.map(|(_, prompt, _)| prompt);
    let message = match command {
        Some((name, prompt, rest)) => {
            prompt.expand(rest).map_err(|cause| Error::Invalid(format!("/{name}: {cause}")))?
        }
        None => ask.message.clone(),
    };
    let current = last.map(|run| run.context.agent.as_str());
    let of_prompt = prompt.and_then(|prompt| config.agent_named(prompt.agent.as_deref()?));
    let (id, agent) = deployment.agent(of_prompt.or(ask.agent.as_deref()).or(current))?;
    match current {
        Some(other) if other != id => {
            return Err(Error::Invalid(format!(
                "That conversation is with {other}. Start a new one for {id}."
            )));
        }
        None if !agent.user_invocable => {
            return Err(Error::Forbidden(format!("{id} takes work only from other agents.")));
        }
        _ => {}
    }
    let mut opening = Opening::new(id, &ask.user, Task::Message(message));
    if let Some(prompt) = prompt {
        (opening.commission.model, opening.commission.tools) =
            (prompt.model.clone(), prompt.tools.clone());
    }
    Ok(opening)
}

pub(crate) fn idempotency(
    user: &str,
    key: Option<&str>,
    body: impl FnOnce() -> String,
) -> Result<Option<Idempotency>> {
    match key {
        Some(key) if key.is_empty() || key.len() > 255 => {
            Err(Error::Invalid("An idempotency key has 1 to 255 characters.".to_owned()))
        }
        key => Ok(key.map(|key| Idempotency {
            user: user.to_owned(),
            key: key.to_owned(),
            body: body(),
        })),
    }
}
