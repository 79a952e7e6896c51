//! Drafts with their lines, posted documents, and what cannot be undone.

use countersign_journal::CallStatus;
use countersign_runtime::RunView;
use countersign_world::fixtures::line;
use countersign_world::shorthand::{cell, item_line, quote};
use countersign_world::{Inspect, World, assert_has, tools};
use reqwest::Method;
use serde_json::{Value, json};

use super::{notes, undo, unstamped};

const DOCUMENTS: &str = "
    salesQuotes: {allow_create: allowed, allow_modify: allowed, allow_delete: allowed}
    salesQuoteLines: {allow_create: allowed, allow_modify: allowed, allow_delete: allowed}
    salesInvoices:
      allow_create: allowed
      allow_delete: allowed
      actions: {post: on-confirmation, cancel: on-confirmation}
    salesInvoiceLines: {allow_create: allowed, parent: salesInvoices}";

async fn lines_path(world: &World, created: &RunView) -> String {
    format!("{}/salesQuoteLines", world.company.path("salesQuotes", &cell(created, "number")).await)
}

async fn draft_invoice(world: &World) -> RunView {
    let values = json!({"customerNumber": "C10000", "externalDocumentNumber": "MINE"});
    let children = json!({"salesInvoiceLines": [item_line("1000", 1)]});
    let invoice = json!({"tool": "salesInvoices", "values": values, "children": children});
    world.call("create_record", invoice).await
}

async fn invoice(world: &World) -> Value {
    world.company.one("salesInvoices", "externalDocumentNumber eq 'MINE'").await
}

#[tokio::test]
async fn a_draft_is_deleted_with_its_lines_unless_someone_has_touched_them() {
    let world = World::with_tools(DOCUMENTS).await;
    let before = world.company.list("salesQuotes").await;
    let created = world.call("create_record", quote("Q", &[("1000", 1), ("1001", 2)])).await;
    let path = lines_path(&world, &created).await;
    let refused = async || {
        assert_has(undo(&world, &created).await.told(CallStatus::Conflict), &["changed the lines"]);
    };
    let at = |line: &Value| format!("{path}({})", line["id"].as_str().unwrap());

    let added = world.company.create(&path, item_line("1000", 1)).await;
    refused().await;
    world.company.send(Method::DELETE, &at(&added), None).await;
    let first = world.company.list(&path).await.remove(0);
    world.company.send(Method::PATCH, &at(&first), Some(json!({"description": "Theirs"}))).await;
    refused().await;
    let description = json!({"description": first["description"]});
    world.company.send(Method::PATCH, &at(&first), Some(description)).await;

    let deleted = undo(&world, &created).await;
    deleted.last(CallStatus::Ok);
    assert_eq!(world.company.list("salesQuotes").await, before);
    assert_has(undo(&world, &deleted).await.told(CallStatus::Invalid), &["entered again"]);
}

#[tokio::test]
async fn what_business_central_derived_goes_back_with_what_was_sent() {
    let world = World::with_tools(DOCUMENTS).await;
    let mut arguments = quote("Q", &[]);
    arguments["children"]["salesQuoteLines"] = json!([{
        "lineType": "Item", "lineObjectNumber": "1000", "quantity": 3, "unitPrice": "11.11",
        "description": "Typed over", "discountPercent": 10,
    }]);
    let created = world.call("create_record", arguments).await;
    let path = lines_path(&world, &created).await;
    let before = world.company.list(&path).await.remove(0);
    let other = world.company.one("items", "number eq '1001'").await;
    for values in [json!({"itemId": other["id"]}), json!({"quantity": 7})] {
        let write = world.modify("salesQuoteLines", before["id"].as_str().unwrap(), values).await;
        write.last(CallStatus::Ok);
        undo(&world, &write).await.last(CallStatus::Ok);
        let after = world.company.list(&path).await.remove(0);
        assert_eq!(unstamped(after), unstamped(before.clone()));
    }

    let number = cell(&world.call("create_record", quote("EMPTY", &[])).await, "number");
    let header = async || world.company.one("salesQuotes", &format!("number eq '{number}'")).await;
    let before = world.company.modify("salesQuotes", &number, json!({"sellToCity": "Typed"})).await;
    let write = world.modify("salesQuotes", &number, json!({"customerNumber": "C10020"})).await;
    write.last(CallStatus::Ok);
    undo(&world, &write).await.last(CallStatus::Ok);
    assert_eq!(unstamped(header().await), unstamped(before));
}

