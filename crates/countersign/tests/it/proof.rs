//! The short form of the fault proof, and a full disk.

#[path = "../../examples/proof/rig/mod.rs"]
mod rig;

use clap::Parser;
use countersign_world::database::Postgres;
use countersign_world::{ANA, World, assert_has, soon};
use serde_json::json;
use tokio::process::Command;

use self::rig::{Faults, Load, Plan};
use crate::process::{HasCli, Server};

async fn prove(arguments: &[&str]) -> (Load, Faults) {
    let program = ["proof", "--binary", env!("CARGO_BIN_EXE_countersign")];
    let (load, faults) =
        rig::prove(Plan::parse_from([&program, arguments].concat())).await.unwrap();
    println!("{load:#?}");
    (load, faults)
}

fn assert_was_tried(load: &Load) {
    assert!(load.takeovers > 0 && load.approvals > 0);
    assert_eq!(format!("{:?}", load.effects.keys()), "[Create, Modify, Delete, Post]");
    let day = &load.busy_day;
    assert!(!day.races.is_empty() && !day.outages.is_empty());
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn kills_break_no_promise_on_sqlite() {
    let (load, faults) = prove(&["--kills", "15"]).await;
    assert_eq!(faults, Faults::default());
    assert_was_tried(&load);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs PostgreSQL: run it under .ci/postgres"]
async fn kills_a_pause_and_an_outage_break_no_promise_on_three_nodes() {
    let Postgres { url } = Postgres::fresh().await;
    let (load, faults) = prove(&["--kills", "15", "--nodes", "3", "--database", &url]).await;
    assert_eq!(faults, Faults::default());
    assert_eq!((load.pauses, load.database_outages), (1, 1));
    assert_was_tried(&load);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn the_judge_finds_a_planted_fault_of_each_kind() {
    let (_, faults) = prove(&["--kills", "1", "--sabotage"]).await;
    // A finding starts with its kind of write or case.
    let kinds = |found: &[String]| {
        let mut kinds: Vec<_> = found.iter().filter_map(|it| it.split(' ').next()).collect();
        kinds.dedup();
        kinds.join(" ")
    };
    assert!(faults.by_name().iter().all(|(_, found)| !found.is_empty()), "{faults:#?}");
    let single = [&faults.lost_approvals, &faults.stuck_runs, &faults.broken_chains];
    assert_eq!(single.map(Vec::len), [1; 3], "{single:?}");
    assert!(kinds(&faults.false_reports).starts_with("Create Modify Delete Post Journal"));
    assert_eq!(kinds(&faults.duplicate_writes), "Create Modify Delete Post");
    assert_eq!(kinds(&faults.unapproved_writes), "Create Modify Delete Post");
    assert_eq!(kinds(&faults.writes_past_a_rule), "Journal Invoice NegativeLines");
    assert_eq!(kinds(&faults.unwarned_duplicates), "TwinBills TwinPostings Statements");
    assert_eq!(kinds(&faults.stale_postings), "Invoice");
    assert_eq!(kinds(&faults.approvals_spent_by_an_outage), "Bill");
    assert_eq!(kinds(&faults.piles_of_unknown_rows), "LongStatement");
}

#[tokio::test]
async fn a_bulk_write_goes_on_after_a_crash_that_left_another_write_unknown() {
    let world = World::with_tools("customers: {allow_create: allowed}").await;
    let cli = world.cli().await;
    let server = cli.listen(&["serve", "--lease", "2"]).await;
    let api = server.api(&cli.token(ANA, "run").await);
    // One more than a batch holds.
    let rows = Vec::from_iter((0..51).map(|at| json!({"displayName": format!("New {at}")})));
    let (mut runs, mut holds) = (Vec::new(), Vec::new());
    for (verb, arguments) in [
        ("create_record", json!({"tool": "customers", "values": {"displayName": "Other"}})),
        ("write_many", json!({"tool": "customers", "operation": "create", "rows": rows})),
    ] {
        let hold = world.sandbox.hold_writes();
        runs.push(api.post(&format!("agents/assistant/tools/{verb}"), arguments).await.ok());
        soon(hold.reached()).await;
        holds.push(hold);
    }
    server.kill().await;
    drop(holds);

    let mut statuses = Vec::new();
    for run in runs {
        let id = serde_json::from_value(run["id"].clone()).unwrap();
        let run = soon(world.runtime.work(ANA).wait(id)).await.unwrap();
        statuses.extend(run.changes.iter().map(|change| change.status.name()));
    }
    assert_eq!(statuses, [&["unknown"][..], &["ok"; 51]].concat());
}

/// A limit on the size of files stands in for the disk, and needs no privilege. Each limit makes
/// another of a run's commits the first to fail.
#[tokio::test]
async fn a_full_disk_refuses_new_work_and_no_write_is_unrecorded() {
    for kibibytes in [150, 180, 210, 240] {
        let world = World::with_tools("customers: {allow_create: allowed}").await;
        let cli = world.cli().await;
        let token = cli.token(ANA, "run").await;
        let used = std::fs::metadata(world.path("data/countersign.db-wal")).unwrap().len();
        let blocks = used / 512 + kibibytes * 2;
        let mut serve = Command::new("sh");
        serve.args(["-c", &format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$@\""), "sh"]);
        serve.args([env!("CARGO_BIN_EXE_countersign"), "serve", "--lease", "1"]);
        serve.env_clear().env("COUNTERSIGN_DATA", world.path("data"));
        let server = Server::start(serve).await;

        let api = server.api(&token);
        let create = async |number: usize, wait: bool| {
            let values = json!({"displayName": format!("Disk {number}")});
            let path = format!("agents/assistant/tools/create_record?wait={wait}");
            api.post(&path, json!({"tool": "customers", "values": values})).await
        };
        let mut number = 0;
        while create(number, true).await.status == 200 {
            number += 1;
            assert!(number < 100, "the disk never filled");
        }
        let refusal = loop {
            number += 1;
            match create(number, false).await {
                reply if reply.status == 200 => assert!(number < 200, "work is still accepted"),
                reply => break reply.problem(503),
            }
        };
        assert_has(refusal, &["disk may be full"]);
        server.kill().await;

        let runs = world.store.latest_runs(None, None, None, 1_000).await.unwrap();
        let intents = runs.iter().flat_map(|it| it.run.writes()).flat_map(|it| &it.intent);
        let recorded: Vec<_> = intents.map(|it| &it.plan.draft.values["displayName"]).collect();
        let written = world.company.list("customers?$filter=startswith(displayName,'Disk ')").await;
        assert!(!written.is_empty() && written.len() <= recorded.len());
        for name in written.iter().map(|record| &record["displayName"]) {
            assert!(recorded.iter().any(|it| name == *it), "{name} has no intent");
        }
        assert!(world.runtime.audit().verify(None).await.unwrap().is_intact());
    }
}
