//! An outage spends no decision: what was not sent waits, and is judged afresh.

use countersign_journal::{CallStatus, RunStatus};
use countersign_runtime::{Ask, Choice, Code, RunView};
use countersign_world::database::Engine;
use countersign_world::fixtures::line;
use countersign_world::relay::{Fault, Relay};
use countersign_world::shorthand::until;
use countersign_world::{ANA, Inspect, World, assert_has, on_both_engines};
use jiff::SignedDuration;
use serde_json::json;

use super::{RULES, again, amounts, bill, booked, lines, needs_second_person};

/// Has the second batch of 120 approved lines meet an outage, which goes on.
async fn interrupted(world: &World) -> (Relay, RunView) {
    let relay = Relay::before(world).await;
    world.script(
        "Book",
        &json!([{"calls": [{"write_many": lines(1..=120)}]}, {"say": "Done."}]).to_string(),
    );
    let run = world.ask("Book").await;
    relay.set(Fault::DownAfter(1));
    let run = world.approve(&run).await;
    assert_eq!(run.outage.as_ref().map(|it| it.unsent_rows), Some(20), "{}", json!(run));
    (relay, run)
}

/// The run, once it no longer waits for Business Central.
async fn recovered(world: &World, run: &RunView) -> RunView {
    until(async || {
        let now = again(world, run).await;
        now.status.has_ended() || !now.approvals.is_empty()
    })
    .await;
    again(world, run).await
}

on_both_engines!(the_rows_behind_an_unknown_batch_wait_and_then_go);
async fn the_rows_behind_an_unknown_batch_wait_and_then_go(engine: Engine) {
    let world = World::on(engine, RULES).await;
    let (relay, run) = interrupted(&world).await;
    assert_eq!(booked(&world).await, amounts(1..=50));
    relay.set(Fault::None);
    recovered(&world, &run).await.last(CallStatus::Unknown);
    assert_eq!(booked(&world).await, amounts((1..=50).chain(101..=120)));
    let cards = world.runtime.inbox().unknown_calls(None, 10).await.unwrap().calls;
    assert_eq!(Vec::from_iter(cards.iter().map(|card| card.writes.len())), [50]);
}

#[tokio::test]
async fn a_decision_that_cannot_be_checked_leaves_its_card_open() {
    let world = World::with(RULES).await;
    let relay = Relay::before(&world).await;
    let run = world.modify("customers", "C10000", json!({"city": "Bern"})).await;
    relay.set(Fault::Down);
    let refused = world.decide(ANA, &run, Choice::Approve.into()).await.unwrap_err();
    assert_eq!(refused.code(), Code::ErpUnavailable);
    relay.set(Fault::None);
    world.approve(&run).await.last(CallStatus::Ok);
}

#[tokio::test]
async fn an_approved_write_that_is_turned_away_is_sent_later_and_once() {
    let world = World::with(RULES).await;
    let relay = Relay::before(&world).await;
    let run = world.call("create_record", bill("V10000", "E1", &[70])).await;
    relay.set(Fault::Throttled);
    let run = world.approve(&run).await;
    assert_eq!((run.status, run.outage.is_some()), (RunStatus::Waiting, true), "{}", json!(run));
    relay.set(Fault::None);
    recovered(&world, &run).await.last(CallStatus::Ok);
    world.company.one("purchaseInvoices", "vendorInvoiceNumber eq 'E1'").await;
    let trail = world.trail().await;
    assert_eq!((trail.len(), &trail[0]["outcome"]), (1, &json!("ok")));
}

#[tokio::test]
async fn rows_that_waited_are_judged_against_what_was_written_meanwhile() {
    let world = World::with(RULES).await;
    let (relay, run) = interrupted(&world).await;
    let journal = world.company.path("journals", "AGENT").await;
    world.company.create(&format!("{journal}/journalLines"), line(3000)).await;
    relay.set(Fault::None);
    let run = recovered(&world, &run).await;
    assert!(needs_second_person(run.approval()));
    assert_eq!(run.approval().card.tables[0].table.rows.len(), 20);
    world.decide(countersign_world::MARIA, &run, Choice::Approve.into()).await.unwrap();
    assert_eq!(booked(&world).await, amounts((1..=50).chain([3000]).chain(101..=120)));
}

