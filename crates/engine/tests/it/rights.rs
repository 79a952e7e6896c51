//! Each layer of the gate, once, from configuration to Business Central.

use countersign_journal::{CallStatus, Layer, Verdict};
use countersign_runtime::{Ask, Code};
use countersign_world::shorthand::cell;
use countersign_world::{ANA, Inspect, World, assert_has, tools};
use serde_json::json;

#[tokio::test]
async fn each_layer_denies_a_write_and_is_named() {
    for (yaml, layer) in [
        ("agents: {assistant: {users: [maria]}}", Layer::AgentUsers),
        ("agents: {assistant: {use_tools: false}}", Layer::ToolConfiguration),
        (
            "tool_configurations: {books: {allow_write_operations: false}}",
            Layer::AllowWriteOperations,
        ),
        (&tools("customers: {allow_modify: null}"), Layer::ToolSetting),
        ("agents: {assistant: {permission_sets: [reading]}}", Layer::AgentPermissions),
        ("users: {ana: {permission_sets: []}}", Layer::UserPermissions),
        (
            "{profiles: {lean: {objects: {customers: {modify_allowed: false}}}}, agents: {assistant: {profile: lean}}}",
            Layer::Profile,
        ),
    ] {
        let world = World::with(yaml).await;
        let run = world.modify("customers", "C10000", json!({"city": "Bern"})).await;
        assert_eq!(run.last(CallStatus::Denied).verdict, Some(Verdict::Denied(layer)));
        assert_eq!(world.writes(), []);
    }
}

#[tokio::test]
async fn an_agent_with_no_users_answers_nobody() {
    let world = World::with("agents: {assistant: {users: []}}").await;
    assert!(
        matches!(world.runtime.ask(Ask::new(ANA, "Hello")).await, Err(ref it) if it.code() == Code::Denied)
    );
    assert_eq!(world.runtime.work(ANA).agents().await.unwrap(), []);
}

#[tokio::test]
async fn a_right_withdrawn_while_a_card_is_open_stops_the_write() {
    let world = World::new().await;
    let run = world.modify("customers", "C10000", json!({"city": "Bern"})).await;
    world.configure("agents: {assistant: {permission_sets: [reading]}}").await;
    match world.decide(ANA, &run, countersign_runtime::Choice::Approve.into()).await {
        Ok(run) => drop(run.last(CallStatus::Denied)),
        Err(error) => assert_eq!(error.class(), countersign_runtime::Class::Forbidden, "{error:?}"),
    }
    assert_eq!(world.writes(), []);
}

#[tokio::test]
async fn a_row_filter_bounds_reads_and_writes() {
    let world = World::with_tools(
        "customers: {row_filter: country eq 'DE', allow_modify: allowed, allow_create: allowed}",
    )
    .await;
    assert_eq!(
        world.numbers("customers", "country eq 'US' or number ne ''").await,
        ["C10060", "C10200"]
    );
    let outside = world.modify("customers", "C10000", json!({"city": "Bern"})).await;
    assert_has(outside.told(CallStatus::Invalid), &["No such record"]);
    world.modify("customers", "C10060", json!({"country": "US"})).await.last(CallStatus::Denied);
    world
        .create("customers", json!({"displayName": "X", "country": "US"}))
        .await
        .last(CallStatus::Denied);
    assert_eq!(world.writes(), []);
}

#[tokio::test]
async fn field_rules_fill_refuse_and_ask() {
    let world = World::with(
        "
        users: {ana: {defaults: {salesperson: JM}}}
        tool_configurations:
          books:
            tools:
              customers:
                allow_create: allowed
                field_rules:
                  displayName: {mandatory: true}
                  salespersonCode: {user_default: salesperson, default: AK, fill: auto}
                  country: {default: CH}
                  city: {fill: ask-if-missing}",
    )
    .await;
    let create = async |values| world.create("customers", values).await;
    let made = create(json!({"displayName": "A", "city": "Bern"})).await;
    assert_eq!([cell(&made, "salespersonCode"), cell(&made, "country")], ["JM", "CH"]);
    assert_has(create(json!({"city": "Bern"})).await.told(CallStatus::Invalid), &["displayName"]);
    let overruled =
        create(json!({"displayName": "B", "city": "Bern", "salespersonCode": "RT"})).await;
    assert_has(overruled.calls[0].text.as_ref().unwrap(), &["salespersonCode"]);
    assert_eq!(world.writes().len(), 1);

    let asked = create(json!({"displayName": "C"})).await;
    let entered = world
        .decide(ANA, &asked, countersign_world::shorthand::edit("city", "Chur"))
        .await
        .unwrap();
    assert_eq!(cell(&entered, "city"), "Chur");
}
