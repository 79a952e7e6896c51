//! Ask, look up, propose, approve, written once.

use countersign::journal::{CallStatus, RunStatus};
use serde_json::json;

use crate::database::Postgres;
use crate::world::{ANA, Inspect, Setup, World};

pub const ENTRY: &str = "Book the office supplies";
pub const ENTRY_SCRIPT: &str = r#"
- calls:
    - create_record:
        tool: journalLines
        values: {accountNumber: "6100", amount: "500.10", description: Office Supplies}
- say: "Booked {{cell.amount}}."
"#;

#[tokio::test]
async fn a_proposed_line_is_written_only_once_approved() {
    let world = World::new().await;
    world.script(ENTRY, ENTRY_SCRIPT);
    let run = world.ask(ENTRY).await;
    assert_eq!((run.status, world.writes()), (RunStatus::Waiting, vec![]));

    let run = world.approve(&run).await;
    assert_eq!(run.statuses(), [CallStatus::Ok]);
    assert_eq!(run.answer.as_deref(), Some("Booked 500.10."));
    assert_eq!(world.company.journal_lines().await.len(), 1);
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
async fn an_approval_outlives_a_killed_server_on_postgres() {
    if let postgres @ Some(_) = Postgres::fresh().await {
        kill_between_proposal_and_approval(
            World::start(Setup { postgres, ..Setup::default() }).await,
        )
        .await;
    }
}
