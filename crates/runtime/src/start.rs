//! Starting a run: from a person's message, or as one direct call.

use countersign_journal::{
    Call, CallId, Context, ConversationId, Event, FileId, Invocation, Run, RunId, Start, Turn,
};
use countersign_store::Idempotency;
use tokio::task::JoinHandle;

use crate::driver::{Driver, OnText, Outbox};
use crate::{Error, Result, RunView, Runtime, prompt};

const MOST_MESSAGE_BYTES: usize = 200_000;
const MOST_FILES: usize = 20;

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
    pub(crate) driver: Option<JoinHandle<Result<Run>>>,
}

impl Handle {
    /// The run, once it has ended or waits for a person.
    pub async fn rest(self) -> Result<RunView> {
        let driven = match self.driver {
            Some(driver) => Some(driver.await?),
            None => None,
        };
        let run = match driven {
            Some(Err(error)) if !error.is_conflict() => return Err(error),
            Some(Ok(run)) => run,
            _ => self.runtime.at_rest(self.id).await?.run,
        };
        self.runtime.view(&run, &self.viewer).await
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
            if let Some(handle) = self.repeated(idempotency.as_ref()).await? {
                return Ok(handle);
            }
            let deployment = self.deployment().await?;
            deployment.user(user)?;
            let stored = match conversation {
                Some(id) => self.own_conversation(user, *id).await?,
                None => Vec::new(),
            };
            let last = stored.last().map(|it| &it.run);
            let (agent, _) =
                deployment.agent(agent.as_deref().or(last.map(|run| &*run.context.agent)))?;
            if let Some(other) = last.map(|run| &run.context.agent).filter(|other| *other != agent)
            {
                return Err(Error::Invalid(format!(
                    "That conversation is with {other}. Start a new one for {agent}."
                )));
            }
            let setup = deployment.setup(agent, user).await;
            setup.gate(user).check_user()?;
            let files = self.own_files(user, files, MOST_FILES).await?;
            if let Some(last) = last.filter(|run| !run.status().has_ended()) {
                self.halt(last.id).await?;
                continue;
            }
            let history: Vec<Run> = stored.into_iter().map(|it| it.run).collect();
            let (prefix, digest) = match history.last().and_then(|run| run.start.prefix.clone()) {
                Some(digest) => (None, digest),
                None => prompt::prefix(&self, &setup, user)
                    .await
                    .map(|(prefix, digest)| (Some(prefix), digest))?,
            };
            let start = Start {
                conversation: conversation.unwrap_or_else(ConversationId::fresh),
                ordinal: history.last().map_or(0, |run| run.start.ordinal + 1),
                message: Some(message.clone()),
                context: prompt::context(&self, &setup, user, &history, &files).await?,
                untrusted: !files.is_empty()
                    || history.last().is_some_and(|run| run.start.untrusted),
                invocation: *invocation,
                prefix: Some(digest), commission: Default::default(),
                files,
            };
            let context = context(agent, user, deployment.version);
            let (run, mut outbox) =
                Outbox::begin(self.store(), RunId::fresh(), context, start, idempotency.clone())?;
            match outbox.commit(&run).await {
                Err(error) if error.is_conflict() => continue,
                other => other?,
            }
            let mut driver = Driver::new(&self, run, outbox, history, deployment, setup);
            (driver.prefix, driver.on_text) = (prefix, on_text);
            return Ok(self.spawn(driver, user));
        }
    }

    /// A call that the gate refuses is still a run, so that the audit trail has it.
    pub async fn call(&self, call: DirectCall) -> Result<Handle> {
        tokio::spawn(self.clone().begin_call(call)).await?
    }

    async fn begin_call(self, call: DirectCall) -> Result<Handle> {
        let DirectCall { user, agent, verb, arguments, files, idempotency_key } = call;
        let body = || format!("{agent:?} {verb:?} {arguments:?} {files:?}");
        let idempotency = idempotency(&user, idempotency_key.as_deref(), body)?;
        let deployment = self.deployment().await?;
        deployment.user(&user)?;
        let (agent, _) = deployment.agent(agent.as_deref())?;
        let setup = deployment.setup(agent, &user).await;
        let files = self.own_files(&user, &files, MOST_FILES).await?;
        let start = Start {
            conversation: ConversationId::fresh(),
            ordinal: 0,
            message: None,
            context: String::new(),
            untrusted: !files.is_empty(),
            invocation: Invocation::ToolsOnly,
            prefix: None, commission: Default::default(),
            files,
        };
        let context = context(agent, &user, deployment.version);
        let (mut run, mut outbox) =
            Outbox::begin(self.store(), RunId::fresh(), context, start, idempotency.clone())?;
        let calls = vec![Call { id: CallId::fresh(), provider_id: String::new(), verb, arguments }];
        outbox.record(&mut run, Event::Turn(Turn { calls, ..Turn::default() }))?;
        match outbox.commit(&run).await {
            Ok(()) => Ok(self.spawn(
                Driver::new(&self, run, outbox, Vec::new(), deployment.clone(), setup),
                &user,
            )),
            Err(error) if error.is_conflict() => {
                self.repeated(idempotency.as_ref()).await?.ok_or(error)
            }
            Err(error) => Err(error),
        }
    }

    pub(crate) fn spawn(&self, driver: Driver, viewer: &str) -> Handle {
        let handle = self.handle(driver.run.id, viewer);
        Handle { driver: Some(tokio::spawn(driver.drive())), ..handle }
    }

    /// A handle on any run. What `viewer` may see of it is checked when it is read.
    pub fn handle(&self, id: RunId, viewer: &str) -> Handle {
        Handle { id, runtime: self.clone(), viewer: viewer.to_owned(), driver: None }
    }

    async fn repeated(&self, request: Option<&Idempotency>) -> Result<Option<Handle>> {
        let Some(request) = request else { return Ok(None) };
        match self.store().idempotent(request).await? {
            Some((_, false)) => Err(Error::Conflict(
                "That idempotency key was used for a different request.".to_owned(),
            )),
            found => Ok(found.map(|(run, _)| self.handle(run, &request.user))),
        }
    }
}

fn context(agent: &str, user: &str, configuration: u64) -> Context {
    let (agent, user) = (agent.to_owned(), user.to_owned());
    Context { agent, acting_user: user.clone(), user, configuration, company: None, parent: None }
}

fn idempotency(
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
