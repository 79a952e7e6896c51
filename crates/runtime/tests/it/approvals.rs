//! What a person approves is what is written, once, and only by those who may decide.

use std::sync::atomic::{AtomicU32, Ordering};

use countersign_journal::{CallStatus, RunStatus};
use countersign_runtime::{Choice, Code, Decide, Error, RunView};
use countersign_world::model::{calls, round, says};
use countersign_world::shorthand::{cell, concerns, edit, pick, quote};
use countersign_world::{ANA, Inspect, MARIA, OTTO, RITA, World, assert_has};
use serde_json::{Value, json};

const LIMIT: &str = "
    salesQuotes:
      allow_create: allowed
      approval_rules: [{when: total gt 10000, approvers: [maria, rita], not_requester: true}]
    salesQuoteLines: {allow_create: allowed}";

/// At this price, 24 pass the limit.
fn desks(quantity: u32) -> Value {
    json!({"lineType": "Item", "lineObjectNumber": "1000", "quantity": quantity, "unitPrice": 420})
}

fn priced(reference: &str, quantity: u32) -> Value {
    let mut quote = quote(reference, &[]);
    quote["children"]["salesQuoteLines"] = json!([desks(quantity)]);
    quote
}

async fn quantities(world: &World, reference: &str) -> Value {
    let filter = format!("externalDocumentNumber eq '{reference}'&$expand=salesQuoteLines");
    pick(&world.company.one("salesQuotes", &filter).await["salesQuoteLines"], &["quantity"])
}

async fn approve_as(world: &World, user: &str, run: &RunView) -> Result<RunView, Error> {
    world.decide(user, run, Choice::Approve.into()).await
}

#[tokio::test]
async fn a_record_that_someone_else_edited_is_a_conflict() {
    let world = World::new().await;
    let run = world.modify("customers", "C10000", json!({"creditLimit": 5})).await;
    let fields = pick(&run.approval().card.fields, &["name", "old", "new"]);
    assert!(fields.as_array().unwrap().contains(&json!(["creditLimit", "20000", "5"])), "{fields}");

    world.company.modify("customers", "C10000", json!({"creditLimit": 777})).await;
    world.approve(&run).await.last(CallStatus::Conflict);
    assert_eq!(world.customer("C10000", "creditLimit").await, 777);
}

#[tokio::test]
async fn a_line_added_to_a_batch_voids_the_approval_to_post_it() {
    let world = World::with_tools("journals: {actions: {post: on-confirmation}}").await;
    let lines = format!("{}/journalLines", world.company.path("journals", "AGENT").await);
    world.company.create(&lines, json!({"accountNumber": "6100", "amount": 1})).await;
    let run = world.invoke("journals", "AGENT", "post").await;
    world.company.create(&lines, json!({"accountNumber": "6100", "amount": 9000})).await;
    world.approve(&run).await.last(CallStatus::Conflict);
    assert_eq!(world.company.journal_lines().await.len(), 2);
}

#[tokio::test]
async fn two_approvals_at_once_on_two_nodes_write_the_first_amount_once() {
    let world = World::new().await;
    let amount = AtomicU32::new(100);
    world.model.replies(move |request| {
        let values = json!({"accountNumber": "6100", "amount": amount.swap(900, Ordering::SeqCst)});
        let create = ("create_record", json!({"tool": "journalLines", "values": values}));
        Ok(if round(request) == 0 { calls([create]) } else { says("Done.") })
    });
    let (run, other) = (world.ask("Book it").await, world.another_node().await);
    let decide = async |node: &countersign_runtime::Runtime| {
        node.decide(ANA, run.approval().id, Choice::Approve.into()).await?.rest().await
    };
    match tokio::join!(decide(&world.runtime), decide(&other)) {
        (Ok(_), Err(error)) | (Err(error), Ok(_)) if error.code() == Code::AlreadyDecided => {}
        both => panic!("{both:?}"),
    }
    assert_eq!(pick(world.company.journal_lines().await, &["amount"]), json!([[100]]));
}

