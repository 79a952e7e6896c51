//! The obvious question to a standard set gets the right figure. Each is held to a route that the
//! product does not read, such as the published customer ledger.

mod documents;
mod ledger;

use countersign_journal::CallStatus;
use countersign_runtime::RunView;
use countersign_sandbox::{self as sandbox, Optional};
use countersign_world::company::HTTP;
use countersign_world::fixtures::amount;
use countersign_world::relay::{Fault, Relay};
use countersign_world::{Inspect, World, WorldOptions, assert_has, tools};
use rust_decimal::Decimal;
use serde_json::{Value, json};

const TOOLS: &str = "
    salesInvoices: {allow_delete: allowed}
    salesInvoiceLines: {parent: salesInvoices}
    salesCreditMemos: {}
    purchaseCreditMemos: {}
    purchaseInvoices: {allow_create: allowed}
    agedAccountsReceivables: {}
    trialBalances: {}
    trial: {type: report, standard_report: trial-balance}
    statement: {type: report, standard_report: customer-statement}";

async fn tenant(sandbox: sandbox::Options) -> World {
    World::start(WorldOptions { yaml: &tools(TOOLS), sandbox, ..WorldOptions::default() }).await
}

async fn world() -> World {
    tenant(sandbox::Options::default()).await
}

/// It has API v2.0 and none of the optional parts.
fn plain() -> sandbox::Options {
    sandbox::Options { without: Optional::ALL.to_vec(), ..sandbox::Options::default() }
}

async fn query(world: &World, sql: &str) -> RunView {
    world.call("query_data", json!({"sql": sql})).await
}

fn figure(run: &RunView) -> Decimal {
    amount(&run.rows()[0][0])
}

fn notes(run: &RunView) -> String {
    run.last(CallStatus::Ok).notes.join(" ")
}

/// The rows of a set below the sandbox's root, in the first company.
async fn rows(world: &World, path: &str, filter: &str) -> Vec<Value> {
    let request = HTTP.get(format!("{}/{path}", world.server.url()));
    let request = request.query(&[("company", sandbox::COMPANY), ("$filter", filter)]);
    let mut page: Value = request.send().await.unwrap().json().await.unwrap();
    serde_json::from_value(page["value"].take()).unwrap_or_else(|_| panic!("{page}"))
}

/// How many requests `work` makes whose path holds `part`.
async fn requests(world: &World, part: &str, work: impl Future) -> usize {
    let before = world.sandbox.requests().len();
    work.await;
    world.sandbox.requests()[before..].iter().filter(|it| it.path_and_query.contains(part)).count()
}

#[tokio::test]
async fn a_deadlock_is_tried_again_on_a_read_and_is_no_conflict_on_a_write() {
    let world = world().await;
    let customers = Decimal::from(world.company.list("customers").await.len());
    let run = world.modify("customers", "C10000", json!({"creditLimit": 1})).await;
    let relay = Relay::before(&world).await;
    relay.set(Fault::Deadlock);
    let run = world.approve(&run).await;
    assert_has(
        run.told(CallStatus::Failed),
        &["Nothing was written", "deadlocked", "locked the same"],
    );

    relay.set(Fault::None);
    world.sandbox.set_quirks(&[sandbox::Quirk::Deadlocks]);
    let count = async {
        assert_eq!(figure(&query(&world, "select count(*) from customers").await), customers)
    };
    assert_eq!(requests(&world, "/customers", count).await, 2);
}
