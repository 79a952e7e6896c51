//! A document keeps one trail through make order, make invoice and post.

use countersign_journal::{CallStatus, RunId};
use countersign_runtime::trail::{CallRecord, Filter, Format, verify_evidence};
use countersign_runtime::{Decide, DirectCall};
use countersign_world::database::Engine;
use countersign_world::shorthand::{edit, item_line, quote};
use countersign_world::{ANA, Inspect, World, assert_has, on_both_engines, soon, tools};
use futures::TryStreamExt;
use serde_json::{Value, json};

const SALES: &str = "
    salesQuotes: {allow_create: allowed, allow_bound_actions: allowed}
    salesQuoteLines: {allow_create: allowed}
    salesOrders: {allow_bound_actions: allowed}
    salesInvoices: {allow_bound_actions: allowed}";

fn of(number: &str) -> Filter {
    Filter { document: Some(number.to_owned()), ..Filter::default() }
}

async fn trail(world: &World, number: &str) -> Vec<CallRecord> {
    world.runtime.audit().trail(&of(number)).try_collect().await.unwrap()
}

/// Each of `numbers` leads to just these runs, in the trail, the search and the evidence.
async fn assert_one_trail(world: &World, numbers: &[&str], runs: &[RunId]) {
    let audit = world.runtime.audit();
    let mut entries = 0;
    for run in runs {
        entries += audit.run(*run).await.unwrap().sequence;
    }
    for number in numbers {
        let found = Vec::from_iter(trail(world, number).await.iter().map(|it| it.run));
        assert_eq!(found, runs, "{number}");
        assert_eq!(audit.search(&of(number), None, 99).await.unwrap().len(), runs.len());
        let mut evidence = Vec::new();
        audit.export(Format::Evidence, &of(number), &mut evidence).await.unwrap();
        assert_eq!(verify_evidence(&evidence[..], None, None).unwrap().disclosed, entries);
    }
}

async fn number(world: &World, set: &str, reference: &str) -> String {
    let record = world.company.one(set, &format!("externalDocumentNumber eq '{reference}'")).await;
    record["number"].as_str().unwrap().to_owned()
}

on_both_engines!(a_quote_its_order_and_its_invoice_have_one_trail);
async fn a_quote_its_order_and_its_invoice_have_one_trail(engine: Engine) {
    let world = World::on(engine, &tools(SALES)).await;
    world.call("create_record", quote("OTHER", &[("1000", 1)])).await;
    let created = world.call("create_record", quote("PO-9", &[("1000", 1)])).await;
    let quote = number(&world, "salesQuotes", "PO-9").await;
    let line = json!({"tool": "salesQuoteLines", "parent": quote, "values": item_line("1001", 1)});
    let added = world.call("create_record", line).await;

    let ordered = world.invoke("salesQuotes", &quote, "makeOrder").await;
    let order = number(&world, "salesOrders", "PO-9").await;
    assert_has(ordered.told(CallStatus::Ok), &[&format!("It made salesOrders {order}.")]);
    assert_eq!(
        ordered.changes[0].summary,
        format!("Ran make order on sales quotes {quote}. It made sales orders {order}.")
    );
    let shipped = world.invoke("salesOrders", &order, "shipAndInvoice").await;
    let invoice = number(&world, "salesInvoices", "PO-9").await;
    assert_has(shipped.told(CallStatus::Ok), &[&invoice]);

    let runs = [created.id, added.id, ordered.id, shipped.id];
    assert_one_trail(&world, &[&quote, &order, &invoice.to_lowercase()], &runs).await;
    let numbers = world.runtime.audit().document(&order).await.unwrap().numbers;
    assert_eq!(numbers, [quote, order, invoice].into());
}

#[tokio::test]
async fn an_invoice_that_is_made_from_a_quote_keeps_its_trail_when_it_is_posted() {
    let world = World::with_tools(SALES).await;
    let created = world.call("create_record", quote("PO-9", &[("1000", 1)])).await;
    let quote = number(&world, "salesQuotes", "PO-9").await;
    let made = world.invoke("salesQuotes", &quote, "makeInvoice").await;
    let draft = number(&world, "salesInvoices", "PO-9").await;
    let posting = world.invoke("salesInvoices", &draft, "post").await;
    let posted = number(&world, "salesInvoices", "PO-9").await;
    assert_ne!(draft, posted);
    assert_one_trail(&world, &[&quote, &draft, &posted], &[created.id, made.id, posting.id]).await;
}

