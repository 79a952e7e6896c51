//! What a program goes by: the `code` of an error or of a failed run, and a call's `title`.

use countersign_documents::MOST_BYTES;
use countersign_journal::RunId;
use countersign_models::ModelError;
use countersign_runtime::Scope;
use countersign_world::http::{Api, Reply};
use countersign_world::model::calls;
use countersign_world::shorthand::dead_end;
use countersign_world::{ANA, OTTO, World, assert_has};
use reqwest::Method;
use serde_json::{Value, json};

use crate::api_of;

async fn served() -> (World, Api) {
    let world = World::new().await;
    let api = api_of(&world, ANA, &[Scope::Run, Scope::Approve, Scope::Admin]).await;
    (world, api)
}

#[track_caller]
fn assert_problem(reply: Reply, status: u16, code: &str) {
    let detail = reply.problem(status);
    assert_eq!(serde_json::from_str::<Value>(&reply.text).unwrap()["code"], code, "{detail}");
}

async fn waiting_run(api: &Api) -> Value {
    let change = json!({"tool": "customers", "key": "C10000", "values": {"city": "Bern"}});
    api.post("agents/assistant/tools/modify_record?wait=true", change).await.ok()
}

#[tokio::test]
async fn no_token_no_scope_and_no_role_are_told_apart() {
    let (world, api) = served().await;
    let stranger = Api { token: "wrong".into(), ..api };
    assert_problem(stranger.get("agents").await, 401, "unauthenticated");
    let auditor = api_of(&world, OTTO, &[Scope::Admin]).await;
    assert_problem(auditor.get("agents").await, 403, "missing-scope");
    assert_problem(auditor.post("versions/1/restore", json!({})).await, 403, "missing-role");
}

#[tokio::test]
async fn what_is_absent_too_large_or_wrong_has_its_code() {
    let (_world, api) = served().await;
    assert_problem(api.get(&format!("runs/{}", RunId::fresh())).await, 404, "not-found");
    assert_problem(api.get("nothing").await, 404, "not-found");
    let upload = api.request(Method::POST, "files?name=big.csv").body(vec![b'1'; MOST_BYTES + 1]);
    assert_problem(Reply::to(upload).await, 413, "too-large");
    assert_problem(api.post("runs", json!({"text": "Hello"})).await, 400, "bad-request");
    assert_problem(api.post("runs", json!({"message": " "})).await, 422, "invalid-request");
    let put = async |path, body: Value| Reply::to(api.request(Method::PUT, path).json(&body)).await;
    let unknown_set = put("configuration/users/ben", json!({"permission_sets": ["none"]})).await;
    assert_problem(unknown_set, 422, "invalid-configuration");
    assert_problem(put("configuration/users/ana", json!({})).await, 422, "last-administrator");
}

#[tokio::test]
async fn each_conflict_has_its_own_code() {
    let (world, api) = served().await;
    let run = waiting_run(&api).await;
    api.decide(&run, json!({"decision": "approve"})).await.ok();
    assert_problem(api.decide(&run, json!({"decision": "reject"})).await, 409, "already-decided");

    world.configure("system_instructions: Be brief.").await;
    let stale = api.request(Method::PUT, "configuration/users/ben").header("If-Match", "\"1\"");
    assert_problem(Reply::to(stale.json(&json!({}))).await, 409, "stale-version");

    let lookup = async |tool: &str| {
        let request = api.request(Method::POST, "agents/assistant/tools/lookup_data?wait=true");
        Reply::to(request.header("Idempotency-Key", "one").json(&json!({"tool": tool}))).await
    };
    lookup("items").await.ok();
    assert_problem(lookup("vendors").await, 409, "key-reused");
}

#[tokio::test]
async fn a_misconfigured_company_is_told_apart_from_an_outage() {
    let (world, api) = served().await;
    let (_socket, nowhere) = dead_end();
    let schema = "tool-configurations/books/tools/items/schema";
    world.configure("connections: {erp: {company: No Such Company}}").await;
    assert_problem(api.get(schema).await, 422, "erp-misconfigured");

    let down = json!({"company": "Larkspur Office Supply", "url": format!("{nowhere}/BC")});
    world.configure(&json!({"connections": {"erp": down}}).to_string()).await;
    for path in [schema, "connections/erp/objects"] {
        assert_problem(api.get(path).await, 502, "erp-unavailable");
    }
}

#[tokio::test]
async fn a_failed_run_has_the_code_of_its_cause() {
    let (world, api) = served().await;
    let ending = async || {
        let run = api.post("runs?wait=true", json!({"message": "Go"})).await.ok();
        json!([run["status"], run["error_code"]])
    };
    world
        .model
        .replies(|_| Err(ModelError::Quota { provider: "main".into(), detail: "402".into() }));
    assert_eq!(ending().await, json!(["failed", "provider-failed"]));
    world.model.replies(|_| Ok(calls([("describe_tool", json!({"tool": "items"}))])));
    assert_eq!(ending().await, json!(["failed", "cap-reached"]));
    assert_eq!(waiting_run(&api).await["error_code"], Value::Null);
}

#[tokio::test]
async fn a_call_has_a_title_for_people() {
    let (_world, api) = served().await;
    let run = waiting_run(&api).await;
    let title = run["calls"][0]["title"].as_str().unwrap();
    assert_has(title.to_lowercase(), &["customer"]);
    assert!(!title.contains("modify_record"), "{title}");
}
