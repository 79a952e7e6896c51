//! A backup is whole, fits either engine, and once restored sends nothing again.

use std::sync::atomic::{AtomicBool, Ordering};

use countersign::store::{self, Store};
use countersign_world::database::{Engine, Postgres};
use countersign_world::{ANA, Inspect, World, assert_has, on_both_engines, soon};
use serde_json::{Value, json};

use super::{ALLOWED, CREATE, id, line};
use crate::process::{Cli, HasCli};

/// An empty store of that name, with the world's secret key.
fn empty(world: &World, name: &str, postgres: Option<&Postgres>) -> Cli {
    let cli = Cli::new(&world.path("")).with("COUNTERSIGN_DATA", name);
    let key = cli.read("data/secret.key");
    let cli = cli.with("COUNTERSIGN_SECRET_KEY", &key);
    postgres.iter().fold(cli, |cli, it| cli.with("COUNTERSIGN_DATABASE", &it.url))
}

on_both_engines!(a_restore_voids_approvals_stops_runs_and_sends_nothing_again);
async fn a_restore_voids_approvals_stops_runs_and_sends_nothing_again(engine: Engine) {
    restore(engine, engine).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run it under .ci/postgres"]
async fn a_backup_of_either_engine_restores_on_the_other() {
    restore(Engine::Sqlite, Engine::Postgres).await;
    restore(Engine::Postgres, Engine::Sqlite).await;
}

async fn restore(engine: Engine, target: Engine) {
    let world = World::on(engine, ALLOWED).await;
    let cli = world.cli().await;
    let (server, token) = (cli.serve().await, cli.token(ANA, "run,approve").await);
    let api = server.api(&token);
    let bytes = "name,amount\nMüller,12.50\n";
    let upload = api.request(reqwest::Method::POST, "files?name=list.csv").body(bytes);
    let file = countersign_world::http::Reply::to(upload).await.ok();
    let done = api.post(&format!("{CREATE}?wait=true"), line("Done")).await.ok();
    let waiting = world.modify("customers", "C10000", json!({"city": "Bern"})).await;
    let hold = world.sandbox.hold_writes();
    let writing = api.post(CREATE, line("In flight")).await.ok();
    soon(hold.reached()).await;
    cli.write("checkpoint.json", &cli.ok(&["audit", "checkpoint"]).await);

    assert_has(cli.ok(&["backup", "copy"]).await, &["The secret key is not in it"]);
    assert!(!cli.read("copy").contains(cli.read("data/secret.key").trim()));

    // The original goes on.
    drop(hold);
    api.get(&format!("runs/{}?wait=true", id(&writing))).await.ok();
    world.approve(&waiting).await;
    assert_eq!(world.writes().len(), 3);

    let copy = empty(&world, "restored", target.database().await.as_ref());
    assert_eq!(
        copy.json(&["backup", "--restore", "copy"]).await["restored"],
        json!({"stopped_runs": 2, "voided_approvals": 1, "unknown_writes": 1})
    );
    copy.ok(&["audit", "verify", "--checkpoint", "checkpoint.json"]).await;

    let server = copy.serve().await;
    let api = server.api(&token);
    assert_eq!(api.get(&format!("runs/{}", id(&done))).await.ok(), done);
    assert_eq!(api.get(&format!("files/{}", id(&file))).await.text, bytes);
    let approval = format!("approvals/{}", waiting.approval().id);
    api.post(&approval, json!({"decision": "approve"})).await.problem(409);
    for (run, call) in [(&*waiting.id.to_string(), "cancelled"), (id(&writing), "unknown")] {
        let run = api.get(&format!("runs/{run}?wait=true")).await.ok();
        assert_eq!([&run["status"], &run["calls"][0]["status"]], ["cancelled", call]);
        assert_has(run["error"].to_string(), &["may have gone on after the backup"]);
    }
    assert_has(api.get("writes").await.ok()[0]["matches"].to_string(), &["In flight"]);
    assert_eq!(world.writes().len(), 3);
}

on_both_engines!(a_backup_made_under_load_is_of_one_moment);
async fn a_backup_made_under_load_is_of_one_moment(engine: Engine) {
    let world = World::on(engine, "").await;
    let (cli, is_done) = (world.cli().await, AtomicBool::new(false));
    let load = async {
        while !is_done.load(Ordering::Relaxed) {
            world.call("describe_tool", json!({"tool": "customers"})).await;
        }
    };
    let backing_up = async {
        let backup = cli.json(&["backup", "copy"]).await;
        is_done.store(true, Ordering::Relaxed);
        backup
    };
    let (backup, ()) = tokio::join!(backing_up, load);
    // A restore verifies, which finds a run whose row is ahead of its entries.
    let restored = empty(&world, "restored", None).json(&["backup", "--restore", "copy"]).await;
    assert_eq!(restored["backup"], backup);
}

on_both_engines!(a_damaged_backup_a_used_store_and_another_key_are_refused_and_leave_nothing);
async fn a_damaged_backup_a_used_store_and_another_key_are_refused_and_leave_nothing(
    engine: Engine,
) {
    let world = World::new().await;
    world.runtime.setup(ANA).set_secret("MODEL_KEY", "hunter2".into()).await.unwrap();
    let cli = world.cli().await;
    cli.ok(&["backup", "copy"]).await;
    assert_has(cli.fails(&["backup", "copy"]).await, &["copy exists"]);
    assert_has(cli.fails(&["backup", "--restore", "copy"]).await, &["this store is in use"]);
    assert_has(empty(&world, "typo", None).fails(&["backup", "nothing"]).await, &["is empty"]);
    assert!(!world.path("nothing").exists());

    let whole = cli.read("copy");
    let cut = &whole[..whole.trim_end().rfind('\n').unwrap() + 1];
    let postgres = engine.database().await;
    let copy = empty(&world, "restored", postgres.as_ref());
    for (text, cause) in [
        (cut, "is missing"),
        (&whole.replacen("\"ana\"", "\"eve\"", 1), "is not the digest"),
        (&whole.replacen("\"schema\":", "\"schema\":9", 1), "has schema version 9"),
        ("name,amount\n", "line 1 cannot be read"),
    ] {
        cli.write("damaged", text);
        assert_has(copy.fails(&["backup", "--restore", "damaged"]).await, &[cause]);
    }
    copy.ok(&["backup", "--restore", "copy"]).await;

    let keyless = Cli::new(&world.path("")).with("COUNTERSIGN_DATA", "keyless");
    assert_has(keyless.fails(&["backup", "--restore", "copy"]).await, &["another secret key"]);
    keyless.ok(&["backup", "--restore", "copy", "--without-secrets"]).await;
    cli.write("restored/secret.key", &cli.read("data/secret.key"));
    for (folder, database, expected) in
        [("restored", postgres.map(|it| it.url), json!("hunter2")), ("keyless", None, Value::Null)]
    {
        let options = store::Options { database, ..store::Options::in_folder(world.path(folder)) };
        let store = Store::open(options).await.unwrap();
        let secret = store.named_secret("MODEL_KEY").await.unwrap();
        assert_eq!(json!(secret.as_ref().map(secrecy::ExposeSecret::expose_secret)), expected);
    }
}

#[tokio::test]
async fn a_restore_stops_a_run_that_waits_for_its_sub_agent() {
    let world = World::with(super::retention::CLERK).await;
    let run = super::retention::delegate(&world).await;
    world.cli().await.ok(&["backup", "copy"]).await;
    let copy = empty(&world, "restored", None);
    assert_eq!(run.approvals.len(), 1);
    assert_eq!(
        copy.json(&["backup", "--restore", "copy"]).await["restored"],
        json!({"stopped_runs": 2, "voided_approvals": 1, "unknown_writes": 0})
    );
}