#[tokio::test]
async fn a_new_document_that_the_agent_may_not_see_is_named_only_in_the_trail() {
    let world = World::with_tools(SALES).await;
    world.configure(&tools("salesOrders: {field_rules: {number: {hidden: true}}}")).await;
    let created = world.call("create_record", quote("PO-9", &[("1000", 1)])).await;
    let quote = number(&world, "salesQuotes", "PO-9").await;
    let ordered = world.invoke("salesQuotes", &quote, "makeOrder").await;
    let order = number(&world, "salesOrders", "PO-9").await;
    assert_has(ordered.told(CallStatus::Ok), &["It made salesOrders."]);
    assert!(!json!(ordered).to_string().contains(&order));
    assert_one_trail(&world, &[&order], &[created.id, ordered.id]).await;
}

const BILLS: &str = "
    purchaseInvoices: {allow_create: on-confirmation, actions: {post: allowed}}
    purchaseInvoiceLines: {allow_create: allowed, parent: purchaseInvoices}";

fn rent() -> Value {
    json!({"lineType": "Account", "lineObjectNumber": "6400", "quantity": 1, "unitCost": 90})
}

async fn bill_number(world: &World) -> String {
    let bill = world.company.one("purchaseInvoices", "vendorInvoiceNumber eq 'B-1'").await;
    bill["number"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn a_posted_bill_has_its_entry_file_comments_edits_and_posting() {
    let world = World::with_tools(BILLS).await;
    let file = world.runtime.upload(ANA, "bill.txt", "Rent".into(), Default::default()).await;
    let arguments = json!({
        "tool": "purchaseInvoices",
        "values": {"vendorNumber": "V10140", "vendorInvoiceNumber": "B-1"},
        "children": {"purchaseInvoiceLines": [rent()]},
        "attachments": ["bill.txt"],
        "reason": "It is the rent.",
    });
    let call = DirectCall {
        user: ANA.into(),
        verb: "create_record".into(),
        arguments: arguments.to_string(),
        files: vec![file.unwrap().id],
        ..DirectCall::default()
    };
    let run = soon(world.runtime.call(call).await.unwrap().rest()).await.unwrap();
    let path = "purchaseInvoiceLines.1.quantity";
    let decide = Decide { reason: Some("Two months.".into()), ..edit(path, "2") };
    world.decide(ANA, &run, decide).await.unwrap().last(CallStatus::Ok);
    let draft = bill_number(&world).await;
    let posting = world.invoke("purchaseInvoices", &draft, "post").await;
    let posted = bill_number(&world).await;

    assert_one_trail(&world, &[&draft, &posted], &[run.id, posting.id]).await;
    let entry = json!(trail(&world, &posted).await[0]);
    assert_eq!(
        json!([entry["files"], entry["edits"], entry["comments"]]),
        json!([
            ["bill.txt"],
            {path: "2"},
            [{"by": "assistant", "text": "It is the rent."}, {"by": ANA, "text": "Two months."}],
        ])
    );
}

#[tokio::test]
async fn a_posting_that_was_stored_without_its_former_number_is_linked_too() {
    let world = World::with_tools(BILLS).await;
    let header = json!({"vendorNumber": "V10140", "vendorInvoiceNumber": "B-1"});
    world.company.create("purchaseInvoices", header).await;
    let draft = bill_number(&world).await;
    let line = json!({"tool": "purchaseInvoiceLines", "parent": draft, "values": rent()});
    let added = world.call("create_record", line).await;
    let posting = world.invoke("purchaseInvoices", &draft, "post").await;
    let posted = bill_number(&world).await;
    // Leaves the outcome and its index as release 0.1.0 would have.
    let as_released = format!(
        r#"UPDATE entries SET payload = replace(payload, '"former_number":"{draft}",', '');
        DELETE FROM documents WHERE run = '{}'
            AND document IN (SELECT document FROM documents WHERE run = '{}')"#,
        posting.id, added.id
    );
    world.tamper(&as_released).await;
    for number in [draft, posted] {
        let found = trail(&world, &number).await;
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.run)), [added.id, posting.id]);
        assert_eq!(found[1].write.as_ref().unwrap().after[0].former_number, None);
    }
}
