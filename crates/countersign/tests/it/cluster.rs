//! Several nodes on PostgreSQL.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use countersign_world::database::Postgres;
use countersign_world::http::Api;
use countersign_world::{ANA, World, WorldOptions, soon};
use futures::{StreamExt, stream};
use reqwest::Method;
use serde_json::{Value, json};
use sqlx::postgres::PgListener;
use tokio::net::TcpListener;
use tokio::sync::{Mutex, mpsc};

use crate::process::{Cli, HasCli, Server};

const WRITES: &str = "
    tool_configurations:
      books:
        tools:
          customers: {allow_create: allowed}
          vendors: {allow_create: allowed, marker_field: website}";

struct Cluster {
    world: World,
    cli: Cli,
    token: String,
    signals: PgListener,
}

impl Cluster {
    async fn new(yaml: &str) -> Self {
        let postgres = Postgres::fresh().await;
        let mut signals = PgListener::connect(&postgres.url).await.unwrap();
        signals.listen("countersign").await.unwrap();
        let options =
            WorldOptions { yaml: WRITES, postgres: Some(postgres), ..WorldOptions::default() };
        let world = World::start(options).await;
        let cli = world.cli().await;
        world.configure(yaml).await;
        let token = cli.token(ANA, "run,approve").await;
        Self { world, cli, token, signals }
    }

    async fn node(&self, lease: &str) -> (Server, Api) {
        let server = self.cli.listen(&["serve", "--lease", lease]).await;
        let api = server.api(&self.token);
        (server, api)
    }

    async fn signal(&mut self) -> Value {
        serde_json::from_str(soon(self.signals.recv()).await.unwrap().payload()).unwrap()
    }

    /// Returns once so many nodes have each been heard twice since now, the world's own among
    /// them, by when they know of each other. Gives every other signal until then.
    async fn beats(&mut self, nodes: usize) -> Vec<Value> {
        let (mut beats, mut others) = (HashMap::<Value, u8>::new(), Vec::new());
        while beats.values().filter(|count| **count >= 2).count() < nodes {
            match self.signal().await {
                signal if signal.get("here").is_none() => others.push(signal),
                mut signal => *beats.entry(signal["here"]["node"].take()).or_default() += 1,
            }
        }
        others
    }

