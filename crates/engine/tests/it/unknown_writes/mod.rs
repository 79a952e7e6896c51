//! Writes whose outcome is unknown: what their card shows, and what settles them.

mod attachments;
mod payments;

use countersign_journal::CallStatus;
use countersign_runtime::{Code, RunView, UnknownCall, UnknownWrite, WriteEvidence};
use countersign_world::fixtures::{UNMARKED, line, prices};
use countersign_world::relay::{Fault, Relay};
use countersign_world::shorthand::{pick, quote, until};
use countersign_world::{ANA, Inspect, MARIA, World, assert_has, soon};
use jiff::SignedDuration;
use serde_json::json;

const SALES: &str = "
    salesQuotes: {allow_create: allowed, allow_bound_actions: allowed}
    salesQuoteLines: {allow_create: allowed}";

async fn world_with(tools: &str) -> (World, Relay) {
    let world = World::with_tools(tools).await;
    let relay = Relay::before(&world).await;
    (world, relay)
}

/// Approves it, if an unsettled or an equal write has made it ask.
async fn through(world: &World, run: RunView) -> RunView {
    if run.approvals.is_empty() { run } else { world.approve(&run).await }
}

/// The cards as the page would draw them after the background's next look.
async fn cards_after(world: &World, minutes: i64) -> Vec<UnknownCall> {
    world.store.clock().advance(SignedDuration::from_mins(minutes));
    world.runtime.settle_by_reading().await.unwrap();
    world.runtime.work(ANA).inbox().unknown_calls(None, 100).await.unwrap().calls
}

async fn again(world: &World, run: &RunView) -> RunView {
    world.runtime.work(ANA).run(run.id).await.unwrap()
}

fn evidence(card: &UnknownCall) -> Vec<WriteEvidence> {
    card.writes.iter().map(|write| write.evidence.unwrap()).collect()
}

fn matched(write: &UnknownWrite) -> String {
    json!(write.matches.as_ref().unwrap().rows).to_string()
}

#[tokio::test]
async fn a_dropped_change_shows_what_was_sent_and_is_denied_only_after_the_wait() {
    let (world, relay) = world_with("customers: {allow_modify: allowed}").await;
    let name = world.customer("C10000", "displayName").await;
    let limit = world.customer("C10000", "creditLimit").await.to_string();
    relay.set(Fault::Dropped);
    let run = world.modify("customers", "C10000", json!({"creditLimit": 777})).await;

    let cards = cards_after(&world, 9).await;
    let write = &cards[0].writes[0];
    assert_eq!(cards[0].title, "Modify: customers C10000");
    let fields = pick(&write.fields, &["name", "old", "new"]);
    let fields = fields.as_array().unwrap();
    assert_eq!(fields[0], json!(["displayName", name, null]));
    assert_eq!(fields.last().unwrap(), &json!(["creditLimit", limit, "777"]));
    assert_eq!((write.evidence, &*matched(write)), (Some(WriteEvidence::NotDone), "[]"));

    assert!(cards_after(&world, 1).await.is_empty());
    let run = again(&world, &run).await;
    let message = run.last(CallStatus::Failed).message.as_ref().unwrap();
    assert_has(message, &["a look in Business Central found that it did not happen"]);
}

#[tokio::test]
async fn a_change_that_lands_late_is_found_in_the_background() {
    let (world, relay) = world_with("customers: {allow_modify: allowed}").await;
    relay.set(Fault::Dropped);
    let run = world.modify("customers", "C10000", json!({"city": "Bern"})).await;
    assert_eq!(cards_after(&world, 0).await.len(), 1);
    world.company.modify("customers", "C10000", json!({"city": "Bern"})).await;
    world.store.clock().advance(SignedDuration::from_mins(1));
    tokio::select! {
        () = world.runtime.tend() => unreachable!(),
        () = until(async || again(&world, &run).await.statuses() == [CallStatus::Ok]) => {}
    }
}

#[tokio::test]
async fn a_record_that_someone_else_has_changed_since_is_left_to_a_person() {
    let (world, relay) = world_with("customers: {allow_modify: allowed}").await;
    relay.set(Fault::LostReplyThenDown);
    world.modify("customers", "C10000", json!({"city": "Bern"})).await.last(CallStatus::Unknown);
    world.company.modify("customers", "C10000", json!({"city": "Oslo"})).await;
    relay.set(Fault::None);
    assert_eq!(evidence(&cards_after(&world, 11).await[0]), [WriteEvidence::NotFound]);
}

