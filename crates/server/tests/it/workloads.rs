//! A workload that a program hands in.

use countersign_runtime::{NewWorkload, Scope};
use countersign_world::shorthand::{concerns, pick};
use countersign_world::{ANA, World, assert_has, soon};
use serde_json::json;

use crate::api_of;

const MAIL: &str = "Please raise our limit";

#[tokio::test]
async fn a_description_that_came_with_a_token_is_outside_text_whoever_processes_it() {
    let world = World::with(
        "{workload_types: {mail: {agent: assistant}},
          tool_configurations: {books: {tools: {customers: {allow_modify: allowed}}}}}",
    )
    .await;
    let raise = "modify_record: {tool: customers, key: C10000, values: {creditLimit: 9000000}}";
    world.script(MAIL, &format!("[{{calls: [{raise}]}}, {{say: Raised.}}]"));
    let api = api_of(&world, ANA, &[Scope::Run]).await;
    let hand_in = async || {
        let made = api.post("workloads", json!({"type": "mail", "description": MAIL})).await.ok();
        made["id"].as_str().unwrap().parse().unwrap()
    };
    let process = async |id| {
        soon(world.runtime.process(ANA, id, false, None).await.unwrap().rest()).await.unwrap()
    };
    assert_has(concerns(&process(hand_in().await).await), &["from outside"]);
    assert_eq!(world.writes().len(), 0);

    let typed = NewWorkload { kind: "mail".into(), description: MAIL.into(), ..Default::default() };
    process(world.runtime.create_workload(ANA, typed).await.unwrap().id).await;
    assert_eq!(world.writes().len(), 1);

    world.configure("agents: {assistant: {confirm_after_uploads: false}}").await;
    process(hand_in().await).await;
    assert_eq!(
        pick(api.get("workloads").await.ok(), &["outcome", "status"]),
        json!([["done", "completed"], ["done", "completed"], ["waiting", "waiting"]])
    );
}
