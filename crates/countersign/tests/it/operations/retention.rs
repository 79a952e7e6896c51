//! Erasing takes what is old and nothing that is live, and the chain shows that it did.

use countersign::journal::{
    Context, ConversationId, End, Event, FORMAT, FileId, RunEntry, RunId, RunStatus, Start,
};
use countersign::sandbox::Quirk;
use countersign::store::{Encoded, Transition};
use countersign::{Ask, Code, NewWorkload, RunView};
use countersign_world::database::Engine;
use countersign_world::http::Reply;
use countersign_world::shorthand::until;
use countersign_world::{ANA, World, assert_has, on_both_engines, soon};
use jiff::{SignedDuration, Timestamp};
use reqwest::Method;
use serde_json::{Value, json};

use super::{ALLOWED, CREATE, id, line};
use crate::process::{Cli, HasCli};

pub const CLERK: &str = "
tool_configurations:
  to-clerk: {tools: {clerk: {type: agent}}}
agents:
  assistant: {tool_configurations: [books, to-clerk]}
  clerk: {model: scripted, users: ['*'], tool_configurations: [books], permission_sets: [everything]}
workload_types:
  entries: {agent: assistant, instructions: Enter what is described}
";

/// A run whose sub-agent waits for an approval.
pub async fn delegate(world: &World) -> RunView {
    world.script("Go", "[{calls: [delegate: {tool: clerk, task: Do it}]}, {say: Done.}]");
    let create = json!([{"calls": [{"create_record": line("Paper")}]}, {"say": "Done."}]);
    world.script("Do it", &create.to_string());
    world.ask("Go").await
}

async fn prune(cli: &Cli, before: Timestamp) -> Value {
    cli.json(&["prune", "--before", &before.to_string()]).await
}

async fn upload(world: &World, name: &str) -> FileId {
    let bytes = format!("The text of {name}").into_bytes();
    world.runtime.upload(ANA, name, bytes, Default::default()).await.unwrap().id
}

async fn is_kept(world: &World, file: FileId) -> bool {
    world.store.file(file).await.unwrap().is_some()
}

on_both_engines!(what_is_erased_is_gone_and_the_chain_and_its_evidence_still_verify);
async fn what_is_erased_is_gone_and_the_chain_and_its_evidence_still_verify(engine: Engine) {
    let world = World::on(engine, ALLOWED).await;
    let cli = world.cli().await;
    let (server, token) = (cli.serve().await, cli.token(ANA, "run").await);
    let api = server.api(&token);
    let create = api.request(Method::POST, &format!("{CREATE}?wait=true"));
    let create = create.header("Idempotency-Key", "once").json(&line("Canary line"));
    let written = Reply::to(create.try_clone().unwrap()).await.ok();
    world.script("Canary question", "- say: Canary answer.");
    let files = vec![upload(&world, "canary.txt").await];
    let chat = world.send(Ask { files: files.clone(), ..Ask::new(ANA, "Canary question") }).await;
    cli.write("checkpoint.json", &cli.ok(&["audit", "checkpoint"]).await);
    let before = Timestamp::now();
    let later = world.lookup(json!({"tool": "vendors", "top": 1})).await;

    assert_eq!(prune(&cli, before).await, json!({"runs": 2, "files": 1, "kept": 0}));
    assert_eq!(prune(&cli, before).await, json!({"runs": 0, "files": 0, "kept": 0}));

    for path in [
        format!("runs/{}", id(&written)),
        format!("runs/{}/events", chat.id),
        format!("conversations/{}", chat.conversation),
        format!("files/{}", files[0]),
    ] {
        api.get(&path).await.problem(404);
    }
    assert_eq!(api.get("conversations").await.ok(), json!([]));
    assert_eq!(
        world.runtime.work(ANA).agent_work(None, &Default::default()).await.unwrap().items.len(),
        1
    );
    assert_eq!(
        countersign_world::shorthand::pick(world.trail().await, &["run"]),
        json!([[later.id]])
    );
    Reply::to(create).await.problem(404);
    assert_eq!(world.writes().len(), 1);
    cli.ok(&["backup", "copy"]).await;
    assert!(!cli.read("copy").to_lowercase().contains("canary"));

    cli.ok(&["audit", "verify", "--checkpoint", "checkpoint.json"]).await;
    for filter in [&[][..], &["--user", ANA]] {
        let evidence =
            cli.ok(&[&["audit", "export", "--format", "evidence"], filter].concat()).await;
        assert_eq!(evidence.contains(&chat.id.to_string()), filter.is_empty());
        cli.write("evidence", &evidence);
        cli.ok(&["audit", "verify", "--evidence", "evidence", "--checkpoint", "checkpoint.json"])
            .await;
    }
}

