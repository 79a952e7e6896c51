//! Ask, look up, propose, approve, written once: through each front end.

use countersign::demo::TOUR;
use countersign::journal::{CallStatus, RunStatus};
use countersign::sandbox::COMPANY;
use countersign_world::company::Company;
use countersign_world::database::Engine;
use countersign_world::fixtures::{ENTRY, ENTRY_SCRIPT, line};
use countersign_world::relay::{Fault, Relay};
use countersign_world::shorthand::{pick, until};
use countersign_world::{ANA, Inspect, World, assert_has, soon};
use serde_json::json;
use tempfile::TempDir;

use crate::process::{Cli, HasCli};

const OVER_THEIR_LIMIT: [&str; 4] = ["C10020", "C10070", "C10130", "C10210"];

#[tokio::test]
async fn a_proposed_line_is_written_only_once_approved() {
    let world = World::new().await;
    world.script(ENTRY, ENTRY_SCRIPT);
    let run = world.ask(ENTRY).await;
    assert_eq!((run.status, world.writes()), (RunStatus::Waiting, vec![]));
    let card = &run.approval().card;
    assert_eq!(pick(&card.postings, &["account"]), json!([["6100"], ["1010"]]));
    assert_has(card.notes.join(" "), &["Not posted"]);

    let run = world.approve(&run).await;
    assert_eq!(run.statuses(), [CallStatus::Ok]);
    assert_eq!(run.answer.as_deref(), Some("Booked 500.10."));
    assert_eq!(
        pick(world.company.journal_lines().await, &["accountNumber", "amount", "description"]),
        json!([["6100", 500.1, "Office Supplies"]])
    );
}

async fn kill_between_proposal_and_approval(world: World) {
    let cli = world.cli().await;
    cli.script(ENTRY, ENTRY_SCRIPT);
    let (server, token) = (cli.serve().await, cli.token(ANA, "run,approve").await);
    let run = server.api(&token).post("runs?wait=true", json!({"message": ENTRY})).await.ok();
    assert_eq!(run["status"], "waiting");
    server.kill().await;

    let server = cli.serve().await;
    let (api, approve) = (server.api(&token), json!({"decision": "approve"}));
    assert_eq!(api.decide(&run, approve.clone()).await.ok()["answer"], "Booked 500.10.");
    api.decide(&run, approve).await.problem(409);
    assert_eq!((world.company.journal_lines().await.len(), world.writes().len()), (1, 1));
    cli.ok(&["audit", "verify"]).await;
}

