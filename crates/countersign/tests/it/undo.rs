//! Undoing over HTTP and on the command line.

use countersign_world::{ANA, World, assert_has};
use serde_json::json;

use crate::process::HasCli;

#[tokio::test]
async fn a_change_is_undone_over_http_and_made_again_on_the_command_line() {
    let world = World::with_tools("customers: {allow_modify: allowed}").await;
    let before = world.customer("C10000", "city").await;
    let write = world.modify("customers", "C10000", json!({"city": "Bern"})).await;
    let cli = world.cli().await;
    let server = cli.serve().await;
    let api = server.api(&cli.token(ANA, "run,approve").await);

    let path = format!("calls/{}/undo?wait=true", write.calls[0].id);
    let run = api.post(&path, json!({})).await.ok();
    assert_eq!(world.customer("C10000", "city").await, "Bern");
    let path = format!("approvals/{}?wait=true", run["approvals"][0]["id"].as_str().unwrap());
    api.post(&path, json!({"decision": "approve"})).await.ok();
    assert_eq!(world.customer("C10000", "city").await, before);
    assert_eq!(api.get(&format!("runs/{}", write.id)).await.ok()["changes"][0]["undo"], "done");

    let arguments = json!({"call": run["calls"][0]["id"]}).to_string();
    assert_has(cli.ok(&["call", "undo", &arguments]).await, &["Modified customers C10000"]);
    assert_eq!(world.customer("C10000", "city").await, "Bern");
    assert_has(cli.fails(&["call", "undo", &arguments]).await, &["undone already"]);
}