#[tokio::test]
async fn the_rows_of_a_call_share_a_card_and_a_request() {
    let (world, relay) = world_with("items: {allow_modify: allowed}").await;
    let before = prices(&world).await;
    relay.set(Fault::Dropped);
    let sql =
        "select number as key, unitPrice + 1 as unitPrice from items order by number limit 50";
    let run = world.call("write_many", json!({"tool": "items", "operation": "modify", "sql": sql}));
    let run = run.await;
    let cards = cards_after(&world, 1).await;
    assert_eq!((cards.len(), evidence(&cards[0])), (1, vec![WriteEvidence::NotDone; 50]));

    world.store.clock().advance(SignedDuration::from_mins(9));
    let requests = world.sandbox.requests().len();
    let stranger = world.runtime.approvals(MARIA).settle_by_reading(cards[0].id).await;
    assert_eq!(stranger.unwrap_err().code(), Code::NotFound);
    assert!(world.runtime.approvals(ANA).settle_by_reading(cards[0].id).await.unwrap().is_empty());
    assert_eq!(world.sandbox.requests().len() - requests, 1);
    assert_eq!(again(&world, &run).await.statuses(), [CallStatus::Failed]);
    assert_eq!(prices(&world).await, before);
}

#[tokio::test]
async fn cards_are_drawn_in_pages_and_without_hidden_fields_while_the_erp_is_silent() {
    let rule = "field_rules: {comment: {hidden: true, default: Secret}}";
    let (world, relay) =
        world_with(&format!("journalLines: {{allow_create: allowed, {rule}}}")).await;
    relay.set(Fault::Dropped);
    let mut calls = Vec::new();
    for amount in 1..=3 {
        let run = through(&world, world.create("journalLines", line(amount)).await).await;
        calls.push(run.last(CallStatus::Unknown).id);
    }
    assert_eq!(world.trail().await[0]["write"]["sent"]["values"]["comment"], "Secret");
    relay.set(Fault::Silent);
    let inbox = world.another_node().await.work(ANA).inbox();
    let first = soon(inbox.unknown_calls(None, 2)).await.unwrap();
    let second = soon(inbox.unknown_calls(first.next, 2)).await.unwrap();
    let listed = first.calls.iter().chain(&second.calls).map(|card| card.id);
    assert_eq!((listed.collect::<Vec<_>>(), second.next), (calls, None));
    let card = json!(second.calls[0]).to_string();
    assert_has(&card, &["6100", "Paper", "AGENT"]);
    assert!(!card.contains("Secret"), "{card}");
}

#[tokio::test]
async fn of_two_quotes_for_one_customer_only_the_one_that_landed_has_a_match() {
    let (world, relay) = world_with(SALES).await;
    let mut runs = Vec::new();
    // The dropped one goes first, so that only its lines tell it from the record that appears.
    for (fault, quantity) in [(Fault::Dropped, 5), (Fault::LostReply, 2)] {
        relay.set(fault);
        let run = world.call("create_record", quote("PO-1", &[("1000", quantity)])).await;
        runs.push(through(&world, run).await);
    }
    let made = world.company.one("salesQuotes", "externalDocumentNumber eq 'PO-1'").await;
    let number = made["number"].as_str().unwrap();

    let cards = cards_after(&world, 11).await;
    let [dropped, landed] = [&cards[0].writes[0], &cards[1].writes[0]];
    assert_ne!(dropped.lines, landed.lines);
    assert_eq!((dropped.evidence, &*matched(dropped)), (Some(WriteEvidence::NotFound), "[]"));
    assert_eq!(landed.evidence, Some(WriteEvidence::Likely));
    assert_has(matched(landed), &[number]);

    world.runtime.approvals(ANA).settle(landed.id, true).await.unwrap();
    let change = again(&world, &runs[1]).await.changes.remove(0);
    assert_eq!(
        (change.document.as_deref(), change.settled_by.as_deref()),
        (Some(number), Some(ANA))
    );
    assert_eq!(world.runtime.audit().document(number).await.unwrap().writes, [landed.id].into());
    assert!(world.runtime.audit().verify(None).await.unwrap().is_intact());
}

#[tokio::test]
async fn an_equal_record_that_was_there_before_is_no_match() {
    let (world, relay) = world_with(UNMARKED).await;
    world.create("journalLines", line(7)).await.last(CallStatus::Ok);
    relay.set(Fault::Dropped);
    through(&world, world.create("journalLines", line(7)).await).await;
    assert_eq!(matched(&cards_after(&world, 11).await[0].writes[0]), "[]");
}

