//! What the model is told of its tools and its work, and in which order.

use countersign_journal::CallStatus;
use countersign_runtime::{Ask, NewWorkload};
use countersign_world::shorthand::dead_end;
use countersign_world::{ANA, Inspect, World, assert_has, soon};
use serde_json::json;

#[tokio::test]
async fn the_context_runs_from_system_instructions_to_the_date() {
    let world = World::with(
        "
system_instructions: Be brief.
tool_configurations: {books: {tools: {customers: {usage: For balances}}}}
agents: {assistant: {tool_configurations: [{name: books, usage: Our own books}]}}
workload_types: {entries: {agent: assistant, instructions: Enter what is described}}",
    )
    .await;
    let (kind, description) = ("entries".into(), "The March bills".into());
    let new = NewWorkload { kind, description, ..NewWorkload::default() };
    let id = world.runtime.create_workload(ANA, new).await.unwrap().id;
    soon(world.runtime.process(ANA, id, false, None).await.unwrap().rest()).await.unwrap();

    let sent = world.model.last_sent();
    let parts = [
        "Be brief.",
        "Larkspur",
        "You help accountants.",
        "Our own books",
        "For balances",
        "Enter what is described",
        "The March bills",
        "Today is",
    ];
    assert!(parts.map(|part| sent.find(part).expect(part)).is_sorted(), "{sent}");
}

#[tokio::test]
async fn tools_that_were_out_of_reach_are_described_once_they_are_back() {
    const NOTE: &str = "creditLimit 0 means no limit";
    let world = World::with_tools("salesQuotes: {allow_bound_actions: allowed}").await;
    let (_socket, url) = dead_end();
    world.configure(&format!("connections: {{erp: {{url: '{url}/BC'}}}}")).await;
    let conversation = Some(world.ask("Hello").await.conversation);
    let go_on = async || {
        world.send(Ask { conversation, ..Ask::new(ANA, "And now?") }).await;
        world.model.last_sent()
    };
    let down = go_on().await;
    assert_has(
        &down,
        &["Unavailable when listed", r#""name":"invoke_action""#, r#""name":"get_document""#],
    );
    assert!(!down.contains(NOTE) && !down.contains("This replaces"));

    world.configure("connections: {erp: {url: $SANDBOX}}").await;
    go_on().await;
    let added = go_on().await.strip_prefix(&down).expect("the prefix changed").to_owned();
    assert_has(&added, &["Company: Larkspur", "action makeOrder"]);
    assert_eq!(added.matches(NOTE).count(), 1);
}

#[tokio::test]
async fn a_tool_past_those_described_is_found_by_its_usage() {
    let aliases: String = (0..30).map(|it| format!("items{it}: {{object: items}}\n")).collect();
    let world = World::with_tools(&(aliases + "banks: {object: bankAccounts, usage: Cash}")).await;
    world.script("Go", "- calls: [find_tools: {text: cash}]");
    let run = world.ask("Go").await;
    assert!(run.told(CallStatus::Ok).starts_with("banks [read] Cash. Fields: number,"));

    let first = world.model.sent().remove(0);
    assert_has(&first, &[r#""name":"find_tools""#, "items29, banks"]);
    assert!(!first.contains("banks [read]"));
    let nothing = world.call("find_tools", json!({"text": "zebra"})).await;
    assert_eq!(nothing.told(CallStatus::Ok), "No tool matches. Try other words.");
}
