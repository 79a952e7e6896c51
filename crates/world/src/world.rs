//! A runtime, its store and a sandbox, set up for one test.
//!
//! ```ignore
//! let world = World::with_tools("customers: {allow_modify: allowed}").await;
//! world.script("Rename it", "- calls: [modify_record: {tool: customers, key: C10000, values: {displayName: X}}]");
//! let run = world.ask("Rename it").await;
//! ```
//!
//! Each configuration is laid over `world.yaml` key by key, and `null` removes a key. Helpers act
//! as [`ANA`] on the general agent; for anything else there is `world.runtime`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use countersign_config::{self as config, Config};
use countersign_journal::CallStatus;
use countersign_runtime::{
    Ask, CallView, Choice, Decide, DirectCall, Error, Options, RunView, Runtime,
};
use countersign_sandbox::{self as sandbox, Sandbox};
use countersign_store::{self as store, Clock, Store};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::company::Company;
use crate::database::{Engine, Postgres};
use crate::model::Puppet;

/// An administrator with every right.
pub const ANA: &str = "ana";
/// Has every right, and no role.
pub const MARIA: &str = "maria";
/// An auditor who only reads.
pub const OTTO: &str = "otto";
/// Only reads.
pub const RITA: &str = "rita";

/// Long enough for a busy machine. Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// What a [`World`] is made from, where the default will not do.
#[derive(Default)]
pub struct WorldOptions<'a> {
    pub yaml: &'a str,
    /// The id and text of each `*.agent.md`.
    pub agents: &'a [(&'a str, &'a str)],
    pub sandbox: sandbox::Options,
    /// In place of SQLite.
    pub postgres: Option<Postgres>,
}

pub struct World {
    pub runtime: Runtime,
    /// The runtime's own, to look behind its back.
    pub store: Store,
    pub sandbox: Sandbox,
    /// The first company, reached behind the product's back.
    pub company: Company,
    /// Answers for the provider `main`.
    pub model: Arc<Puppet>,
    pub server: sandbox::Server,
    pub postgres: Option<Postgres>,
    folder: TempDir,
}

impl World {
    pub async fn new() -> Self {
        Self::start(WorldOptions::default()).await
    }

    pub async fn with(yaml: &str) -> Self {
        Self::start(WorldOptions { yaml, ..WorldOptions::default() }).await
    }

    /// `yaml` is laid over the agent's tools.
    pub async fn with_tools(yaml: &str) -> Self {
        Self::with(&tools(yaml)).await
    }

    pub async fn on(engine: Engine, yaml: &str) -> Self {
        Self::start(WorldOptions {
            yaml,
            postgres: engine.database().await,
            ..WorldOptions::default()
        })
        .await
    }

    pub async fn start(options: WorldOptions<'_>) -> Self {
        let sandbox = Sandbox::open(options.sandbox).unwrap();
        let server = sandbox.serve(([127, 0, 0, 1], 0).into()).await.unwrap();
        let (folder, model) = (TempDir::new().unwrap(), Arc::<Puppet>::default());
        let store = open(folder.path(), options.postgres.as_ref(), Clock::default()).await;
        let world = Self {
            runtime: node(&store, &model),
            store,
            company: Company::new(server.url(), sandbox::COMPANY),
            postgres: options.postgres,
            sandbox,
            model,
            server,
            folder,
        };
        let mut document = parse(include_str!("world.yaml"));
        lay_over(&mut document, parse(options.yaml));
        world.runtime.apply(ANA, &world.load(&document, options.agents), None).await.unwrap();
        world
    }

    /// Lays `yaml` over the configuration in force, as a new version.
    pub async fn configure(&self, yaml: &str) {
        let mut document = json!(self.runtime.configuration().await.unwrap().1);
        lay_over(&mut document, parse(yaml));
        self.runtime.apply(ANA, &self.load(&document, &[]), None).await.unwrap();
    }

    fn load(&self, document: &Value, agents: &[(&str, &str)]) -> Config {
        let text = document.to_string().replace("$SANDBOX", self.server.url());
        let paths: Vec<_> = agents.iter().map(|(id, _)| format!("agents/{id}.agent.md")).collect();
        let agents = paths.iter().zip(agents).map(|(path, (_, text))| (&**path, *text));
        let files: Vec<_> = agents.chain([("countersign.yaml", &*text)]).collect();
        config::load_files(&files).unwrap_or_else(|problems| panic!("{problems}")).config
    }

    /// A folder for the test's own files. The store is in `data` under it.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A second node on the same store, with the same model.
    pub async fn another_node(&self) -> Runtime {
        let clock = self.store.clock().clone();
        node(&open(self.folder.path(), self.postgres.as_ref(), clock).await, &self.model)
    }

