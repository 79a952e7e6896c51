//! Who may undo what, and by which ways in.

use countersign_journal::CallStatus;
use countersign_runtime::{Choice, Code, NewWorkload};
use countersign_world::fixtures::{GERMANY, line};
use countersign_world::model::{calls, round, says};
use countersign_world::shorthand::concerns;
use countersign_world::{ANA, Inspect, MARIA, OTTO, RITA, World, assert_has, tools};
use serde_json::json;

use super::{CUSTOMERS, limit, set_limit, undo};

#[tokio::test]
async fn only_a_user_who_can_write_is_offered_the_verb() {
    let world = World::new().await;
    for (user, is_offered) in [(ANA, true), (RITA, false)] {
        let verbs = world.runtime.work(user).verbs(None).await.unwrap();
        assert_eq!(verbs.iter().any(|verb| verb.name == "undo"), is_offered, "{user}");
    }
}

#[tokio::test]
async fn a_write_that_the_user_may_not_see_is_as_if_it_did_not_exist() {
    let world = World::with_tools(CUSTOMERS).await;
    let write = set_limit(&world, 5).await;
    let call = write.calls[0].id;
    for id in [json!(call), json!(write.id), json!(write.changes[0].id), json!("nonsense")] {
        let refused = world.call_as(MARIA, "undo", json!({"call": id})).await;
        assert_has(refused.told(CallStatus::Invalid), &["maria has no write with the id"]);
    }
    let by_button = world.runtime.work(MARIA).undo(call).await;
    assert_eq!(by_button.err().map(|error| error.code()), Some(Code::NotFound));
    let by_auditor = world.call_as(OTTO, "undo", json!({"call": call})).await;
    assert_has(by_auditor.told(CallStatus::Denied), &["otto", "customers"]);
    assert_eq!(limit(&world).await, 5);
}

#[tokio::test]
async fn a_missing_right_is_named() {
    let world = World::with_tools("journalLines: {allow_create: allowed}").await;
    let write = world.create("journalLines", line(7)).await;
    let told = async || undo(&world, &write).await.told(CallStatus::Denied).to_owned();
    assert_has(told().await, &["delete is Not Allowed on journalLines"]);
    world.configure(&tools("journalLines: {allow_delete: allowed}")).await;
    world.configure("permission_sets: {everything: {permissions: {'*': RIM}}}").await;
    assert_has(told().await, &["agent-permissions", "journalLines"]);
    assert_eq!(world.company.journal_lines().await.len(), 1);
}

#[tokio::test]
async fn an_approval_rule_judges_the_undo_and_its_approver_may_undo_in_turn() {
    let world = World::with_tools(
        "customers:
           allow_modify: allowed
           approval_rules: [{when: creditLimit gt 100, approvers: [maria], not_requester: true}]",
    )
    .await;
    let before = limit(&world).await;
    let proposed = undo(&world, &set_limit(&world, 5).await).await;
    assert!(world.decide(ANA, &proposed, Choice::Approve.into()).await.is_err());
    world.decide(MARIA, &proposed, Choice::Approve.into()).await.unwrap().last(CallStatus::Ok);
    assert_eq!(limit(&world).await, before);
    world.call_as(MARIA, "undo", json!({"call": proposed.calls[0].id})).await.last(CallStatus::Ok);
    assert_eq!(limit(&world).await, 5);
}

#[tokio::test]
async fn a_tool_that_now_points_at_another_company_undoes_nothing_there() {
    let world = World::with(GERMANY).await;
    let number = world.numbers("kunden", "number ne ''").await.remove(0);
    let write = world.modify("kunden", &number, json!({"city": "Bern"})).await;
    world.configure("agents: {assistant: {tool_configurations: [books]}}").await;
    world.configure("tool_configurations: {germany: null}").await;
    world.configure(&tools("kunden: {object: customers, allow_modify: allowed}")).await;
    let refused = undo(&world, &write).await;
    assert_has(refused.told(CallStatus::Denied), &["no tool for customers in Nordlicht"]);
}

#[tokio::test]
async fn the_button_always_leads_to_a_card_and_to_one_only() {
    let world = World::with_tools(CUSTOMERS).await;
    let before = limit(&world).await;
    let call = set_limit(&world, 5).await.calls[0].id;
    let press = async || world.runtime.work(ANA).undo(call).await.unwrap().rest().await.unwrap();
    let (first, second) = tokio::join!(press(), press());
    assert_eq!((first.id, limit(&world).await), (second.id, json!(5)));
    assert_eq!(concerns(&first), "This undoes an earlier change.");

    world.decide(ANA, &first, Choice::Reject.into()).await.unwrap();
    world.approve(&press().await).await.last(CallStatus::Ok);
    assert_eq!(limit(&world).await, before);
    let message = press().await.calls.remove(0).message;
    assert_eq!(message.as_deref(), Some("Nothing was sent. This has been undone already."));
}

#[tokio::test]
async fn an_mcp_client_undoes_by_either_id_that_it_is_given() {
    let world = World::with_tools(CUSTOMERS).await;
    let before = limit(&world).await;
    let client = world.runtime.mcp_client(ANA, None).await.unwrap();
    let call = async |verb: &str, arguments: serde_json::Value| {
        client.call(verb, &arguments.to_string()).await.unwrap().run.rest().await.unwrap()
    };
    let change = json!({"tool": "customers", "key": "C10000", "values": {"creditLimit": 5}});
    let write = call("modify_record", change).await;
    let (_, id) = write.told(CallStatus::Ok).split_once("\nCall id: ").unwrap();
    let undone = call("undo", json!({"call": id})).await;
    assert_eq!(limit(&world).await, before);
    call("undo", json!({"call": undone.id})).await.last(CallStatus::Ok);
    assert_eq!(limit(&world).await, 5);
}

#[tokio::test]
async fn whoever_answers_a_workload_may_undo_its_writes() {
    let world = World::with_tools(CUSTOMERS).await;
    world.configure("workload_types: {limits: {agent: assistant, responders: [maria]}}").await;
    let before = limit(&world).await;
    let change = json!({"tool": "customers", "key": "C10000", "values": {"creditLimit": 5}});
    world.model.replies(move |request| {
        Ok(if round(request) == 0 {
            calls([("modify_record", change.clone())])
        } else {
            says("Done.")
        })
    });
    let new = NewWorkload { kind: "limits".into(), description: "Go".into(), ..Default::default() };
    let id = world.runtime.create_workload(ANA, new).await.unwrap().id;
    let run = world.runtime.process(ANA, id, false, None).await.unwrap().rest().await.unwrap();
    let call = json!({"call": run.calls[0].id});
    world.call_as(RITA, "undo", call.clone()).await.last(CallStatus::Invalid);
    world.call_as(MARIA, "undo", call).await.last(CallStatus::Ok);
    assert_eq!(limit(&world).await, before);
}
