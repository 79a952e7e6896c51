//! A large change costs requests by the batch.

use countersign_journal::CallStatus;
use countersign_runtime::Choice;
use countersign_world::{Inspect, MARIA, World};
use serde_json::json;

use super::{RULES, lines};

#[tokio::test]
async fn changing_the_lines_of_a_journal_reads_it_whole_and_not_line_by_line() {
    let world = World::with(RULES).await;
    let approve = async |run| world.decide(MARIA, &run, Choice::Approve.into()).await.unwrap();
    approve(world.call("write_many", lines(1..=600)).await).await.last(CallStatus::Ok);

    let before = world.sandbox.requests().len();
    let sql = "select id as key, 'Toner' as description from journalLines";
    let change = json!({"tool": "journalLines", "operation": "modify", "sql": sql});
    approve(world.call("write_many", change).await).await.last(CallStatus::Ok);
    let requests = &world.sandbox.requests()[before..];
    assert!(requests.len() <= 600 / 50 + 10, "{requests:#?}");
    assert!(world.company.journal_lines().await.iter().all(|line| line["description"] == "Toner"));
}