    /// Has the model answer `request` with the steps of a scenario's `script`.
    pub fn script(&self, request: &str, steps: &str) {
        self.model.script(request, steps);
    }

    /// The run, once it has ended or waits for a person.
    pub async fn ask(&self, message: &str) -> RunView {
        self.send(Ask::new(ANA, message)).await
    }

    pub async fn send(&self, ask: Ask) -> RunView {
        soon(self.runtime.ask(ask).await.unwrap().rest()).await.unwrap()
    }

    /// One direct call, as a run.
    pub async fn call(&self, verb: &str, arguments: Value) -> RunView {
        self.call_as(ANA, verb, arguments).await
    }

    pub async fn call_as(&self, user: &str, verb: &str, arguments: Value) -> RunView {
        let (user, verb, arguments) = (user.into(), verb.into(), arguments.to_string());
        let call = DirectCall { user, verb, arguments, ..DirectCall::default() };
        soon(self.runtime.call(call).await.unwrap().rest()).await.unwrap()
    }

    /// Approves what `run` waits for.
    pub async fn approve(&self, run: &RunView) -> RunView {
        self.decide(ANA, run, Choice::Approve.into()).await.unwrap()
    }

    pub async fn decide(&self, by: &str, run: &RunView, it: Decide) -> Result<RunView, Error> {
        soon(self.runtime.decide(by, run.approval().id, it).await?.rest()).await
    }

    /// Each request that reached the sandbox and was no `GET`, the test's own included.
    pub fn writes(&self) -> Vec<sandbox::Seen> {
        self.sandbox.requests().into_iter().filter(|it| it.method != "GET").collect()
    }
}

async fn open(folder: &Path, postgres: Option<&Postgres>, clock: Clock) -> Store {
    let database = postgres.map(|postgres| postgres.url.clone());
    let options =
        store::Options { database, clock, ..store::Options::in_folder(folder.join("data")) };
    Store::open(options).await.unwrap()
}

fn node(store: &Store, model: &Arc<Puppet>) -> Runtime {
    Runtime::new(store.clone(), Options::default().with_model("main", model.clone()))
}

/// A configuration that changes only the agent's tools.
pub fn tools(yaml: &str) -> String {
    json!({"tool_configurations": {"books": {"tools": parse(yaml)}}}).to_string()
}

/// YAML that may be indented as a whole.
pub fn parse(yaml: &str) -> Value {
    if yaml.trim().is_empty() {
        return json!({});
    }
    serde_saphyr::from_str_with_options(yaml, serde_saphyr::options! { strict_booleans: true })
        .unwrap_or_else(|error| panic!("{error}"))
}

fn lay_over(base: &mut Value, layer: Value) {
    match (base, layer) {
        (Value::Object(base), Value::Object(layer)) => {
            for (key, value) in layer {
                match value {
                    Value::Null => drop(base.shift_remove(&key)),
                    value => lay_over(base.entry(key).or_insert(Value::Null), value),
                }
            }
        }
        (base, layer) => *base = layer,
    }
}

/// Fails the test rather than let it hang.
pub async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, future).await.expect("it never happened")
}

#[track_caller]
pub fn assert_has(text: impl AsRef<str>, parts: &[&str]) {
    let text = text.as_ref();
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

/// Short ways into a run, each of which shows the run when it fails.
pub trait Inspect {
    /// Its last call, which must have this status.
    fn last(&self, status: CallStatus) -> &CallView;
    /// What the model was told of its last call, which must have this status.
    fn told(&self, status: CallStatus) -> &str;
    /// The rows of its last call, which must be `ok`, as the API spells them.
    fn rows(&self) -> Value;
    fn statuses(&self) -> Vec<CallStatus>;
    /// The one that it waits for.
    fn approval(&self) -> &countersign_runtime::ApprovalView;
}

impl Inspect for RunView {
    #[track_caller]
    fn last(&self, status: CallStatus) -> &CallView {
        match self.calls.last() {
            Some(call) if call.status == status => call,
            _ => panic!("the last call is not {status}: {}", json!(self)),
        }
    }

    #[track_caller]
    fn told(&self, status: CallStatus) -> &str {
        self.last(status).text.as_deref().unwrap_or_default()
    }

    #[track_caller]
    fn rows(&self) -> Value {
        json!(self.last(CallStatus::Ok).table)["rows"].take()
    }

    fn statuses(&self) -> Vec<CallStatus> {
        self.calls.iter().map(|call| call.status).collect()
    }

    #[track_caller]
    fn approval(&self) -> &countersign_runtime::ApprovalView {
        match &self.approvals[..] {
            [approval] => approval,
            _ => panic!("it does not wait for one approval: {}", json!(self)),
        }
    }
}
