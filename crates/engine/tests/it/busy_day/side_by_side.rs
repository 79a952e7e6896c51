//! The independent writes of one turn get their cards together.

use countersign_journal::{CallStatus, RunStatus};
use countersign_runtime::{Choice, NewWorkload, RunView, WorkloadOutcome};
use countersign_world::model::{calls, round, says};
use countersign_world::shorthand::{concerns, edit};
use countersign_world::{ANA, Inspect, World, assert_has, soon};
use futures::future::join_all;
use serde_json::{Value, json};

use super::{RULES, again, bill, decide, needs_second_person};

type Call = (&'static str, Value);

fn bill_of(vendor: usize) -> Call {
    ("create_record", bill(&format!("V10{vendor:02}0"), &format!("S-{vendor}"), &[900]))
}

fn move_to(customer: &str, city: &str) -> Call {
    ("modify_record", json!({"tool": "customers", "key": customer, "values": {"city": city}}))
}

/// Processes a new workload, whose model takes these turns.
async fn work(world: &World, turns: Vec<Vec<Call>>, is_trial: bool) -> RunView {
    world.model.replies(move |request| {
        Ok(turns.get(round(request)).map_or_else(|| says("Done."), |turn| calls(turn.clone())))
    });
    let new = NewWorkload { kind: "bills".into(), description: "Go".into(), ..Default::default() };
    let id = world.runtime.create_workload(ANA, new).await.unwrap().id;
    soon(world.runtime.process(ANA, id, is_trial, None).await.unwrap().rest()).await.unwrap()
}

#[tokio::test]
async fn ten_bills_of_ten_vendors_open_together_and_are_decided_in_any_order() {
    let world = World::with(RULES).await;
    let run = work(&world, vec![(0..10).map(bill_of).collect()], false).await;
    assert_eq!(world.runtime.work(ANA).inbox().approvals().await.unwrap().len(), 10);
    assert!(!run.approvals.iter().any(needs_second_person));

    let now = decide(&world.runtime, &run.approvals[7], Choice::Approve).await;
    assert_eq!((now.approvals.len(), world.writes().len()), (9, 1));
    world.company.one("purchaseInvoices", "vendorInvoiceNumber eq 'S-7'").await;
    decide(&world.runtime, &run.approvals[2], Choice::Reject).await;
    let rest = [9, 0, 4, 1, 8, 3, 6, 5].map(|at| &run.approvals[at]);
    join_all(rest.map(|card| decide(&world.runtime, card, Choice::Approve))).await;

    let run = again(&world, &run).await;
    let mut expected = [CallStatus::Ok; 10];
    expected[2] = CallStatus::Rejected;
    assert_eq!((run.status, run.statuses()), (RunStatus::Completed, expected.into()));
    assert_eq!(world.writes().len(), 9);
}

#[tokio::test]
async fn cards_side_by_side_do_not_split_an_amount_under_a_rule() {
    let world = World::with(RULES).await;
    let bills = ["A", "B"].map(|number| ("create_record", bill("V10000", number, &[3000])));
    let run = work(&world, vec![bills.into()], false).await;
    decide(&world.runtime, &run.approvals[0], Choice::Approve).await;
    let mut run = again(&world, &run).await;
    if !needs_second_person(run.approval()) {
        run = world.approve(&run).await;
    }
    assert!(needs_second_person(run.approval()));
    let why = Vec::from_iter(run.approval().card.concerns.iter().map(|it| &*it.summary)).concat();
    assert_has(why, &["6,000.00", "2 documents of this run for the same customer or vendor"]);
}

#[tokio::test]
async fn a_write_that_depends_on_an_earlier_one_waits_for_it() {
    let world = World::with(RULES).await;
    let turn =
        vec![move_to("C10000", "Bern"), move_to("C10010", "Oslo"), move_to("C10000", "Rome")];
    let run = work(&world, vec![turn], false).await;
    assert_eq!(run.approvals.len(), 2);
    decide(&world.runtime, &run.approvals[1], Choice::Approve).await;
    let run = decide(&world.runtime, &run.approvals[0], Choice::Approve).await;
    let city = run.approval().card.fields.iter().find(|field| field.new.as_deref() == Some("Rome"));
    assert_eq!(city.unwrap().old.as_deref(), Some("Bern"));
}

#[tokio::test]
async fn a_workload_whose_writes_are_approved_is_not_cut_by_the_cap_on_rounds() {
    let world = World::with(RULES).await;
    let look = || vec![("lookup_data", json!({"tool": "vendors", "top": 1}))];
    let turns = (0..10).flat_map(|vendor| [look(), look(), look(), vec![bill_of(vendor)]]);
    let mut run = work(&world, turns.collect(), false).await;
    while !run.approvals.is_empty() {
        run = world.approve(&run).await;
    }
    let workload = world.runtime.work(ANA).workload(run.workload.unwrap()).await.unwrap();
    assert_eq!((workload.outcome, world.writes().len()), (WorkloadOutcome::Done, 10));
}

#[tokio::test]
async fn a_trial_shows_the_real_card_and_sends_nothing() {
    let world = World::with(RULES).await;
    let duplicate = ("create_record", bill("V10130", "INV 20418", &[6000]));
    let run = work(&world, vec![vec![duplicate]], true).await;
    let card = run.last(CallStatus::Proposed).card.as_ref().unwrap();
    let why = Vec::from_iter(card.concerns.iter().map(|it| &*it.text)).concat();
    assert_has(why, &["already", "5000"]);
    assert!(world.writes().is_empty());
}

#[tokio::test]
async fn a_write_that_was_edited_is_known_again_when_the_model_repeats_it() {
    let world = World::with(RULES).await;
    let quote = ("create_record", countersign_world::shorthand::quote("Q-1", &[("1000", 2)]));
    let run = work(&world, vec![vec![quote.clone()]], false).await;
    let edited = world.decide(ANA, &run, edit("salesQuoteLines.1.quantity", "3")).await.unwrap();
    edited.last(CallStatus::Ok);

    let second = world.runtime.process(ANA, run.workload.unwrap(), false, None).await.unwrap();
    assert_has(soon(second.rest()).await.unwrap().told(CallStatus::Ok), &["not sent again"]);
    assert_has(concerns(&world.call(quote.0, quote.1).await), &["within the last day"]);
    assert_eq!(world.writes().len(), 1);
}

#[tokio::test]
async fn a_document_counts_as_its_latest_write_left_it_whichever_card_that_was() {
    let world = World::with(RULES).await;
    let made = world.approve(&world.call("create_record", bill("V10000", "A", &[10])).await).await;
    let add = |cost| {
        let (parent, values) = (&made.changes[0].document, super::bill_line(cost));
        (
            "create_record",
            json!({"tool": "purchaseInvoiceLines", "parent": parent, "values": values}),
        )
    };
    let second_bill = ("create_record", bill("V10000", "B", &[4000]));
    let run = work(&world, vec![vec![add(4000), add(100)], vec![second_bill]], false).await;
    decide(&world.runtime, &run.approvals[1], Choice::Approve).await;
    let run = decide(&world.runtime, &run.approvals[0], Choice::Approve).await;
    assert!(needs_second_person(run.approval()));
}

#[tokio::test]
async fn a_workload_that_is_undone_is_not_done_and_can_be_done_again() {
    let world = World::with(RULES).await;
    let run =
        world.approve(&work(&world, vec![vec![move_to("C10000", "Bern")]], false).await).await;
    let id = run.workload.unwrap();
    let outcome = async || world.runtime.work(ANA).workload(id).await.unwrap().outcome;
    world.approve(&world.call("undo", json!({"call": run.calls[0].id})).await).await;
    assert_eq!(outcome().await, WorkloadOutcome::NotDone);

    let second = world.runtime.process(ANA, id, false, None).await.unwrap().rest().await.unwrap();
    assert!(!world.model.last_sent().contains("Do not make them again"));
    world.approve(&second).await.last(CallStatus::Ok);
    assert_eq!(
        (outcome().await, world.customer("C10000", "city").await),
        (WorkloadOutcome::Done, json!("Bern"))
    );
}
