//! One user at one agent's tools, on a sandbox of their own.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use countersign_config::Config;
use countersign_erp::{Cause, Erp, Inquiry, Rows, Vault, WriteEvidence, reconcile};
use countersign_journal::{
    CallId, Change, Child, Intent, Key, Operation, Outcome, Proposal, Signature, SimilarWrites,
    Values,
};
use countersign_odata::Record;
use countersign_policy::{
    BindError, BoundTool, Catalogue, Facts, Gate, Judgement, Lookup, Policy, PriorWork, Question,
    ScanPermit, Stop, WritePermit, mask,
};
use countersign_sandbox::{COMPANY, Options, Sandbox, Server};
use futures::TryStreamExt;
use futures::future::BoxFuture;
use secrecy::{ExposeSecret, SecretString};

use crate::relay::{self, Relay};

pub const USER: &str = "ana";
/// Settings that let a tool write without a person.
pub const WRITES: &str = "allow_create: allowed, allow_modify: allowed, allow_delete: allowed, \
    allow_bound_actions: allowed";

#[derive(Default)]
pub struct Keyring(pub Mutex<HashMap<String, String>>);

impl Vault for Keyring {
    fn secret<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Result<Option<SecretString>, String>> {
        Box::pin(async move { Ok(std::env::var(name).ok().map(Into::into)) })
    }

    fn refresh_token(
        &self,
        _: &str,
        user: &str,
    ) -> BoxFuture<'_, Result<Option<SecretString>, String>> {
        let token = self.0.lock().unwrap().get(user).map(|token| token.as_str().into());
        Box::pin(async { Ok(token) })
    }

    fn save_refresh_token(
        &self,
        _: &str,
        user: &str,
        token: SecretString,
    ) -> BoxFuture<'_, Result<(), String>> {
        self.0.lock().unwrap().insert(user.to_owned(), token.expose_secret().to_owned());
        Box::pin(async { Ok(()) })
    }
}

/// Both are the insides of YAML maps. In `tools`, the word `WRITES` stands for [`WRITES`].
pub fn configuration(connection: &str, tools: &str) -> Config {
    let tools = tools.replace("WRITES", WRITES).replace('\n', " ");
    let yaml = format!(
        "connections: {{erp: {{{connection}}}}}\n\
         tool_configurations: {{all: {{allow_write_operations: true, tools: {{{tools}}}}}}}\n\
         permission_sets: {{all: {{permissions: {{'*': RIMDX}}}}}}\n\
         users: {{{USER}: {{permission_sets: [all]}}}}\n\
         agents: {{desk: {{users: ['*'], tool_configurations: [all], permission_sets: [all]}}}}"
    );
    serde_saphyr::from_str(&yaml).unwrap()
}

pub fn connect(config: &Config) -> Erp {
    Erp::new(Arc::new(Keyring::default())).configured(config)
}

/// A sandbox, and a relay in front of it.
#[derive(Clone)]
pub struct Site {
    pub sandbox: Sandbox,
    pub server: Arc<Server>,
    pub relay: Relay,
}

impl Site {
    pub async fn open(options: Options) -> Self {
        let sandbox = Sandbox::open(options).unwrap();
        let server = sandbox.serve(([127, 0, 0, 1], 0).into()).await.unwrap();
        let relay = Relay::start(server.url().trim_end_matches("/BC")).await;
        Self { sandbox, server: Arc::new(server), relay }
    }

    pub fn direct(&self) -> String {
        format!("url: '{}', company: {COMPANY}", self.server.url())
    }

    pub fn relayed(&self) -> String {
        format!("url: '{}/BC', company: {COMPANY}", self.relay.origin)
    }
}

pub struct Desk {
    pub site: Site,
    pub erp: Erp,
    policy: Policy,
    catalogue: Catalogue,
}

impl Desk {
    /// Through the relay.
    pub async fn new(tools: &str) -> Self {
        let site = Site::open(Options::default()).await;
        Self::at(&site.relayed(), site, tools).await
    }

    pub async fn direct(options: Options, tools: &str) -> Self {
        let site = Site::open(options).await;
        Self::at(&site.direct(), site, tools).await
    }

    /// Other tools on the same company.
    pub async fn with(&self, tools: &str) -> Self {
        Self::at(&self.site.relayed(), self.site.clone(), tools).await
    }

    pub async fn at(connection: &str, site: Site, tools: &str) -> Self {
        let config = configuration(connection, tools);
        let erp = connect(&config);
        let mut objects = HashMap::new();
        for (name, tool) in &config.tool_configurations["all"].tools {
            objects.insert(name.clone(), erp.resolve("erp", None, name, tool, USER).await.unwrap());
        }
        let catalogue =
            Catalogue::bind(&config, "desk", |name| Ok::<_, BindError>(objects[name].clone()));
        catalogue.entries().for_each(|entry| assert_eq!(entry.bound.as_ref().err(), None));
        site.relay.take();
        Self { site, erp, policy: Policy::new(config), catalogue }
    }

    pub fn tool(&self, name: &str) -> &BoundTool {
        self.catalogue.entry(name).unwrap().tool().unwrap()
    }

    /// The requests through the relay since the last call.
    pub fn sent(&self) -> Vec<String> {
        self.site.relay.take().iter().map(relay::Asked::line).collect()
    }

    /// Every request to the sandbox that was not a GET.
    pub fn writes(&self) -> Vec<String> {
        let writes = self.site.sandbox.requests().into_iter().filter(|it| it.method != "GET");
        writes.map(|it| relay::line(&it.method, &it.path_and_query)).collect()
    }

