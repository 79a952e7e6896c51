//! Approvals given together end as they would one after another.

use countersign_journal::CallStatus;
use countersign_runtime::{Choice, RunView};
use countersign_sandbox::Quirk;
use countersign_world::database::Engine;
use countersign_world::fixtures::{amount, line};
use countersign_world::shorthand::concerns;
use countersign_world::{ANA, Inspect, World, assert_has, on_both_engines, soon};
use futures::future::join_all;
use serde_json::json;

use super::{RULES, amounts, bill, bill_line, booked, decide, lines, needs_second_person};

/// On two nodes in turn, while Business Central is slow enough for them all to overlap.
async fn approve_together(world: &World, runs: &[RunView]) -> Vec<RunView> {
    let nodes = [world.runtime.clone(), world.another_node().await];
    world.sandbox.set_quirks(&[Quirk::Slow]);
    let cards = runs.iter().map(Inspect::approval).zip(nodes.iter().cycle());
    let runs = join_all(cards.map(|(card, node)| decide(node, card, Choice::Approve))).await;
    world.sandbox.set_quirks(&[]);
    runs
}

fn waiting(runs: &[RunView]) -> Vec<&RunView> {
    runs.iter().filter(|run| !run.approvals.is_empty()).collect()
}

on_both_engines!(
    of_ten_journal_cards_all_but_one_need_the_second_person,
    two_cards_for_one_bill_make_one_bill,
    the_second_of_two_overlapping_statements_is_told_of_the_first
);

async fn of_ten_journal_cards_all_but_one_need_the_second_person(engine: Engine) {
    let world = World::on(engine, RULES).await;
    let runs = join_all((9000..9010).map(|it| world.create("journalLines", line(it)))).await;
    let runs = approve_together(&world, &runs).await;
    assert_eq!(booked(&world).await.len(), 1);
    let waiting = waiting(&runs);
    assert_eq!(waiting.len(), 9);
    assert!(waiting.iter().all(|run| needs_second_person(run.approval())));
}

async fn two_cards_for_one_bill_make_one_bill(engine: Engine) {
    let world = World::on(engine, RULES).await;
    let propose = |number| world.call("create_record", bill("V10000", number, &[70]));
    let runs = approve_together(&world, &join_all(["D2", "d-2"].map(propose)).await).await;
    assert_eq!(world.writes().len(), 1);
    let [second] = waiting(&runs)[..] else { panic!("{}", json!(runs)) };
    assert_has(concerns(second), &["already"]);
}

async fn the_second_of_two_overlapping_statements_is_told_of_the_first(engine: Engine) {
    let world = World::on(engine, RULES).await;
    let first = world.call("write_many", lines(1..=60)).await;
    let second = world.call("write_many", lines(41..=80)).await;

    // The first has sent one batch, which holds only half of the rows that they share.
    let hold = world.sandbox.hold_writes();
    let approve =
        |run: &RunView| world.runtime.decide(ANA, run.approval().id, Choice::Approve.into());
    let first = approve(&first).await.unwrap();
    soon(hold.reached()).await;
    let second = approve(&second).await.unwrap();
    drop(hold);

    soon(first.rest()).await.unwrap().last(CallStatus::Ok);
    let second = soon(second.rest()).await.unwrap();
    assert_has(concerns(&second), &["For 20 rows", "rows 1–20"]);
    assert_eq!(booked(&world).await, amounts(1..=60));
}

#[tokio::test]
async fn one_allowed_bill_sent_four_times_at_once_is_entered_once() {
    let world = World::with(&RULES.replace("create: on-confirmation", "create: allowed")).await;
    world.sandbox.set_quirks(&[Quirk::Slow]);
    let runs = join_all([(); 4].map(|()| world.call("create_record", bill("V10000", "D3", &[70]))));
    assert_eq!((waiting(&runs.await).len(), world.writes().len()), (3, 1));
}

#[tokio::test]
async fn a_posting_and_new_lines_do_not_pass_each_other() {
    let world = World::with(RULES).await;
    let made = world.approve(&world.call("create_record", bill("V10000", "D4", &[70])).await).await;
    let number = made.changes[0].document.as_deref().unwrap();
    let add = |cost| {
        let values = bill_line(cost);
        json!({"tool": "purchaseInvoiceLines", "parent": number, "values": values})
    };
    let mut runs =
        join_all([4900, 4901, 4902].map(|it| world.call("create_record", add(it)))).await;
    runs.push(world.invoke("purchaseInvoices", number, "post").await);
    approve_together(&world, &runs).await;

    let stored = world.company.one("purchaseInvoices", "vendorInvoiceNumber eq 'D4'").await;
    let total = amount(&stored["totalAmountExcludingTax"]);
    let most = if stored["status"] == "Draft" { 4972 } else { 70 };
    assert!(total <= most.into(), "{stored}");
}

#[tokio::test]
async fn a_bill_is_checked_for_duplicates_again_when_it_is_posted() {
    let world = World::with(RULES).await;
    let made = world.approve(&world.call("create_record", bill("V10000", "D5", &[70])).await).await;
    let number = made.changes[0].document.as_deref().unwrap();
    let post = world.invoke("purchaseInvoices", number, "post").await;
    let twin = json!({"vendorNumber": "V10000", "vendorInvoiceNumber": "D-5"});
    world.company.create("purchaseInvoices", twin).await;
    assert_has(concerns(&world.approve(&post).await), &["already"]);
}

#[tokio::test]
async fn a_write_that_hangs_holds_up_only_those_that_it_bears_on() {
    let world = World::with(RULES).await;
    let first = world.create("journalLines", line(1)).await;
    let other = world.modify("customers", "C10000", json!({"city": "Bern"})).await;
    let hold = world.sandbox.hold_writes();
    for run in [first, other] {
        world.runtime.decide(ANA, run.approval().id, Choice::Approve.into()).await.unwrap();
        soon(hold.reached()).await;
    }
    countersign_world::shorthand::until(async || world.customer("C10000", "city").await == "Bern")
        .await;
}