#[tokio::test]
async fn the_wait_ends_with_the_approval() {
    let world = World::with(RULES).await;
    let (relay, run) = interrupted(&world).await;
    world.store.clock().advance(SignedDuration::from_hours(8 * 24));
    let run = recovered(&world, &run).await;
    relay.set(Fault::None);
    assert_has(run.told(CallStatus::Unknown), &["Rows 101 to 120: Not sent. The approval expired"]);
    assert_eq!(booked(&world).await, amounts(1..=50));
}

#[tokio::test]
async fn a_new_message_does_not_withdraw_what_waits_but_stopping_the_run_does() {
    let world = World::with(RULES).await;
    let (relay, run) = interrupted(&world).await;
    let next = Ask { conversation: Some(run.conversation), ..Ask::new(ANA, "Thanks") };
    let refused = world.runtime.ask(next).await.err().unwrap();
    assert_eq!(refused.code(), Code::StillUnderWay);
    let stopped = world.runtime.work(ANA).cancel(run.id).await.unwrap();
    assert_eq!((stopped.status, stopped.outage), (RunStatus::Cancelled, None));
    relay.set(Fault::None);
    assert_eq!(booked(&world).await, amounts(1..=50));
}

#[tokio::test]
async fn the_time_cap_does_not_cut_an_approved_write() {
    let world = World::with(RULES).await;
    let run = world.call("write_many", lines(1..=120)).await;
    let hold = world.sandbox.hold_writes();
    let handle =
        world.runtime.decide(ANA, run.approval().id, Choice::Approve.into()).await.unwrap();
    hold.reached().await;
    world.configure("agents: {assistant: {caps: {seconds: 1}}}").await;
    tokio::time::sleep(std::time::Duration::from_millis(1100)).await;
    drop(hold);
    assert_eq!(handle.rest().await.unwrap().statuses(), [CallStatus::Ok]);
    assert_eq!(booked(&world).await, amounts(1..=120));
}

#[tokio::test]
async fn nor_does_that_of_the_agent_above() {
    let world = World::with(RULES).await;
    let chain = "
        tool_configurations: {to-clerk: {tools: {clerk: {type: agent}}}}
        agents:
          assistant: {tool_configurations: [books, to-clerk]}
          clerk: {model: scripted, users: ['*'], tool_configurations: [books], permission_sets: [everything]}";
    world.configure(chain).await;
    world.script("Go", "[{calls: [delegate: {tool: clerk, task: Book}]}, {say: Done.}]");
    world.script(
        "Book",
        &json!([{"calls": [{"write_many": lines(1..=120)}]}, {"say": "Done."}]).to_string(),
    );
    let run = world.ask("Go").await;
    world.configure("agents: {assistant: {caps: {seconds: 1}}}").await;
    let hold = world.sandbox.hold_writes();
    let handle =
        world.runtime.decide(ANA, run.approval().id, Choice::Approve.into()).await.unwrap();
    hold.reached().await;
    tokio::time::sleep(std::time::Duration::from_millis(1100)).await;
    drop(hold);
    handle.rest().await.unwrap();
    assert_eq!(booked(&world).await, amounts(1..=120));
}

#[tokio::test]
async fn rows_that_landed_before_an_outage_are_found_and_count_once() {
    let world = World::with(RULES).await;
    let relay = Relay::before(&world).await;
    let run = world.call("write_many", lines(121..=180)).await;
    relay.set(Fault::LostReplyThenDown);
    let run = world.approve(&run).await;
    relay.set(Fault::None);
    recovered(&world, &run).await.last(CallStatus::Ok);
    assert_eq!(booked(&world).await, amounts(121..=180));
}
