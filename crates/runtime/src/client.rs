//! Calls from an outside model, such as an MCP client's.
//!
//! Each is a run of its own. So that the model gains nothing by that, the gate judges a change as
//! if the user's recent ones had been part of the same run.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use aws_lc_rs::digest::{SHA256, digest};
use countersign_journal::{CallStatus, Commission, FileId, Operation, Run, RunId, VerbSchema};
use countersign_policy::check_numbers;
use countersign_store::StoredFile;
use futures::future::BoxFuture;
use indexmap::IndexMap;
use jiff::{SignedDuration, Timestamp};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::start::idempotency;
use crate::tend::no_run;
use crate::verbs::Manner;
use crate::{DirectCall, Error, Handle, Offer, Result, RunView, Runtime, lock, prompt};

/// For this long, a client's changes count together.
const SITTING: SignedDuration = SignedDuration::from_hours(1);
/// For this long after a change was made, the same call is taken to be that one sent again.
const RESEND: SignedDuration = SignedDuration::from_mins(10);
/// How long one change holds up the user's next.
const LONGEST_TURN: Duration = Duration::from_secs(30);

/// The argument that tells a deliberate repeat from a request sent again.
const REPEAT: &str = "repeat";

/// These serve a conversation of ours: its questions, its state, its memory or its files.
const OURS_ALONE: [&str; 8] = [
    "ask_user",
    "set_state",
    "handoff",
    "remember",
    "read_file",
    "search_files",
    "create_file",
    "edit_file",
];

/// By user. Changes sent side by side take turns, so that each is judged on those before it.
pub(crate) type Turns = Mutex<HashMap<String, Arc<tokio::sync::Mutex<()>>>>;

/// One agent, as one user's outside model may use it.
#[derive(Clone)]
pub struct Client {
    runtime: Runtime,
    agent: String,
    user: String,
}

#[derive(Debug, Clone)]
pub struct ClientVerb {
    pub name: String,
    pub description: String,
    /// The JSON Schema of its arguments.
    pub parameters: Value,
    pub is_read_only: bool,
}

pub struct Called {
    pub run: Handle,
    /// The run is that of an earlier, equal call, and nothing was done again.
    pub is_resend: bool,
}

impl Runtime {
    /// For the general agent, if none is named.
    pub async fn client(&self, agent: Option<&str>, user: &str) -> Result<Client> {
        let deployment = self.deployment().await?;
        let (id, agent) = deployment.agent(agent)?;
        if !agent.user_invocable || !deployment.policy.may_use(user, id) {
            return Err(Error::Forbidden(format!(
                "{user} is not among the users of {id}, or that agent is not active, or it takes \
                 work only from other agents."
            )));
        }
        Ok(Client { runtime: self.clone(), agent: id.to_owned(), user: user.to_owned() })
    }

    /// The runs of the recent changes that the user's clients asked for, sub-agents' included.
    pub(crate) async fn sitting(&self, user: &str) -> Result<Vec<Run>> {
        let keyed = self.store().keyed_runs(user, Timestamp::now() - SITTING).await?;
        let mut runs = Vec::new();
        for run in keyed.into_iter().map(|it| it.run).filter(|it| it.start.commission.client) {
            runs.extend(self.descendants(&run).await?);
            runs.push(run);
        }
        Ok(runs)
    }
}