#[tokio::test]
async fn a_header_and_its_lines_are_one_card_whose_edit_the_model_hears_of() {
    let world = World::new().await;
    let script =
        json!([{"calls": [{"create_record": quote("EDIT", &[("1000", 10), ("1001", 1)])}]}]);
    world.script("Quote", &script.to_string());
    let run = world.ask("Quote").await;
    assert_eq!(
        pick(&run.approval().card.totals, &["amount", "estimated"]),
        json!([["4890.00", true]])
    );

    let wrong = world.decide(ANA, &run, edit("salesQuoteLines.1.quantity", "five")).await;
    assert!(matches!(wrong, Err(ref it) if it.code() == Code::InvalidChange), "{wrong:?}");
    world.decide(ANA, &run, edit("salesQuoteLines.1.quantity", "5")).await.unwrap();
    assert_eq!(quantities(&world, "EDIT").await, json!([[5], [1]]));
    assert_eq!(world.writes().len(), 1);
    let sent = world.model.last_sent();
    assert_has(sent.rsplit_once("result: ").unwrap().1, &["salesQuoteLines.1.quantity", "5"]);
}

#[tokio::test]
async fn a_rejected_change_is_not_offered_again_and_the_model_hears_why() {
    let world = World::new().await;
    let step = json!({"calls": [{"create_record": quote("NO", &[("1000", 1)])}]});
    world.script("Quote", &json!([step, step]).to_string());
    let reject = Decide { reason: Some("They never pay".into()), ..Choice::Reject.into() };
    let run = world.decide(ANA, &world.ask("Quote").await, reject).await.unwrap();
    assert_eq!((run.status, run.statuses()), (RunStatus::Completed, vec![CallStatus::Rejected; 2]));
    assert_has(world.model.last_sent(), &["They never pay"]);
    assert_eq!(world.writes(), []);
}

#[tokio::test]
async fn an_approval_expires_after_a_week() {
    let world = World::new().await;
    let run = world.modify("customers", "C10000", json!({"city": "Bern"})).await;
    let expires = run.approval().expires;
    assert_eq!(expires.duration_since(run.started).as_hours(), 7 * 24);

    let clock = world.store.clock();
    clock.advance(expires.duration_since(clock.now()));
    assert_has(approve_as(&world, ANA, &run).await.unwrap_err().to_string(), &["expired"]);
    let run = world.runtime.work(ANA).wait(run.id).await.unwrap();
    assert_has(run.told(CallStatus::Cancelled), &["in time"]);
    assert_eq!(world.writes(), []);
}

#[tokio::test]
async fn nobody_else_decides_an_approval_by_its_id() {
    let world = World::new().await;
    let run = world.modify("customers", "C10000", json!({"city": "Bern"})).await;
    for (user, choice) in
        [(MARIA, Choice::Approve), (MARIA, Choice::Reject), (OTTO, Choice::Approve)]
    {
        let refusal = world.decide(user, &run, choice.into()).await;
        assert!(matches!(refusal, Err(ref it) if it.code() == Code::Denied), "{refusal:?}");
    }
    assert!(world.runtime.work(MARIA).inbox().approvals().await.unwrap().is_empty());
    world.approve(&run).await.last(CallStatus::Ok);
}

#[tokio::test]
async fn a_rule_by_amount_takes_a_second_person_who_has_the_right() {
    let world = World::with_tools(LIMIT).await;
    world.configure("users: {rita: {permission_sets: []}}").await;
    world.call("create_record", priced("SMALL", 23)).await.last(CallStatus::Ok);
    let run = world.call("create_record", priced("LARGE", 24)).await;
    assert_has(concerns(&run), &["10000"]);
    for user in [ANA, RITA] {
        let refusal = approve_as(&world, user, &run).await;
        assert!(matches!(refusal, Err(ref it) if it.code() == Code::Denied), "{user}: {refusal:?}");
    }
    assert_eq!(world.runtime.work(MARIA).inbox().approvals().await.unwrap().len(), 1);
    approve_as(&world, MARIA, &run).await.unwrap().last(CallStatus::Ok);
    assert_eq!(
        pick(world.trail().await, &["user", "acting_user", "approvers"]),
        json!([[ANA, ANA, []], [ANA, MARIA, [MARIA]]])
    );
}

#[tokio::test]
async fn a_quote_with_no_prices_meets_the_rule() {
    let world = World::with_tools(LIMIT).await;
    let run = world.call("create_record", quote("UNPRICED", &[("1000", 1)])).await;
    assert_eq!(run.approval().approvers.users, [MARIA, RITA]);
}

