//! Every list can be read to its end, a page at a time.

use countersign_runtime::Scope;
use countersign_world::database::Engine;
use countersign_world::http::Api;
use countersign_world::{ANA, Inspect, MARIA, RITA, World, assert_has, on_both_engines};
use serde_json::{Value, json};

use crate::api_of;

const ALL: &[Scope] = &[Scope::Run, Scope::Approve, Scope::Admin];

/// That key of each entry, by page.
async fn pages(api: &Api, first: &str, key: &str) -> Vec<Vec<Value>> {
    let mut pages = Vec::new();
    let mut next = Some(first.to_owned());
    while let Some(path) = next {
        let reply = api.get(&path).await;
        pages.push(reply.ok().as_array().unwrap().iter().map(|it| it[key].clone()).collect());
        next = reply
            .header("link")
            .strip_prefix("</api/v1/")
            .map(|link| link.strip_suffix(">; rel=\"next\"").unwrap().to_owned());
    }
    pages
}

fn in_pages(entries: &[Value], length: usize) -> Vec<Vec<Value>> {
    entries.chunks(length).map(<[_]>::to_vec).collect()
}

on_both_engines!(the_inbox_pages_by_what_its_user_may_see_and_counts_all_of_it);
async fn the_inbox_pages_by_what_its_user_may_see_and_counts_all_of_it(engine: Engine) {
    let yaml = "
        tool_configurations: {books: {tools: {
          customers: {approval_rules: [{not_requester: true}]},
          vendors: {allow_modify: on-confirmation, approval_rules: [{not_requester: true}]}}}}
        permission_sets: {selling: {permissions: {customers: RM}}}
        users: {rita: {permission_sets: [selling]}}";
    let world = World::on(engine, yaml).await;
    let mut all = Vec::new();
    let mut of_customers = Vec::new();
    for number in 0..230 {
        let is_customer = number % 50 == 20;
        let (tool, key) = if is_customer { ("customers", "C10000") } else { ("vendors", "V10000") };
        let run = world.modify(tool, key, json!({"city": format!("City {number}")})).await;
        all.push(json!(run.approval().id));
        of_customers.extend(is_customer.then(|| json!(run.approval().id)));
    }
    let maria = api_of(&world, MARIA, &ALL[..2]).await;
    assert_eq!(pages(&maria, "approvals", "id").await, in_pages(&all, 200));
    let rita = api_of(&world, RITA, &ALL[..2]).await;
    assert_eq!(pages(&rita, "approvals?limit=2", "id").await, in_pages(&of_customers, 2));
    for (user, for_owner, for_others) in [(ANA, 0, 230), (MARIA, 230, 0), (RITA, 5, 0)] {
        let counts = world.runtime.work(user).inbox().count_approvals().await.unwrap();
        assert_eq!((counts.for_owner, counts.for_others), (for_owner, for_others), "{user}");
    }

    // The entry that a cursor was made from may be gone by the time that it is used.
    let first = rita.get("approvals?limit=2").await;
    let decided = format!("approvals/{}?wait=true", of_customers[1].as_str().unwrap());
    rita.post(&decided, json!({"decision": "reject"})).await.ok();
    let next = first.header("link").trim_start_matches("</api/v1/").split('>').next().unwrap();
    assert_eq!(pages(&rita, next, "id").await.concat(), of_customers[2..]);
}

on_both_engines!(conversations_work_workloads_and_versions_page);
async fn conversations_work_workloads_and_versions_page(engine: Engine) {
    let world = World::on(engine, "workload_types: {jobs: {agent: assistant}}").await;
    let api = api_of(&world, ANA, ALL).await;
    world.script("Hello", "[say: Hello.]");
    let mut conversations = Vec::new();
    let mut runs = Vec::new();
    let mut workloads = Vec::new();
    for number in 0..4 {
        let run = world.ask("Hello").await;
        conversations.insert(0, json!(run.conversation));
        runs.insert(0, json!(run.id));
        let new = json!({"type": "jobs", "description": "Go"});
        workloads.insert(0, api.post("workloads", new).await.ok()["id"].take());
        world.configure(&format!("users: {{user{number}: {{}}}}")).await;
    }
    let versions = [5, 4, 3, 2, 1].map(Value::from);
    for (list, key, expected) in [
        ("conversations?limit=2", "id", &conversations[..]),
        ("work?agent=assistant&limit=2", "run", &runs),
        ("workloads?outcome=not-processed&limit=2", "id", &workloads),
        ("versions?limit=2", "version", &versions),
    ] {
        assert_eq!(pages(&api, list, key).await, in_pages(expected, 2), "{list}");
    }
    let before = format!("work?limit=2&before={}", runs[0].as_str().unwrap());
    assert_eq!(pages(&api, &before, "run").await, in_pages(&runs[1..], 2));
    assert_eq!(api.get("workloads?outcome=done").await.ok(), json!([]));
}

#[tokio::test]
async fn a_wrong_cursor_length_or_outcome_is_refused_with_its_cause() {
    let world = World::new().await;
    let api = api_of(&world, ANA, ALL).await;
    for list in ["approvals", "conversations", "work", "workloads", "versions"] {
        assert_has(api.get(&format!("{list}?after=1_x")).await.problem(422), &["not a cursor"]);
        for limit in [0, 501] {
            assert_has(api.get(&format!("{list}?limit={limit}")).await.problem(422), &["1 to 500"]);
        }
        assert_has(api.get(&format!("{list}?limit=many")).await.problem(400), &["limit"]);
    }
    assert_has(api.get("workloads?outcome=good").await.problem(400), &["partly-done"]);
}
