//! What follows from a configuration's tools.

use countersign_journal::CallStatus;
use countersign_world::{ANA, Inspect, World};
use serde_json::json;

#[tokio::test]
async fn renaming_a_configuration_while_switching_its_writes_off_resets_each_tool_too() {
    let world = World::new().await;
    let text = json!(world.runtime.configuration().await.unwrap().1).to_string();
    let text = text
        .replace(r#""books""#, r#""ledgers""#)
        .replace(r#""allow_write_operations":true"#, r#""allow_write_operations":false"#);
    world.runtime.setup(ANA).submit(countersign_config::parse(&text).unwrap(), None).await.unwrap();

    world.configure("tool_configurations: {ledgers: {allow_write_operations: true}}").await;
    let run = world.modify("customers", "C10000", json!({"city": "Bern"})).await;
    assert_eq!(
        run.told(CallStatus::Denied),
        "Denied (tool-setting): modify is Not Allowed on customers."
    );
}

#[tokio::test]
async fn a_configuration_says_which_rights_its_tools_need() {
    let world = World::with(
        "
tool_configurations:
  quoting:
    allow_write_operations: true
    tools:
      offers: {object: salesQuotes, allow_modify: allowed, actions: {makeOrder: on-confirmation}}
      list: {type: report, object: Customer - List}",
    )
    .await;
    let needed = world.runtime.setup(ANA).permissions_needed("quoting").await.unwrap();
    assert_eq!(
        json!(needed)["permissions"],
        json!({"Customer - List": "X", "salesOrders": "I", "salesQuotes": "RM", "salesQuotes.makeOrder": "X"})
    );
}