#[tokio::test]
async fn a_large_line_on_a_small_quote_meets_the_quotes_rule() {
    let world = World::with_tools(LIMIT).await;
    let parent = cell(&world.call("create_record", priced("GROWS", 12)).await, "number");
    let line = json!({"tool": "salesQuoteLines", "parent": parent, "values": desks(12)});
    assert_eq!(world.call("create_record", line).await.approval().approvers.users, [MARIA, RITA]);
    assert_eq!(quantities(&world, "GROWS").await, json!([[12]]));
}

#[tokio::test]
async fn splitting_an_order_within_a_run_does_not_slip_under_the_limit() {
    let world = World::with_tools(LIMIT).await;
    let halves = ["A", "B"].map(|half| json!({"create_record": priced(half, 12)}));
    world.script("Split it", &json!([{"calls": halves}]).to_string());
    assert_eq!(world.ask("Split it").await.statuses(), [CallStatus::Ok, CallStatus::Pending]);
}

#[tokio::test]
async fn an_edit_that_passes_the_limit_opens_a_card_for_the_second_person() {
    let world = World::with_tools(&LIMIT.replace("allowed", "on-confirmation")).await;
    let run = world.call("create_record", priced("RAISED", 1)).await;
    let run = world.decide(ANA, &run, edit("salesQuoteLines.1.quantity", "100")).await.unwrap();
    assert_eq!((run.approval().approvers.admits(ANA), world.writes()), (false, vec![]));
    approve_as(&world, MARIA, &run).await.unwrap();
    assert_eq!(quantities(&world, "RAISED").await, json!([[100]]));
}

#[tokio::test]
async fn an_approver_who_edits_cannot_be_the_second_person() {
    let world = World::with_tools(LIMIT).await;
    world.configure("users: {rita: {permission_sets: []}}").await;
    let run = world.call("create_record", priced("MORE", 24)).await;
    let more = || edit("salesQuoteLines.1.quantity", "900");
    assert_has(
        world.decide(MARIA, &run, more()).await.unwrap_err().to_string(),
        &["nobody would be left"],
    );

    world.configure("users: {rita: {permission_sets: [everything]}}").await;
    world.decide(MARIA, &run, more()).await.unwrap();
    let run = world.runtime.work(ANA).wait(run.id).await.unwrap();
    assert!(
        matches!(approve_as(&world, MARIA, &run).await, Err(ref it) if it.code() == Code::Denied)
    );
    world.decide(MARIA, &run, Choice::Reject.into()).await.unwrap().last(CallStatus::Rejected);
    assert_eq!(world.writes(), []);
}

#[tokio::test]
async fn a_chat_stays_its_requesters_after_someone_else_approves() {
    let world = World::with_tools(LIMIT).await;
    let steps = json!([{"calls": [{"create_record": priced("A", 24)}]}, {"calls": [{"lookup_data": {"tool": "vendors"}}]}]);
    world.script("Quote", &steps.to_string());
    approve_as(&world, MARIA, &world.ask("Quote").await).await.unwrap();
    assert_eq!(
        pick(world.trail().await, &["user", "acting_user"]),
        json!([[ANA, MARIA], [ANA, ANA]])
    );
}

#[tokio::test]
async fn a_card_shows_the_fields_of_its_layout() {
    let world =
        World::with_tools("customers: {confirmation_layout: [phoneNumber, balanceDue]}").await;
    let run = world.modify("customers", "C10000", json!({"city": "Bern"})).await;
    let names = pick(&run.approval().card.fields, &["name"]);
    assert_eq!(names, json!([["phoneNumber"], ["balanceDue"], ["city"]]));
}

#[tokio::test]
async fn a_cards_total_follows_a_changed_discount() {
    let world = World::with_tools("salesQuoteLines: {allow_modify: on-confirmation}").await;
    let line = json!({"lineType": "Item", "lineObjectNumber": "1000", "quantity": 10, "unitPrice": 100, "discountPercent": 20});
    let quote = json!({"customerNumber": "C10000", "salesQuoteLines": [line]});
    let quote = world.company.create("salesQuotes", quote).await;
    let lines = world
        .company
        .list(&format!("salesQuotes({})/salesQuoteLines", quote["id"].as_str().unwrap()))
        .await;
    for (values, total) in [
        (json!({"discountPercent": 50}), "500.00"),
        (json!({"discountAmount": 300}), "700.00"),
        (json!({"quantity": 20}), "1600.00"),
    ] {
        let run = world.modify("salesQuoteLines", lines[0]["id"].as_str().unwrap(), values).await;
        assert_eq!(run.approval().card.totals[0].amount.unwrap().to_string(), total);
    }
}