impl Client {
    /// The agent's instructions and its catalogue of tools.
    pub fn instructions(&self) -> BoxFuture<'_, Result<String>> {
        Box::pin(async {
            let setup = self.runtime.deployment().await?.setup(&self.agent, &self.user).await;
            Ok(prompt::for_client(&setup, &self.user))
        })
    }

    pub fn verbs(&self) -> BoxFuture<'_, Result<Vec<ClientVerb>>> {
        Box::pin(async {
            let setup = self.runtime.deployment().await?.setup(&self.agent, &self.user).await;
            let verbs = self.runtime.0.options.verbs.schemas(&Offer::new(&setup, &self.user, None));
            verbs.into_iter().filter(|it| self.knows(&it.name)).map(|it| self.verb(it)).collect()
        })
    }

    /// The slash commands that are for this agent or for any, by name.
    pub async fn prompts(&self) -> Result<IndexMap<String, countersign_config::Prompt>> {
        let deployment = self.runtime.deployment().await?;
        let (config, mut prompts) = (deployment.config(), deployment.config().prompts.clone());
        prompts.retain(|_, prompt| {
            let agent = prompt.agent.as_deref().and_then(|name| config.agent_named(name));
            agent.is_none_or(|agent| agent == self.agent)
        });
        Ok(prompts)
    }

    /// Whether there is such a verb for clients. If the agent lacks it, the gate says why.
    pub fn knows(&self, verb: &str) -> bool {
        self.runtime.0.options.verbs.has(verb) && !OURS_ALONE.contains(&verb)
    }

    fn is_read_only(&self, verb: &str) -> bool {
        self.runtime.0.options.verbs.manner(verb) == Manner::Reads
    }

    fn verb(&self, VerbSchema { name, description, parameters }: VerbSchema) -> Result<ClientVerb> {
        let mut parameters: Value = serde_json::from_str(parameters.get())?;
        let is_read_only = self.is_read_only(&name);
        if !is_read_only {
            let about = "Only to make the very same change again on purpose: 2, then 3.";
            parameters["properties"][REPEAT] = json!({"type": "integer", "description": about});
        }
        Ok(ClientVerb { name, description, parameters, is_read_only })
    }

    /// `arguments` is a JSON object, as the client wrote it.
    pub fn call(&self, verb: &str, arguments: &str) -> BoxFuture<'static, Result<Called>> {
        let client = self.clone();
        let call = DirectCall {
            user: self.user.clone(),
            agent: Some(self.agent.clone()),
            verb: verb.to_owned(),
            arguments: arguments.to_owned(),
            ..DirectCall::default()
        };
        Box::pin(async move {
            if !client.knows(&call.verb) {
                return Err(Error::NotFound(format!("There is no tool `{}`.", call.verb)));
            }
            check_numbers(&call.arguments)?;
            if client.is_read_only(&call.verb) {
                return Ok(Called { run: client.start(call).await?, is_resend: false });
            }
            // Apart from the caller, who may hang up while it is this change's turn.
            tokio::spawn(client.change(call)).await?
        })
    }

    async fn start(&self, call: DirectCall) -> Result<Handle> {
        self.runtime.call_on(call, Commission { client: true, ..Commission::default() }).await
    }

    /// A resent request has a new id and perhaps a new connection, so only its content can tell
    /// it. Equal calls form a chain of idempotency keys, each made from the run before, so that
    /// two nodes that get one request agree on its key.
    async fn change(self, mut call: DirectCall) -> Result<Called> {
        let turn = lock(&self.runtime.0.turns).entry(self.user.clone()).or_default().clone();
        let turn = turn.lock_owned().await;
        let content =
            format!("{} {} {}", self.agent, call.verb, take_content(&mut call.arguments)?);
        let key = |after: Option<RunId>| {
            let link = after.map(|run| run.to_string()).unwrap_or_default() + &content;
            format!("client {}", hex::encode(digest(&SHA256, link.as_bytes())))
        };
        let mut last = None;
        while let Some(request) = idempotency(&self.user, Some(&key(last)), String::new)?
            && let Some((run, _)) = self.runtime.store().idempotent(&request).await?
        {
            last = Some(run);
        }
        if let Some(id) = last
            && self.stands(&self.runtime.stored(id).await?.run).await?
        {
            return Ok(Called { run: self.runtime.handle(id, &self.user), is_resend: true });
        }
        let run = self.start(DirectCall { idempotency_key: Some(key(last)), ..call }).await?;
        let (runtime, id) = (self.runtime, run.id);
        tokio::spawn(async move {
            let _ = tokio::time::timeout(LONGEST_TURN, runtime.at_rest(id)).await;
            drop(turn);
        });
        Ok(Called { run, is_resend: false })
    }

    /// Whether it is under way, or has just taken effect, or may have. Once the client has changed
    /// the same record again, an equal call means to change it back.
    async fn stands(&self, run: &Run) -> Result<bool> {
        if !run.status().has_ended() {
            return Ok(true);
        }
        let took_effect = |status| matches!(status, CallStatus::Ok | CallStatus::Unknown);
        let has_acted = run.delegations().next().is_some()
            || run.calls().any(|(_, call)| took_effect(call.status()))
            || run.writes().any(|write| took_effect(write.status()));
        if !has_acted || run.updated < Timestamp::now() - RESEND {
            return Ok(false);
        }
        let sitting = self.runtime.sitting(&self.user).await?;
        let mut later = sitting.iter().filter(|it| it.updated > run.updated).flat_map(modified);
        Ok(!later.any(|target| modified(run).any(|own| own == target)))
    }

    /// One of the user's calls through this agent, once it has ended or `patience` has run out.
    pub fn outcome(&self, id: RunId, patience: Duration) -> BoxFuture<'_, Result<RunView>> {
        Box::pin(async move {
            let run = self.runtime.stored(id).await?.run;
            let is_own = run.context.user == self.user && run.context.agent == self.agent;
            if !is_own || !run.start.commission.client {
                return Err(no_run(id));
            }
            if !patience.is_zero() {
                let updates = self.runtime.follow(&self.user, id, run.sequence).await?;
                let _ = tokio::time::timeout(patience, futures::StreamExt::count(updates)).await;
            }
            self.runtime.run(&self.user, id).await
        })
    }

    /// The name and content of a file that one of those calls made.
    pub async fn file(&self, run: RunId, id: FileId) -> Result<StoredFile> {
        let view = self.outcome(run, Duration::ZERO).await?;
        if !view.calls.iter().flat_map(|call| &call.files).any(|file| file.id == id) {
            return Err(Error::NotFound(format!("That call made no file {id}.")));
        }
        self.runtime.download(&self.user, id, None).await
    }
}

/// The records that a run has modified.
fn modified(run: &Run) -> impl Iterator<Item = &str> {
    let done = run.writes().filter(|write| write.status() == CallStatus::Ok);
    let plans = done.filter_map(|write| Some(&write.intent.as_ref()?.plan));
    plans.filter(|plan| plan.operation == Operation::Modify).map(|plan| &*plan.target)
}

/// Takes `repeat` out of the arguments, and spells what they ask for. A model that tries again
/// may order its keys or word its reason differently.
fn take_content(arguments: &mut String) -> Result<String> {
    let invalid = |_| Error::Invalid("The arguments must be one JSON object.".to_owned());
    let mut content: Map<String, Value> = serde_json::from_str(arguments).map_err(invalid)?;
    if content.contains_key(REPEAT) {
        let mut exact: IndexMap<String, &RawValue> = serde_json::from_str(arguments)?;
        exact.shift_remove(REPEAT);
        *arguments = serde_json::to_string(&exact)?;
    }
    content.retain(|name, value| name != "reason" && !value.is_null());
    content.entry(REPEAT).or_insert(1.into());
    let mut content = Value::Object(content);
    content.sort_all_objects();
    Ok(content.to_string())
}