#[tokio::test]
async fn an_approval_outlives_a_killed_server() {
    kill_between_proposal_and_approval(World::new().await).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run it under .ci/postgres"]
async fn an_approval_outlives_a_killed_server_on_postgres() {
    kill_between_proposal_and_approval(World::on(Engine::Postgres, "").await).await;
}

#[tokio::test]
async fn the_tour_shows_live_rows_writes_the_line_and_says_that_it_is_scripted() {
    let folder = TempDir::new().unwrap();
    let tour = Cli::new(folder.path()).ok(&["demo", "--tour"]).await;
    assert_has(
        &tour,
        &["fictional", "Model: scripted", "[scripted] lookup_data", "Approval needed"],
    );
    assert_has(&tour, &OVER_THEIR_LIMIT);
    assert!(!tour.contains("C10040"), "a limit of 0 is no limit");
    let (_, journal) = tour.split_once("read back from the company").unwrap();
    assert_eq!(journal.matches("Office Supplies").count(), 1);
}

#[tokio::test]
async fn the_demo_pretends_no_answer_to_a_question_that_it_has_no_script_for() {
    let folder = TempDir::new().unwrap();
    let chat = Cli::new(folder.path()).pipe(&["demo", "--chat"], "What is our cash flow?\n").await;
    assert_has(chat, &["[scripted] No language model is connected", "--model", TOUR[0]]);
}

#[tokio::test]
async fn the_demo_serves_its_api_to_the_token_that_it_prints() {
    let folder = TempDir::new().unwrap();
    let mut demo = Cli::new(folder.path()).listen(&["demo"]).await;
    let token = loop {
        let line = soon(demo.lines.next_line()).await.unwrap().unwrap();
        if let Some((_, rest)) = line.split_once("Bearer ") {
            break rest.split('\'').next().unwrap().to_owned();
        }
    };
    let run = demo.api(&token).post("runs?wait=true", json!({"message": TOUR[0]})).await.ok();
    assert_eq!(run["model"], "scripted");
    assert_has(run["calls"][0]["table"]["rows"].to_string(), &OVER_THEIR_LIMIT);
}

#[tokio::test]
async fn the_demo_leaves_a_real_configuration_alone() {
    let world = World::new().await;
    assert_has(world.cli().await.fails(&["demo", "--tour"]).await, &["configuration of your own"]);
}

#[tokio::test]
async fn chat_takes_rejections_edits_and_saved_conversations_from_a_pipe() {
    let world = World::new().await;
    let cli = world.cli().await;
    cli.script(ENTRY, ENTRY_SCRIPT);
    let first = cli.pipe(&["chat"], &format!("{ENTRY}\nreject wrong month\n{ENTRY}\n")).await;
    assert_has(first, &["You are ana", "Approval needed", "wrong month"]);
    assert_eq!(world.writes(), []);

    let input = "/conversations\n/resume 1\nedit amount=lots\nedit amount=450\n/quit\n";
    assert_has(cli.pipe(&["chat"], input).await, &[ENTRY, "lots", "Booked 450"]);
    assert_eq!(pick(world.company.journal_lines().await, &["amount"]), json!([[450]]));
}

#[tokio::test]
async fn the_terminal_asks_whose_debits_a_file_has_and_remembers() {
    let world = World::new().await;
    let cli = world.cli().await;
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("bank.csv");
    let csv = "Date,Document No.,Debit,Credit\n2027-03-14,G1,500.25,\n2027-03-15,G2,,100.00";
    std::fs::write(&file, csv).unwrap();
    let path = file.to_str().unwrap();
    let sum = ["call", "query_data", r#"{"sql": "select sum(amount) from bank"}"#, "--file", path];
    assert_has(cli.fails(&sum).await, &["--debits money-out or money-in", "a person must choose"]);
    let chat = cli.pipe(&["chat"], &format!("/attach {path}\n2\n")).await;
    assert_has(chat, &["Debit 500.25", "money in (your own ledger)"]);
    let summed = cli.ok(&sum).await;
    assert!(summed.contains("400.25") && !summed.contains("-400.25"), "{summed}");
}

#[tokio::test]
async fn chat_decides_only_the_card_that_it_printed_last() {
    let world = World::new().await;
    let cli = world.cli().await;
    let book = |amount| json!({"create_record": {"tool": "journalLines", "values": line(amount)}});
    cli.script("Book", &json!([{"calls": ([11, 22, 33].map(book))}, {"say": "Done."}]).to_string());
    let first = cli.pipe(&["chat"], "Book\n/next\napprove\n").await;
    assert_has(first, &["Card 1 of 3", "Card 2 of 3", "Created journal lines", "Card 1 of 2"]);
    assert_eq!(pick(world.company.journal_lines().await, &["amount"]), json!([[22]]));

    let second = cli.pipe(&["chat"], "/resume 1\n/next\napprove\nreject\n").await;
    assert_eq!(second.matches("Approval needed").count(), 3, "{second}");
    assert_eq!(pick(world.company.journal_lines().await, &["amount"]), json!([[22], [33]]));
}

#[tokio::test]
async fn a_command_that_approves_waits_out_an_outage() {
    let world = World::new().await;
    let relay = Relay::before(&world).await;
    let run = world.create("journalLines", line(5)).await;
    relay.set(Fault::Throttled);
    let (cli, id) = (world.cli().await, run.approval().id.to_string());
    let approve = ["approvals", "approve", &id];
    let recovering = async {
        until(async || world.runtime.work(ANA).run(run.id).await.unwrap().outage.is_some()).await;
        relay.set(Fault::None);
    };
    assert_has(tokio::join!(cli.ok(&approve), recovering).0, &["Created journal lines"]);
    assert_eq!(world.company.journal_lines().await.len(), 1);
}

#[tokio::test]
async fn what_one_command_proposes_another_approves() {
    let world = World::new().await;
    let cli = world.cli().await;
    cli.script(ENTRY, ENTRY_SCRIPT);
    assert_has(
        cli.ok(&["ask", ENTRY]).await,
        &["500.10", "countersign --data data approvals approve"],
    );
    let open = cli.json(&["approvals"]).await;
    let id = open[0]["id"].as_str().unwrap();
    assert_has(cli.ok(&["approvals", "show", id]).await, &["Office Supplies", "Status: open"]);
    cli.fails(&["approvals", "approve", id, "--as", "maria"]).await;

    assert_has(
        cli.ok(&["approvals", "approve", id, "--set", "amount=12.5"]).await,
        &["Booked 12.5"],
    );
    assert_has(cli.fails(&["approvals", "reject", id]).await, &["ana approved it"]);
    assert_eq!(pick(world.company.journal_lines().await, &["amount"]), json!([[12.5]]));
    assert_eq!(cli.json(&["approvals"]).await, json!([]));
}

#[tokio::test]
async fn a_direct_call_that_is_refused_fails_the_command() {
    let world = World::new().await;
    let cli = world.cli().await;
    let lookup =
        r#"{"tool": "customers", "filter": "number eq 'C10060'", "select": ["displayName"]}"#;
    assert_has(cli.pipe(&["call", "lookup_data", "-"], lookup).await, &["Müller & Söhne"]);
    assert_has(cli.fails(&["call", "lookup_data", "{"]).await, &["invalid", "not valid JSON"]);
    assert_has(cli.fails(&["call", "look_up"]).await, &["lookup_data"]);
    assert_has(cli.fails(&["ask", "Hello", "--as", "nobody"]).await, &["no user `nobody`"]);
    assert_has(cli.fails(&["ask", "Hello", "--agent", "asistant"]).await, &["`assistant`"]);
}

#[tokio::test]
async fn the_sandbox_keeps_its_books_when_it_is_killed() {
    let folder = TempDir::new().unwrap();
    let cli = Cli::new(folder.path());
    let sandbox = cli.listen(&["sandbox"]).await;
    Company::new(&sandbox.url, COMPANY).create("customers", json!({"displayName": "Kept"})).await;
    sandbox.kill().await;

    let sandbox = cli.listen(&["sandbox", "--scale", "1000000"]).await;
    let company = Company::new(&sandbox.url, COMPANY);
    company.one("customers", "displayName eq 'Kept'").await;
    assert_eq!(company.list("generalLedgerEntries?$skip=999999&$top=1").await.len(), 1);
}
