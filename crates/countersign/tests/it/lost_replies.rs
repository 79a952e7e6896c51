//! A write whose reply never came is looked for, and never sent again.

use countersign::journal::CallStatus;
use countersign::sandbox::Quirk;
use countersign_world::fixtures::{MARKED, UNMARKED, assert_written_once, line};
use countersign_world::http::Api;
use countersign_world::shorthand::{concerns, pick};
use countersign_world::{ANA, Inspect, MARIA, World, assert_has, soon};
use serde_json::json;

use crate::process::{HasCli, Server};

#[tokio::test]
async fn without_a_marker_a_person_settles_it_and_similar_writes_wait_until_then() {
    let world = World::with_tools(UNMARKED).await;
    world.sandbox.set_quirks(&[Quirk::LostReply]);
    let run = world.create("journalLines", line(7)).await;
    assert_has(run.told(CallStatus::Unknown), &["Do not try it again"]);
    world.sandbox.set_quirks(&[]);
    assert_has(concerns(&world.create("journalLines", line(8)).await), &["not settled"]);
    assert_written_once(&world).await;

    let (cli, id) = (world.cli().await, run.changes[0].id.to_string());
    assert_has(cli.ok(&["approvals", "unknown"]).await, &[&id, "Paper"]);
    assert_has(cli.fails(&["approvals", "settle", &id, "--did-not-happen"]).await, &["may still"]);
    cli.fails(&["approvals", "settle", &id, "--happened", "--as", MARIA]).await;
    cli.ok(&["approvals", "settle", &id, "--happened"]).await;
    assert_eq!(world.trail().await[0]["write"]["settled_by"], ANA);
    world.create("journalLines", line(9)).await.last(CallStatus::Ok);
}

/// A call of two rows whose outcome stays unknown, since their lines have left the journal.
async fn two_unknown_rows(world: &World, amounts: [u32; 2]) -> String {
    world.sandbox.set_quirks(&[Quirk::LostReply]);
    let hold = world.sandbox.hold_writes();
    let rows = json!({"tool": "journalLines", "operation": "create", "rows": amounts.map(line)});
    let writing = async {
        let run = world.call("write_many", rows).await;
        if run.approvals.is_empty() { run } else { world.approve(&run).await }
    };
    let posting = async {
        soon(hold.reached()).await;
        world.sandbox.set_quirks(&[]);
        drop(world.sandbox.hold_writes());
        let post = format!("{}/Microsoft.NAV.post", world.company.path("journals", "AGENT").await);
        world.company.send(reqwest::Method::POST, &post, None).await;
        drop(hold);
    };
    tokio::join!(writing, posting).0.last(CallStatus::Unknown).id.to_string()
}

#[tokio::test]
async fn a_calls_rows_are_listed_and_settled_together_over_http_and_in_the_terminal() {
    let world = World::with_tools(UNMARKED).await;
    let calls = [two_unknown_rows(&world, [1, 2]).await, two_unknown_rows(&world, [3, 4]).await];
    let cli = world.cli().await;
    let (server, token) = (cli.serve().await, cli.token(ANA, "run,approve").await);
    let api = server.api(&token);
    let page = api.get(&format!("unknown-writes?after={}", calls[0])).await.ok();
    assert_eq!(
        pick(&page["calls"], &["id", "title"]),
        json!([[calls[1], "Create 2 journal lines"]])
    );

    let path = format!("unknown-writes/{}", calls[1]);
    let left = api.post(&format!("{path}/look"), json!({})).await.ok();
    assert_eq!(pick(&left, &["row", "evidence"]), json!([[1, "not_found"], [2, "not_found"]]));
    api.post(&path, json!({"happened": false})).await.problem(409);
    let settled = api.post(&path, json!({"happened": true})).await.ok();
    assert_eq!(settled["writes"], json!([left[0]["id"], left[1]["id"]]));

    assert_has(cli.ok(&["approvals", "unknown"]).await, &[&calls[0], "6100", "No new record"]);
    assert_has(cli.ok(&["approvals", "settle", &calls[0], "--by-reading"]).await, &["unknown: 2"]);
    cli.ok(&["approvals", "settle", &calls[0], "--happened"]).await;
    assert_eq!(api.get("unknown-writes").await.ok()["calls"], json!([]));
}

/// Kills the server while Business Central holds back the reply to a committed POST. Gives the
/// next server, and the path that waits for the run.
async fn kill_during_a_write(world: &World) -> (Server, Api, String) {
    let cli = world.cli().await;
    let (server, token) = (cli.serve().await, cli.token(ANA, "run,approve").await);
    let hold = world.sandbox.hold_writes();
    let create = json!({"tool": "journalLines", "values": line(7)});
    let run = server.api(&token).post("agents/assistant/tools/create_record", create).await.ok();
    soon(hold.reached()).await;
    server.kill().await;
    drop(hold);
    let server = cli.serve().await;
    let api = server.api(&token);
    (server, api, format!("runs/{}?wait=true", run["id"].as_str().unwrap()))
}

#[tokio::test]
async fn the_next_server_finds_a_marked_write_once_the_lease_runs_out() {
    let world = World::with_tools(MARKED).await;
    let (_server, api, run) = kill_during_a_write(&world).await;
    assert_eq!(api.get(&run).await.ok()["calls"][0]["status"], "ok");
    assert_written_once(&world).await;
}

#[tokio::test]
async fn the_next_server_leaves_an_unmarked_write_to_a_person() {
    let world = World::with_tools(UNMARKED).await;
    let (_server, api, run) = kill_during_a_write(&world).await;
    // Spares the wait that the test above sits through.
    world.tamper("UPDATE runs SET lease = 1 WHERE lease IS NOT NULL").await;
    assert_eq!(api.get(&run).await.ok()["calls"][0]["status"], "unknown");
    assert_written_once(&world).await;

    let unknown = api.get("writes").await.ok();
    assert_has(unknown[0]["matches"]["rows"].to_string(), &["Paper"]);
    let write = format!("writes/{}", unknown[0]["id"].as_str().unwrap());
    api.post(&write, json!({"happened": true})).await.ok();
    api.post(&write, json!({"happened": true})).await.problem(409);
    assert_eq!(api.get("writes").await.ok(), json!([]));
    assert!(world.runtime.audit().verify(None).await.unwrap().is_intact());
}
