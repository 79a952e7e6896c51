//! What one turn, one node's memory and one run's followers may cost.

use std::num::NonZeroU32;

use countersign_documents::{MOST_BYTES, ReadOptions};
use countersign_journal::{CallStatus, FileId, RunStatus};
use countersign_runtime::{Code, DirectCall, Error, Options, RunView, Runtime, Update};
use countersign_world::model::{calls, round, says};
use countersign_world::{ANA, Inspect, World, assert_has, soon};
use futures::future::join_all;
use futures::{StreamExt, TryStreamExt};
use serde_json::json;

#[tokio::test]
async fn calls_past_the_cap_are_each_told_why_and_never_reach_business_central() {
    let world = World::with("agents: {assistant: {caps: {calls: 3}}}").await;
    world.model.replies(|request| {
        let lookups = (1..=40).map(|top| ("lookup_data", json!({"tool": "vendors", "top": top})));
        Ok(if round(request) == 0 { calls(lookups) } else { says("Done.") })
    });
    let run = world.ask("Look").await;
    let expected = [vec![CallStatus::Ok; 3], vec![CallStatus::Cancelled; 37]].concat();
    assert_eq!((run.status, run.statuses()), (RunStatus::Completed, expected));
    assert_eq!(world.model.last_sent().matches("one reply may make at most 3 calls").count(), 37);
    let requests = world.sandbox.requests();
    assert_eq!(requests.iter().filter(|it| it.path_and_query.contains("/vendors")).count(), 3);
}

/// Twenty of its MiB are for uploads that are on their way in.
fn node_with(world: &World, mebibytes: u32) -> Runtime {
    let mut options = Options::default();
    options.limits.memory_mib = NonZeroU32::new(mebibytes).unwrap();
    Runtime::new(world.store.clone(), options)
}

async fn upload(node: &Runtime, name: &str, text: String) -> Result<FileId, Error> {
    Ok(soon(node.upload(ANA, name, text.into(), ReadOptions::default())).await?.id)
}

fn numbers(rows: u64) -> String {
    (1..=rows).fold("n,half\n".to_owned(), |text, n| text + &format!("{n},{}\n", n / 2))
}

async fn query(node: &Runtime, file: FileId, sql: &str) -> RunView {
    let call = DirectCall {
        user: ANA.into(),
        verb: "query_data".into(),
        arguments: json!({"sql": sql}).to_string(),
        files: vec![file],
        ..DirectCall::default()
    };
    soon(node.call(call).await.unwrap().rest()).await.unwrap()
}

/// It holds 250,000 rows that cannot go to disk, which take more memory than a query begins with.
const PAIRS: &str = "select max(c) from (select count(a.n + b.n) over (rows between current row and unbounded following) as c \
    from small a, small b) pairs";

#[tokio::test]
async fn uploads_and_queries_that_do_not_fit_together_take_turns() {
    let world = World::new().await;
    let node = node_with(&world, 60);
    let rows = 40_000;
    let large = join_all((0..8).map(|_| upload(&node, "large.csv", numbers(rows)))).await;
    let small = upload(&node, "small.csv", numbers(500)).await.unwrap();
    let sums =
        large.into_iter().map(|file| query(&node, file.unwrap(), "select sum(n) from large"));
    let pairs = (0..8).map(|_| query(&node, small, PAIRS));
    let (sums, pairs) = tokio::join!(join_all(sums), join_all(pairs));
    let cell = |run: &RunView| run.rows()[0][0].to_string().trim_matches('"').to_owned();
    assert_eq!(Vec::from_iter(sums.iter().map(cell)), vec![(rows * (rows + 1) / 2).to_string(); 8]);
    assert_eq!(Vec::from_iter(pairs.iter().map(cell)), vec![(500 * 500).to_string(); 8]);
}

#[tokio::test]
async fn what_could_never_fit_is_refused_and_names_the_setting() {
    let world = World::new().await;
    let node = node_with(&world, 25);
    let refused = upload(&node, "large.csv", numbers(60_000)).await.unwrap_err();
    assert_eq!(refused.code(), Code::InvalidRequest);
    let large = upload(&world.runtime, "large.csv", numbers(60_000)).await.unwrap();
    let small = upload(&node, "small.csv", numbers(500)).await.unwrap();
    let loading = query(&node, large, "select count(*) from large").await;
    let working = query(&node, small, PAIRS).await;
    for told in
        [&refused.to_string(), loading.told(CallStatus::Failed), working.told(CallStatus::Failed)]
    {
        assert_has(told, &["the server has 5 for queries and uploads", "--memory-mib"]);
    }
    assert_eq!(query(&node, small, "select count(*) from small").await.rows(), json!([[500]]));
}

#[tokio::test]
async fn a_row_of_nothing_but_separators_is_refused_for_its_columns() {
    let world = World::new().await;
    let refused = upload(&world.runtime, "commas.csv", ",".repeat(MOST_BYTES / 100)).await;
    assert_has(refused.unwrap_err().to_string(), &["more than 500 columns"]);
    let quoted = format!("name,note\nAna,\"{}\"\nBo,5\" disk\n", ", ".repeat(20_000));
    upload(&world.runtime, "quoted.csv", quoted).await.unwrap();
}

#[tokio::test]
async fn followers_are_told_the_same_whenever_they_join_and_one_that_stalls_holds_up_none() {
    let world = World::new().await;
    world.script("Move", "[{calls: [modify_record: {tool: customers, key: C10000, values: {city: Bern}}]}, {say: Moved.}]");
    let run = world.ask("Move").await;
    let work = world.runtime.work(ANA);
    let mut stalled = work.follow(run.id, 0).await.unwrap();
    stalled.next().await.unwrap().unwrap();
    let stored = async |after| {
        let updates = work.follow(run.id, after).await.unwrap();
        let updates: Vec<(Option<u64>, Update)> = soon(updates.try_collect()).await.unwrap();
        Vec::from_iter(updates.iter().filter(|(entry, _)| entry.is_some()).map(|it| it.1.name()))
    };
    let (early, resumed, _) = tokio::join!(stored(0), stored(run.last_event), world.approve(&run));
    let all = ["started", "turn", "approval", "decided", "result", "turn", "ended"];
    assert_eq!((early, resumed, stored(0).await), (all.to_vec(), all[3..].to_vec(), all.to_vec()));
    assert_eq!(soon(stalled.count()).await, all.len() - 1);
}
