//! The rules of `/mcp/{agent}`. The protocol itself is tested with the official client, in
//! `e2e/mcp`.

use countersign_journal::{CallStatus, RunId};
use countersign_runtime::{Choice, RunView, Runtime, Scope};
use countersign_world::company::HTTP;
use countersign_world::database::Engine;
use countersign_world::http::Reply;
use countersign_world::mcp::Mcp;
use countersign_world::{ANA, Inspect, MARIA, World, assert_has, on_both_engines, tools};
use serde_json::{Value, json};

async fn serve(runtime: &Runtime) -> Mcp {
    let origin = crate::listen(runtime).await;
    Mcp { origin, token: String::new() }.held_by(runtime, ANA, Scope::Mcp).await
}

async fn run_of(world: &World, result: &Value) -> RunView {
    let id: RunId = result["call"].as_str().unwrap().parse().unwrap();
    world.runtime.work(ANA).run(id).await.unwrap()
}

fn rename(name: &str) -> Value {
    json!({"tool": "customers", "key": "C10000", "values": {"displayName": name}})
}

fn quote(price: u32) -> Value {
    let line =
        json!({"lineType": "Item", "lineObjectNumber": "1000", "quantity": 1, "unitPrice": price});
    json!({"tool": "salesQuotes", "values": {"customerNumber": "C10000"},
        "children": {"salesQuoteLines": [line]}})
}

const QUOTES: &str = "salesQuotes: {allow_create: allowed,
  approval_rules: [{when: total gt 10000, approvers: [maria]}]}
salesQuoteLines: {allow_create: allowed}";

