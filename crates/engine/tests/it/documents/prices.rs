//! A price list replaces a line's price, and the approved one is put back. `V10020` lists item
//! `1100` at 180, or 170 from ten, and `1101` at 95.

use countersign_journal::CallStatus;
use countersign_runtime::{DirectCall, RunView};
use countersign_sandbox::Quirk;
use countersign_world::relay::{Fault, Relay};
use countersign_world::shorthand::{cell, pick, until};
use countersign_world::{ANA, Inspect, World, assert_has, soon};
use jiff::SignedDuration;
use reqwest::Method;
use serde_json::{Value, json};

use super::{PAYABLES, bill, line, stored, text};

fn listed_goods() -> Value {
    let lines =
        [line("Item", "1100", 2, 200), line("Item", "1000", 1, 7), line("Item", "1101", 3, 99)];
    bill("V10020", &lines)
}

async fn costs(world: &World) -> Vec<f64> {
    stored(world).await.1.iter().map(|line| line["unitCost"].as_f64().unwrap()).collect()
}

async fn summary(world: &World, run: &RunView) -> String {
    world.runtime.work(ANA).run(run.id).await.unwrap().changes.remove(0).summary
}

async fn change_line(world: &World, values: Value) -> RunView {
    world.modify("purchaseInvoiceLines", text(&stored(world).await.1[0]["id"]), values).await
}

#[tokio::test]
async fn the_approved_prices_are_put_back_in_one_request_and_the_trail_says_so() {
    let world =
        World::with_tools(&PAYABLES.replace("create: allowed", "create: on-confirmation")).await;
    let run = world.approve(&world.call("create_record", listed_goods()).await).await;

    assert_eq!(costs(&world).await, [200.0, 7.0, 99.0]);
    assert_eq!(cell(&run, "totalAmountExcludingTax").parse(), Ok(400.0 + 7.0 + 297.0));
    assert_eq!((world.writes().len(), run.changes[0].differences.len()), (2, 0));
    assert_has(run.told(CallStatus::Ok), &["put back", "180", "200"]);
    assert_has(&run.changes[0].summary, &["put back", "“200”", "“180”"]);
    assert_eq!(
        pick(&world.trail().await[0]["write"]["restored"], &["field", "sent", "stored"]),
        json!([
            ["purchaseInvoiceLines.1.unitCost", "200", "180"],
            ["purchaseInvoiceLines.3.unitCost", "99", "95"],
        ])
    );
}

#[tokio::test]
async fn discounts_come_out_as_approved_too() {
    let world = World::with_tools(PAYABLES).await;
    let mut bill = listed_goods();
    bill["values"]["discountAmount"] = 50.into();
    bill["children"]["purchaseInvoiceLines"][0]["discountAmount"] = 40.into();
    let run = world.call("create_record", bill).await;
    assert_eq!(cell(&run, "totalAmountExcludingTax").parse(), Ok(704.0 - 40.0 - 50.0));
    assert_eq!(run.changes[0].differences, []);
}

#[tokio::test]
async fn a_new_quantity_keeps_the_price_and_a_new_item_brings_its_own() {
    let world = World::with_tools(PAYABLES).await;
    world.call("create_record", listed_goods()).await;
    let run = change_line(&world, json!({"quantity": 10})).await;
    assert_has(run.told(CallStatus::Ok), &["put back", "170"]);
    assert_eq!(costs(&world).await[0], 200.0);

    let item = world.company.one("items", "number eq '1101'").await;
    let run = change_line(&world, json!({"itemId": item["id"], "quantity": 4})).await;
    assert_eq!((costs(&world).await[0], run.changes[0].differences.len()), (95.0, 0));
}

#[tokio::test]
async fn a_line_with_no_price_of_its_own_keeps_the_listed_one() {
    let world = World::with_tools(PAYABLES).await;
    let unpriced = json!({"lineType": "Item", "lineObjectNumber": "1100", "quantity": 10});
    world.call("create_record", bill("V10020", &[unpriced])).await;
    assert_eq!((costs(&world).await, world.writes().len()), (vec![170.0], 1));
}

#[tokio::test]
async fn the_rows_of_a_bulk_write_are_put_back_together() {
    let world = World::with_tools(PAYABLES).await;
    world.call("create_record", bill("V10020", &[])).await;
    let rows = Vec::from_iter((1..=20).map(|at| line("Item", "1100", at, 200 + at)));
    let parent = stored(&world).await.0["number"].take();
    let bulk = json!({"tool": "purchaseInvoiceLines", "operation": "create", "parent": parent, "rows": rows});
    world.call("write_many", bulk).await.last(CallStatus::Ok);
    assert_eq!(costs(&world).await, Vec::from_iter((201..=220).map(f64::from)));
    assert_eq!(world.writes().len(), 3);
}

