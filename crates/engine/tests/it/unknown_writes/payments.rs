//! The shipped payment tool has no marker, and its rows still travel and are settled by the batch.

use countersign_journal::CallStatus;
use countersign_runtime::{RunView, WriteEvidence};
use countersign_world::relay::{Fault, Relay};
use countersign_world::{Inspect, World, parse};
use serde_json::{Value, json};

use super::{again, cards_after, evidence, world_with};

async fn cash() -> (World, Relay) {
    let template = include_str!("../../../../config/templates/cash/tools.yaml");
    let template = parse(&template.replace("YOUR-PAYMENT-JOURNAL-CODE", "GENERAL"));
    let payments = &template["tool_configurations"]["cash"]["tools"]["customerPayments"];
    let tools = json!({"customerPaymentJournals": {}, "customerPayments": payments});
    world_with(&tools.to_string()).await
}

fn payment(amount: i32) -> Value {
    let reference = format!("BANK-{amount}");
    json!({"customerNumber": "C10000", "amount": -amount, "externalDocumentNumber": reference})
}

async fn propose(world: &World, amounts: impl IntoIterator<Item = i32>) -> RunView {
    let rows = Vec::from_iter(amounts.into_iter().map(payment));
    let arguments = json!({"tool": "customerPayments", "operation": "create", "rows": rows});
    world.call("write_many", arguments).await
}

async fn pay(world: &World, amounts: impl IntoIterator<Item = i32>) -> RunView {
    world.approve(&propose(world, amounts).await).await
}

async fn journal(world: &World) -> String {
    let journal = world.company.one("customerPaymentJournals", "code eq 'GENERAL'").await;
    format!("customerPaymentJournals({})/customerPayments", journal["id"].as_str().unwrap())
}

/// The ids of the journal's lines, in its order.
async fn booked(world: &World) -> Vec<Value> {
    let lines = world.company.list(&journal(world).await).await;
    lines.into_iter().map(|mut line| line["id"].take()).collect()
}

/// The ids of the lines that the audit trail says were made, in its order.
async fn reported(world: &World) -> Vec<Value> {
    let made = world.trail().await.into_iter().filter(|record| record["outcome"] == "ok");
    made.map(|mut record| record["write"]["after"][0]["key"].take()).collect()
}

#[tokio::test]
async fn four_hundred_payments_take_at_most_fifteen_requests() {
    let (world, _relay) = cash().await;
    let run = propose(&world, 1..=400).await;
    let before = world.sandbox.requests().len();
    world.approve(&run).await.last(CallStatus::Ok);
    let requests = &world.sandbox.requests()[before..];
    assert!(requests.len() <= 15, "{requests:#?}");
    assert_eq!(booked(&world).await.len(), 400);
}

#[tokio::test]
async fn each_payment_of_lost_batches_gets_its_own_line_even_where_they_are_equal() {
    let (world, relay) = cash().await;
    pay(&world, [5, 6]).await.last(CallStatus::Ok);
    relay.set(Fault::LostReply);
    // Equal to an older line, to each other, and to rows of the batch before.
    pay(&world, (0..60).map(|at| 5 + at % 3)).await.last(CallStatus::Ok);
    let booked = booked(&world).await;
    assert_eq!((booked.len(), world.writes().len()), (62, 3));
    assert_eq!(reported(&world).await, booked);
}

#[tokio::test]
async fn a_batch_that_landed_before_an_outage_is_found_after_it() {
    let (world, relay) = cash().await;
    relay.set(Fault::LostReplyThenDown);
    let run = pay(&world, [5, 5, 6]).await;
    assert_eq!(cards_after(&world, 11).await[0].writes[0].evidence, None);
    relay.set(Fault::None);
    assert!(cards_after(&world, 11).await.is_empty());
    assert_eq!(again(&world, &run).await.statuses(), [CallStatus::Ok]);
    assert_eq!(reported(&world).await, booked(&world).await);
}

#[tokio::test]
async fn a_dropped_batch_takes_no_lines_that_were_there_before_or_were_entered_again() {
    let (world, relay) = cash().await;
    pay(&world, [5, 6]).await;
    relay.set(Fault::Dropped);
    pay(&world, [5, 6]).await.last(CallStatus::Unknown);
    relay.set(Fault::None);
    pay(&world, [5, 6]).await.last(CallStatus::Ok);
    assert_eq!(evidence(&cards_after(&world, 11).await[0]), [WriteEvidence::NotFound; 2]);
}

#[tokio::test]
async fn lines_that_either_of_two_unknown_calls_could_have_made_settle_neither() {
    let (world, relay) = cash().await;
    for fault in [Fault::Dropped, Fault::LostReply] {
        relay.set(fault);
        pay(&world, [5, 6]).await.last(CallStatus::Unknown);
    }
    let cards = cards_after(&world, 11).await;
    assert_eq!([evidence(&cards[0]), evidence(&cards[1])], [[WriteEvidence::Likely; 2]; 2]);
}

#[tokio::test]
async fn one_equal_line_from_someone_else_proves_nothing() {
    use WriteEvidence::{Likely, NotFound};
    let (world, relay) = cash().await;
    relay.set(Fault::Dropped);
    pay(&world, [5, 5, 6]).await;
    world.company.create(&journal(&world).await, payment(5)).await;
    assert_eq!(evidence(&cards_after(&world, 11).await[0]), [Likely, NotFound, NotFound]);
}

#[tokio::test]
async fn payments_that_have_left_the_journal_are_not_taken_for_unsent() {
    let (world, relay) = cash().await;
    relay.set(Fault::LostReplyThenDown);
    pay(&world, [5, 6]).await;
    let journal = journal(&world).await;
    for id in booked(&world).await {
        let line = format!("{journal}({})", id.as_str().unwrap());
        world.company.send(reqwest::Method::DELETE, &line, None).await;
    }
    relay.set(Fault::None);
    assert_eq!(evidence(&cards_after(&world, 11).await[0]), [WriteEvidence::NotFound; 2]);
}