    /// Asks the gate, and fetches the facts that it needs.
    pub async fn ask<T>(&self, ask: impl Fn(Gate, &Facts) -> Result<T, Stop>) -> Result<T, Stop> {
        let gate = Gate { policy: &self.policy, catalogue: &self.catalogue, user: USER };
        let mut facts = Facts::default();
        loop {
            let questions = match ask(gate, &facts) {
                Err(Stop::Need(questions)) => questions,
                settled => return settled,
            };
            for question in questions {
                match question {
                    Question::Records { key, permit } => {
                        let records =
                            self.erp.scan(*permit).map_ok(|it| it.records).try_concat().await;
                        facts.learn_records(key, records.map_err(|error| error.to_string()));
                    }
                    Question::Paper(_) => panic!("no change here comes with a file"),
                    Question::Gap { key, .. } => facts.learn_gap(key, false),
                    Question::GrowthInDoubt { document } => {
                        facts.learn_growth_in_doubt(document, Some(0.into()))
                    }
                    Question::Similar { effect, .. } => {
                        facts.learn_similar(effect, SimilarWrites::default())
                    }
                }
            }
        }
    }

    pub async fn permit(&self, lookup: Lookup<'_>) -> ScanPermit {
        self.ask(|gate, facts| gate.read(&lookup, facts)).await.unwrap().permit
    }

    pub async fn select(&self, lookup: Lookup<'_>) -> Result<Rows, Cause> {
        self.erp.select(self.permit(lookup).await).await.map_err(|error| error.cause)
    }

    pub async fn scan(&self, lookup: Lookup<'_>) -> Vec<Record> {
        self.erp.scan(self.permit(lookup).await).map_ok(|it| it.records).try_concat().await.unwrap()
    }

    /// One field of every row that matches.
    pub async fn values(&self, tool: &str, filter: &str, field: &str) -> Vec<String> {
        let select = [field.to_owned()];
        self.column(
            tool,
            field,
            &self.scan(Lookup { select: &select, ..lookup(tool, filter) }).await,
        )
    }

    pub fn column(&self, tool: &str, field: &str, records: &[Record]) -> Vec<String> {
        let at = self.tool(tool).object.set.position(field).unwrap();
        records.iter().map(|record| record.values[at].to_string()).collect()
    }

    /// Confirms whatever the gate wants confirmed.
    pub async fn approve(&self, change: Change) -> Result<WritePermit, Stop> {
        let mut proposal =
            Proposal::new(CallId::fresh(), vec![change], None, jiff::Timestamp::now());
        loop {
            let prior = PriorWork::default();
            match self.ask(|gate, facts| gate.judge(&proposal, 0, None, &prior, facts)).await? {
                Judgement::Send(mut permits) => return permits.remove(0),
                Judgement::Repeats(_) => panic!("there is no earlier attempt"),
                Judgement::Confirm(confirmation) => {
                    proposal
                        .accepted
                        .extend(confirmation.card.concerns.into_iter().map(|it| it.kind));
                    proposal.signatures.push(Signature::Person(USER.to_owned()));
                }
            }
        }
    }

    pub async fn send(&self, permit: WritePermit) -> Outcome {
        let hides = self.catalogue.hides_fields();
        let mask = |text: &str| if hides { mask(text, "") } else { text.to_owned() };
        self.erp.write(vec![permit], Vec::new(), &mask).await.remove(0)
    }

    pub async fn write(&self, change: Change) -> Outcome {
        self.send(self.approve(change).await.unwrap()).await
    }

    /// Its outcome, if a look proves that it happened.
    pub async fn reconcile(&self, intent: &Intent) -> Option<Outcome> {
        let mut traces = self.ask(|gate, facts| gate.trace(&[intent], facts)).await.unwrap();
        let inquiry = Inquiry { intent, trace: traces.remove(0).ok()?, has_rival: false };
        let finding = reconcile(&[inquiry]).remove(0);
        finding.outcome.filter(|_| finding.evidence == WriteEvidence::Done)
    }
}

pub fn lookup<'a>(tool: &'a str, filter: &'a str) -> Lookup<'a> {
    Lookup { tool, filter: Some(filter).filter(|it| !it.is_empty()), ..Lookup::default() }
}

/// From `name=value;name=value`.
pub fn values(pairs: &str) -> Values {
    let pairs = pairs.split(';').filter_map(|pair| pair.split_once('='));
    pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

pub fn key(text: &str) -> Key {
    if text.contains('=') { Key::Fields(values(text)) } else { Key::Text(text.to_owned()) }
}

pub fn create(tool: &str, fields: &str) -> Change {
    Change { values: values(fields), ..Change::new(tool, Operation::Create) }
}

pub fn with_lines(mut header: Change, tool: &str, lines: &[&str]) -> Change {
    let lines = lines.iter().map(|line| Child { values: values(line), ..Child::default() });
    header.children.insert(tool.to_owned(), lines.collect());
    header
}

pub fn modify(tool: &str, record: &str, fields: &str) -> Change {
    Change { operation: Operation::Modify, key: Some(key(record)), ..create(tool, fields) }
}

pub fn delete(tool: &str, record: &str) -> Change {
    Change { operation: Operation::Delete, ..modify(tool, record, "") }
}

pub fn act(tool: &str, record: &str, action: &str) -> Change {
    Change { operation: Operation::Action(action.to_owned()), ..modify(tool, record, "") }
}

/// An outcome's status and text, with `ID` for each GUID.
pub fn told(outcome: &Outcome) -> String {
    relay::without_ids(&format!("{}: {}", outcome.status, outcome.text))
}