#[tokio::test]
async fn a_lost_make_order_is_settled_by_the_order_and_a_dropped_one_by_the_quote() {
    let (world, relay) = world_with(SALES).await;
    let mut quotes = Vec::new();
    for _ in 0..3 {
        let run = world.call("create_record", quote("PO-2", &[("1000", 2)])).await;
        quotes.push(through(&world, run).await.changes.remove(0).document.unwrap());
    }
    world.invoke("salesQuotes", &quotes[0], "makeOrder").await.last(CallStatus::Ok);
    relay.set(Fault::Dropped);
    let dropped = world.invoke("salesQuotes", &quotes[1], "makeOrder").await;
    relay.set(Fault::LostReply);
    let lost = world.invoke("salesQuotes", &quotes[2], "makeOrder").await;

    let query = "salesOrders?$filter=externalDocumentNumber eq 'PO-2'&$orderby=number";
    let orders = world.company.list(query).await;
    let made = format!("It made salesOrders {}.", orders[1]["number"].as_str().unwrap());
    assert_has(lost.told(CallStatus::Ok), &[&quotes[2], &made]);

    let cards = cards_after(&world, 1).await;
    assert_eq!(cards[0].title, format!("Make order: sales quotes {}", quotes[1]));
    let customer = world.customer("C10000", "displayName").await;
    assert_eq!(json!(cards[0].writes[0].fields[0].old), customer);
    assert_eq!(matched(&cards[0].writes[0]), "[]");
    assert!(cards_after(&world, 9).await.is_empty());
    assert_eq!(again(&world, &dropped).await.statuses(), [CallStatus::Failed]);
}

#[tokio::test]
async fn a_lost_posting_is_found_and_an_action_that_leaves_nothing_offers_no_evidence() {
    let (world, relay) = world_with("salesInvoices: {allow_bound_actions: allowed}").await;
    let draft = world.company.list("salesInvoices?$filter=status eq 'Draft'").await.remove(0);
    relay.set(Fault::LostReply);
    let run = world.invoke("salesInvoices", draft["number"].as_str().unwrap(), "post").await;
    let id = draft["id"].as_str().unwrap();
    let posted = world.company.one("salesInvoices", &format!("id eq {id}")).await;
    let number = posted["number"].as_str().unwrap();
    assert_has(run.told(CallStatus::Ok), &[number]);

    world.invoke("salesInvoices", number, "send").await.last(CallStatus::Unknown);
    let write = cards_after(&world, 11).await.remove(0).writes.remove(0);
    assert_eq!((write.evidence, write.matches), (Some(WriteEvidence::Unclear), None));
}

#[tokio::test]
async fn the_message_of_a_server_error_is_shown() {
    const SAID: &str = "The activity was deadlocked with another user";
    let (world, relay) = world_with(UNMARKED).await;
    relay.set(Fault::Error(SAID));
    let run = world.create("journalLines", line(7)).await;
    assert_has(run.told(CallStatus::Unknown), &[SAID, "Do not try it again"]);
    assert_has(&run.changes[0].summary, &[SAID]);
    assert_eq!(cards_after(&world, 0).await[0].writes[0].refusal.as_deref(), Some(SAID));
}

#[tokio::test]
async fn a_person_settles_some_rows_of_a_call_and_then_the_rest() {
    let (world, relay) = world_with(UNMARKED).await;
    relay.set(Fault::Dropped);
    let rows = [1, 2, 3].map(line);
    let arguments = json!({"tool": "journalLines", "operation": "create", "rows": rows});
    let changes = world.call("write_many", arguments).await.changes;
    let (approvals, call) = (world.runtime.approvals(ANA), changes[0].call);
    let second = [changes[1].id];
    let refused = async |writes, happened| {
        approvals.settle_call(call, writes, happened).await.unwrap_err().code()
    };
    assert_eq!(refused(None, false).await, Code::StillUnderWay);
    assert_eq!(refused(Some(&[]), true).await, Code::InvalidRequest);
    assert_eq!(approvals.settle_call(call, Some(&second), true).await.unwrap(), second);
    assert_eq!(refused(Some(&second), true).await, Code::AlreadyDecided);

    world.store.clock().advance(SignedDuration::from_mins(10));
    approvals.settle_call(call, None, false).await.unwrap();
    assert_eq!(pick(world.trail().await, &["outcome"]), json!([["failed"], ["ok"], ["failed"]]));
}