#[tokio::test]
async fn only_an_mcp_token_of_one_of_the_agent_s_users_is_let_in() {
    let world = World::with("agents: {assistant: {users: [ana]}}").await;
    let mcp = serve(&world.runtime).await;
    let read = |mcp: &Mcp| mcp.request("lookup_data", r#"{"tool": "items"}"#);
    for (user, scope) in [(ANA, Scope::Run), (ANA, Scope::Admin), (MARIA, Scope::Mcp)] {
        Reply::to(read(&mcp.held_by(&world.runtime, user, scope).await)).await.problem(403);
    }
    for (name, value) in
        [("Origin", "http://other.test"), ("Origin", "null"), ("Host", "other.test")]
    {
        Reply::to(read(&mcp).header(name, value)).await.problem(403);
    }
    Reply::to(read(&mcp).header("Origin", &mcp.origin)).await.ok();

    let stranger = Reply::to(read(&Mcp { token: "wrong".to_owned(), ..mcp.clone() })).await;
    stranger.problem(401);
    let url = stranger.headers["www-authenticate"].to_str().unwrap().split('"').nth(1).unwrap();
    let metadata = Reply::to(HTTP.get(url)).await.ok();
    assert_eq!(metadata["resource"], format!("{}/mcp/assistant", mcp.origin));
}

#[tokio::test]
async fn a_client_sees_only_its_own_calls_and_none_of_our_model_s_verbs() {
    let world = World::new().await;
    let mcp = serve(&world.runtime).await;
    let own = mcp.call("lookup_data", json!({"tool": "items"})).await;
    let maria = mcp.held_by(&world.runtime, MARIA, Scope::Mcp).await;
    let elsewhere = world.call("lookup_data", json!({"tool": "items"})).await;
    for (mcp, call) in [(&maria, &own["call"]), (&mcp, &json!(elsewhere.id))] {
        let result = mcp.result("get_outcome", &json!({"call": call}).to_string()).await;
        assert_has(result["content"][0]["text"].as_str().unwrap(), &["There is no run"]);
    }
    let reply = Reply::to(mcp.request("remember", r#"{"text": "x"}"#)).await.ok();
    assert_eq!(reply["error"]["code"], -32602);
}

on_both_engines!(a_request_sent_again_writes_once_on_any_node);
async fn a_request_sent_again_writes_once_on_any_node(engine: Engine) {
    let world = World::on(engine, &tools(QUOTES)).await;
    let one = serve(&world.runtime).await;
    let other = serve(&world.another_node().await).await;
    let sent = [&one, &other, &one, &other].map(|mcp| mcp.call("create_record", quote(100)));
    let results = futures::future::join_all(sent).await;
    assert!(results.iter().all(|it| it["call"] == results[0]["call"] && it["status"] == "ok"));

    let mut reworded = quote(100);
    reworded["reason"] = "The first try timed out".into();
    let again = other.call("create_record", reworded.clone()).await;
    assert_has(again["text"].as_str().unwrap(), &["not carried out again", "Created salesQuotes"]);
    assert_eq!(world.writes().len(), 1);

    reworded["repeat"] = 2.into();
    let second = run_of(&world, &one.call("create_record", reworded.clone()).await).await;
    assert_eq!(second.approval().card.concerns[0].key(), "check:repeated");
    assert_eq!(other.call("create_record", reworded).await["call"], json!(second.id));
    world.approve(&second).await.last(CallStatus::Ok);
    assert_eq!(world.writes().len(), 2);
}

#[tokio::test]
async fn changing_a_record_back_or_retrying_a_refusal_is_no_resend() {
    let world = World::with_tools("customers: {allow_modify: not-allowed}").await;
    let mcp = serve(&world.runtime).await;
    assert_eq!(mcp.call("modify_record", rename("A")).await["status"], "denied");
    world.configure(&tools("customers: {allow_modify: allowed}")).await;
    for name in ["A", "B", "A", "A"] {
        assert_eq!(mcp.call("modify_record", rename(name)).await["status"], "ok");
        assert_eq!(world.company.one("customers", "number eq 'C10000'").await["displayName"], name);
    }
    assert_eq!(world.writes().len(), 3);
}

#[tokio::test]
async fn an_amount_split_over_calls_does_not_slip_under_a_rule() {
    let world = World::with_tools(QUOTES).await;
    let mcp = serve(&world.runtime).await;
    let halves = [6000, 6001].map(|price| mcp.call("create_record", quote(price)));
    let mut halves = futures::future::join_all(halves).await;
    halves.sort_by_key(|it| it["status"].to_string());
    assert_eq!([&halves[0]["status"], &halves[1]["status"]], ["ok", "waiting"]);
    assert_eq!(run_of(&world, &halves[1]).await.approval().approvers.users, [MARIA]);
    assert_eq!(world.writes().len(), 1);
}

#[tokio::test]
async fn a_rejected_change_is_not_offered_again() {
    let world = World::new().await;
    let mcp = serve(&world.runtime).await;
    let run = run_of(&world, &mcp.call("modify_record", rename("A")).await).await;
    world.decide(ANA, &run, Choice::Reject.into()).await.unwrap();
    let mut insistent = rename("a");
    insistent["repeat"] = 2.into();
    for arguments in [rename("A"), insistent] {
        assert_eq!(mcp.call("modify_record", arguments).await["status"], "rejected");
    }
    assert_eq!(world.runtime.inbox().approvals().await.unwrap().len(), 0);
    assert_eq!(mcp.call("modify_record", rename("B")).await["status"], "waiting");
}

#[tokio::test]
async fn a_number_past_fifteen_digits_must_come_as_a_string() {
    let world = World::new().await;
    let mcp = serve(&world.runtime).await;
    let limit = async |amount: &str| {
        let values = format!(r#"{{"creditLimit": {amount}}}"#);
        let arguments = format!(r#"{{"tool": "customers", "key": "C10000", "values": {values}}}"#);
        mcp.result("modify_record", &arguments).await
    };
    for number in ["99999999999999.99", "100.00000000000000001"] {
        let result = limit(number).await;
        assert_eq!(result["isError"], true);
        assert_has(result["content"][0]["text"].as_str().unwrap(), &[number, "as a string"]);
    }
    for amount in ["9999999999999.99", "\"99999999999999.99\""] {
        let run = run_of(&world, &limit(amount).await["structuredContent"]).await;
        let field = run.approval().card.fields.iter().find(|it| it.name == "creditLimit").unwrap();
        assert_eq!(field.new.as_deref(), Some(amount.trim_matches('"')));
    }
}