on_both_engines!(an_unsettled_write_and_all_of_a_live_conversation_are_kept);
async fn an_unsettled_write_and_all_of_a_live_conversation_are_kept(engine: Engine) {
    let world = World::on(engine, ALLOWED).await;
    let cli = world.cli().await;
    world.sandbox.set_quirks(&[Quirk::LostReply]);
    let unknown = world.call("create_record", line("Paper")).await;
    world.script("Hello", "- say: Hello.");
    let shared = vec![upload(&world, "shared.txt").await];
    let hello = || Ask { files: shared.clone(), ..Ask::new(ANA, "Hello") };
    let (_over, live) = (world.send(hello()).await, world.send(hello()).await);
    let before = Timestamp::now();
    world.send(Ask { conversation: Some(live.conversation), ..Ask::new(ANA, "Hello") }).await;

    assert_eq!(prune(&cli, before).await, json!({"runs": 1, "files": 0, "kept": 2}));
    assert_eq!(world.runtime.work(ANA).conversation(live.conversation).await.unwrap().len(), 2);
    cli.ok(&["audit", "verify"]).await;

    world.runtime.approvals(ANA).settle(unknown.changes[0].id, true).await.unwrap();
    assert_eq!(prune(&cli, Timestamp::now()).await, json!({"runs": 3, "files": 1, "kept": 0}));
    cli.ok(&["audit", "verify"]).await;
}

on_both_engines!(a_workload_and_its_sub_agents_go_together_or_not_at_all);
async fn a_workload_and_its_sub_agents_go_together_or_not_at_all(engine: Engine) {
    let world = World::on(engine, CLERK).await;
    let cli = world.cli().await;
    let waiting = delegate(&world).await;
    let workload = async |description: &str, files| {
        let (kind, description) = ("entries".to_owned(), description.to_owned());
        let new = NewWorkload { kind, description, files, ..NewWorkload::default() };
        world.runtime.create_workload(ANA, new).await.unwrap().id
    };
    let process = async |id, trial| {
        soon(world.runtime.process(ANA, id, trial, None).await.unwrap().rest()).await.unwrap()
    };
    let queued = upload(&world, "queued.txt").await;
    let (_unprocessed, retried) =
        (workload("Go", vec![queued]).await, workload("Go", vec![]).await);
    process(retried, true).await;
    let second = process(retried, false).await;

    assert_eq!(prune(&cli, Timestamp::now()).await, json!({"runs": 0, "files": 0, "kept": 2}));
    world.approve(&second).await;
    assert_eq!(prune(&cli, Timestamp::now()).await, json!({"runs": 4, "files": 0, "kept": 0}));
    assert!(
        matches!(world.runtime.work(ANA).workload(retried).await, Err(ref it) if it.code() == Code::NotFound)
    );
    assert!(is_kept(&world, queued).await);
    assert_eq!(world.runtime.work(ANA).run(waiting.id).await.unwrap().approvals.len(), 1);
}

on_both_engines!(an_erasure_without_its_record_is_found);
async fn an_erasure_without_its_record_is_found(engine: Engine) {
    for (tampering, finding) in [
        (
            "DELETE FROM entries WHERE position = (SELECT MAX(position) FROM entries)",
            "no entry records that",
        ),
        ("UPDATE entries SET payload = NULL WHERE run IS NOT NULL", "was edited"),
        ("UPDATE entries SET at = at + 1 WHERE payload IS NULL", "was edited"),
        ("UPDATE runs SET status = 'erased'", "were changed"),
    ] {
        let world = World::on(engine, "").await;
        let cli = world.cli().await;
        let describe = async || world.call("describe_tool", json!({"tool": "vendors"})).await;
        let (_, before, _) = (describe().await, Timestamp::now(), describe().await);
        assert_eq!(prune(&cli, before).await["runs"], 1);
        world.tamper(tampering).await;
        assert_has(cli.fails(&["audit", "verify"]).await, &[finding]);
        if finding != "were changed" {
            assert_has(cli.fails(&["audit", "export", "--format", "evidence"]).await, &[finding]);
        }
    }
}

/// Stores a run that ended some days ago.
async fn ended(world: &World, days: i64) -> RunId {
    let (run, at) = (RunId::fresh(), Timestamp::now() - SignedDuration::from_hours(24 * days));
    let start = json!({"conversation": ConversationId::fresh(), "ordinal": 0, "message": "Hello", "invocation": "automatic"});
    let (start, status): (Start, _) =
        (serde_json::from_value(start).unwrap(), RunStatus::Cancelled);
    let events = [Event::Started(start), Event::Ended(End { status, ..End::COMPLETED })];
    let entries = events.into_iter().zip(1..).map(|(event, sequence)| {
        let context = Context::default();
        Encoded::new(&RunEntry { format: FORMAT, run, sequence, at, context, event })
    });
    let transition =
        Transition { run, epoch: 0, status, entries: entries.collect(), idempotency: None };
    world.store.commit(transition).await.unwrap();
    run
}

on_both_engines!(a_server_erases_what_is_older_than_retention_days);
async fn a_server_erases_what_is_older_than_retention_days(engine: Engine) {
    let world = World::on(engine, "retention_days: 30").await;
    let old = futures::future::join_all((0..250).map(|_| ended(&world, 31))).await;
    let (recent, cli) = (ended(&world, 29).await, world.cli().await);
    let _server = cli.serve().await;
    let exists = async |run| world.store.run(run).await.unwrap().is_some();
    for run in old {
        until(async || !exists(run).await).await;
    }
    assert!(exists(recent).await);
    cli.ok(&["audit", "verify"]).await;
    assert_has(cli.fails(&["prune", "--before", "2972-01-01"]).await, &["in the future"]);
}