#[tokio::test]
async fn another_customer_is_not_undone_where_that_would_price_the_lines_anew() {
    let world = World::with_tools(DOCUMENTS).await;
    let number = cell(&world.call("create_record", quote("Q", &[("1000", 1)])).await, "number");
    world.configure(&tools("salesQuotes: {allow_modify: on-confirmation}")).await;
    let proposed = world.modify("salesQuotes", &number, json!({"customerNumber": "C10020"})).await;
    assert_has(notes(&proposed), &["cannot be undone here", "lines out anew"]);
    let refused = undo(&world, &world.approve(&proposed).await).await;
    assert_has(refused.told(CallStatus::Conflict), &["lines out anew"]);
}

#[tokio::test]
async fn a_posted_invoice_is_cancelled_and_never_deleted() {
    let world = World::with_tools(DOCUMENTS).await;
    let owed = world.customer("C10000", "balanceDue").await;
    let created = draft_invoice(&world).await;
    let posting = world.invoke("salesInvoices", &cell(&created, "number"), "post").await;
    assert!(!notes(&posting).contains("undone"));
    let posted = world.approve(&posting).await;
    assert_has(undo(&world, &created).await.told(CallStatus::Conflict), &["posted since"]);

    let proposed = undo(&world, &posted).await;
    assert_has(&proposed.approval().card.title, &["Undo: Run cancel on sales invoices"]);
    assert_has(notes(&proposed), &["a credit memo is posted against it"]);
    world.approve(&proposed).await.last(CallStatus::Ok);
    assert_eq!(invoice(&world).await["status"], "Canceled");
    assert_eq!(world.customer("C10000", "balanceDue").await, owed);
}

#[tokio::test]
async fn an_invoice_that_someone_else_has_settled_is_left_alone() {
    let world = World::with_tools(DOCUMENTS).await;
    let number = cell(&draft_invoice(&world).await, "number");
    let posted = world.approve(&world.invoke("salesInvoices", &number, "post").await).await;
    let id = invoice(&world).await["id"].take();
    let cancel = format!("salesInvoices({})/Microsoft.NAV.cancel", id.as_str().unwrap());
    world.company.send(Method::POST, &cancel, None).await;
    assert_has(undo(&world, &posted).await.told(CallStatus::Conflict), &["or cancelled since"]);
}

#[tokio::test]
async fn a_card_says_so_where_the_agent_may_post_but_not_cancel() {
    let world = World::with_tools(DOCUMENTS).await;
    world.configure(&tools("salesInvoices: {actions: {cancel: null}}")).await;
    let number = cell(&draft_invoice(&world).await, "number");
    let posting = world.invoke("salesInvoices", &number, "post").await;
    assert_has(notes(&posting), &["cannot be undone here", "right to cancel"]);
    let refused = undo(&world, &world.approve(&posting).await).await;
    assert_has(refused.told(CallStatus::Denied), &["cancel is Not Allowed on salesInvoices"]);
}

#[tokio::test]
async fn what_cannot_be_undone_is_said_on_its_card_and_again_when_someone_tries() {
    let world = World::with_tools(
        "
        customers: {allow_delete: on-confirmation}
        journals: {actions: {post: on-confirmation}}
        journalLines: {allow_create: allowed}
        salesQuotes: {allow_create: allowed, allow_bound_actions: on-confirmation}
        salesQuoteLines: {allow_create: allowed}",
    )
    .await;
    let key = world.company.create("customers", json!({"displayName": "B"})).await["number"].take();
    let number = cell(&world.call("create_record", quote("Q", &[("1000", 1)])).await, "number");
    world.create("journalLines", line(7)).await.last(CallStatus::Ok);
    let action = |tool, key, action| json!({"tool": tool, "key": key, "action": action});
    for (verb, arguments, advice) in [
        ("delete_record", json!({"tool": "customers", "key": key}), "entered again"),
        ("invoke_action", action("journals", "AGENT", "post"), "Reverse Transaction"),
        ("invoke_action", action("salesQuotes", &number, "send"), "cannot be called back"),
        ("invoke_action", action("salesQuotes", &number, "makeOrder"), "uses the quote up"),
    ] {
        let proposed = world.call(verb, arguments).await;
        assert_has(notes(&proposed), &["This cannot be undone here.", advice]);
        let done = world.approve(&proposed).await;
        let writes = world.writes().len();
        let refused = undo(&world, &done).await;
        assert_has(refused.last(CallStatus::Invalid).message.as_ref().unwrap(), &[advice]);
        assert_eq!(world.writes().len(), writes);
    }
}