    /// A model that says whatever is sent to it, and ends a reply at an empty text.
    async fn dictation(&self) -> mpsc::UnboundedSender<String> {
        let (sender, texts) = mpsc::unbounded_channel::<String>();
        let texts = Arc::new(Mutex::new(texts));
        let answer = move || async move {
            let events = stream::unfold(Some(texts.lock_owned().await), |texts| async {
                let mut texts = texts?;
                let text = texts.recv().await?;
                let reason = text.is_empty().then_some("stop");
                let choice =
                    json!({"index": 0, "delta": {"content": text}, "finish_reason": reason});
                let event = format!("data: {}\n\n", json!({"choices": [choice]}));
                Some((event, reason.is_none().then_some(texts)))
            });
            let events = events.chain(stream::iter(["data: [DONE]\n\n".to_owned()]));
            let body = Body::from_stream(events.map(Ok::<_, Infallible>));
            ([("content-type", "text/event-stream")], body)
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let endpoint = format!("http://{}/v1", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
        let main = json!({"kind": "openai-compatible", "endpoint": endpoint, "scenarios": null});
        self.world.configure(&json!({"providers": {"main": main}}).to_string()).await;
        sender
    }

    async fn count(&self, set: &str) -> usize {
        let path = format!("{set}?$filter=startswith(displayName,'New')");
        self.world.company.list(&path).await.len()
    }
}

struct Follower {
    response: reqwest::Response,
    unread: Vec<u8>,
}

impl Follower {
    async fn of(api: &Api, run: &Value) -> Self {
        let request = api.request(Method::GET, &format!("{}/events", path(run)));
        Self { response: request.send().await.unwrap(), unread: Vec::new() }
    }

    /// The next event of that type.
    async fn next(&mut self, kind: &str) -> Value {
        loop {
            while let Some(end) = self.unread.iter().position(|byte| *byte == b'\n') {
                let line: Vec<u8> = self.unread.drain(..=end).collect();
                let Some(data) = line.strip_prefix(b"data: ") else { continue };
                let event: Value = serde_json::from_slice(data).unwrap();
                if event["type"] == kind {
                    return event;
                }
            }
            self.unread.extend(soon(self.response.chunk()).await.unwrap().expect("it ended"));
        }
    }

    async fn hears(&mut self, expected: &str) {
        let mut text = String::new();
        while text.len() < expected.len() {
            text += self.next("text").await["text"].as_str().unwrap();
        }
        assert_eq!(text, expected);
    }
}

fn path(run: &Value) -> String {
    format!("runs/{}", run["id"].as_str().unwrap())
}

async fn create(api: &Api, tool: &str, name: &str) -> Value {
    let create = json!({"tool": tool, "values": {"displayName": name}});
    api.post("agents/assistant/tools/create_record", create).await.ok()
}

async fn rested(api: &Api, run: &Value) -> Value {
    api.get(&format!("{}?wait=true", path(run))).await.ok()
}

async fn until(mut holds: impl AsyncFnMut() -> bool) {
    soon(async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    })
    .await;
}

/// Returns once the run has an intent on record.
async fn intended(api: &Api, run: &Value) {
    until(async || api.get(&path(run)).await.ok()["changes"] != json!([])).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run it under .ci/postgres"]
async fn text_reaches_a_follower_on_another_node_and_is_sent_only_when_followed() {
    let mut cluster = Cluster::new("").await;
    let model = cluster.dictation().await;
    let ((_a, driver), (_b, other)) = (cluster.node("5").await, cluster.node("5").await);
    let run = driver.post("runs", json!({"message": "Speak"})).await.ok();
    // Longer than a signal, and at its worst in JSON.
    let early = "é\u{0}\u{1}\"🙂".repeat(2_000);
    model.send(early.clone()).unwrap();
    let mut near = Follower::of(&driver, &run).await;
    near.hears(&early).await;
    let signals = cluster.beats(3).await;
    assert!(signals.iter().all(|signal| signal.get("live").is_none()), "{signals:?}");

    let mut far = Follower::of(&other, &run).await;
    far.hears(&early).await;
    model.send(" And more.".into()).unwrap();
    far.hears(" And more.").await;
    model.send(String::new()).unwrap();
    assert_eq!(far.next("ended").await["run"]["answer"], early + " And more.");
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run it under .ci/postgres"]
async fn progress_reaches_a_follower_on_another_node() {
    let cluster = Cluster::new("").await;
    let ((_a, driver), (_b, other)) = (cluster.node("5").await, cluster.node("5").await);
    let hold = cluster.world.sandbox.hold_writes();
    let rows = Vec::from_iter((0..51).map(|row| json!({"displayName": format!("New {row}")})));
    let many = json!({"tool": "customers", "operation": "create", "rows": rows});
    let run = driver.post("agents/assistant/tools/write_many", many).await.ok();
    soon(hold.reached()).await;
    // The run stays at its second batch.
    let second = cluster.world.sandbox.hold_writes();
    drop(hold);
    assert_eq!(Follower::of(&other, &run).await.next("progress").await["rows"], 50);
    drop(second);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run it under .ci/postgres"]
async fn an_interrupt_reaches_another_node_without_waiting_for_its_next_beat() {
    let cluster = Cluster::new("").await;
    let model = cluster.dictation().await;
    // Their first beat comes later than a test waits.
    let ((_a, driver), (_b, other)) = (cluster.node("600").await, cluster.node("600").await);
    let run = driver.post("runs", json!({"message": "Speak"})).await.ok();
    model.send("Well".into()).unwrap();
    Follower::of(&driver, &run).await.hears("Well").await;
    let stopped = other.post(&format!("{}/cancel", path(&run)), json!({})).await.ok();
    assert_eq!(stopped["status"], "cancelled");
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run it under .ci/postgres"]
async fn limits_are_divided_among_live_nodes_and_a_dead_nodes_share_comes_back() {
    // Two for each of the servers and for the world's own node; then three for each of two.
    let limits = "connections: {erp: {limits: {concurrent: 6, per_five_minutes: 6000}}}";
    let mut cluster = Cluster::new(limits).await;
    let ((_a, api), (b, _)) = (cluster.node("5").await, cluster.node("5").await);
    rested(&api, &create(&api, "customers", "Warm").await).await;
    cluster.beats(3).await;
    let _hold = cluster.world.sandbox.hold_writes();
    let names = ["New 1", "New 2", "New 3", "New 4"];
    let rows = names.map(|name| create(&api, "customers", name));
    futures::future::join_all(rows).await;
    until(async || cluster.count("customers").await >= 2).await;
    cluster.beats(3).await;
    assert_eq!(cluster.count("customers").await, 2);
    b.kill().await;
    until(async || cluster.count("customers").await == 3).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run it under .ci/postgres"]
async fn a_dead_nodes_run_is_taken_over_without_anyone_asking() {
    let cluster = Cluster::new("").await;
    let ((a, doomed), (_b, other)) = (cluster.node("2").await, cluster.node("2").await);
    let hold = cluster.world.sandbox.hold_writes();
    let run = create(&doomed, "vendors", "New").await;
    soon(hold.reached()).await;
    a.kill().await;
    let ended = Follower::of(&other, &run).await.next("ended").await;
    assert_eq!(ended["run"]["calls"][0]["status"], "ok");
    assert_eq!(cluster.count("vendors").await, 1);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run it under .ci/postgres"]
async fn a_paused_node_that_wakes_appends_nothing_and_sends_no_late_write() {
    let limits = "connections: {erp: {limits: {concurrent: 1, per_five_minutes: 6000}}}";
    let cluster = Cluster::new(limits).await;
    let ((a, sleeper), (_b, other)) = (cluster.node("2").await, cluster.node("2").await);
    for tool in ["customers", "vendors"] {
        rested(&sleeper, &create(&sleeper, tool, "Warm").await).await;
    }
    // The first write holds the only turn, so the second waits with its intent on record. It has a
    // marker, and so reads nothing first.
    let hold = cluster.world.sandbox.hold_writes();
    let sent = create(&sleeper, "customers", "New").await;
    soon(hold.reached()).await;
    let queued = create(&sleeper, "vendors", "New").await;
    intended(&other, &queued).await;

    a.signal("STOP").await;
    let taken_over = [rested(&other, &sent).await, rested(&other, &queued).await];
    assert_eq!(taken_over.each_ref().map(|run| &run["calls"][0]["status"]), ["unknown"; 2]);
    let store = &cluster.world.store;
    let entries = async |run: &Value| {
        store.entries(serde_json::from_value(run["id"].clone()).unwrap(), 0).await.unwrap().len()
    };
    let before = [entries(&sent).await, entries(&queued).await];
    drop(hold);
    a.signal("CONT").await;

    // Turns are given in order, so the queued write has had its own by the end of this.
    let lookup = json!({"tool": "items", "top": 1});
    sleeper.post("agents/assistant/tools/lookup_data?wait=true", lookup).await.ok();
    assert_eq!([cluster.count("customers").await, cluster.count("vendors").await], [1, 0]);
    assert_eq!([entries(&sent).await, entries(&queued).await], before);
    assert!(store.verify(None).await.unwrap().is_intact());
}
