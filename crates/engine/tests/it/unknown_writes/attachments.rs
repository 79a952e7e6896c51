//! The file of a create whose reply was lost is sent once, or is said not to have been.

use countersign_journal::CallStatus;
use countersign_runtime::{DirectCall, RunView};
use countersign_world::relay::{Fault, Relay};
use countersign_world::shorthand::pick;
use countersign_world::{ANA, Inspect, World, assert_has, soon};
use serde_json::{Value, json};

use super::{again, cards_after, through, world_with};

const TEXT: &str = "Invoice 77";

/// Enters a bill with its file under `fault`.
async fn enter(fault: Fault, number: &str) -> (World, Relay, RunView) {
    let (world, relay) = world_with("purchaseInvoices: {allow_create: allowed}").await;
    let file = world.runtime.upload(ANA, "bill.txt", TEXT.into(), Default::default());
    let values =
        json!({"vendorNumber": "V10140", "vendorInvoiceNumber": number, "shipToName": "Dock"});
    let arguments =
        json!({"tool": "purchaseInvoices", "values": values, "attachments": ["bill.txt"]});
    let call = DirectCall {
        user: ANA.into(),
        verb: "create_record".into(),
        arguments: arguments.to_string(),
        files: vec![file.await.unwrap().id],
        ..DirectCall::default()
    };
    relay.set(fault);
    let run = soon(world.runtime.call(call).await.unwrap().rest()).await.unwrap();
    let run = through(&world, run).await;
    (world, relay, run)
}

async fn attached(world: &World) -> Value {
    let bill = world.company.one("purchaseInvoices", "shipToName eq 'Dock'").await;
    let path = format!("purchaseInvoices({})/documentAttachments", bill["id"].as_str().unwrap());
    pick(world.company.list(&path).await, &["fileName", "byteSize"])
}

async fn assert_attached_once(world: &World, run: &RunView) {
    let change = again(world, run).await.changes.remove(0);
    assert_has(&change.summary, &["Attached bill.txt."]);
    assert_eq!((change.status, change.unattached.len()), (CallStatus::Ok, 0));
    assert_eq!(attached(world).await, json!([["bill.txt", TEXT.len()]]));
}

#[tokio::test]
async fn it_follows_at_once_even_if_every_reply_is_lost() {
    let (world, _relay, run) = enter(Fault::LostReply, "B-77").await;
    assert_attached_once(&world, &run).await;
    assert_eq!(world.writes().len(), 3);
}

#[tokio::test]
async fn it_follows_once_when_two_nodes_find_the_bill_together() {
    let (world, relay, run) = enter(Fault::LostReplyThenDown, "B-77").await;
    run.last(CallStatus::Unknown);
    relay.set(Fault::None);
    let other = world.another_node().await;
    tokio::try_join!(world.runtime.settle_by_reading(), other.settle_by_reading()).unwrap();
    assert_attached_once(&world, &run).await;
    assert!(world.runtime.audit().verify(None).await.unwrap().is_intact());
}

#[tokio::test]
async fn it_follows_a_persons_word() {
    let (world, relay, run) = enter(Fault::LostReply, "").await;
    run.last(CallStatus::Unknown);
    relay.set(Fault::None);
    world.runtime.approvals(ANA).settle(run.changes[0].id, true).await.unwrap();
    assert_attached_once(&world, &run).await;
}

#[tokio::test]
async fn the_receipt_says_so_if_the_bill_cannot_be_found() {
    let (world, _relay, run) = enter(Fault::LostReplyThenDown, "B-77").await;
    world.runtime.approvals(ANA).settle(run.changes[0].id, true).await.unwrap();
    let change = again(&world, &run).await.changes.remove(0);
    assert_has(&change.summary, &["ana found that it happened", "bill.txt was not attached."]);
    assert_eq!(
        (change.unattached, attached(&world).await),
        (vec!["bill.txt".to_owned()], json!([]))
    );
}

#[tokio::test]
async fn it_stays_behind_once_writes_have_been_switched_off() {
    let (world, relay, run) = enter(Fault::LostReplyThenDown, "B-77").await;
    relay.set(Fault::None);
    world.configure("tool_configurations: {books: {allow_write_operations: false}}").await;
    assert!(cards_after(&world, 0).await.is_empty());
    let summary = again(&world, &run).await.changes.remove(0).summary;
    assert_has(summary, &["bill.txt was not attached. Allow Write Operations is off"]);
    assert_eq!(attached(&world).await, json!([]));
}