#[tokio::test]
async fn they_are_put_back_though_every_reply_is_lost() {
    let world = World::with_tools(PAYABLES).await;
    world.sandbox.set_quirks(&[Quirk::LostReply]);
    let run = world.call("create_record", listed_goods()).await;
    assert_has(run.told(CallStatus::Ok), &["reply was lost", "put back"]);
    for (values, cost) in
        [(json!({"quantity": 10}), 200.0), (json!({"quantity": 3, "unitCost": 9}), 9.0)]
    {
        assert_has(change_line(&world, values).await.told(CallStatus::Ok), &["put back"]);
        assert_eq!(costs(&world).await, [cost, 7.0, 99.0]);
    }
    assert_eq!(world.writes().len(), 6);
}

#[tokio::test]
async fn another_node_puts_them_back_after_a_crash() {
    let world = World::with_tools(PAYABLES).await;
    let relay = Relay::before(&world).await;
    relay.set(Fault::SilentReply);
    let call = DirectCall {
        user: ANA.into(),
        verb: "create_record".into(),
        arguments: listed_goods().to_string(),
        ..DirectCall::default()
    };
    let id = world.runtime.call(call).await.unwrap().id;
    until(async || world.writes().len() == 1).await;
    relay.set(Fault::None);
    world.store.release(id, 0).await.unwrap();

    let run = soon(world.another_node().await.work(ANA).wait(id)).await.unwrap();
    assert_has(run.told(CallStatus::Ok), &["put back"]);
    assert_eq!((costs(&world).await, world.writes().len()), (vec![200.0, 7.0, 99.0], 2));
}

/// The bill lands, and Business Central goes down before anything more is known.
async fn cut_off() -> (World, RunView) {
    let world = World::with_tools(PAYABLES).await;
    let relay = Relay::before(&world).await;
    relay.set(Fault::LostReplyThenDown);
    let run = world.call("create_record", listed_goods()).await;
    run.last(CallStatus::Unknown);
    relay.set(Fault::None);
    (world, run)
}

#[tokio::test]
async fn they_are_put_back_once_when_two_nodes_find_the_bill_together() {
    let (world, run) = cut_off().await;
    let other = world.another_node().await;
    tokio::try_join!(world.runtime.settle_by_reading(), other.settle_by_reading()).unwrap();
    assert_eq!((costs(&world).await, world.writes().len()), (vec![200.0, 7.0, 99.0], 2));
    assert_has(summary(&world, &run).await, &["put back"]);
    assert_eq!(world.trail().await[0]["write"]["restored"].as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn a_price_that_is_found_late_may_be_a_colleagues_and_is_only_reported() {
    let (world, run) = cut_off().await;
    let first = format!("purchaseInvoiceLines({})", text(&stored(&world).await.1[0]["id"]));
    world.company.send(Method::PATCH, &first, Some(json!({"unitCost": 190}))).await;
    world.store.clock().advance(SignedDuration::from_hours(2));
    world.runtime.settle_by_reading().await.unwrap();
    assert_eq!(costs(&world).await, [190.0, 7.0, 95.0]);
    assert_has(summary(&world, &run).await, &["as “190”, not “200”", "as “95”, not “99”"]);
}

#[tokio::test]
async fn nothing_is_put_back_once_writes_have_been_switched_off() {
    let (world, run) = cut_off().await;
    world.configure("tool_configurations: {books: {allow_write_operations: false}}").await;
    world.runtime.settle_by_reading().await.unwrap();
    assert_eq!(world.writes().len(), 1);
    assert_has(summary(&world, &run).await, &["as “180”, not “200”"]);
}

#[tokio::test]
async fn a_price_that_cannot_be_put_back_is_a_difference() {
    let world = World::with_tools(PAYABLES).await;
    Relay::before(&world).await.set(Fault::DownAfter(1));
    let run = world.call("create_record", listed_goods()).await;
    assert_has(run.told(CallStatus::Ok), &["may not have been put back"]);
    assert_eq!(
        pick(&run.changes[0].differences, &["sent", "stored"]),
        json!([["200", "180"], ["99", "95"]])
    );
}
